// Draws and reshapes polygons and lines on a picture, by pointer or by keyboard.
import { button, fill, h, svg } from "../lib/dom.js";
import { centreOf, layer, outlineOf, placed, tagOf } from "./shapes.js";

/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @param {number} value */
const within = (value) => Math.round(Math.min(Math.max(value, 0), 1) * 1e4) / 1e4;

export class Drawing {
  /** @type {Shape[]} */
  shapes = [];
  /** @type {Shape | undefined} */
  selected;
  /** The shape whose corners are being placed. @type {Shape | undefined} */
  draft;
  /** Called with a shape that was finished, and with none for any other change. @type {(added?: Shape) => void} */
  onchange = () => {};
  onselect = () => {};

  surface = h("div", { class: "layer drawing", onclick: (event) => this.click(event) });
  /** Says what to do next. It belongs under the picture. */
  hint = h("div", { class: "hint row between" });
  /** @type {number | undefined} */
  dragged;
  moved = false;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    addEventListener("keydown", (event) => event.key === "Escape" && this.select(undefined), { signal });
    addEventListener("pointermove", (event) => this.drag(event), { signal });
    addEventListener("pointerup", () => this.drop(), { signal });
    addEventListener("pointercancel", () => this.drop(), { signal });
  }

  /** @param {Shape["kind"]} kind */
  begin(kind) {
    this.select(undefined);
    this.draft = { kind, points: [] };
    this.draw();
    this.hint.querySelector("button")?.focus({ preventScroll: true });
    this.surface.scrollIntoView({ block: "nearest" });
  }

  /** @param {Shape | undefined} shape */
  select(shape) {
    this.selected = shape;
    this.draft = undefined;
    this.draw();
    this.onselect();
  }

  finish() {
    const shape = this.draft;
    if (!shape) return;
    /** @type {Point[]} */
    const ready =
      shape.kind === "line"
        ? [
            [0.5, 0.2],
            [0.5, 0.8],
          ]
        : [
            [0.3, 0.3],
            [0.7, 0.3],
            [0.7, 0.7],
            [0.3, 0.7],
          ];
    if (!shape.points.length) shape.points = ready;
    this.shapes.push(shape);
    this.select(shape);
    this.onchange(shape);
  }

  /** @param {MouseEvent} event @returns {Point} */
  pointOf(event) {
    const { left, top, width, height } = this.surface.getBoundingClientRect();
    return [within((event.clientX - left) / width), within((event.clientY - top) / height)];
  }

  /** @param {MouseEvent} event */
  click(event) {
    if (!this.draft) return;
    const { kind, points } = this.draft;
    const [x, y] = this.pointOf(event);
    const { width, height } = this.surface.getBoundingClientRect();
    const isOnCorner = points.some((point) => Math.hypot((point[0] - x) * width, (point[1] - y) * height) < 12);
    if (!isOnCorner) points.push([x, y]);
    if (kind === "line" ? points.length === 2 : isOnCorner && points.length >= 3) this.finish();
    else this.draw();
  }

  /** @param {PointerEvent} event */
  drag(event) {
    if (this.dragged === undefined || !this.selected) return;
    this.selected.points[this.dragged] = this.pointOf(event);
    this.moved = true;
    this.draw();
  }

  drop() {
    if (this.moved) this.onchange();
    this.dragged = undefined;
    this.moved = false;
  }

  /** @param {Shape} shape @param {number} index @param {KeyboardEvent} event */
  press({ points }, index, event) {
    const step = event.shiftKey ? 0.05 : 0.01;
    if (Object.hasOwn(ARROWS, event.key)) {
      const [dx, dy] = ARROWS[event.key];
      points[index] = [within(points[index][0] + dx * step), within(points[index][1] + dy * step)];
    } else if (["Delete", "Backspace"].includes(event.key) && points.length > 3) {
      points.splice(index, 1);
    } else {
      return;
    }
    event.preventDefault();
    this.changedCorner(index % points.length);
  }

  /** @param {number} index */
  changedCorner(index) {
    this.draw();
    /** @type {HTMLElement} */ (this.surface.querySelectorAll(".corner")[index]).focus({ preventScroll: true });
    this.onchange();
  }

  /** @param {Shape} shape */
  handlesOf(shape) {
    return shape.points.map((point, index) => {
      const corner = h("button", { type: "button", class: "handle corner", "aria-label": `Corner ${index + 1}` });
      corner.onkeydown = (event) => this.press(shape, index, event);
      corner.onpointerdown = () => {
        this.dragged = index;
      };
      const middle = centreOf([point, shape.points[(index + 1) % shape.points.length]]);
      const split = () => {
        shape.points.splice(index + 1, 0, middle);
        this.changedCorner(index + 1);
      };
      const adder = button("+", split, {
        class: "handle adder",
        "aria-label": `Add a corner after corner ${index + 1}`,
      });
      return [placed(corner, point), shape.kind !== "line" && placed(adder, middle)];
    });
  }

  /** @param {Shape} draft */
  hintFor({ kind, points }) {
    const isLine = kind === "line";
    const done = points.length ? "Done" : `Start from a ${isLine ? "line" : "rectangle"}`;
    return [
      h("span", {}, isLine ? "Click the two ends of the line." : "Click each corner, then the first one again."),
      h(
        "span",
        { class: "row" },
        button(done, () => this.finish(), { disabled: points.length > 0 && points.length < 3 }),
        button("Cancel", () => this.select(undefined), { class: "quiet" }),
      ),
    ];
  }

  draw() {
    const { draft, selected } = this;
    const outlines = this.shapes.map((shape) => {
      const outline = outlineOf(shape, shape === selected ? "selected" : "");
      if (!draft && !shape.fixed) outline.onclick = () => this.select(shape);
      return outline;
    });
    this.surface.classList.toggle("placing", Boolean(draft));
    fill(
      this.surface,
      layer(outlines, draft && svg("polyline", { class: `shape ${draft.kind}`, points: draft.points.join(" ") })),
      this.shapes.map((shape) => tagOf(shape)),
      draft?.points.map((point) => placed(h("span", { class: "handle" }), point)),
      selected && this.handlesOf(selected),
    );
    fill(this.hint, draft ? this.hintFor(draft) : selected && "Drag a point, or move it with the arrow keys.");
  }
}
