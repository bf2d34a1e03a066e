// A job's state and its result's status, in one word.

/** @import {Job, Result} from "./types.js" */
import { html } from "./dom.js";

/** @type {Record<string, string | undefined>} */
const TONES = {
  queued: "busy",
  running: "busy",
  optimal: "good",
  feasible: "good",
  infeasible: "bad",
  failed: "bad",
};

/** @param {Job} job */
export function isActive(job) {
  return job.state === "queued" || job.state === "running";
}

/**
 * @param {Job} job
 * @param {Result | null} result
 */
export function statusTag(job, result) {
  const word = job.state === "succeeded" && result ? result.status : job.state;
  return html("span", { class: `tag ${TONES[word] ?? ""}` }, word);
}
