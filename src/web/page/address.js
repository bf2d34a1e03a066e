// The address says what is on the screen: #/, #/jobs/ID, #/jobs?FILTER or #/api/SCHEMA.

import { Latest } from "./latest.js";

/** The request for what the screen is about to show. */
export const screenRequest = new Latest();

export function readAddress() {
  const [path, query = ""] = location.hash.split(/\?(.*)/);
  try {
    decodeURIComponent(query);
    const [, page = "", detail = ""] = path.split("/").map(decodeURIComponent);
    return { page, detail, query: new URLSearchParams(query) };
  } catch {
    throw new Error("This address is damaged: it has a % that starts no character.");
  }
}

/** @param {string} id */
export function jobAddress(id) {
  return `#/jobs/${encodeURIComponent(id)}`;
}

/** Names the present entry of the browser's history. Two entries may have the same address. */
export function historyEntry() {
  if (!history.state?.entry) history.replaceState({ entry: `${Date.now()}${Math.random()}` }, "");
  return /** @type {string} */ (history.state.entry);
}

/**
 * Goes there at once. Setting the hash would do so only after the caller has gone on.
 * @param {string} address
 */
export function navigate(address) {
  history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}
