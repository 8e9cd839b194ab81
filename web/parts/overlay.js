// Boxes, trails and counts over a live picture.
import { h, styled, svg } from "../lib/dom.js";
import { layer, outlineOf, placed, shapesOf, tagOf } from "./shapes.js";

const TRAIL_SECONDS = 6;

/** Where each track has stood lately. */
export class Trails {
  /** @type {Map<number, {time: number, point: Point}[]>} */
  steps = new Map();
  time = 0;

  /** @param {Camera} camera */
  add({ objects, time, width, height }) {
    if (!time || !width || !height || time <= this.time) return;
    this.time = time;
    for (const { track, box } of objects) {
      if (track === null) continue;
      const steps = this.steps.get(track) ?? [];
      steps.push({ time, point: [(box[0] + box[2] / 2) / width, (box[1] + box[3]) / height] });
      this.steps.set(track, steps);
    }
    for (const [track, steps] of this.steps) {
      while (steps.length && steps[0].time < time - TRAIL_SECONDS) steps.shift();
      if (!steps.length) this.steps.delete(track);
    }
  }
}

/** @param {Camera} camera @param {Trails} trails */
export function objectsOn(camera, trails) {
  const [width, height] = [camera.width ?? 1, camera.height ?? 1];
  return camera.objects.map(({ box, label, track }) => {
    const ink = { "--ink": `hsl(${((track ?? 0) * 137.5 + 50) % 360} 95% 68%)` };
    const steps = (trails.steps.get(track ?? -1) ?? []).filter(({ time }) => time <= (camera.time ?? 0));
    const high = box[1] < height * 0.08;
    const frame = h("div", { class: "box" }, label && h("span", { class: high ? "tag" : "tag above" }, label));
    const size = { width: `${(box[2] / width) * 100}%`, height: `${(box[3] / height) * 100}%` };
    return [
      styled(layer(svg("polyline", { class: "trail", points: steps.map(({ point }) => point).join(" ") })), ink),
      placed(styled(frame, { ...ink, ...size }), [box[0] / width, box[1] / height]),
    ];
  });
}

/** @param {Camera} camera */
export function placesOn(camera) {
  const shapes = shapesOf(camera.layout).filter(({ kind }) => kind === "zone" || kind === "line");
  /** @param {Shape} shape */
  const text = ({ kind, name = "" }) =>
    kind === "zone"
      ? `${name} · ${camera.zones[name]}`
      : [name, ...Object.entries(camera.lines[name]).map((count) => count.join(" "))].join(" · ");
  return [layer(shapes.map((shape) => outlineOf(shape))), shapes.map((shape) => tagOf(shape, text(shape)))];
}
