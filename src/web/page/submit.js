// Submits jobs. Each one cancels the search that this tab started before it.

/** @import {Draft, Job} from "./types.js" */
import { jobPath, post, Problem } from "./api.js";
import { isObject } from "./draft.js";
import { report } from "./notice.js";
import { isActive } from "./status.js";
import { recall, remember } from "./storage.js";

/** Long enough for a quick job to come back whole, short enough not to be noticed. */
const SUBMIT_WAIT_MS = 20;

let [submissions, newestAccepted] = [0, 0];
let lastSearch = recall("search");

/** @param {string} [id] */
function noteSearch(id) {
  lastSearch = id;
  remember("search", id);
}

/** @param {string} id */
function cancel(id) {
  post(`${jobPath(id)}/cancel`).catch((error) => {
    if (!(error instanceof Problem && error.status === 404)) report(error);
  });
}

/**
 * The body that solves a draft. The page shows the explanation, so it asks for one.
 * @param {Draft} draft
 */
export function requestText(draft) {
  const options = draft.options ?? {};
  return JSON.stringify(
    isObject(options) ? { ...draft, options: { explain: true, ...options } } : draft,
  );
}

/**
 * It is never aborted, as the job would then run on with nobody to cancel it.
 * @param {string} body
 * @returns {Promise<Job>}
 */
export async function submit(body) {
  const number = ++submissions;
  const job = await post(`v1/jobs?wait_ms=${SUBMIT_WAIT_MS}`, { body });
  // Only now, since a request that is refused must cancel nothing. Answers come in any order.
  const running = isActive(job) ? job.id : undefined;
  const older = number > newestAccepted ? lastSearch : running;
  if (number > newestAccepted) noteSearch(running);
  newestAccepted = Math.max(newestAccepted, number);
  if (older) cancel(older);
  return job;
}

export function forgetSearch() {
  noteSearch();
}
