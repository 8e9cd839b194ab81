// Labels gathered frames, one key a frame, and shows those that have labels.
import { button, fill, h, showing } from "../lib/dom.js";
import { clock, colour, counted, percent } from "../lib/format.js";
import { swatch } from "../parts/charts.js";
import { openDialog } from "../parts/dialog.js";
import { loading, problem } from "../parts/feedback.js";
import { layer, outlineOf } from "../parts/shapes.js";

/** @typedef {import("./teach.js").Course} Course */

const FRAME_SIZE = 1280;
const THUMBNAILS = 8;

/** @param {Course} course @param {Frame} frame */
function framePicture(course, frame) {
  const image = h("img", {
    src: course.pictureOf(frame, FRAME_SIZE),
    alt: `The frame from ${clock(frame.time)}`,
    "data-frame": frame.id,
  });
  const { region } = course.now;
  const element = h(
    "div",
    { class: "picture" },
    image,
    region.length > 0 && h("div", { class: "layer" }, layer(outlineOf({ kind: "region", points: region }))),
  );
  const { width, height } = course.camera;
  if (width && height) element.style.setProperty("--aspect", String(width / height));
  image.onload = () => {
    element.style.setProperty("--aspect", String(image.naturalWidth / image.naturalHeight));
    element.classList.add("shown");
  };
  return element;
}

/** @param {Course} course @param {AbortSignal} signal */
export function labelCard(course, signal) {
  const stage = h("div");
  const title = h("h2");
  const count = h("span", { class: "muted small" });
  const trouble = showing(h("div"), (/** @type {string | null} */ reason) => reason && problem(reason));
  const answer = showing(h("p", { class: "answer" }), (/** @type {Frame | undefined} */ frame) => {
    if (!frame?.answer) return "Which state is this?";
    const sure = frame.answer !== "unknown" && `, ${percent(frame.confidence ?? 0)} sure`;
    return ["The model says ", h("strong", {}, frame.answer), sure, ". Which state is it really?"];
  });
  /** The frame in view and the next, which is loaded ahead. @type {{frame: Frame, picture: HTMLElement}[]} */
  let line = [];
  /** Frames whose answers are on their way, so that no key waits for the service. @type {Set<number>} */
  const sent = new Set();
  /** @type {Frame[]} */
  const labelled = [];
  let byDoubt = Boolean(course.now.current);

  function show() {
    const waiting = course.now.waiting.filter(({ id }) => !sent.has(id));
    // The frame in view stays until it is answered, except once: when a first model has judged the waiting ones.
    if (!byDoubt && waiting[0]?.answer && waiting.filter((frame) => !frame.answer).length <= 1) {
      byDoubt = true;
      line = [];
    }
    line = line.filter(({ frame }) => waiting.some(({ id }) => id === frame.id));
    for (const frame of waiting) {
      if (line.length < 2 && !line.some((other) => other.frame.id === frame.id))
        line.push({ frame, picture: framePicture(course, frame) });
    }
    if (!line.length && !stage.querySelector(".loading"))
      fill(stage, h("div", { class: "picture waiting" }, loading("Gathering frames…")));
    if (line.length && stage.firstChild !== line[0].picture) fill(stage, line[0].picture);
    title.textContent = course.now.current ? "Frames that it is least sure of" : "Label frames";
    count.textContent = `${waiting.length} waiting`;
    answer.show(waiting.find(({ id }) => id === line[0]?.frame.id));
    trouble.show(course.now.problem);
    undoButton.disabled = !labelled.length;
  }

  /** @param {string} [state] or none to throw the frame away */
  async function decide(state) {
    if (!line[0]?.picture.classList.contains("shown") && state) return;
    const frame = line[0]?.frame;
    if (!frame) return;
    sent.add(frame.id);
    if (state) labelled.push(frame);
    show();
    await course.change(state ? "PUT" : "DELETE", `/frames/${frame.id}`, state && { state });
    sent.delete(frame.id);
    show();
  }

  async function undo() {
    const frame = labelled.pop();
    if (!frame || !(await course.change("PUT", `/frames/${frame.id}`, {}))) return;
    line = [{ frame, picture: framePicture(course, frame) }, ...line.filter((other) => other.frame.id !== frame.id)];
    show();
  }

  /** @param {string} key @param {Child} text @param {() => unknown} action @param {string} kind */
  const keyed = (key, text, action, kind) =>
    button([h("kbd", {}, key), text], action, { class: kind, "aria-keyshortcuts": key });
  const undoButton = keyed("Z", "Undo", undo, "quiet");
  const choices = course.now.states.map((state, i) =>
    keyed(`${i + 1}`, h("span", {}, state), () => decide(state), "choice"),
  );
  const buttons = [...choices, keyed("S", "Skip", () => decide(), "quiet"), undoButton];
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const typing = event.target instanceof Element && event.target.closest("input, select, dialog");
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    // By the key's place too, since some layouts have their digits under Shift.
    const keys = [event.key.toUpperCase(), event.code.replace("Digit", "")];
    buttons.find((one) => keys.includes(one.getAttribute("aria-keyshortcuts") ?? ""))?.click();
  };
  addEventListener("keydown", onKey, { signal });
  course.watch(show);
  return h(
    "section",
    { class: "card stack", "aria-label": "Label frames" },
    h("div", { class: "row between" }, title, count),
    trouble.element,
    stage,
    answer.element,
    h("div", { class: "row" }, buttons),
  );
}

/** @param {Course} course @param {Frame} frame */
function openRelabel(course, frame) {
  /** @param {string} method @param {unknown} [body] */
  const change = (method, body) => course.change(method, `/frames/${frame.id}`, body).then(() => dialog.close());
  const choices = course.now.states.map((state) =>
    button(state, () => change("PUT", { state }), { class: state === frame.state && "primary" }),
  );
  const remove = button("Delete the frame", () => change("DELETE"), { class: "quiet" });
  const dialog = openDialog(
    `Frame from ${clock(frame.time)}`,
    framePicture(course, frame),
    h("div", { class: "row" }, choices, remove),
  );
}

/** @param {Course} course */
export function labelledCard(course) {
  /** @type {Map<number, HTMLImageElement>} */
  const images = new Map();
  /** @param {Frame} frame */
  const thumbnail = (frame) => {
    const image =
      images.get(frame.id) ??
      h("img", {
        src: course.pictureOf(frame, 240),
        alt: `Change the frame from ${clock(frame.time)}`,
        loading: "lazy",
      });
    images.set(frame.id, image);
    return button(image, () => openRelabel(course, frame), { class: "thumb" });
  };
  const rows = course.now.states.map((state, i) => {
    let limit = THUMBNAILS;
    const update = () => row.show({ limit, frames: course.now.labelled.filter((frame) => frame.state === state) });
    const more = () => {
      limit += 5 * THUMBNAILS;
      update();
    };
    const row = showing(
      h("div", { class: "stack tight" }),
      (/** @type {{limit: number, frames: Frame[]}} */ { frames }) => [
        h(
          "div",
          { class: "row between" },
          h("h3", {}, swatch(colour(i)), state, h("span", { class: "muted" }, ` · ${counted(frames.length, "frame")}`)),
          frames.length > limit && button("Show more", more, { class: "quiet" }),
        ),
        h("div", { class: "strip" }, frames.slice(0, limit).map(thumbnail)),
      ],
    );
    course.watch(update);
    return row.element;
  });
  return h("section", { class: "card stack", "aria-label": "Labelled frames" }, h("h2", {}, "Labelled frames"), rows);
}
