// Trains, shows how a model did on held-out frames, switches to it, and goes back.
import { button, h, showing, styled } from "../lib/dom.js";
import { clock, counted, percent } from "../lib/format.js";
import { watchCamera } from "../lib/live.js";
import { problem } from "../parts/feedback.js";
import { livePicture, sceneBadge } from "../parts/picture.js";

/** @typedef {import("./teach.js").Course} Course */

/** @type {Record<string, string>} */
const OUTCOMES = {
  replaced: "The model has learned from your correction, and the new one is in use.",
  kept: "Learning from that correction made the model worse, so the old one stays. Label a few more frames like it, or train again.",
  not_needed: "The model already gets the new labels right.",
};

/** @param {Model} model */
function confusionMatrix({ states, confusion }) {
  const rows = states.map((truth) => {
    const total = Object.values(confusion[truth]).reduce((sum, count) => sum + count);
    const cells = states.map((answer) => {
      const count = confusion[truth][answer];
      return styled(h("td", { class: answer === truth ? "right" : "wrong" }, `${count}`), {
        "--share": `${(45 * count) / total}%`,
      });
    });
    return h("tr", {}, h("th", { scope: "row" }, truth), cells);
  });
  const table = h(
    "table",
    { class: "confusion" },
    h("caption", {}, "Rows are your labels, and columns the model’s answers."),
    h(
      "tr",
      {},
      h("td"),
      states.map((state) => h("th", { scope: "col" }, state)),
    ),
    rows,
  );
  return h("div", { class: "scroll" }, styled(table, { "--columns": `${states.length + 1}` }));
}

/** @param {string} title @param {Model} model @param {boolean} inFull */
const report = (title, model, inFull) => [
  h("h3", {}, title, h("span", { class: "muted" }, ` · ${clock(model.time, false)}`)),
  h("p", {}, h("strong", { class: "figure" }, percent(model.accuracy)), " right on held-out frames"),
  inFull && Object.keys(model.confusion).length > 0 && confusionMatrix(model),
  inFull &&
    model.thin_states.length > 0 &&
    h(
      "p",
      { class: "warning" },
      `The frames of “${model.thin_states.join("” and of “")}” are all alike, so this says little about other hours and weather.`,
    ),
];

/** @param {Teaching["job"]} job */
function progressOf(job) {
  if (job?.error) return problem(job.error);
  if (job?.outcome) return job.outcome in OUTCOMES && h("p", { class: "note" }, OUTCOMES[job.outcome]);
  const text = job?.work === "train" ? "Training…" : "Learning from your correction…";
  return (
    job &&
    h("label", { class: "field" }, h("span", { title: job.step }, text), h("progress", { value: job.share || null }))
  );
}

/** @param {Course} course */
export function modelCard(course) {
  const advice = h("p", { class: "muted" });
  const train = button("Train", () => course.change("POST", "/train"));
  const job = showing(h("div", { role: "status" }), progressOf);
  const models = showing(
    h("div", { class: "stack" }),
    (/** @type {(Model | null)[]} */ [candidate, current, previous]) => [
      candidate && report("New model", candidate, true),
      candidate &&
        button("Switch to this model", () => course.change("POST", "/switch", {}, "The camera uses the new model"), {
          class: "primary",
        }),
      current && report("In use", current, !candidate),
      (current || previous) &&
        button(previous ? "Restore the previous model" : "Stop using this model", () =>
          course.change("POST", "/restore", {}, previous ? "Restored" : "Stopped"),
        ),
    ],
  );
  course.watch(() => {
    const { states, labelled, least_labels: least, candidate, current, previous, refeeds } = course.now;
    const missing = states.map((state) => ({
      state,
      count: least - labelled.filter((frame) => frame.state === state).length,
    }));
    const needs = missing
      .filter(({ count }) => count > 0)
      .map(({ state, count }) => `${counted(count, "more frame")} of “${state}”`);
    if (needs.length) advice.textContent = `Label ${needs.join(" and ")}. Ten of each is a good start.`;
    else if (current && !refeeds) advice.textContent = "The states have changed since the model was trained.";
    else advice.textContent = `${counted(labelled.length, "frame")} labelled.`;
    train.textContent = current || candidate ? "Train again" : "Train";
    train.disabled = needs.length > 0 || course.now.job?.outcome === null;
    train.classList.toggle("primary", !candidate && !refeeds);
    job.show(course.now.job);
    models.show([candidate, current, previous]);
  });
  return h(
    "section",
    { class: "card stack", "aria-label": "Model" },
    h("h2", {}, "Model"),
    advice,
    train,
    job.element,
    models.element,
  );
}

/** @param {Course} course @param {AbortSignal} signal */
export function presentCard(course, signal) {
  const scene = showing(h("span"), sceneBadge);
  const buttons = course.now.states.map((state) =>
    button(state, () => course.change("POST", "/frames", { state }, `Kept as “${state}”`)),
  );
  watchCamera(course.camera.id, signal, (camera) => {
    scene.show(camera.scene);
    for (const one of buttons) one.disabled = camera.status !== "online";
  });
  return h(
    "section",
    { class: "card stack", "aria-label": "Now" },
    h("div", { class: "row between" }, h("h2", {}, "Now"), scene.element),
    livePicture(course.camera.id, signal, { places: false }),
    h("p", { class: "muted" }, "A wrong answer, or a rare state? Say what it is right now."),
    h("div", { class: "row" }, buttons),
  );
}
