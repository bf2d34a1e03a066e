// Follows a job's events until it ends, through lost connections and restarts of the daemon.

/** @import {Run} from "./types.js" */
import { jobPath, send } from "./api.js";
import { readEvents } from "./events.js";
import { pause } from "./latest.js";
import { persistently } from "./notice.js";
import { isActive } from "./status.js";

const RECONNECT_MS = 300;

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
 * @param {() => void} onNews
 */
export async function follow(run, signal, onNews) {
  const connect = () => send("GET", `${jobPath(run.job.id)}/events`, { signal });
  while (isActive(run.job)) {
    const { body } = await persistently(connect, signal);
    try {
      for await (const event of body ? readEvents(body) : []) {
        signal.throwIfAborted();
        apply(run, event);
        onNews();
      }
    } catch (error) {
      signal.throwIfAborted();
      // A stream that is cut off ends in a TypeError.
      if (!(error instanceof TypeError)) throw error;
    }
    if (isActive(run.job)) await pause(RECONNECT_MS, signal);
  }
}
