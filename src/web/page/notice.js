// Tells the user what went wrong where no single field is at fault.

/** @import {Fault} from "./types.js" */
import { Problem } from "./api.js";
import { byId, fill, html } from "./dom.js";
import { capital } from "./format.js";
import { pause } from "./latest.js";

const MOST_FAULTS_LISTED = 20;
const RETRY_MS = 1000;

/**
 * @param {unknown} error
 * @param {HTMLElement} [place]
 */
export function report(error, place = byId("notice")) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  // The token form has already opened and says why.
  if (error instanceof Problem && error.status === 401 && place.id === "notice") return;

  const message = error instanceof Error ? error.message : String(error);
  const details = (error instanceof Problem ? error.faults : [])
    .slice(0, MOST_FAULTS_LISTED)
    .filter((fault) => !message.includes(fault.detail))
    .map((fault) => html("li", {}, capital(fault.detail)));
  const list = details.length > 0 && html("ul", {}, details);
  const dismiss = html(
    "button",
    { class: "quiet small dismiss", "aria-label": "Dismiss", click: () => fill(place) },
    "×",
  );
  fill(place, html("div", { class: "notice" }, dismiss, capital(message), list));
}

/** How many requests are waiting for the daemon to come back. */
let waiting = 0;

/**
 * Asks until the daemon answers, and says so meanwhile.
 * @template T
 * @param {() => Promise<T>} ask
 * @param {AbortSignal} [signal]
 */
export async function persistently(ask, signal) {
  let isWaiting = false;
  try {
    for (;;) {
      try {
        const answer = await ask();
        signal?.throwIfAborted();
        return answer;
      } catch (error) {
        // A reply that is cut off ends in a TypeError.
        if (!(error instanceof Problem ? error.willPass : error instanceof TypeError)) throw error;
      }
      waiting += isWaiting ? 0 : 1;
      isWaiting = true;
      byId("outage").hidden = false;
      await pause(RETRY_MS, signal);
    }
  } finally {
    waiting -= isWaiting ? 1 : 0;
    byId("outage").hidden = waiting === 0;
  }
}

/** @param {Fault[]} [warnings] */
export function warningList(warnings = []) {
  const lines = warnings.map(({ detail }) => html("li", {}, capital(detail)));
  const attributes = { class: "notice warning", "aria-label": "Warnings" };
  return lines.length > 0 && html("ul", attributes, lines);
}

function clearNotice() {
  fill(byId("notice"));
}

/**
 * Wraps what a user's action starts, so that a failure is always shown.
 * @template {unknown[]} Arguments
 * @param {(...values: Arguments) => unknown} work
 */
export function action(work) {
  return async (/** @type {Arguments} */ ...values) => {
    clearNotice();
    try {
      await work(...values);
    } catch (error) {
      report(error);
    }
  };
}
