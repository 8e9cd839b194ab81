// Adds a camera, and shows its picture or the reason why there is none.
import { api } from "../lib/api.js";
import { button, field, fill, form, h, showing } from "../lib/dom.js";
import { refreshCameras, watchCamera } from "../lib/live.js";
import { openDialog } from "../parts/dialog.js";
import { attempt, problem } from "../parts/feedback.js";
import { livePicture } from "../parts/picture.js";

export function openAddCamera() {
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  const inputs = {
    url: h("input", {
      name: "url",
      required: true,
      inputmode: "url",
      placeholder: "rtsp://192.168.1.20/stream",
      ...plain,
    }),
    name: h("input", { name: "name", placeholder: "Optional", autocomplete: "off" }),
    username: h("input", { name: "username", placeholder: "Optional", ...plain }),
    password: h("input", { name: "password", type: "password", placeholder: "Optional", autocomplete: "new-password" }),
  };
  const refusal = h("div");
  const connect = h("button", { class: "primary" }, "Connect");
  const settings = form(
    add,
    { class: "stack" },
    field("Address: RTSP, MJPEG, a snapshot URL or /dev/video0", inputs.url),
    field("Name", inputs.name),
    h("div", { class: "pair" }, field("User name", inputs.username), field("Password", inputs.password)),
    refusal,
    h("div", { class: "row end" }, connect),
  );
  const body = h("div", { class: "stack" }, settings);
  const dialog = openDialog("Add a camera", body);

  async function add() {
    const typed = Object.entries(inputs).map(([key, { value }]) => [key, key === "password" ? value : value.trim()]);
    connect.disabled = true;
    try {
      const camera = await api("POST", "api/cameras", Object.fromEntries(typed.filter(([, value]) => value)));
      await refreshCameras();
      fill(refusal);
      if (dialog.open) preview(camera);
    } catch (error) {
      fill(refusal, problem(error));
    }
    connect.disabled = false;
  }

  /** @param {Camera} camera */
  function preview({ id }) {
    const previewing = new AbortController();
    dialog.addEventListener("close", () => previewing.abort());
    const goBack = async () => {
      await api("DELETE", `api/cameras/${id}`);
      previewing.abort();
      fill(body, settings);
      inputs.url.focus();
    };
    const keep = button("", () => dialog.close(), { class: "primary" });
    const keepText = showing(keep, (/** @type {boolean} */ offline) => (offline ? "Keep trying" : "Done"));
    watchCamera(id, previewing.signal, ({ status }) => keepText.show(status === "offline"));
    fill(
      body,
      livePicture(id, previewing.signal),
      h(
        "div",
        { class: "row end" },
        button("Change the address", () => attempt(goBack)),
        keep,
      ),
    );
    keep.focus();
  }
}
