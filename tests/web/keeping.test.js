// Work is never lost.

import assert from "node:assert/strict";
import {
  addField,
  cell,
  follow,
  goTo,
  holdAnswers,
  holds,
  isFaulty,
  load,
  pageTest,
  paste,
  press,
  ready,
  saved,
  shows,
  smallInstance,
  solve,
} from "./driving.js";
import { hardInstance } from "./harness.js";

const WORK = "Work of service 1";

pageTest("an edit outlasts a reload, and can still be undone", async (page) => {
  await load(page, smallInstance());
  await solve(page);
  await cell(page, WORK).pressSequentially("12");
  const typed = await cell(page, WORK).inputValue();
  await page.reload();
  await holds(page, WORK, typed);
  await page.locator("#outdated").waitFor();
  await press(page, "Undo");
  await holds(page, WORK, "4");
  await page.locator("#outdated").waitFor({ state: "hidden" });
  await press(page, "Redo");
  await holds(page, WORK, typed);
});

pageTest("an example, a job and Back are each one step from the edit", async (page, server) => {
  const other = smallInstance();
  other.services[0].work = 9;
  const { id } = await server.post("/v1/jobs?wait_ms=30000", other);
  await load(page, smallInstance());
  await cell(page, WORK).fill("7");
  const edited = await saved(page);
  const steps = [
    [() => page.goBack(), "0.8"],
    [() => cell(page, "Example").selectOption("blank"), "1"],
    [() => goTo(page, `#/jobs/${id}`), "9"],
  ];
  for (const [step, work] of steps) {
    await step();
    await holds(page, WORK, work);
    await press(page, "Undo");
    assert.deepEqual(await saved(page), edited);
  }
  await follow(page, "Jobs");
  await follow(page, "Solve");
  await page.locator("#outdated").waitFor();
  assert.deepEqual(await saved(page), edited);
});

pageTest("Esc keeps the text that was typed in the dialog", async (page) => {
  await ready(page);
  await press(page, "Paste…");
  await page.locator("#text").fill("name,selectivity,co");
  await page.keyboard.press("Escape");
  await page.reload();
  await ready(page);
  await press(page, "Paste…");
  assert.equal(await page.locator("#text").inputValue(), "name,selectivity,co");
  await press(page, "Discard this text for the pipeline's");
  assert.match(await page.locator("#text").inputValue(), /drop-debug/);
});

pageTest("a table leaves the limits, the options and the current plan", async (page) => {
  const current_plan = [{ processor: "cloud", services: ["geofence", "classify"] }];
  const instance = smallInstance({ max_latency: 2, current_plan, options: { min_gain: 0.1 } });
  await load(page, instance);
  await load(page, "name,selectivity,cost\ngeofence,0.2,40\nclassify,0.5,48");
  assert.deepEqual({ ...(await saved(page)), services: [] }, { ...instance, services: [] });
  await solve(page, "infeasible");
  await isFaulty(page, "Max latency");
});

pageTest("a misspelt cost heading is an error, and the chain stays", async (page) => {
  await load(page, smallInstance());
  await paste(page, "name,selectivity,cost edge,cost clod\na,0.5,1,2");
  await shows(page, "#text-error", /"clod", which is not one of the processors/);
  await press(page, "Close");
  assert.deepEqual(await saved(page), smallInstance());
});

pageTest("a link keeps its time per unit beside a delay", async (page, server) => {
  for (const [link, shown] of [
    [10, "10"],
    [0.3, "0.3"],
    ["10ms/row", "10 ms/row"],
  ]) {
    await load(page, smallInstance({ time_unit: "ms", links: [0, link, 1] }));
    const before = await server.post("/v1/solve", await saved(page));
    await addField(page, "links", "Delay");
    await cell(page, "Delay of link 2").fill("5");
    assert.equal(await cell(page, "Time per unit of link 2").inputValue(), shown);
    const after = await server.post("/v1/solve", await saved(page));
    assert.ok(Math.abs(after.latency - before.latency - 5) < 1e-9);
  }
});

pageTest("removing a service's only processor is a fault beside its field", async (page) => {
  const instance = smallInstance();
  instance.services[0].only_on = ["edge"];
  await load(page, instance);
  await page.getByLabel("Remove processor 1").dblclick();
  await isFaulty(page, "Only on of service 1");
  await shows(page, ".fault", /Only on: no processor is named "edge"/);
});

pageTest("a second click on Stop does nothing more", async (page) => {
  const instance = hardInstance();
  await load(page, instance);
  await solve(page, "running");
  await shows(page, ".chain", "p0");
  const cancels = await holdAnswers(page, "**/cancel");
  await page.locator("#cancel").scrollIntoViewIfNeeded();
  const { x, y, width, height } = await page.locator("#cancel").boundingBox();
  const click = () => page.mouse.click(x + width / 2, y + height / 2);
  await click();
  await shows(page, "#status", "cancelled");
  await click();
  await (
    await cancels.next()
  )();
  assert.match(await page.locator("#status").textContent(), /^cancelled after [\d.]+ m?s$/);
  assert.deepEqual(await saved(page), instance);
});

pageTest("a draft too large to store says so", async (page) => {
  await ready(page);
  const text = JSON.stringify(smallInstance({ metadata: { note: "x".repeat(6e6) } }));
  await page
    .locator("#file")
    .setInputFiles({ name: "a.json", mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.locator("#unstored").waitFor();
  await press(page, "Undo");
  await page.locator("#unstored").waitFor({ state: "hidden" });
});
