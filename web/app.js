// Shows the view that the address names: #/VIEW/CAMERA?QUERY.
import { api, session } from "./lib/api.js";
import { every, fill, h, svg } from "./lib/dom.js";
import { connection, startLive, stopLive } from "./lib/live.js";
import { attempt, failed, loading } from "./parts/feedback.js";
import { camerasView } from "./views/cameras.js";
import { costView } from "./views/cost.js";
import { historyView } from "./views/history.js";
import { namesView } from "./views/names.js";
import { signInView } from "./views/sign_in.js";
import { teachView } from "./views/teach.js";
import { zonesView } from "./views/zones.js";

/** @type {Record<string, {title: string, icon: string, show: (visit: Visit) => Child | Promise<Child>}>} */
const VIEWS = {
  cameras: { title: "Cameras", show: camerasView, icon: "M3 7h12v10H3zM15 11l6-3v8l-6-3" },
  zones: { title: "Zones", show: zonesView, icon: "M4 8l9-4 7 6-3 10-11-2z" },
  history: { title: "History", show: historyView, icon: "M12 3a9 9 0 1 0 .01 0zM12 7v5l3 3" },
  teach: { title: "Teach", show: teachView, icon: "M2 9l10-5 10 5-10 5zM6 11v6c4 3 8 3 12 0v-6" },
  names: { title: "Names", show: namesView, icon: "M3 4h8l10 10-7 7L3 11zM7.5 8.5h.01" },
  cost: { title: "Cost", show: costView, icon: "M13 3L5 14h6l-1 7 8-11h-6z" },
};

const [nav, main, banner, signOut] = ["nav", "main", "banner", "sign-out"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
let visit = new AbortController();
/** @type {Status | undefined} */
let status;

function leave() {
  visit.abort();
  visit = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  return visit.signal;
}

function showBanner() {
  const problems = [
    connection.lost && "The service does not answer. Trying again…",
    status?.store.problem && `Events cannot be stored: ${status.store.problem}.`,
    status?.mqtt?.connected === false && "The MQTT broker is not connected.",
    status?.webhooks
      .filter((hook) => hook.seconds_behind)
      .map(({ host }) => `Events are waiting for the webhook at ${host}.`),
    status?.privacy_unknown && "The privacy masks cannot be read, so no picture is shown or stored.",
    status?.store.set_aside.length &&
      `Damaged and set aside: ${status.store.set_aside.join(", ")}. The log says what to do.`,
  ];
  banner.textContent = problems.flat().filter(Boolean).join(" ");
  banner.hidden = !banner.textContent || nav.hidden;
  main.classList.toggle("stale", connection.lost);
}

async function show() {
  const signal = leave();
  const [path, query] = location.hash.slice(2).split("?");
  const [wanted, subject = ""] = path.split("/");
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "cameras";
  for (const link of nav.querySelectorAll("a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  document.title = `${VIEWS[name].title} · Stillwatch`;
  fill(main, loading());
  try {
    await startLive();
    nav.hidden = false;
    signOut.hidden = !session.isRemembered();
    const content = await VIEWS[name].show({ signal, subject, query: new URLSearchParams(query) });
    if (signal.aborted) return;
    fill(main, content);
    every(10, signal, async () => {
      status = await api("GET", "api/status");
      showBanner();
    });
  } catch (error) {
    if (!signal.aborted) fill(main, failed(error, show));
  }
}

function askForToken() {
  if (main.querySelector(".sign-in")) return;
  leave();
  stopLive();
  nav.hidden = signOut.hidden = banner.hidden = true;
  fill(main, signInView(show));
  main.querySelector("input")?.focus();
}

fill(
  nav,
  Object.entries(VIEWS).map(([name, { title, icon }]) =>
    h(
      "a",
      { href: `#/${name}` },
      svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icon })),
      title,
    ),
  ),
);
signOut.onclick = () => attempt(session.end);
session.onneeded = askForToken;
connection.onchange = showBanner;
addEventListener("hashchange", () => {
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
  show();
});
show();
