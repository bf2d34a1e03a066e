// The one owner of which job is shown. It follows that job's events, and no other's.

/** @import {Draft, Job, Run} from "./types.js" */
import { follow } from "./follow.js";
import { Latest } from "./latest.js";
import { report } from "./notice.js";

class ShownJob {
  /** The job that the address names, even while it is still on its way; or "". */
  id = "";
  /** @type {Run | undefined} */
  run;
  #stream = new Latest();
  /** @type {(() => void)[]} */
  #listeners = [];

  /** @param {() => void} listener */
  listen(listener) {
    this.#listeners.push(listener);
  }

  /**
   * Takes any other job off the screen at once. One that is running runs on.
   * @param {string} id
   */
  expect(id) {
    if (id === this.id) return;
    this.#stream.next();
    [this.id, this.run] = [id, undefined];
    this.#tell();
  }

  clear() {
    this.expect("");
  }

  /**
   * @param {Job} job
   * @param {Draft} instance
   */
  show(job, instance) {
    // The stream of a job on show is newer than any answer about it.
    if (this.run?.job.id === job.id) return;
    /** @type {Run} */
    const run = { job, instance, result: job.result, samples: [] };
    [this.id, this.run] = [job.id, run];
    const signal = this.#stream.next();
    this.#tell();
    follow(run, signal, () => this.#tell()).catch((error) => {
      if (signal.aborted) return;
      // The job is gone, or no longer this token's: it must not seem to be running still.
      this.clear();
      report(error);
    });
  }

  #tell() {
    for (const listener of this.#listeners) listener();
  }
}

export const shownJob = new ShownJob();
