// Draws a camera's zones, lines and masks. Each change is saved, and applies, at once.
import { api, inOrder } from "../lib/api.js";
import { button, field, fill, h, heading } from "../lib/dom.js";
import { cameraChoice, chosenCamera, noCameras } from "../parts/camera_choice.js";
import { confirmThen } from "../parts/dialog.js";
import { Drawing } from "../parts/drawing.js";
import { attempt } from "../parts/feedback.js";
import { livePicture } from "../parts/picture.js";
import { layoutOf, shapesOf, usualDirections } from "../parts/shapes.js";

const TITLE = "Zones, lines and masks";
/** @type {Partial<Record<Shape["kind"], string[]>>} */
const KINDS = {
  zone: ["Zone", "Tells what enters and how long it stays"],
  line: ["Line", "Counts crossings by direction"],
  mask: ["Mask", "Nothing in it is reported"],
  privacy: ["Privacy mask", "Also black in every picture"],
};

/** Leaves out the usual names of directions, so that they follow when a line is turned. @param {Layout} layout */
function editable(layout) {
  const shapes = shapesOf(layout);
  for (const shape of shapes) {
    if (shape.directions?.join() === usualDirections(shape.points).join()) shape.directions = undefined;
  }
  return shapes;
}

/** @param {Shape} line @param {() => void} changed */
function directionFields(line, changed) {
  const usual = usualDirections(line.points);
  const inputs = usual.map((way, i) => h("input", { value: line.directions?.[i] ?? "", placeholder: way }));
  const onchange = () => {
    line.directions = inputs.map(({ value }, i) => value.trim() || usual[i]);
    changed();
  };
  return h(
    "div",
    { class: "pair", onchange },
    inputs.map((input, i) => field(`Going ${usual[i]} is called`, input)),
  );
}

/** @param {Shape} shape @param {Drawing} drawing @param {() => void} changed */
function rowOf(shape, drawing, changed) {
  const kind = KINDS[shape.kind]?.[0] ?? "";
  const chosen = shape === drawing.selected;
  const title = shape.name ?? kind;
  const remove = () => {
    drawing.shapes = drawing.shapes.filter((other) => other !== shape);
    drawing.select(undefined);
    changed();
  };
  const label = h("span", {}, title);
  const name = h("input", { name: "name", value: shape.name });
  name.onchange = () => {
    label.textContent = shape.name = name.value.trim();
    drawing.draw();
    changed();
  };
  const choose = () => drawing.select(chosen ? undefined : shape);
  return h(
    "li",
    { class: chosen ? "stack chosen" : "stack" },
    h(
      "div",
      { class: "row" },
      button([h("span", { class: `swatch ${shape.kind}` }), label], choose, {
        class: "quiet grow",
        disabled: shape.fixed,
        "aria-expanded": String(chosen),
      }),
      shape.fixed
        ? h("span", { class: "muted small" }, "From the file")
        : button("Delete", remove, { class: "quiet", "aria-label": `Delete ${title}` }),
    ),
    chosen && shape.name !== undefined && field("Name", name),
    chosen && shape.kind === "line" && directionFields(shape, changed),
  );
}

async function wipe() {
  let job = await api("POST", "api/privacy/wipe");
  while (job.running) {
    await new Promise((resolve) => setTimeout(resolve, 500));
    job = await api("GET", "api/privacy/wipe");
  }
  if (job.error) throw new Error(job.error);
}

function wipeOffer() {
  const start = async () => {
    offer.disabled = true;
    offer.textContent = "Wiping…";
    await attempt(wipe, "Wiped");
    offer.disabled = false;
    offer.textContent = title;
  };
  const title = "Wipe from stored pictures";
  const warning = "What lies under each camera’s privacy masks is made black in the files. It cannot be brought back.";
  const offer = button(title, () => confirmThen(`${title}?`, warning, "Wipe", start));
  const note = "Privacy masks also hide their areas in earlier pictures, but the files still hold them.";
  return h("div", { class: "stack" }, h("p", { class: "muted small" }, note), h("div", {}, offer));
}

/** @param {Visit} visit */
export async function zonesView(visit) {
  const camera = chosenCamera(visit);
  if (!camera) return noCameras(TITLE);
  const path = `api/cameras/${camera.id}/layout`;
  const send = inOrder();
  const drawing = new Drawing(visit.signal);
  const list = h("ul", { class: "shapes" });
  const wiping = wipeOffer();
  /** @type {Layout} */
  let saved = await api("GET", path);

  function showSaved() {
    drawing.shapes = editable(structuredClone(saved));
    drawing.select(undefined);
  }
  /** @param {string} method @param {Layout} [layout] */
  const store = (method, layout) =>
    attempt(async () => {
      saved = await send(method, path, layout);
    }, "Saved");
  const save = async () => (await store("PUT", structuredClone(layoutOf(drawing.shapes)))) || showSaved();
  const reset = () => store("DELETE").then(showSaved);

  drawing.onselect = () => {
    const hadFocus = list.contains(document.activeElement);
    const none = h("li", { class: "muted" }, "Nothing is drawn yet.");
    fill(list, drawing.shapes.length ? drawing.shapes.map((shape) => rowOf(shape, drawing, save)) : none);
    wiping.hidden = !drawing.shapes.some(({ kind }) => kind === "privacy");
    if (hadFocus)
      /** @type {HTMLElement | null} */ (list.querySelector(".chosen button") ?? list.querySelector("button"))?.focus();
  };
  drawing.onchange = (added) => {
    if (added?.kind === "zone" || added?.kind === "line") {
      let n = 1;
      while (drawing.shapes.some(({ name }) => name === `${added.kind} ${n}`)) n++;
      added.name = `${added.kind} ${n}`;
      drawing.select(added);
      list.querySelector("input")?.focus({ preventScroll: true });
      list.querySelector("input")?.select();
    }
    save();
  };
  showSaved();

  const picture = livePicture(camera.id, visit.signal, { places: false });
  picture.append(drawing.surface);
  const tools = Object.entries(KINDS).map(([kind, [name, purpose]]) =>
    button(
      [h("strong", {}, h("span", { class: `swatch ${kind}` }), name), h("span", { class: "muted small" }, purpose)],
      () => drawing.begin(/** @type {Shape["kind"]} */ (kind)),
      { class: "tool", "aria-label": `Draw a ${name.toLowerCase()}` },
    ),
  );
  const askToReset = () =>
    confirmThen(
      "Discard what was drawn here?",
      "The camera returns to what the configuration file says.",
      "Discard",
      reset,
    );
  return [
    heading(TITLE, cameraChoice("zones", camera)),
    h(
      "div",
      { class: "split" },
      h("section", { class: "card stack" }, picture, drawing.hint),
      h(
        "section",
        { class: "card stack" },
        h("h2", {}, "Draw"),
        h("div", { class: "pair" }, tools),
        h("h2", {}, "On this camera"),
        list,
        wiping,
        h("div", {}, button("Discard all changes", askToReset, { class: "quiet" })),
      ),
    ),
  ];
}
