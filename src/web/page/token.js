// The access token and its form. It is kept for this tab only.

import { byId } from "./dom.js";
import { recall, remember } from "./storage.js";

const form = byId("token-form");
const toggle = byId("token-toggle");
const input = byId("token", HTMLInputElement);
const note = byId("token-note");

let token = recall("token") ?? "";

export function currentToken() {
  return token;
}

/** @param {string} [message] Shows the form with this under it; hides the form if left out. */
function showForm(message) {
  const opening = form.hidden && message !== undefined;
  form.hidden = message === undefined;
  toggle.setAttribute("aria-expanded", String(!form.hidden));
  note.textContent = message ?? "";
  if (opening) input.focus({ preventScroll: true });
}

export function askForToken() {
  showForm(token ? "The daemon refused that token." : "This daemon needs an access token.");
}

/** @param {(isForgotten: boolean) => void} onChange */
export function startTokenForm(onChange) {
  const use = (/** @type {string} */ value) => {
    token = value;
    remember("token", token || undefined);
    input.value = "";
    showForm();
    toggle.focus();
    onChange(token === "");
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const value = input.value.trim();
    if (/^[!-~]+$/.test(value)) use(value);
    else showForm("A token is one word of ASCII letters, digits and punctuation.");
  });
  byId("token-forget").addEventListener("click", () => use(""));
  toggle.addEventListener("click", () => {
    const state = token ? "A token is in use." : "No token is in use.";
    showForm(
      form.hidden
        ? `${state} Only this tab keeps it. Forget also clears the pipeline and its plan.`
        : undefined,
    );
  });
}
