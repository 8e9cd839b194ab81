// Stored events: filters, charts, a list in pages, and the CSV. The filters are kept in the address.
import { api } from "../lib/api.js";
import { button, field, fill, form, h, heading, select } from "../lib/dom.js";
import { clock, duration } from "../lib/format.js";
import { openDialog } from "../parts/dialog.js";
import { attempt, awaiting, empty } from "../parts/feedback.js";
import { historyCharts, roundStart } from "./history_charts.js";

const FACETS = { camera: "Camera", label: "Label", zone: "Zone", line: "Line", kind: "Event" };
const RANGES = [
  ["3600", "Last hour"],
  ["86400", "Last day"],
  ["604800", "Last 7 days"],
  ["2592000", "Last 30 days"],
  ["custom", "From and to…"],
];
const PAGE = "24";

/** @param {CameraEvent} event */
function textOf({ kind, label, zone, line, direction, dwell, state, reason }) {
  if (kind === "state") return `State: ${state}`;
  if (kind === "moved") return "The camera was moved";
  if (label === undefined) return `The camera is ${kind}${reason ? `: ${reason}` : ""}`;
  const verb = { named: "was recognised", exited: "left", lingered: zone ? "lingered in" : "lingered" }[kind] ?? kind;
  const parts = [
    label ?? "Something",
    verb,
    zone,
    line,
    direction && `(${direction})`,
    dwell && `after ${duration(dwell)}`,
  ];
  return parts.filter(Boolean).join(" ");
}

/** @param {CameraEvent} event */
function itemOf(event) {
  const src = event.snapshot?.slice(1);
  const where = `${clock(event.time)} · ${event.camera}`;
  const enlarge = () =>
    openDialog(
      textOf(event),
      h("img", { class: "large", src, alt: "The snapshot" }),
      h("p", { class: "muted" }, where),
    );
  return h(
    "li",
    { class: "card event" },
    src
      ? button(h("img", { src, alt: "Enlarge the snapshot", loading: "lazy" }), enlarge, { class: "thumb" })
      : h("span", { class: "thumb" }),
    h(
      "div",
      {},
      h("p", { class: "what" }, textOf(event)),
      h("p", { class: "muted small" }, where),
      event.alarms.map((rule) => h("span", { class: "badge offline" }, `Alarm: ${rule}`)),
    ),
  );
}

/** @param {URLSearchParams} filter */
async function eventList(filter) {
  const list = h("ul", { class: "events" });
  const more = button("Show older events", () => attempt(load));
  const query = new URLSearchParams([...filter, ["limit", PAGE]]);
  async function load() {
    more.disabled = true;
    const page = await api("GET", `api/events?${query}`).finally(() => {
      more.disabled = false;
    });
    list.append(...page.events.map(itemOf));
    query.set("before", page.next);
    more.hidden = !page.next;
  }
  await load();
  if (!list.children.length) return empty("No events", "Nothing that fits these filters happened in this time.");
  return [list, h("div", { class: "row centre" }, more)];
}

/** The API's filter for what the form says. @param {URLSearchParams} chosen */
function filterOf(chosen) {
  const filter = new URLSearchParams([...chosen].filter(([name]) => name in FACETS || name === "alarm"));
  /** @param {string} name */
  const typed = (name) => Math.max(Date.parse(chosen.get(name) ?? "") / 1000, 0);
  const isCustom = chosen.get("range") === "custom";
  const until = (isCustom && typed("to")) || Math.ceil(Date.now() / 1000);
  const since =
    (isCustom && typed("from")) || roundStart({ since: until - (Number(chosen.get("range")) || 86400), until });
  filter.set("since", String(since));
  filter.set("until", String(until));
  return { filter, span: { since, until } };
}

/** @param {Status} status */
function reachOf({ store: { reach } }) {
  if (reach.events === null) return "";
  /** @param {number | null} time */
  const since = (time) => (time === null ? "are not kept" : `go back to ${clock(time, false)}`);
  return `Counts and alarms ${since(reach.events)}. Pictures of alarms ${since(reach.alarm_pictures)}, and other pictures ${since(reach.pictures)}.`;
}

/** @param {Visit} visit */
export async function historyView({ query }) {
  /** @type {[Record<string, string[]>, Status]} */
  const [facets, status] = await Promise.all([api("GET", "api/events/facets"), api("GET", "api/status")]);
  const choices = Object.entries(FACETS).map(([name, title]) => {
    const values = [...new Set([...facets[name], ...query.getAll(name)])];
    const options = [["", "All"], ...values.map((value) => [value, value])];
    return field(title, select(options, query.get(name) ?? "", { name }));
  });
  const dates = [
    ["from", "From"],
    ["to", "To"],
  ].map(([name, title]) => field(title, h("input", { type: "datetime-local", name, value: query.get(name) })));
  const filters = form(
    show,
    { class: "card filters", onchange: show, "aria-label": "Filters" },
    choices,
    field("Time", select(RANGES, query.get("range") ?? "86400", { name: "range" })),
    dates,
    h(
      "label",
      { class: "check" },
      h("input", { type: "checkbox", name: "alarm", value: "true", checked: query.has("alarm") }),
      "Alarms only",
    ),
  );
  const csv = h("a", { class: "button", download: "events.csv" }, "Export CSV");
  const results = h("div", { class: "stack" });

  function show() {
    const chosen = new URLSearchParams(
      [...new FormData(filters)].map(([name, value]) => [name, String(value)]).filter(([, value]) => value),
    );
    history.replaceState(null, "", `#/history?${chosen}`);
    for (const date of dates) date.hidden = chosen.get("range") !== "custom";
    const { filter, span } = filterOf(chosen);
    csv.href = `api/events.csv?${filter}`;
    if (span.since >= span.until) return fill(results, empty("No such time", "“From” must come before “To”."));
    return fill(
      results,
      historyCharts(filter, span),
      h("h2", {}, "Events"),
      awaiting(h("div", { class: "stack" }), () => eventList(filter)),
    );
  }
  show();
  return [
    heading("History", button("Refresh", show), csv),
    filters,
    h("p", { class: "muted small" }, reachOf(status)),
    results,
  ];
}
