// The one owner of which request is current. Whoever starts the next one aborts the last, so a
// slow answer can never overwrite a newer one.

export class Latest {
  #controller = new AbortController();

  /** Aborts the request that was current, and returns the signal of the one that now is. */
  next() {
    this.#controller.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }
}

/**
 * @param {number} ms
 * @param {AbortSignal} [signal]
 */
export async function pause(ms, signal) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal?.throwIfAborted();
}
