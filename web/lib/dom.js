// Builds elements. Text only ever becomes text nodes, so no name that a user types can become markup.

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/** @param {Child} child @returns {(Node | string)[]} */
const nodesOf = (child) => (Array.isArray(child) ? child.flatMap(nodesOf) : child ? [child] : []);

/** Replaces an element's children. @template {Element} T @param {T} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
  return element;
}

/** @template {Element} T @param {T} element @param {Attributes} attributes @param {Child[]} children */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value || value === 0 || value === "") element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, children);
}

/** @template {keyof HTMLElementTagNameMap} K @param {K} tag @param {Attributes} attributes @param {Child[]} children */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/** @template {keyof SVGElementTagNameMap} K @param {K} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * The page's policy forbids style attributes, but not this.
 * @template {HTMLElement | SVGElement} T @param {T} element @param {Record<string, string>} styles
 */
export function styled(element, styles) {
  for (const [name, value] of Object.entries(styles)) element.style.setProperty(name, value);
  return element;
}

/** @param {Child} label @param {(event: MouseEvent) => unknown} onclick @param {Attributes} attributes */
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** @param {string} label @param {Child} control */
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

/** @param {string[][]} options value and text @param {string} chosen @param {Attributes} attributes */
export const select = (options, chosen, attributes = {}) =>
  h(
    "select",
    attributes,
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );

/** @param {() => unknown} submit @param {Attributes} attributes @param {Child[]} children */
export function form(submit, attributes, ...children) {
  const element = h("form", attributes, children);
  element.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return element;
}

/** @param {string} title @param {Child[]} actions */
export const heading = (title, ...actions) =>
  h("div", { class: "heading" }, h("h1", {}, title), h("div", { class: "row" }, actions));

/**
 * An element that is drawn again only when what it shows has changed, which keeps the focus and the pictures in it.
 * @template T @param {HTMLElement} element @param {(value: T) => Child} draw
 */
export function showing(element, draw) {
  let shown = "";
  /** @param {T} value */
  const show = (value) => {
    const text = JSON.stringify([value]);
    if (text !== shown) fill(element, draw(value));
    shown = text;
  };
  return { element, show };
}

/**
 * Repeats an action, while the page is in sight. Its failures are passed over: the banner says when the service is gone.
 * @param {number} seconds @param {AbortSignal} signal @param {() => Promise<unknown>} action
 */
export async function every(seconds, signal, action) {
  while (!signal.aborted) {
    if (!document.hidden) await action().catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  }
}
