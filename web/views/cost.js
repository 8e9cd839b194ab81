// What the watching costs, over the last few seconds and since the start.
import { api } from "../lib/api.js";
import { every, fill, h, heading } from "../lib/dom.js";
import { colour, duration, number, percent } from "../lib/format.js";
import { band, swatch } from "../parts/charts.js";
import { empty } from "../parts/feedback.js";

/** @typedef {{time: number, status: Status, cameras: Camera[]}} Sample */

const SAMPLES = 10;
/** In the order in which a frame passes them. Other stages follow under their own names. */
const STAGES = new Map([
  ["decode", "Decoding"],
  ["change", "Looking for change"],
  ["background", "Background"],
  ["flow", "Optical flow"],
  ["follow", "Following tracks"],
  ["network", "Large detector"],
  ["student", "Own detector"],
  ["names", "Names"],
  ["scene", "Scene state"],
  ["health", "Health checks"],
  ["snapshot", "Snapshots"],
  ["learn", "Learning"],
]);

/** @returns {Promise<Sample>} */
async function sample() {
  const [status, cameras] = await Promise.all([api("GET", "api/status"), api("GET", "api/cameras")]);
  return { time: performance.now() / 1000, status, cameras };
}

/** @param {string} title @param {string | null} value @param {string | null} detail */
const figure = (title, value, detail) =>
  h(
    "div",
    { class: "card stat" },
    h("h2", {}, title),
    h("p", { class: value ? "figure" : "figure muted" }, value ?? "Not measured"),
    h("p", { class: "muted small" }, detail),
  );

/** @param {Sample} first @param {Sample} last */
function totals(first, { time, status }) {
  const cores = (status.cpu_seconds - first.status.cpu_seconds) / (time - first.time);
  const slowed = `Slowed to ${percent(status.pace)} to keep under its limit`;
  const sensor = "This machine has no sensor for it";
  return h(
    "div",
    { class: "stats" },
    figure(
      "Processor",
      cores >= 0 ? `${number(cores, 2)} cores` : "…",
      `of ${status.threads} · ${duration(status.cpu_seconds)} used since the start`,
    ),
    figure(
      "Power",
      status.watts === null ? null : `${number(status.watts, 1)} W`,
      status.slowed === "power" ? slowed : (status.power_covers ?? sensor),
    ),
    figure(
      "Temperature",
      status.celsius === null ? null : `${number(status.celsius)} °C`,
      status.slowed === "temperature" ? `${slowed}, by ${status.thermometer}` : (status.thermometer ?? sensor),
    ),
    figure(
      "Detector",
      status.detector.replace(/.*\//, ""),
      status.precision ? `${status.precision} on ${status.device}` : "Motion alone finds things",
    ),
  );
}

/** @param {Camera} camera */
function detectorOf(camera) {
  if (camera.own_detector === "active") return h("span", { class: "badge online" }, "Its own detector has taken over");
  return h("span", { class: "badge" }, camera.own_detector ? "Learning its own detector" : "No detector of its own");
}

/** @param {Camera} camera @param {Camera | undefined} earlier @param {number} seconds */
function cameraCard(camera, earlier, seconds) {
  const order = [...new Set([...STAGES.keys(), ...Object.keys(camera.stages)])];
  const stages = order
    .filter((stage) => stage in camera.stages)
    .map((stage) => {
      const now = camera.stages[stage];
      /** @param {"calls" | "cpu_seconds"} key */
      const rate = (key) => Math.max(now[key] - (earlier?.stages[stage]?.[key] ?? 0), 0) / seconds;
      return {
        name: STAGES.get(stage) ?? stage,
        ink: colour(order.indexOf(stage)),
        cores: rate("cpu_seconds"),
        perMinute: 60 * rate("calls"),
        ...now,
      };
    });
  const cores = stages.reduce((sum, stage) => sum + stage.cores, 0);
  /** @param {number} value @param {number} digits */
  const recent = (value, digits) => (seconds > 0 ? number(value, digits) : "…");
  const rows = stages.map((stage) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, swatch(stage.ink), stage.name),
      [
        recent(1000 * stage.cores, 1),
        recent(stage.perMinute, 0),
        number(stage.cpu_seconds, 1),
        number(stage.calls),
      ].map((text) => h("td", {}, text)),
    ),
  );
  const columns = ["Stage", "CPU ms/s", "Calls/min", "CPU s", "Calls"];
  return h(
    "section",
    { class: "card stack", "aria-label": camera.name },
    h("div", { class: "row between" }, h("h2", {}, camera.name), detectorOf(camera)),
    h(
      "p",
      {},
      h("strong", { class: "figure" }, `${recent(100 * cores, 1)} %`),
      ` of a core · ${number(camera.stages.network?.calls ?? 0)} calls of the large detector`,
    ),
    band(stages.map(({ name, ink, cores: part }) => ({ share: part / cores || 0, ink, title: name }))),
    h(
      "table",
      { class: "costs" },
      h(
        "tr",
        {},
        columns.map((text) => h("th", { scope: "col" }, text)),
      ),
      rows,
    ),
  );
}

/** @param {Visit} visit */
export async function costView({ signal }) {
  const body = h("div", { class: "stack" });
  let samples = [await sample()];
  function show() {
    const [first, last] = [samples[0], samples[samples.length - 1]];
    const cards = last.cameras.map((camera) =>
      cameraCard(
        camera,
        first.cameras.find(({ id }) => id === camera.id),
        last.time - first.time,
      ),
    );
    fill(
      body,
      totals(first, last),
      cards.length
        ? h("div", { class: "charts even" }, cards)
        : empty("No cameras yet", "Each camera’s costs appear here."),
    );
  }
  show();
  const update = async () => {
    const next = await sample();
    samples = [...samples.filter(({ status }) => status.started === next.status.started).slice(-SAMPLES), next];
    show();
  };
  setTimeout(() => every(1, signal, update), 1000);
  return [heading("Cost"), body];
}
