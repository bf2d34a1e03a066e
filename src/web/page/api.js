// Calls the daemon. Paths are relative, so the page also works under a proxy's prefix.

/** @import {Draft, Fault} from "./types.js" */
import { askForToken, currentToken } from "./token.js";

/** A refusal from the daemon; status 0 if it could not be reached. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {{detail?: string, errors?: Fault[], table_instance?: Draft}} body
   */
  constructor(status, body) {
    super(body.detail ?? `The daemon answered with status ${status}.`);
    this.status = status;
    this.faults = body.errors ?? [];
    this.body = body;
  }

  /** Whether asking again may well succeed. */
  get willPass() {
    return this.status === 0 || this.status === 429 || this.status >= 502;
  }
}

/** @typedef {{body?: BodyInit, type?: string, signal?: AbortSignal}} Call */

/**
 * @param {string} method
 * @param {string} path
 * @param {Call} [call]
 */
export async function send(method, path, { body, type = "application/json", signal } = {}) {
  const headers = new Headers();
  if (body !== undefined) headers.set("Content-Type", type);
  if (currentToken()) headers.set("Authorization", `Bearer ${currentToken()}`);
  const response = await fetch(path, { method, headers, body, signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Problem(0, { detail: "The daemon cannot be reached. Is placerd still running?" });
  });
  signal?.throwIfAborted();
  if (response.ok) return response;
  if (response.status === 401) askForToken();
  const refusal = await response.json().catch(() => ({}));
  signal?.throwIfAborted();
  throw new Problem(response.status, refusal);
}

/** With a slash at its end, and any prefix that a proxy adds. */
export function daemonUrl() {
  return new URL(".", location.href).href;
}

/**
 * @param {string} path
 * @param {Call} [call]
 */
export async function get(path, call) {
  return (await send("GET", path, call)).json();
}

/**
 * @param {string} path
 * @param {Call} [call]
 */
export async function post(path, call) {
  return (await send("POST", path, call)).json();
}

/** @param {string} id */
export function jobPath(id) {
  return `v1/jobs/${encodeURIComponent(id)}`;
}
