// What the tests share: a browser and a daemon for each file, and a user's steps.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Daemon, launchBrowser, openPage, ROOT } from "./harness.js";

export const TOKEN = "a-token-for-the-page-test";

/** Its optimum is 4 + 0.2 × 10 + 0.2 × 6 + 0.1 × 1 = 7.3. */
export function smallInstance(extra = {}) {
  return {
    objective: "latency",
    services: [
      { name: "geofence", selectivity: 0.2, work: 4 },
      { name: "classify", selectivity: 0.5, costs: [null, 6] },
    ],
    processors: [
      { name: "edge", speed: 1 },
      { name: "cloud", speed: 8 },
    ],
    links: [0, 10, 1],
    ...extra,
  };
}

export const paidInstance = () =>
  JSON.parse(readFileSync(join(ROOT, "api/examples/paid-services.json"), "utf8"));

export const shared = {};
before(async () => {
  [shared.browser, shared.daemon] = await Promise.all([launchBrowser(), new Daemon().start()]);
});
after(() => Promise.all([shared.browser?.close(), shared.daemon?.close()]));

/** A test on a fresh page, which fails too if the browser has any complaint. */
export function pageTest(name, body, { ownDaemon, ...options } = {}) {
  test(name, async (context) => {
    const server = ownDaemon ? await new Daemon(ownDaemon).start() : shared.daemon;
    if (ownDaemon) context.after(() => server.close());
    const { page, complaints } = await openPage(shared.browser, server, options);
    try {
      await body(page, server);
    } finally {
      await page.unrouteAll({ behavior: "ignoreErrors" });
      await page.close();
      if (!ownDaemon) await server.cancelAll();
      assert.deepEqual(complaints, []);
    }
  });
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const cell = (page, label) => page.getByLabel(label, { exact: true });
export const shows = (page, selector, text) =>
  page.locator(selector, { hasText: text }).first().waitFor();
export const tile = (page, title) => page.locator(`.tile:has(dt:text-is("${title}")) dd`).first();
export const servicesIn = (page, title) =>
  page
    .getByRole("region", { name: title, exact: true })
    .locator(".box")
    .evaluateAll((boxes) =>
      boxes.map((box) => [...box.querySelectorAll("li")].map((item) => item.textContent)),
    );

export async function paste(page, content) {
  await ready(page);
  await press(page, "Paste…");
  await page.locator("#text").fill(typeof content === "string" ? content : JSON.stringify(content));
  await press(page, "Load");
}

/** From a file, which is much quicker than typing a large instance. */
export async function load(page, content) {
  await ready(page);
  const entry = await page.evaluate(() => history.state.entry);
  const buffer = Buffer.from(typeof content === "string" ? content : JSON.stringify(content));
  await page.locator("#file").setInputFiles({ name: "instance", mimeType: "text/plain", buffer });
  await page.waitForFunction((before) => history.state.entry !== before, entry);
}

export async function solve(page, status = "optimal") {
  const address = page.url();
  await press(page, "Solve");
  await page.waitForURL((url) => url.href !== address);
  await shows(page, "#status", status);
}

export async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return readFileSync(await download.path(), "utf8");
}

export const saved = async (page) => JSON.parse(await downloaded(page, "Save JSON"));

export async function drop(page, bytes) {
  await ready(page);
  const dataTransfer = await page.evaluateHandle((content) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(content)], "dropped"));
    return transfer;
  }, Array.from(bytes));
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

export const ready = (page) => page.locator("#verdict:not(:empty)").waitFor();
export const goTo = (page, hash) => page.evaluate((to) => (location.hash = to), hash);
export const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();
export const jobId = (page) => page.url().split("/").pop();
export const isFaulty = (page, label) =>
  cell(page, label).and(page.locator("[aria-invalid]")).waitFor();
export const holds = (page, label, value) =>
  page.waitForFunction(
    ([name, wanted]) => document.querySelector(`[aria-label="${name}"]`)?.value === wanted,
    [label, value],
  );

export async function addField(page, list, heading) {
  const more = page.getByRole("button", { name: `More fields for ${list}` });
  if ((await more.getAttribute("aria-expanded")) !== "true") await more.click();
  await press(page, `Add ${heading} to ${list}`);
}

/**
 * Lets the daemon answer the requests that match, but holds each answer back. `next()` waits for
 * one, and gives the function that delivers it.
 */
export async function holdAnswers(page, pattern) {
  const [arrived, waiting] = [[], []];
  await page.route(pattern, async (route) => {
    const response = await route.fetch();
    const deliver = async () => {
      await route.fulfill({ response });
      // The page has then had its turn to act on it.
      await page.evaluate(() => fetch("healthz").then(() => new Promise(requestAnimationFrame)));
    };
    if (waiting.length > 0) waiting.shift()(deliver);
    else arrived.push(deliver);
  });
  return { next: () => arrived.shift() ?? new Promise((resolve) => waiting.push(resolve)) };
}
