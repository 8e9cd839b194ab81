import { button, h } from "../lib/dom.js";

/** Opens a modal dialog, which is removed when it closes. @param {string} title @param {Child[]} content */
export function openDialog(title, ...content) {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), content);
  dialog.onclose = () => dialog.remove();
  dialog.append(button("×", () => dialog.close(), { class: "quiet close", "aria-label": "Close" }));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Asks before something is lost. @param {string} title @param {string} text @param {string} verb @param {() => unknown} action */
export function confirmThen(title, text, verb, action) {
  const agree = () => {
    dialog.close();
    action();
  };
  const dialog = openDialog(
    title,
    h("p", {}, text),
    h(
      "div",
      { class: "row end" },
      button("Cancel", () => dialog.close()),
      button(verb, agree, { class: "danger" }),
    ),
  );
}
