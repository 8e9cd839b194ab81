import { session } from "../lib/api.js";
import { field, fill, form, h } from "../lib/dom.js";
import { problem } from "../parts/feedback.js";

/** @param {() => unknown} then */
export function signInView(then) {
  const token = h("input", { type: "password", name: "token", autocomplete: "current-password", required: true });
  const refusal = h("div");
  return form(
    () => session.begin(token.value.trim()).then(then, (error) => fill(refusal, problem(error))),
    { class: "card stack sign-in" },
    h("h1", {}, "Sign in"),
    h(
      "p",
      { class: "muted" },
      "Unless you set a token yourself, it is in the file ",
      h("code", {}, "token"),
      " in the service’s data folder.",
    ),
    field("Token", token),
    refusal,
    h("button", { class: "primary" }, "Sign in"),
  );
}
