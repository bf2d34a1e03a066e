// What users look for: files, code, the new fields, and every screen at every width.

import assert from "node:assert/strict";
import { join } from "node:path";
import {
  addField,
  cell,
  downloaded,
  follow,
  goTo,
  holds,
  isFaulty,
  load,
  pageTest,
  paidInstance,
  press,
  ready,
  saved,
  servicesIn,
  shows,
  smallInstance,
  solve,
  tile,
} from "./driving.js";
import { hardInstance, ROOT, run } from "./harness.js";

async function pasteInto(page, label, text) {
  await cell(page, label).evaluate((input, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    input.dispatchEvent(
      new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }),
    );
  }, text);
}

pageTest("the result, the plan and the picture download, with names as text", async (page) => {
  const instance = smallInstance({ time_unit: "ms" });
  instance.services[0].name = '=1+1,"<b>\u0007';
  instance.processors[1].replicas = 2;
  await load(page, instance);
  await solve(page);
  assert.equal(JSON.parse(await downloaded(page, "Download the result as JSON")).period, 6);
  assert.deepEqual((await downloaded(page, "Download the plan as CSV")).split("\r\n").slice(0, 2), [
    '\ufeffposition,service,processor,replicas,"rows in","time (ms)",cost',
    `1,"'=1+1,""<b>\u0007",edge,1,1,4,0`,
  ]);
  const picture = await downloaded(page, "Download the picture as SVG");
  const viewer = await page.context().browser().newPage();
  await viewer.goto(`data:image/svg+xml,${encodeURIComponent(picture)}`);
  const texts = await viewer.locator("text").allTextContents();
  await viewer.close();
  for (const text of ["edge · 6 ms · bottleneck", '=1+1,"<b>\ufffd', "cloud ×2 · 1.65 ms"]) {
    assert.ok(texts.includes(text), `${text} is not among ${texts}`);
  }
});

pageTest("the request runs as it is copied, for curl and for Python", async (page) => {
  const instance = smallInstance({ overlap: false });
  instance.services[0].name = 'it\'s "null" $(true) \\\nEND\n';
  await load(page, instance);
  const copied = async (button) => {
    await press(page, button);
    const text = await page.locator("#copy-text").inputValue();
    await press(page, "Done");
    return text;
  };
  const { stdout } = await run("sh", ["-c", await copied("Copy as curl")]);
  assert.deepEqual(JSON.parse(stdout).placement[0].services, [instance.services[0].name]);
  const env = { ...process.env, PYTHONPATH: join(ROOT, "src/python") };
  const python = await run("python3", ["-B", "-c", await copied("Copy as Python")], { env });
  assert.match(python.stdout, /^optimal 7\.30*1?\n$/);
});

pageTest(
  "the list says what each job is, and why one failed",
  async (page, server) => {
    await server.post(
      "/v1/jobs?wait_ms=30000",
      smallInstance({ name: "<b>night</b>", time_unit: "s" }),
    );
    // A job fails once it has been running at four crashes.
    const { id } = await server.post("/v1/jobs", { ...hardInstance(), name: "large" });
    for (let crashes = 1; crashes <= 4; crashes++) {
      while ((await server.get(`/v1/jobs/${id}?wait_ms=20`)).attempts < crashes);
      await server.kill();
      await server.start();
    }
    const { error } = await server.get(`/v1/jobs/${id}?wait_ms=30000`);
    await follow(page, "Jobs");
    await shows(
      page,
      "#jobs tr",
      /<b>night<\/b>optimalleast latency, in any order2 services on 2 processorslatency 7\.3 s/,
    );
    await shows(page, "#jobs tr", `largefailed${error.detail}`);
  },
  { ownDaemon: {} },
);

pageTest("a block of cells fills the table, or changes nothing", async (page) => {
  await load(page, smallInstance({ services: [{ name: "a", selectivity: 1, work: 1 }] }));
  await pasteInto(page, "Name of service 1", "x\t0,2\t4\r\ny\t50%\t48\r\n");
  const services = [
    { name: "x", selectivity: 0.2, work: 4 },
    { name: "y", selectivity: 0.5, work: 48 },
  ];
  assert.deepEqual((await saved(page)).services, services);
  await pasteInto(page, "Work of service 1", "1\t2");
  await shows(page, "#notice", "do not fit");
  await pasteInto(page, "Name of service 1", "Name\tSelectivity\tCost\nz\t1\t1");
  await press(page, "Close");
  assert.deepEqual((await saved(page)).services, services);

  await cell(page, "Work of service 1").fill("1,500");
  await shows(page, ".fault", "could be 1500 or 1.500");
});

