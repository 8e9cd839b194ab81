// Names the states and marks the region.
import { button, field, fill, form, h } from "../lib/dom.js";
import { confirmThen } from "../parts/dialog.js";
import { Drawing } from "../parts/drawing.js";
import { problem } from "../parts/feedback.js";
import { livePicture } from "../parts/picture.js";

const MOST_STATES = 9;

/** @param {import("./teach.js").Course} course @param {AbortSignal} signal @param {() => void} done */
export function setUpForm(course, signal, done) {
  const { states, region } = course.now;
  const drawing = new Drawing(signal);
  drawing.shapes = region.length ? [{ kind: "region", points: structuredClone(region) }] : [];
  drawing.select(drawing.shapes[0]);
  const picture = livePicture(course.camera.id, signal, { places: false });
  picture.append(drawing.surface);
  const clear = () => {
    drawing.shapes = [];
    drawing.select(undefined);
  };
  const mark = () => {
    clear();
    drawing.begin("region");
  };

  /** @type {HTMLInputElement[]} */
  const inputs = [];
  const names = h("div", { class: "stack" });
  const another = button("Another state", () => addName().focus(), { class: "quiet" });
  function addName() {
    const i = inputs.length;
    const placeholder = ["such as open", "such as closed"][i];
    inputs.push(
      h("input", { name: "state", value: states[i], placeholder, autocomplete: "off", autocapitalize: "off" }),
    );
    names.append(field(`State ${i + 1}`, inputs[i]));
    another.hidden = inputs.length >= MOST_STATES;
    return inputs[i];
  }
  while (inputs.length < Math.max(states.length, 2)) addName();

  const refusal = h("div");
  function save() {
    if ((drawing.draft?.points.length ?? 0) >= 3) drawing.finish();
    const typed = inputs.map(({ value }) => value.trim());
    // A name that is still in the list has only moved, and keeps its own labels.
    const renamed = states
      .map((from, i) => ({ from, to: typed[i] }))
      .filter(({ from, to }) => to && !typed.includes(from));
    course
      .ask("PUT", "", { states: typed.filter(Boolean), renamed, region: drawing.shapes[0]?.points ?? [] })
      .then(done, (error) => fill(refusal, problem(error)));
  }
  const forget = () =>
    confirmThen(
      "Forget all that was taught?",
      "The states, the gathered frames, their labels and the models are deleted.",
      "Forget",
      () => course.change("DELETE", "").then(done),
    );

  return h(
    "div",
    { class: "split" },
    h("section", { class: "card stack" }, picture, drawing.hint),
    form(
      save,
      { class: "card stack" },
      h("h2", {}, "Name the states"),
      h(
        "p",
        { class: "muted" },
        states.length
          ? "A renamed state keeps its labels. Empty a name to remove the state."
          : "What should this camera tell apart? A gate may be open or closed, a road free or jammed.",
      ),
      names,
      h("div", {}, another),
      h("h2", {}, "Mark the region"),
      h("p", { class: "muted" }, "The model looks only there. Without a region it takes the whole picture."),
      h("div", { class: "row" }, button("Mark a region", mark), button("Whole picture", clear, { class: "quiet" })),
      refusal,
      h("button", { class: "primary" }, states.length ? "Save" : "Start gathering frames"),
      states.length > 0 &&
        h(
          "div",
          { class: "row between" },
          button("Cancel", done, { class: "quiet" }),
          button("Forget everything", forget, { class: "quiet" }),
        ),
    ),
  );
}
