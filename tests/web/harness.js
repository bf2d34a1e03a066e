// Starts a real placerd on loopback, and a headless Chromium that looks at it.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chromium, firefox } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const run = promisify(execFile);
const PLACERD = resolve(ROOT, process.env.PLACER_BUILD ?? "build", "placerd");
/** Only a failing test waits this long. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 30_000);

export class Daemon {
  #folder = mkdtempSync(join(tmpdir(), "placer-page-"));
  #flags = ["--state-dir", join(this.#folder, "state"), "--workers", "2"];
  #process;
  url = "http://127.0.0.1:0";

  constructor({ token, flags = [] } = {}) {
    this.#flags.push(...flags);
    if (!token) return;
    const file = join(this.#folder, "tokens");
    writeFileSync(file, `tester ${token}\n`, { mode: 0o600 });
    this.#flags.push("--tokens-file", file);
  }

  /** Starts it, or starts it again on the same port and state. */
  async start() {
    const flags = [...this.#flags, "--listen", new URL(this.url).host];
    // A long search must not starve the browser.
    this.#process = spawn("nice", [PLACERD, ...flags], {
      env: { PATH: process.env.PATH },
      stdio: ["ignore", "ignore", "pipe"],
    });
    const log = [];
    this.url = await new Promise((listening, failed) => {
      createInterface(this.#process.stderr).on("line", (line) => {
        log.push(line);
        if (line.includes('"event":"listening"')) listening(JSON.parse(line).url);
      });
      this.#process.on("error", failed);
      this.#process.on("close", () => failed(new Error(`placerd ended:\n${log.join("\n")}`)));
    });
    return this;
  }

  async kill() {
    if (this.#process.kill("SIGKILL")) await once(this.#process, "exit");
  }

  async close() {
    await this.kill();
    rmSync(this.#folder, { recursive: true });
  }

  /** A search that is left running would slow every later test. */
  async cancelAll() {
    const { jobs } = await this.get("/v1/jobs?state=running");
    await Promise.all(jobs.map(({ id }) => this.post(`/v1/jobs/${id}/cancel`)));
  }

  async get(path) {
    return (await fetch(new URL(path, this.url))).json();
  }

  async post(path, instance) {
    const response = await fetch(new URL(path, this.url), {
      method: "POST",
      body: JSON.stringify(instance),
    });
    assert.ok(response.ok, `${path} answered ${response.status}`);
    return response.json();
  }
}

function findProgram(variable, names) {
  const onPath = names.flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const path = process.env[variable] ?? onPath.find(existsSync);
  assert.ok(path, `Put ${names[0]} on PATH, or name it in ${variable}.`);
  return path;
}

/** The headless shell comes first: a whole browser spends most of a test on opening its window. */
export function launchBrowser() {
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const executablePath = findProgram("CHROMIUM", names);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** This channel drives an ordinary Firefox, through WebDriver BiDi. */
export function launchFirefox() {
  const executablePath = findProgram("FIREFOX", ["firefox-esr", "firefox"]);
  return firefox.launch({ channel: "moz-firefox", executablePath });
}

/**
 * Opens the page. `complaints` gathers script errors, breaches of the security policy, and
 * requests to any other origin.
 */
export async function openPage(browser, daemon, { address = "", ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const complaints = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("console", (message) => {
    const isRefusal = message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && !isRefusal) complaints.push(message.text());
  });
  page.on("request", (request) => {
    const { origin } = new URL(request.url());
    if (origin !== new URL(daemon.url).origin) complaints.push(`a request to ${origin}`);
  });
  await page.goto(new URL(address, daemon.url).href);
  return { page, complaints };
}

/** Beyond proof: it runs until its time limit. */
export function hardInstance(timeLimitMs = 120_000) {
  let state = 1;
  const draw = (low, high) => {
    state = (state * 48271) % 2147483647;
    return Number((low + ((high - low) * state) / 2147483647).toPrecision(4));
  };
  const times = (length, make) => Array.from({ length }, (_, at) => make(at));
  return {
    objective: "period",
    services: times(300, (at) => ({
      name: `s${at}`,
      selectivity: draw(0.98, 1),
      costs: times(24, () => draw(1, 100)),
    })),
    processors: times(24, (at) => ({ name: `p${at}` })),
    links: times(25, () => draw(0.2, 2)),
    options: { time_limit_ms: timeLimitMs, gap: 0 },
  };
}
