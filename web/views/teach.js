// Teaches a camera scene states: name them, label frames, train, switch over, correct.
import { inOrder } from "../lib/api.js";
import { button, every, fill, h, heading } from "../lib/dom.js";
import { cameraChoice, chosenCamera, noCameras } from "../parts/camera_choice.js";
import { attempt } from "../parts/feedback.js";
import { labelCard, labelledCard } from "./teach_frames.js";
import { modelCard, presentCard } from "./teach_model.js";
import { setUpForm } from "./teach_set_up.js";

const TITLE = "Teach a state";

/** One camera's teaching, as the service last gave it. */
export class Course {
  send = inOrder();
  /** @type {(() => void)[]} */
  listeners = [];
  /** @type {Teaching} */
  now = /** @type {any} */ (null);

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
    this.path = `api/cameras/${camera.id}/teaching`;
  }

  /** Every request is answered with the whole of it. @param {string} method @param {unknown} [body] */
  async ask(method, path = "", body = undefined) {
    this.now = await this.send(method, this.path + path, body);
    for (const listener of this.listeners) listener();
  }

  /** The same, but a failure is shown. @param {string} method @param {string} path @param {unknown} [body] @param {string} [success] */
  change(method, path, body, success) {
    return attempt(() => this.ask(method, path, body), success);
  }

  /** Calls the listener now, and with each answer. @param {() => void} listener */
  watch(listener) {
    this.listeners.push(listener);
    listener();
  }

  /** @param {Frame} frame @param {number} size */
  pictureOf(frame, size) {
    return `${this.path}/frames/${frame.id}/picture.jpg?size=${size}`;
  }
}

/** @param {Visit} visit */
export async function teachView(visit) {
  const camera = chosenCamera(visit);
  if (!camera) return noCameras(TITLE);
  const course = new Course(camera);
  await course.ask("GET");
  const body = h("div", { class: "stack" });
  const edit = button("States and region", () => show(true));
  let step = new AbortController();
  visit.signal.addEventListener("abort", () => step.abort());

  function show(editing = false) {
    step.abort();
    step = new AbortController();
    course.listeners = [];
    edit.hidden = editing || !course.now.states.length;
    if (visit.signal.aborted) return;
    if (edit.hidden) {
      fill(
        body,
        setUpForm(course, step.signal, () => show()),
      );
      return;
    }
    fill(
      body,
      h(
        "div",
        { class: "split" },
        h("div", { class: "stack" }, labelCard(course, step.signal), labelledCard(course)),
        h("div", { class: "stack" }, modelCard(course), presentCard(course, step.signal)),
      ),
    );
    every(0.7, step.signal, () => course.ask("GET"));
  }
  show();
  return [heading(TITLE, edit, cameraChoice("teach", camera)), body];
}
