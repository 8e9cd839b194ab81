// The live grid, or one camera by itself.
import { api } from "../lib/api.js";
import { button, fill, h, heading, showing } from "../lib/dom.js";
import { clock, counted, number } from "../lib/format.js";
import { cameras, refreshCameras, watchCamera, watchCameras } from "../lib/live.js";
import { confirmThen } from "../parts/dialog.js";
import { attempt, empty } from "../parts/feedback.js";
import { isConnecting, livePicture, sceneBadge, statusBadge } from "../parts/picture.js";
import { openAddCamera } from "./add_camera.js";

/** @param {Camera} camera */
function healthOf(camera) {
  const since = clock(camera.since, false);
  if (camera.status === "offline") return isConnecting(camera) ? camera.url : `Offline since ${since} · ${camera.url}`;
  if (camera.status === "frozen") return `The picture has not changed since ${since}`;
  if (camera.status === "blind") return `Covered or dark since ${since}`;
  const parts = [
    `${number(camera.looks_per_second, 1)} looks a second`,
    `${number(camera.delay, 1)} s delay`,
    camera.dropped > 0 && `${counted(camera.dropped, "frame")} dropped`,
    camera.slowed && `slowed by ${camera.slowed}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** @param {Camera} camera */
function askToRemove({ id, name }) {
  const remove = () => attempt(() => api("DELETE", `api/cameras/${id}`).then(refreshCameras));
  confirmThen(
    `Remove ${name}?`,
    "Its zones, lines and masks go with it. Its events stay in the history.",
    "Remove",
    remove,
  );
}

/** @param {Camera} camera @param {AbortSignal} signal */
function tile(camera, signal) {
  const { id, name } = camera;
  const status = showing(h("span"), statusBadge);
  const scene = showing(h("span"), sceneBadge);
  const health = h("p", { class: "muted small" });
  watchCamera(id, signal, (now) => {
    status.show(isConnecting(now) ? "connecting" : now.status);
    scene.show(now.scene);
    health.textContent = healthOf(now);
  });
  /** @param {string} text @param {string} href */
  const link = (text, href) => h("a", { class: "button quiet", href }, text);
  return h(
    "article",
    { class: "card tile", "aria-label": name },
    h("a", { class: "screen", href: `#/cameras/${id}`, "aria-label": `Enlarge ${name}` }, livePicture(id, signal)),
    h("div", { class: "row" }, h("h2", {}, name), scene.element, status.element),
    health,
    h(
      "div",
      { class: "row links" },
      link("Zones", `#/zones/${id}`),
      link("Teach", `#/teach/${id}`),
      link("History", `#/history?${new URLSearchParams({ camera: name })}`),
      camera.added && button("Remove", () => askToRemove(camera), { class: "quiet" }),
    ),
  );
}

/** @param {Visit} visit */
export function camerasView({ signal, subject }) {
  const alone = cameras.some(({ id }) => id === subject);
  const add = () => button("Add a camera", openAddCamera, { class: "primary" });
  const grid = h("div", { class: alone ? "tiles alone" : "tiles" });
  let tiles = new AbortController();
  /** @type {string | undefined} */
  let listed;
  signal.addEventListener("abort", () => tiles.abort());
  watchCameras(signal, (all) => {
    const shown = all.filter(({ id }) => !alone || id === subject);
    const ids = shown.map(({ id }) => id).join();
    if (ids === listed) return;
    listed = ids;
    tiles.abort();
    tiles = new AbortController();
    const none = empty("No cameras yet", "Paste a camera’s address, and its picture appears here.", add());
    fill(grid, shown.length ? shown.map((camera) => tile(camera, tiles.signal)) : none);
  });
  return [heading("Cameras", alone ? h("a", { class: "button", href: "#/cameras" }, "All cameras") : add()), grid];
}
