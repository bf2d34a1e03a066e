// A job's state and its result's status, in one word.

/** @import {Job, Result} from "./types.js" */
import { html } from "./dom.js";
import { duration } from "./format.js";

/** @type {Record<string, string | undefined>} */
const TONES = {
  queued: "busy",
  running: "busy",
  optimal: "good",
  feasible: "good",
  infeasible: "bad",
  failed: "bad",
};

/** @type {Record<string, string | undefined>} */
const MEANINGS = {
  optimal: "Proved: no plan is better",
  feasible: "A valid plan, not proved to be the best",
  infeasible: "Proved: no plan keeps the rules",
  unknown: "Stopped with neither a plan nor a proof",
};

/** @type {Record<string, string | undefined>} */
const ENDINGS = {
  cancelled: "after",
  gap: "near enough after",
  time_limit: "at the time limit of",
  deadline: "at the deadline, after",
  work_limit: "at the work limit, after",
  memory_limit: "at the memory limit, after",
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
  return html("span", { class: `tag ${TONES[word] ?? ""}`, title: MEANINGS[word] }, word);
}

/**
 * How a search ended, beyond what the tag says.
 * @param {Result} result
 */
export function ending({ stop_reason: reason = "", solve_ms: ms }) {
  return `${ENDINGS[reason] ?? "in"} ${duration(ms)}`;
}
