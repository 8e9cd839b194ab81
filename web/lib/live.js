// The cameras' newest state, from the one stream of server-sent events that all views share.
import { api } from "./api.js";

/** @type {Camera[]} */
export let cameras = [];
export const connection = { lost: false, onchange: () => {} };

/** @type {Set<(cameras: Camera[]) => void>} */
const listeners = new Set();
/** @type {EventSource | undefined} */
let stream;
let wanted = false;
let retry = 0;

/** @param {Camera[]} news */
function publish(news) {
  cameras = news;
  for (const listener of listeners) listener(cameras);
}

/** @param {boolean} lost */
function setLost(lost) {
  if (lost === connection.lost) return;
  connection.lost = lost;
  connection.onchange();
}

// A browser has six connections to a host over all its tabs, so a tab that is out of sight gives its own up.
function connect() {
  clearTimeout(retry);
  stream?.close();
  stream = wanted && !document.hidden ? new EventSource("api/stream?cameras=true") : undefined;
  stream?.addEventListener("cameras", (message) => {
    setLost(false);
    publish(JSON.parse(message.data));
  });
  stream?.addEventListener("error", () => {
    stream?.close();
    setLost(true);
    // Only a plain request can tell that the token is what is missing.
    retry = setTimeout(() => refreshCameras().then(connect, connect), 1500);
  });
}
document.addEventListener("visibilitychange", connect);

export const refreshCameras = async () => publish(await api("GET", "api/cameras"));

/** Resolves once `cameras` is known. */
export async function startLive() {
  if (wanted) return;
  await refreshCameras();
  wanted = true;
  connect();
}

export function stopLive() {
  wanted = false;
  connect();
  setLost(false);
}

/** Calls the listener now, and with each change. @param {AbortSignal} signal @param {(cameras: Camera[]) => void} listener */
export function watchCameras(signal, listener) {
  if (signal.aborted) return;
  listeners.add(listener);
  signal.addEventListener("abort", () => listeners.delete(listener));
  listener(cameras);
}

/** @param {string} id @param {AbortSignal} signal @param {(camera: Camera) => void} listener */
export function watchCamera(id, signal, listener) {
  watchCameras(signal, (all) => {
    const camera = all.find((one) => one.id === id);
    if (camera) listener(camera);
  });
}
