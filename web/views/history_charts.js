// Counts, dwell time and scene states over time. The service adds the events up, so their number hardly matters.
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { COLOURS, clock, colour, duration, number, percent } from "../lib/format.js";
import { cameras } from "../lib/live.js";
import { band, barChart, legend, timeAxis } from "../parts/charts.js";
import { awaiting } from "../parts/feedback.js";

/** @typedef {import("../parts/charts.js").Span} Span */

const INTERVALS = [60, 120, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 86400, 7 * 86400];
const MOST_BARS = 64;
const MOST_CHANGES = 1000;

/** @param {string} text */
const nothing = (text) => h("p", { class: "nothing muted" }, text);

/** @param {Span} span */
function barsOf({ since, until }) {
  const least = (until - since) / MOST_BARS;
  const interval = INTERVALS.find((seconds) => seconds >= least) ?? Math.ceil(least / 86400) * 86400;
  const bars = Math.ceil((until - since) / interval);
  return { since, until: since + bars * interval, interval, bars };
}

/** A start a little earlier, so that the bars fall on round times of the local clock. @param {Span} span */
export function roundStart(span) {
  const { interval } = barsOf(span);
  const offset = new Date(span.since * 1000).getTimezoneOffset() * 60;
  return Math.max(Math.floor((span.since - offset) / interval) * interval + offset, 0);
}

/** @param {URLSearchParams} filter @param {string} kind @param {ReturnType<typeof barsOf>} axis */
async function countsOf(filter, kind, axis) {
  const query = new URLSearchParams({
    ...Object.fromEntries(filter),
    kind,
    interval: `${axis.interval}`,
  });
  // On a large site, a row for each camera and zone would be more than the service gives.
  const health = ["online", "offline", "frozen", "blind", "moved"].includes(kind);
  for (const facet of health ? ["camera"] : ["label", "state", "direction"]) query.append("by", facet);
  /** @type {Count[]} */
  const rows = await api("GET", `api/events/counts?${query}`);
  /** @param {Count[]} some @param {(row: Count) => number} value */
  const byBar = (some, value) => {
    const sums = Array(axis.bars).fill(0);
    for (const row of some) sums[Math.round((row.start - axis.since) / axis.interval)] += value(row);
    return sums;
  };
  return { rows, byBar };
}

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {URLSearchParams} filter @param {string} kind @param {ReturnType<typeof barsOf>} axis */
async function countChart(filter, kind, axis) {
  const { rows, byBar } = await countsOf(filter, kind, axis);
  if (!rows.length) return nothing("Nothing to count in this time.");
  /** @param {Count} row */
  const nameOf = (row) => [row.label ?? row.state ?? row.camera, row.direction].filter(Boolean).join(", ");
  const series = [...new Set(rows.map(nameOf))]
    .map((name) => ({
      name,
      values: byBar(
        rows.filter((row) => nameOf(row) === name),
        (row) => row.count,
      ),
    }))
    .sort((a, b) => sum(b.values) - sum(a.values));
  if (series.length > COLOURS) {
    const rest = series.splice(COLOURS - 1);
    series.push({ name: "all others", values: rest[0].values.map((_, i) => sum(rest.map(({ values }) => values[i]))) });
  }
  return [
    barChart(series, axis, number),
    legend(series.map(({ name, values }, i) => ({ ink: colour(i), name, value: number(sum(values)) }))),
  ];
}

/** @param {URLSearchParams} filter @param {ReturnType<typeof barsOf>} axis */
async function dwellChart(filter, axis) {
  const { rows, byBar } = await countsOf(filter, filter.has("zone") ? "exited" : "left", axis);
  if (!rows.length) return nothing("Nothing has come and gone in this time.");
  const counts = byBar(rows, (row) => row.count);
  const seconds = byBar(rows, (row) => row.count * (row.mean_dwell ?? 0));
  return [
    barChart([{ name: "mean", values: seconds.map((total, i) => total / (counts[i] || 1)) }], axis, duration),
    legend([{ ink: colour(0), name: "mean over this time", value: duration(sum(seconds) / sum(counts)) }]),
  ];
}

/** The changes of a camera's state, oldest first, from the one in force at the start. @param {string} camera @param {Span} span */
async function changesOf(camera, { since, until }) {
  /** @param {number} from @param {number} to @param {number} limit @returns {Promise<{events: CameraEvent[], next: unknown}>} */
  const ask = (from, to, limit) =>
    api(
      "GET",
      `api/events?${new URLSearchParams({ kind: "state", camera, since: `${from}`, until: `${to}`, limit: `${limit}` })}`,
    );
  const { events, next } = await ask(since, until, MOST_CHANGES);
  if (!next) events.push(...(await ask(0, since, 1)).events);
  return { camera, changes: events.reverse(), isCut: Boolean(next) };
}

/** @param {Awaited<ReturnType<typeof changesOf>>} record @param {Span} span */
function timeline({ camera, changes, isCut }, span) {
  const since = Math.max(span.since, changes[0].time);
  const until = Math.max(Math.min(span.until, Date.now() / 1000), changes[changes.length - 1].time + 1);
  const names = [...new Set(changes.map(({ state = "" }) => state))].filter((state) => state !== "unknown").sort();
  const spells = changes.map(({ time, state = "" }, i) => {
    const seconds = (changes[i + 1]?.time ?? until) - Math.max(time, since);
    return {
      state,
      seconds,
      share: seconds / (until - since),
      ink: colour(names.indexOf(state)),
      title: `${state}, from ${clock(time)}`,
    };
  });
  const shares = [...new Set(spells.map(({ state }) => state))].sort().map((name) => {
    const seconds = sum(spells.filter(({ state }) => state === name).map((spell) => spell.seconds));
    return { ink: colour(names.indexOf(name)), name, value: percent(seconds / (until - since)) };
  });
  const note = isCut && h("span", { class: "muted" }, ` · its last ${number(MOST_CHANGES)} changes`);
  return h(
    "div",
    { class: "timeline" },
    h("h3", {}, camera, note),
    band(spells),
    timeAxis({ since, until }),
    legend(shares),
  );
}

/** @param {URLSearchParams} filter @param {Span} span */
async function stateChart(filter, span) {
  const names = filter.has("camera")
    ? filter.getAll("camera")
    : cameras.filter(({ scene }) => scene).map(({ name }) => name);
  const records = (await Promise.all(names.map((name) => changesOf(name, span)))).filter(
    ({ changes }) => changes.length,
  );
  return records.length
    ? records.map((record) => timeline(record, span))
    : nothing("No scene states. A camera can be taught some.");
}

/** @param {URLSearchParams} filter @param {Span} span */
export function historyCharts(filter, span) {
  const axis = barsOf(span);
  const kind = filter.get("kind") ?? (filter.has("line") ? "crossed" : filter.has("zone") ? "entered" : "left");
  /** @param {string} title @param {string} detail @param {() => Promise<Child>} load */
  const card = (title, detail, load) =>
    h(
      "section",
      { class: "card stack", "aria-label": title },
      h("h2", {}, title, h("span", { class: "muted" }, detail)),
      awaiting(h("div", { class: "stack" }), load),
    );
  // A track that leaves has its final label, which one that has just appeared often lacks.
  const what = kind === "left" ? "came and went" : kind;
  return h(
    "div",
    { class: "charts" },
    card("Counts", ` · ${what}, per ${duration(axis.interval)}`, () => countChart(filter, kind, axis)),
    card("Dwell time", filter.has("zone") ? " · in the zone" : " · in view", () => dwellChart(filter, axis)),
    card("Scene state", "", () => stateChart(filter, span)),
  );
}
