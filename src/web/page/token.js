// The access token and its form. It is kept for this tab only.

import { byId } from "./dom.js";

const STORAGE_KEY = "placer-token";
const form = byId("token-form");
const toggle = byId("token-toggle");
const input = byId("token", HTMLInputElement);
const note = byId("token-note");

let token = "";

/** Browsers can be set to refuse storage; the token then lasts until the page is reloaded. */
function storage() {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

export function currentToken() {
  return token;
}

/** @param {string} [message] Shows the form with this under it; hides the form if left out. */
function showForm(message) {
  const opening = form.hidden && message !== undefined;
  form.hidden = message === undefined;
  toggle.setAttribute("aria-expanded", String(!form.hidden));
  note.textContent = message ?? "";
  if (opening) input.focus();
}

export function askForToken() {
  showForm(token ? "The daemon refused that token." : "This daemon needs an access token.");
}

/** @param {() => void} onChange */
export function startTokenForm(onChange) {
  token = storage()?.getItem(STORAGE_KEY) ?? "";

  const use = (/** @type {string} */ value) => {
    token = value;
    storage()?.setItem(STORAGE_KEY, token);
    input.value = "";
    showForm();
    toggle.focus();
    onChange();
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
    showForm(form.hidden ? `${state} Only this tab keeps it.` : undefined);
  });
}