pageTest("a current plan is entered by hand", async (page) => {
  await load(page, smallInstance());
  await press(page, "Add a current plan");
  await cell(page, "Services of current stage 1").fill("");
  await cell(page, "Services of current stage 2").fill("geofence, classify");
  await solve(page);
  assert.equal(await tile(page, "Gain").textContent(), "38.1%");
});

pageTest("200 services can be edited, and all be seen in the plan", async (page) => {
  const services = Array.from({ length: 200 }, (_, at) => ({
    name: `s${at}`,
    selectivity: 0.9,
    work: at + 1,
  }));
  await load(page, { objective: "latency", services });
  await cell(page, "Go to a service").fill("s170");
  await page.keyboard.press("Enter");
  await cell(page, "Work of service 171").fill("0,5");
  await solve(page);
  await press(page, "and 176 more");
  const [order] = await servicesIn(page, "Best plan");
  assert.deepEqual([order.length, order[0]], [200, "s170"]);
});

pageTest("each kind of infeasibility marks its fields", async (page) => {
  const cases = [
    [{ memory: 3 }, { memory: 1 }, {}, ["Memory of service 1", "Memory of processor 2"]],
    [
      { memory: 2 },
      { memory: 3 },
      { services: [0, 1, 2].map((at) => ({ name: `${at}`, selectivity: 1, work: 1, memory: 2 })) },
      ["Memory of service 3"],
    ],
    [{}, { min_services: 2 }, {}, ["Min services of processor 1"]],
    [{ after: ["classify"] }, {}, { ordering: "fixed" }, ["After of service 1", "Order"]],
    [
      { after: ["classify"], only_on: ["edge"] },
      {},
      {},
      ["After of service 1", "Only on of service 1"],
    ],
    [{}, {}, { arrival_rate: 5 }, ["Arrival rate"]],
    [{}, { replicas: 2 }, { max_replicas: 3 }, ["Max replicas", "Replicas of processor 1"]],
  ];
  for (const [ofService, ofProcessors, extra, labels] of cases) {
    const instance = smallInstance(extra);
    Object.assign(instance.services[0], ofService);
    for (const processor of instance.processors) Object.assign(processor, ofProcessors);
    await load(page, instance);
    await solve(page, "infeasible");
    for (const label of labels) await isFaulty(page, label);
  }
  await cell(page, "Max replicas").fill("4");
  assert.equal(await page.locator("[aria-invalid]").count(), 0);
});

