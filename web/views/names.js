// The discovered groups as contact sheets: name, merge, ignore, or move a stray.
import { api } from "../lib/api.js";
import { button, every, field, fill, form, h, heading, select, showing } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { openDialog } from "../parts/dialog.js";
import { attempt, empty, problem } from "../parts/feedback.js";

/** The name that makes the cameras leave a kind out. */
const IGNORE = "ignore";
const GROUPS = 30;
const TRACKS = 12;

/** @typedef {{groups: Group[], change: (method: string, path: string, body: unknown, success: string) => Promise<unknown>}} Sheets */

/** @param {Group} group */
const titleOf = ({ id, name }) => (name === IGNORE ? "Ignored" : (name ?? `Group ${id}`));

/** @param {Group["tracks"][0]} track @param {string} alt */
const imageOf = (track, alt) =>
  h("img", { src: `api/tracks/${track.id}/thumbnail.jpg`, alt, loading: "lazy", title: track.camera });

/**
 * Asks for another group than `group`.
 * @param {{title: string, verb: string, picture: Child, more?: string[][]}} question
 * @param {Group} group @param {Sheets} sheets @param {(into: number | undefined) => Promise<unknown>} act
 */
function askForGroup({ title, verb, picture, more = [] }, group, sheets, act) {
  const others = sheets.groups.filter(({ id }) => id !== group.id);
  const choice = select([...others.map((other) => [`${other.id}`, `${titleOf(other)} (${other.size})`]), ...more], "", {
    name: "into",
  });
  const submit = () => {
    dialog.close();
    act(Number(choice.value) || undefined);
  };
  const dialog = openDialog(
    title,
    form(
      submit,
      { class: "stack" },
      h("div", { class: "sheet" }, picture),
      field("Into", choice),
      h("div", { class: "row end" }, h("button", { class: "primary" }, verb)),
    ),
  );
}

/** @param {Group} group @param {Sheets} sheets */
function sheetOf(group, sheets) {
  const path = `api/groups/${group.id}`;
  const ignored = group.name === IGNORE;
  /** @param {string} name @param {string} success */
  const rename = (name, success) => sheets.change("PUT", `${path}/name`, { name }, success);
  /** @param {Group["tracks"][0]} track */
  const thumbnail = (track) => {
    const question = {
      title: "Move this track",
      verb: "Move",
      picture: imageOf(track, "The track"),
      more: [["", "A group of its own"]],
    };
    const move = () =>
      askForGroup(question, group, sheets, (into) =>
        sheets.change("POST", `api/tracks/${track.id}/move`, { into }, "Moved"),
      );
    return button(imageOf(track, ""), move, { class: "thumb", "aria-label": `Move track ${track.id}` });
  };
  const merge = () => {
    const question = {
      title: `Merge ${titleOf(group)}`,
      verb: "Merge",
      picture: group.tracks.slice(0, 4).map((track) => imageOf(track, "")),
    };
    askForGroup(question, group, sheets, (into) => sheets.change("POST", `${path}/merge`, { into }, "Merged"));
  };
  const sheet = h("div", { class: "sheet" }, group.tracks.map(thumbnail));
  const showAll = async () => {
    const { groups } = await api("GET", `api/groups?group=${group.id}&tracks=10000`);
    fill(sheet, (groups[0] ?? group).tracks.map(thumbnail));
    all.hidden = true;
  };
  const all = button("Show all", () => attempt(showAll), { class: "quiet", hidden: group.size <= group.tracks.length });
  const guess = group.tracks.find(({ label }) => label)?.label;
  const name = h("input", {
    name: "name",
    class: "grow",
    value: group.name,
    "aria-label": `Name of ${titleOf(group)}`,
    placeholder: guess ? `Perhaps ${guess}` : "What are these?",
    autocomplete: "off",
  });
  return h(
    "article",
    {
      class: ignored ? "card stack group ignored" : "card stack group",
      "aria-label": titleOf(group),
      "data-group": group.id,
    },
    h("h2", {}, titleOf(group), h("span", { class: "muted" }, ` · ${counted(group.size, "track")}`)),
    sheet,
    !ignored &&
      form(
        () => rename(name.value, name.value.trim() ? "Named" : "The name is gone"),
        { class: "row" },
        name,
        h("button", { class: !group.name && "primary" }, group.name ? "Rename" : "Name"),
      ),
    h(
      "div",
      { class: "row links" },
      sheets.groups.length > 1 && button("Merge…", merge, { class: "quiet" }),
      button(
        ignored ? "Stop ignoring" : "Ignore",
        () => (ignored ? rename("", "Reported again") : rename(IGNORE, "No longer reported")),
        { class: "quiet" },
      ),
      all,
    ),
  );
}

/** @param {Visit} visit */
export async function namesView({ signal }) {
  const list = h("div", { class: "groups" });
  const toggle = button("", () =>
    attempt(() => api("PUT", "api/groups/gathering", { on: !shown.gathering }).then(load)),
  );
  const news = button("", () => attempt(load), { hidden: true });
  const more = button("Show more groups", () => attempt(() => load(limit + GROUPS)));
  const trouble = showing(h("div"), (/** @type {string | null} */ reason) => reason && problem(reason));
  let limit = GROUPS;
  /** @type {Groups} */
  let shown;

  /** @type {Sheets["change"]} */
  const change = (method, path, body, success) => attempt(() => api(method, path, body).then(load), success);

  /** @param {number | null} [newLimit] */
  async function load(newLimit) {
    limit = newLimit ?? limit;
    shown = await api("GET", `api/groups?limit=${limit}&tracks=${TRACKS}`);
    const { groups, gathering } = shown;
    toggle.textContent = gathering ? "Stop gathering" : "Start gathering";
    toggle.classList.toggle("primary", !gathering);
    news.hidden = true;
    more.hidden = groups.length >= shown.total_groups;
    trouble.show(shown.problem);
    const none = gathering
      ? empty(
          "Gathering tracks",
          "Things appear here about 20 seconds after they have left a camera’s view. You can come back later.",
        )
      : empty(
          "No groups yet",
          "Start gathering, and Stillwatch keeps a small picture of each thing that passes and sorts them by kind.",
        );
    const focused = document.activeElement?.closest("[data-group]")?.getAttribute("data-group");
    fill(list, groups.length ? groups.map((group) => sheetOf(group, { groups, change })) : none);
    /** @type {HTMLElement | null} */ (list.querySelector(`[data-group="${focused}"] input`))?.focus({
      preventScroll: true,
    });
  }

  await load();
  // The sheets stay still under the user's hands: new tracks are only announced.
  every(2, signal, async () => {
    /** @type {Groups} */
    const now = await api("GET", "api/groups?limit=0&tracks=0");
    const added = now.total_tracks - shown.total_tracks;
    trouble.show(now.problem);
    news.textContent = `Show ${counted(added, "new track")}`;
    news.hidden = added <= 0;
    if (added > 0 && !shown.groups.length) await load();
  });
  return [
    heading("Name things", news, toggle),
    h(
      "p",
      { class: "muted" },
      "Name a group, and all cameras call such things by that name. Click a picture that does not belong to move it.",
    ),
    trouble.element,
    list,
    h("div", { class: "row centre" }, more),
  ];
}
