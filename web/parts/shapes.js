// Zones, lines and masks on a picture. Points are fractions of the frame.
import { h, styled, svg } from "../lib/dom.js";

/** @param {Layout} layout @returns {Shape[]} */
export function shapesOf(layout) {
  /** @param {Shape["kind"]} kind @param {Omit<Shape, "kind">[]} parts */
  const as = (kind, parts) => parts.map((part) => ({ kind, ...part }));
  return [
    ...as(
      "privacy",
      (layout.fixed_privacy ?? []).map((points) => ({ points, fixed: true })),
    ),
    ...as("zone", layout.zones),
    ...as("line", layout.lines),
    ...as(
      "mask",
      layout.masks.map((points) => ({ points })),
    ),
    ...as(
      "privacy",
      layout.privacy.map((points) => ({ points })),
    ),
  ];
}

/** What a line's crossings are called unless they are renamed. @param {Point[]} ends */
export const usualDirections = ([from, to]) =>
  Math.abs(to[1] - from[1]) >= Math.abs(to[0] - from[0]) ? ["right", "left"] : ["down", "up"];

/** @param {Shape[]} shapes @returns {Layout} */
export function layoutOf(shapes) {
  /** @param {Shape["kind"]} kind */
  const all = (kind) => shapes.filter((shape) => shape.kind === kind && !shape.fixed);
  return {
    zones: all("zone").map(({ name = "", points }) => ({ name, points })),
    lines: all("line").map(({ name = "", points, directions }) => ({ name, points, directions })),
    masks: all("mask").map(({ points }) => points),
    privacy: all("privacy").map(({ points }) => points),
  };
}

/** A layer whose corners are (0, 0) and (1, 1). @param {Child[]} children */
export const layer = (...children) =>
  svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" }, children);

/** @template {HTMLElement} T @param {T} element @param {Point} point */
export const placed = (element, [x, y]) => styled(element, { left: `${x * 100}%`, top: `${y * 100}%` });

/** @param {Point[]} points @returns {Point} */
export function centreOf(points) {
  /** @param {number} axis */
  const mean = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  return [mean(0), mean(1)];
}

/** @param {Shape} shape */
export const outlineOf = (shape, more = "") =>
  svg(shape.kind === "line" ? "polyline" : "polygon", {
    class: `shape ${shape.kind} ${more}`,
    points: shape.points.join(" "),
  });

/** @param {Shape} shape */
export const tagOf = (shape, text = shape.name) =>
  text ? placed(h("span", { class: `tag centred ${shape.kind}` }, text), centreOf(shape.points)) : null;
