// The screen is true, whichever answer comes first.

import assert from "node:assert/strict";
import {
  cell,
  follow,
  goTo,
  holdAnswers,
  holds,
  jobId,
  load,
  pageTest,
  press,
  ready,
  shows,
  smallInstance,
  solve,
  tile,
  TOKEN,
} from "./driving.js";
import { hardInstance } from "./harness.js";

const WORK = "Work of service 1";
const finished = (server, extra) => server.post("/v1/jobs?wait_ms=30000", smallInstance(extra));
const latencyIs = (page, text) =>
  tile(page, "Latency")
    .filter({ hasText: new RegExp(`^${text}$`) })
    .waitFor();
const hasNoPlan = async (page) =>
  assert.equal(await page.locator(".tile, #status .tag").count(), 0);
const stateOf = async (server, id, wait = 0) =>
  (await server.get(`/v1/jobs/${id}?wait_ms=${wait}`)).state;

pageTest("only the job that the address names is shown", async (page, server) => {
  const [first, slow, last] = await Promise.all(
    [1, 10, 100].map((size) => finished(server, { input_size: size })),
  );
  await goTo(page, `#/jobs/${first.id}`);
  await latencyIs(page, "7.3");
  await goTo(page, `#/jobs/${"0".repeat(32)}`);
  await shows(page, "#notice", "no such job");
  await hasNoPlan(page);

  await page.goBack();
  await latencyIs(page, "7.3");
  const answers = await holdAnswers(page, `**/v1/jobs/${slow.id}`);
  await goTo(page, `#/jobs/${slow.id}`);
  const deliver = await answers.next();
  await hasNoPlan(page);
  await page.locator("#pipeline[inert]").waitFor();
  await goTo(page, `#/jobs/${last.id}`);
  await latencyIs(page, "730");
  await deliver();
  assert.equal(await tile(page, "Latency").textContent(), "730");
  assert.equal(await cell(page, "Input size").inputValue(), "100");
});

pageTest("a slow check does not mark a later draft", async (page) => {
  await load(page, smallInstance());
  await shows(page, "#verdict", "2 services");
  const answers = await holdAnswers(page, "**/v1/validate");
  await cell(page, WORK).fill("-1");
  const refusal = await answers.next();
  await cell(page, WORK).fill("5");
  await (
    await answers.next()
  )();
  await refusal();
  assert.equal(await page.locator("[aria-invalid]").count(), 0);
});

pageTest("a job that ends out of sight shows its end", async (page, server) => {
  await load(page, hardInstance());
  for (const hide of ["screen", "tab"]) {
    await solve(page, "running");
    const id = jobId(page);
    if (hide === "screen") await follow(page, "API");
    // A hidden tab gets no frames.
    else await page.evaluate(() => (window.requestAnimationFrame = () => 0));
    await server.post(`/v1/jobs/${id}/cancel`);
    await stateOf(server, id, 30000);
    if (hide === "screen") await follow(page, "Solve");
    await shows(page, "#status", "cancelled");
    assert.ok(await page.locator("#cancel").isHidden());
  }
});

pageTest(
  "a double click on Cancel cancels one job",
  async (page, server) => {
    const older = await server.post("/v1/jobs", hardInstance());
    const newer = await server.post("/v1/jobs", hardInstance());
    await goTo(page, "#/jobs?state=running");
    await page.getByLabel(`Cancel job ${older.id.slice(0, 8)}`).waitFor();
    const button = page.getByLabel(`Cancel job ${newer.id.slice(0, 8)}`);
    await button.hover();
    await page.mouse.down();
    await page.mouse.up();
    await button.waitFor({ state: "detached" });
    const requests = [];
    page.on("request", (request) => request.method() === "POST" && requests.push(request.url()));
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    assert.ok(await page.evaluate(() => document.activeElement.textContent === "Cancel"));
    await page.evaluate(() => fetch("healthz"));
    assert.deepEqual(requests, []);
    assert.equal(await stateOf(server, older.id), "running");
  },
  { ownDaemon: { flags: ["--workers", "3"] } },
);

pageTest(
  "forgetting the token leaves nothing for the next person",
  async (page) => {
    await cell(page, "Access token").fill(TOKEN);
    await page.keyboard.press("Enter");
    await load(page, { ...hardInstance(), name: "secret" });
    const stream = page.waitForRequest("**/events");
    await solve(page, "running");
    const request = await stream;
    const ended = page.waitForEvent("requestfailed", (failed) => failed === request);
    await press(page, "Token");
    await press(page, "Forget");
    await ended;
    await holds(page, "Name", "Log alerts");
    await hasNoPlan(page);
    assert.match(page.url(), /#\/$/);
    await page.locator("#undo").click({ force: true });
    await page.goBack();
    const left = await page.evaluate(() =>
      JSON.stringify([
        { ...sessionStorage },
        document.body.textContent,
        [...document.querySelectorAll("input, textarea")].map((field) => field.value),
      ]),
    );
    assert.doesNotMatch(left, new RegExp(`secret|s299|${TOKEN}`));
  },
  { ownDaemon: { token: TOKEN } },
);

pageTest("an edit outdates the plan, and deleting its job removes it", async (page, server) => {
  await load(page, smallInstance());
  await solve(page);
  await cell(page, WORK).fill("5");
  await shows(page, "#outdated", "outdated");
  await press(page, "restore what was solved");
  await holds(page, WORK, "4");
  assert.ok(await page.locator("#outdated").isHidden());

  const id = jobId(page);
  await follow(page, "Jobs");
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, `Delete job ${id.slice(0, 8)}`);
  await page.getByLabel(`Delete job ${id.slice(0, 8)}`).waitFor({ state: "detached" });
  await follow(page, "Solve");
  await hasNoPlan(page);

  await solve(page);
  await fetch(`${server.url}/v1/jobs/${jobId(page)}`, { method: "DELETE" });
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await shows(page, "#notice", "no such job");
  await hasNoPlan(page);
  await holds(page, WORK, "4");
});

