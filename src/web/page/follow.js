// Follows a job's events until it ends, through lost connections and restarts of the daemon.

/** @import {Run} from "./types.js" */
import { jobPath, Problem, send } from "./api.js";
import { readEvents } from "./events.js";
import { isActive } from "./status.js";

const RECONNECT_MS = 1000;

/**
 * Adds the run's present value and bound to its history.
 * @param {Run} run
 */
function sample({ result, samples }) {
  if (typeof result?.value !== "number") return;
  const { solve_ms: ms, value, lower_bound: bound = 0 } = result;
  // A job that was retried starts its clock again.
  if (ms < (samples.at(-1)?.ms ?? 0)) samples.length = 0;
  if (ms !== samples.at(-1)?.ms) samples.push({ ms, value, bound });
}

/**
 * @param {Run} run
 * @param {{name: string, data: any}} event
 */
function apply(run, { name, data }) {
  if (name === "state") {
    run.job = data;
    run.result = isActive(data) ? (run.result ?? data.result) : data.result;
  } else if (name === "plan") {
    run.result = data;
  } else if (name === "bound" && run.result) {
    Object.assign(run.result, data);
  }
  sample(run);
}

/**
 * @param {Run} run Updated in place.
 * @param {AbortSignal} signal
 * @param {(outage?: Problem) => void} onNews
 */
export async function follow(run, signal, onNews) {
  while (isActive(run.job)) {
    try {
      const { body } = await send("GET", `${jobPath(run.job.id)}/events`, { signal });
      for await (const event of body ? readEvents(body) : []) {
        apply(run, event);
        onNews();
      }
    } catch (error) {
      signal.throwIfAborted();
      const willPass = error instanceof Problem && (error.status === 0 || error.status >= 429);
      // A stream that is cut off ends in a TypeError.
      if (willPass) onNews(error);
      else if (!(error instanceof TypeError)) throw error;
    }
    if (isActive(run.job)) await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}