pageTest("a paid call with a quota and a sample is typed in, with units", async (page) => {
  await load(page, {
    objective: "latency",
    input_size: 100,
    services: ["a", "b"].map((name) => ({ name, selectivity: 0.5, work: 0 })),
  });
  assert.equal(await page.locator("[aria-label=services] thead th").count(), 3);
  await addField(page, "services", "Call time");
  await cell(page, "Call time of service 2").fill("0,5 s");
  await shows(page, ".fault", "choose a Time unit");
  await cell(page, "Time unit").selectOption("ms");
  await addField(page, "services", "Price");
  await cell(page, "Price of service 2").fill("0.02");
  await press(page, "Add a quota");
  await cell(page, "Uses quota 1 of service 2").fill("10");
  await cell(page, "Name of quota 1").fill("tokens");
  await page.keyboard.press("Tab");
  await holds(page, "Uses tokens of service 2", "10");
  await page.keyboard.type("600/min");

  const sample = (text) =>
    page
      .locator("#sample-file")
      .setInputFiles({ name: "s.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
  await sample("a;bb\n1;0\n");
  await shows(page, "#notice", /"bb"/);
  await sample("id;b;a\n1;yes;no\n2;yes;yes\n3;no;no\n");
  await holds(page, "Sample of service 1", "3 rows");
  await solve(page);
  // A third of the 100 rows reach b, and the quota allows one call a second.
  assert.equal(await tile(page, "Latency").textContent(), "33.33 s");
  await shows(page, ".tile", "Period33.33 s3 rows/s");
  await shows(page, ".outside li", /^tokens quotabottleneck33.33 s/);
  await shows(page, "#result .warning", /sample of 3 rows/);
  await press(page, "Remove the sample");
  assert.equal((await saved(page)).services[1].selectivity, 2 / 3);
});

pageTest("the page never scrolls by itself, and the focus outlasts every update", async (page) => {
  await load(page, hardInstance());
  await cell(page, "Name of processor 20").focus();
  const position = () =>
    page.evaluate(() => [
      scrollY,
      document.activeElement.ariaLabel,
      getComputedStyle(document.activeElement).outlineStyle,
    ]);
  const before = await position();
  assert.ok(before[0] > 0 && before[2] === "solid");
  await page.keyboard.press("Control+Enter");
  await page.getByRole("img", { name: /^Best plan/ }).waitFor();
  await page.evaluate(() => document.getElementById("cancel").click());
  await shows(page, "#status", "cancelled");
  await page
    .locator("#file")
    .setInputFiles({ name: "a", mimeType: "text/plain", buffer: Buffer.from(" ") });
  await shows(page, "#notice", "it is empty");
  assert.deepEqual(await position(), before);

  await solve(page, "running");
  await page.locator("#cancel").press("Enter");
  await shows(page, "#status", "cancelled");
  assert.equal(await page.evaluate(() => document.activeElement.id), "plan-title");
});

/** What lies outside the screen, is cut short, or is too small to tap. */
function misfits(page, leastTarget) {
  return page.evaluate((least) => {
    const width = document.documentElement.clientWidth;
    return [...document.querySelectorAll("body *")]
      .filter((element) => {
        const box = element.getBoundingClientRect();
        if (!element.checkVisibility() || box.width === 0) return false;
        const isCut = element.matches("td input") && element.scrollWidth > element.clientWidth;
        const isTarget = element.matches("button, input, select, summary, nav a, #jobs a");
        return (
          box.left < 0 ||
          box.right > width + 0.5 ||
          isCut ||
          (isTarget && Math.min(box.width, box.height) < least)
        );
      })
      .map(
        (element) => `${element.tagName} ${element.ariaLabel ?? element.textContent.slice(0, 60)}`,
      );
  }, leastTarget);
}

const SCREENS = {
  "1280 px": [0, {}],
  "390 px, in the dark": [
    40,
    { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true, colorScheme: "dark" },
  ],
};
for (const [name, [leastTarget, options]] of Object.entries(SCREENS)) {
  pageTest(
    `everything fits at ${name}, and every control has a name`,
    async (page) => {
      await ready(page);
      for (const example of ["edge-to-cloud", "lead-screening", "photo-uploads", "web-services"]) {
        await cell(page, "Example").selectOption(example);
        await page.locator("#status .tag").waitFor({ state: "detached" });
        await solve(page);
        assert.deepEqual(await misfits(page, leastTarget), []);
      }
      assert.ok(
        await page.evaluate(
          () => document.querySelector(".tile").getBoundingClientRect().top + scrollY < 300,
        ),
      );
      await load(page, paidInstance());
      assert.deepEqual(await misfits(page, leastTarget), []);
      const unnamed = /^\s*- (button|textbox|combobox|radio|link)\b(?! ")/m;
      assert.doesNotMatch(await page.locator("body").ariaSnapshot(), unnamed);
      const background = await page.evaluate(
        () => getComputedStyle(document.documentElement).backgroundColor,
      );
      assert.equal(
        background.match(/\d+/g).every((channel) => channel < 64),
        options.colorScheme === "dark",
      );

      await follow(page, "Jobs");
      await shows(page, "#jobs td", "7 services on 3 processors");
      assert.deepEqual(await misfits(page, leastTarget), []);
      await goTo(page, "#/api/Instance");
      await shows(page, "#schema-Instance td", "objective");
      assert.deepEqual(await misfits(page, leastTarget), []);
    },
    options,
  );
}
