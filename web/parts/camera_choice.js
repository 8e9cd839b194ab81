// For the views that are about one camera.
import { h, heading, select } from "../lib/dom.js";
import { cameras } from "../lib/live.js";
import { empty } from "./feedback.js";

let lastChosen = "";

/** The one that the address names, or else the one from last time, or the first. @param {Visit} visit @returns {Camera | undefined} */
export function chosenCamera({ subject }) {
  const camera = cameras.find(({ id }) => id === (subject || lastChosen)) ?? cameras[0];
  lastChosen = camera?.id ?? "";
  return camera;
}

/** @param {string} view @param {Camera} camera */
export const cameraChoice = (view, camera) =>
  select(
    cameras.map(({ id, name }) => [id, name]),
    camera.id,
    {
      "aria-label": "Camera",
      onchange: (event) => location.assign(`#/${view}/${event.target.value}`),
    },
  );

/** @param {string} title */
export const noCameras = (title) => [
  heading(title),
  empty(
    "No cameras yet",
    "This view needs a camera.",
    h("a", { class: "button primary", href: "#/cameras" }, "Go to the cameras"),
  ),
];
