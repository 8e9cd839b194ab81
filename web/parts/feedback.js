// What the page says while it waits, has nothing to show, or has failed.
import { button, fill, h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";

export const loading = (text = "Loading…") =>
  h("div", { class: "notice loading", role: "status" }, h("span", { class: "spinner" }), text);

/** @param {string} title @param {string} text @param {Child[]} actions */
export const empty = (title, text, ...actions) =>
  h("div", { class: "notice" }, h("h2", {}, title), h("p", {}, text), actions);

/** @param {unknown} error @param {() => unknown} retry */
export const failed = (error, retry) =>
  h(
    "div",
    { class: "notice failed", role: "alert" },
    h("h2", {}, "This cannot be shown"),
    h("p", {}, sentence(error)),
    button("Try again", retry),
  );

/** @param {unknown} reason */
export const problem = (reason) => h("p", { class: "problem", role: "alert" }, sentence(reason));

/** @param {string} text */
export function toast(text, isError = false) {
  const element = h("div", { class: isError ? "toast error" : "toast" }, text);
  document.getElementById("toasts")?.replaceChildren(element);
  setTimeout(() => element.remove(), isError ? 10000 : 3000);
}

/** Says why, if the action fails. @param {() => Promise<unknown>} action @param {string} [success] */
export async function attempt(action, success) {
  try {
    await action();
    if (success) toast(success);
    return true;
  } catch (error) {
    toast(sentence(error), true);
    return false;
  }
}

/** Shows what `load` gives in `element`, or why it cannot. @param {HTMLElement} element @param {() => Promise<Child>} load */
export function awaiting(element, load) {
  fill(element, loading());
  load().then(
    (content) => fill(element, content),
    (error) =>
      fill(
        element,
        failed(error, () => awaiting(element, load)),
      ),
  );
  return element;
}
