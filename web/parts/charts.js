// Charts of plain elements, so that their text keeps its size at any width.
import { h, styled } from "../lib/dom.js";
import { clock, colour, dayOf } from "../lib/format.js";

/** @typedef {{since: number, until: number}} Span */

/** @param {string} ink */
export const swatch = (ink) => styled(h("span", { class: "swatch" }), { "--ink": ink });

/** @param {{ink: string, name: string, value: string}[]} entries */
export const legend = (entries) =>
  h(
    "ul",
    { class: "legend" },
    entries.map(({ ink, name, value }) => h("li", {}, swatch(ink), name, h("strong", {}, value))),
  );

/** @param {Span} span */
export function timeAxis({ since, until }) {
  /** @param {number} time */
  const text = (time) => (until - since > 4 * 86400 ? dayOf(time) : clock(time, until - since < 600));
  return h(
    "div",
    { class: "axis" },
    [since, (since + until) / 2, until].map((time) => h("span", {}, text(time))),
  );
}

/** The next of 2, 4, 6, 8, 10, 20…, whose half is round too. @param {number} value */
function roundedUp(value) {
  const step = 2 * 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return Math.max(Math.ceil(value / step), 1) * step;
}

/**
 * @param {{name: string, values: number[]}[]} series are stacked, with a value for each interval
 * @param {Span} span @param {(value: number) => string} format
 */
export function barChart(series, span, format) {
  const totals = series[0].values.map((_, i) => series.reduce((sum, { values }) => sum + values[i], 0));
  const top = roundedUp(Math.max(...totals));
  const columns = totals.map((total, i) => {
    const start = span.since + ((span.until - span.since) * i) / totals.length;
    const lines = series.filter(({ values }) => values[i]).map(({ name, values }) => `${name}: ${format(values[i])}`);
    const parts = series.map(({ values }, k) =>
      values[i] ? styled(h("span"), { height: `${(100 * values[i]) / top}%`, "--ink": colour(k) }) : null,
    );
    return h("div", { title: total > 0 && [clock(start, false), ...lines].join("\n") }, parts);
  });
  return h(
    "div",
    {
      class: "bars",
      role: "img",
      "aria-label": `A bar for each interval. The highest is ${format(Math.max(...totals))}.`,
    },
    h(
      "div",
      { class: "scale" },
      [top, top / 2, 0].map((value) => h("span", {}, format(value))),
    ),
    h("div", { class: "plot" }, columns),
    timeAxis(span),
  );
}

/** A bar of parts, side by side. @param {{share: number, ink: string, title: string}[]} parts */
export const band = (parts) =>
  h(
    "div",
    { class: "band" },
    parts.map(({ share, ink, title }) => styled(h("span", { title }), { width: `${share * 100}%`, "--ink": ink })),
  );