pageTest(
  "solving again cancels the earlier searches, even one whose answer is late",
  async (page, server) => {
    await load(page, hardInstance());
    await solve(page, "running");
    await cell(page, "Selectivity of service 1").fill("x");
    await Promise.all([page.waitForResponse("**/v1/jobs?*"), press(page, "Solve")]);
    assert.equal(await stateOf(server, jobId(page), 100), "running");
    await press(page, "Undo");
    const answers = await holdAnswers(page, "**/v1/jobs?wait_ms=*");
    await press(page, "Solve");
    const second = await answers.next();
    await press(page, "Solve");
    await (
      await answers.next()
    )();
    await second();
    const ids = (await server.get("/v1/jobs")).jobs.map(({ id }) => id);
    assert.equal(jobId(page), ids[0]);
    assert.deepEqual(await Promise.all(ids.slice(1).map((id) => stateOf(server, id, 30000))), [
      "cancelled",
      "cancelled",
    ]);
    await shows(page, "#status", "running");
  },
  { ownDaemon: {} },
);

pageTest("each screen recovers if the daemon is away when it first loads", async (page, server) => {
  const { id } = await finished(server);
  const screens = {
    "#/": "#verdict:not(:empty)",
    [`#/jobs/${id}`]: ".tile",
    "#/jobs": "#jobs td",
    "#/api": "summary",
  };
  const data = /\/v1\/|examples\.json/;
  for (const [hash, selector] of Object.entries(screens)) {
    await page.evaluate(() => sessionStorage.clear());
    await page.goto("about:blank");
    await page.route(data, (route) => route.abort());
    await page.goto(`${server.url}/${hash}`);
    await page.locator("#outage").waitFor();
    await page.unroute(data);
    await page.locator(selector).first().waitFor();
    await page.locator("#outage").waitFor({ state: "hidden" });
  }
});

pageTest(
  "Back and Forward restore the draft, the plan and the list's filter",
  async (page, server) => {
    await finished(server, { name: "theirs", labels: { team: "a" } });
    await load(page, smallInstance({ name: "mine", labels: { team: "b" } }));
    await solve(page);
    await cell(page, WORK).fill("2");
    await solve(page);
    await page.goBack();
    await holds(page, WORK, "4");
    await cell(page, "Example").selectOption("blank");
    await holds(page, WORK, "1");
    await cell(page, WORK).fill("3");
    await follow(page, "Jobs");
    await page.locator("#job-labels").fill("team=b");
    await page.keyboard.press("Enter");
    await page.waitForURL(/#\/jobs\?label=team%3Db$/);
    await page.reload();
    await shows(page, "#jobs tr", "mine");
    assert.equal(await page.locator("#jobs tbody tr").count(), 2);

    await page.goBack();
    await shows(page, "#jobs tr", "theirs");
    await page.goBack();
    await holds(page, WORK, "3");
    await hasNoPlan(page);
    await page.goBack();
    await latencyIs(page, "7.3");
    await holds(page, WORK, "4");
    await page.goForward();
    await holds(page, WORK, "3");
    await hasNoPlan(page);
  },
);

pageTest("an address with a stray % gets a message, and no plan", async (page) => {
  await ready(page);
  await solve(page);
  await goTo(page, "#/jobs/100%");
  await shows(page, "#notice", "address is damaged");
  assert.ok(await page.locator("#outcome").isHidden());
});

pageTest("a late table goes nowhere, and a late job waits behind the link", async (page) => {
  await load(page, smallInstance());
  await solve(page);
  await cell(page, WORK).fill("2");
  const [tables, jobs] = [
    await holdAnswers(page, "**/v1/validate?*"),
    await holdAnswers(page, "**/v1/jobs?wait_ms=*"),
  ];
  await press(page, "Solve");
  await page.locator("#file").setInputFiles({
    name: "a",
    mimeType: "text/csv",
    buffer: Buffer.from("name,selectivity,cost\na,1,1"),
  });
  const late = [await tables.next(), await jobs.next()];
  await follow(page, "API");
  for (const deliver of late) await deliver();
  assert.match(page.url(), /#\/api$/);
  await follow(page, "Solve");
  await latencyIs(page, "5.3");
  await holds(page, WORK, "2");
});
