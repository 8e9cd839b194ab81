// A camera's live picture. The service encodes a picture only when it is asked for one, and this asks only while the
// element is in sight.
import { api } from "../lib/api.js";
import { fill, h, showing } from "../lib/dom.js";
import { percent, sentence } from "../lib/format.js";
import { watchCamera } from "../lib/live.js";
import { objectsOn, placesOn, Trails } from "./overlay.js";

/** Over all the cameras in sight, so that a large grid leaves the cores to the watching. */
const PICTURES_A_SECOND = 20;
/** @type {Set<Element>} */
const inSight = new Set();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](target);
});

/** @param {Camera} camera */
export const isConnecting = (camera) => camera.status === "offline" && camera.reason === "connecting";

/** @param {string} id @param {AbortSignal} signal */
export function livePicture(id, signal, { places = true } = {}) {
  const image = h("img", { draggable: "false" });
  const overlay = h("div", { class: "layer" });
  const cover = showing(h("div", { class: "cover" }), (/** @type {string | null} */ reason) => {
    if (reason === "connecting") return [h("span", { class: "spinner" }), "Connecting…"];
    return reason && [h("strong", {}, "No picture"), h("span", {}, sentence(reason))];
  });
  const element = h("div", { class: "picture" }, image, overlay, cover.element);
  const trails = new Trails();
  /** @type {Camera} */
  let newest;
  let shownLook = -1;
  let busy = false;

  async function load() {
    const camera = newest;
    if (busy || camera.status === "offline" || camera.looks === shownLook || !inSight.has(element)) return;
    busy = true;
    const pause = new Promise((resolve) => setTimeout(resolve, (1000 * inSight.size) / PICTURES_A_SECOND));
    const size = Math.min(Math.ceil((element.clientWidth * devicePixelRatio) / 160) * 160 || 160, 1600);
    image.src = `api/cameras/${id}/picture.jpg?size=${size}&look=${camera.looks}`;
    // The stream's newest message may be a look older than the picture, so its boxes are asked for along with it.
    /** @type {Camera | null} */
    const seen = await Promise.all([api("GET", `api/cameras/${id}`), image.decode()]).then(
      ([state]) => state,
      () => null,
    );
    if (seen) {
      trails.add(seen);
      fill(overlay, places && placesOn(seen), objectsOn(seen, trails));
    }
    element.classList.toggle("shown", seen !== null);
    shownLook = seen?.looks ?? camera.looks;
    await pause;
    busy = false;
    if (newest.looks > shownLook) load();
  }

  observer.observe(element);
  signal.addEventListener("abort", () => {
    observer.unobserve(element);
    inSight.delete(element);
  });
  watchCamera(id, signal, (camera) => {
    trails.add(camera);
    newest = camera;
    image.alt = `What ${camera.name} sees`;
    if (camera.width && camera.height) element.style.setProperty("--aspect", String(camera.width / camera.height));
    cover.show(camera.status === "offline" ? camera.reason : null);
    load();
  });
  return element;
}

/** @param {string} status */
export const statusBadge = (status) => h("span", { class: `badge dot ${status}` }, status);

/** @param {Camera["scene"]} scene */
export const sceneBadge = (scene) =>
  scene &&
  h(
    "span",
    { class: "badge scene" },
    h("strong", {}, scene.label),
    scene.label !== "unknown" && percent(scene.confidence),
  );
