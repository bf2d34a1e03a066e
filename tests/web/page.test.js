// The page as a user meets it: in Chromium, served by a real daemon.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  addField,
  cell,
  drop,
  follow,
  holds,
  isFaulty,
  load,
  pageTest,
  paidInstance,
  paste,
  press,
  saved,
  servicesIn,
  shows,
  smallInstance,
  solve,
  tile,
  TOKEN,
} from "./driving.js";
import { hardInstance, ROOT, run } from "./harness.js";

pageTest("every example is offered, and is valid", async (page) => {
  const files = readdirSync(join(ROOT, "api/examples")).filter((name) => name.endsWith(".json"));
  assert.ok(files.length > 0);
  for (const file of files) {
    const { services } = JSON.parse(readFileSync(join(ROOT, "api/examples", file), "utf8"));
    await cell(page, "Example").selectOption(file.replace(".json", ""));
    await shows(page, "#verdict", new RegExp(`^${services.length} services · (least|most)`));
    await holds(page, "Name of service 1", services[0].name);
  }
});

pageTest("a plan is drawn to scale beside the current one, and explained", async (page) => {
  // 1 × 10 + 4 ÷ 8 + 0.2 × 6 + 0.1 × 1 = 11.8
  const current_plan = [{ processor: "cloud", services: ["geofence", "classify"] }];
  await load(page, smallInstance({ current_plan }));
  await solve(page);
  assert.equal(await tile(page, "Latency").textContent(), "7.3");
  assert.equal(await tile(page, "Gain").textContent(), "38.1%");
  assert.deepEqual(await servicesIn(page, "Best plan"), [["geofence"], ["classify"]]);
  assert.deepEqual(await servicesIn(page, "Current plan"), [[], ["geofence", "classify"]]);

  const best = page.getByRole("region", { name: "Best plan" });
  const widths = (selector) =>
    best.locator(selector).evaluateAll((all) => all.map((e) => e.getBoundingClientRect().width));
  const relative = (all) => all.map((width) => Number((width / all[0]).toFixed(2)));
  assert.deepEqual(relative(await widths(".link path")), [1, 0.2, 0.1]);
  assert.deepEqual(relative(await widths(".load .compute")), [1, 0.3]);
  assert.match(await best.locator(".heading", { hasText: "bottleneck" }).textContent(), /^edge/);
  await shows(page, "[aria-label='Time by service'] tr", /geofence.*54\.8%/);
  await shows(page, "[aria-label='Sensitivity'] tr", "edge → cloud");

  await press(page, "Make it the current plan");
  await shows(page, ".stale", "");
  await solve(page);
  assert.equal(await tile(page, "Gain").textContent(), "0%");
});

pageTest("sizing survives editing, and the chosen replicas are shown and adopted", async (page) => {
  const instance = {
    objective: "period",
    max_replicas: 6,
    services: [
      { name: "count", selectivity: 1, costs: [1, null], max_replicas: 1 },
      { name: "score", selectivity: 1, costs: [null, 12] },
    ],
    processors: [
      { name: "edge", replicas: { max: 3 } },
      { name: "cloud", replicas: { min: 2, max: 3 }, split: true },
    ],
    links: [0, { bandwidth: 1, occupies: "receiver" }, 0],
  };
  await load(page, instance);
  assert.deepEqual(await saved(page), instance);
  assert.equal(await cell(page, "Replicas of processor 2").inputValue(), "2–3");
  assert.equal(await cell(page, "Split of processor 2").inputValue(), "yes");

  await cell(page, "Replicas of processor 2").fill("9-8");
  await shows(page, ".fault", "must be at least min");
  await cell(page, "Replicas of processor 2").fill("2-8");
  await cell(page, "Bandwidth of link 2").fill("0.25");
  instance.processors[1].replicas.max = 8;
  instance.links[1].bandwidth = 0.25;
  await solve(page);
  // The budget leaves the cloud five replicas: (4 + 12) ÷ 5, and 1 + 4 + 12 ÷ 5.
  assert.equal(await tile(page, "Period").textContent(), "3.2");
  assert.equal(await tile(page, "Latency").textContent(), "7.4");
  const best = page.getByRole("region", { name: "Best plan" });
  assert.deepEqual(await best.locator(".heading b").allTextContents(), ["edge", "cloud ×5"]);
  assert.equal(await best.locator(".link").nth(1).textContent(), "data 1 · takes 4");

  await press(page, "Make it the current plan");
  const current_plan = [
    { processor: "edge", services: ["count"], replicas: 1 },
    { processor: "cloud", services: ["score"], replicas: 5 },
  ];
  assert.deepEqual(await saved(page), { ...instance, current_plan });
  await cell(page, "Replicas of current stage 2").fill("4");
  await solve(page);
  assert.equal(await tile(page, "Gain").textContent(), "20%");
});

pageTest("edits keep names, costs and links in step", async (page) => {
  const instance = smallInstance();
  instance.services[1].after = ["geofence"];
  instance.services[0].only_on = ["edge"];
  await load(page, instance);
  await cell(page, "Name of service 1").fill('fence, "geo"');
  await cell(page, "Name of processor 1").fill("camera");
  await cell(page, "Selectivity of service 1").fill("25%");
  await press(page, "Add a processor");
  await press(page, "Add a service");
  await cell(page, "Selectivity of service 3").fill("1");
  await cell(page, "Time on cloud of service 3").fill("2");
  await cell(page, "After of service 3").fill('"fence, ""geo""", classify');
  await press(page, "Remove service 2");
  await addField(page, "links", "Bandwidth");
  await cell(page, "Bandwidth of link 2").fill("5");
  assert.equal(await cell(page, "Time per unit of link 2").inputValue(), "0.2");
  assert.deepEqual(await saved(page), {
    objective: "latency",
    services: [
      { name: 'fence, "geo"', selectivity: 0.25, work: 4, only_on: ["camera"] },
      { name: "service 3", selectivity: 1, costs: [null, 2, null], after: ['fence, "geo"'] },
    ],
    processors: [
      { name: "camera", speed: 1 },
      { name: "cloud", speed: 8 },
      { name: "processor 3" },
    ],
    links: [0, { bandwidth: 5 }, 0, 1],
  });
  await solve(page);
});

pageTest("a fault appears beside its field, and goes when it is mended", async (page) => {
  await load(page, smallInstance());
  const field = cell(page, "Selectivity of service 2");
  for (const wrong of ["-1", "half", ""]) {
    await field.fill(wrong);
    await field.and(page.locator("[aria-invalid]")).waitFor();
    const message = await field.evaluate((input) => {
      const box = document.getElementById(input.getAttribute("aria-describedby"));
      return input.closest("tr").nextElementSibling.contains(box) && box.textContent;
    });
    assert.match(message, /^Selectivity: \S/);
    await field.fill("0.5");
    await page.locator(".fault").waitFor({ state: "detached" });
  }
});

pageTest("solving goes to a fault on another page of the table", async (page) => {
  const instance = hardInstance();
  instance.services[70].costs[3] = -1;
  await load(page, instance);
  await press(page, "Solve");
  await cell(page, "Time on p3 of service 71").and(page.locator(":focus[aria-invalid]")).waitFor();
});

pageTest(
  "text that is no instance is refused with its cause, and nothing is lost",
  async (page) => {
    await load(page, smallInstance());
    await paste(page, '{"objective": "latency",\n  oops}');
    await shows(page, "#text-error", /line 2/i);
    await page.locator("#text").fill(JSON.stringify([smallInstance()]));
    await press(page, "Load");
    await shows(page, "#text-error", /not an array/);
    await press(page, "Close");
    assert.deepEqual(await saved(page), smallInstance());

    await load(page, {
      objective: 1,
      services: [null, 5, { nmae: "x" }],
      processors: {},
      links: 3,
    });
    await shows(page, ".fault", /nmae.*name/);
    await cell(page, "Name of service 1").fill("typed over null");
    assert.deepEqual((await saved(page)).services[0], { name: "typed over null" });
  },
);

pageTest("tables and JSON load as spreadsheets and editors save them", async (page) => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  await drop(page, utf16(JSON.stringify(smallInstance())));
  await shows(page, "#verdict", "2 services");

  await drop(
    page,
    Buffer.from("Name;Selectivity;Cost\r\ncafé;0,2;4\r\nb;50%;48\r\nc;1;0\r\n", "latin1"),
  );
  await shows(page, "#verdict", "3 services");
  assert.equal(await cell(page, "Name of service 1").inputValue(), "café");
  await solve(page);
  assert.equal(await tile(page, "Latency").textContent(), "7.3");

  await load(page, "name\trows in\trows out\ttime\nonly\t1000\t250\t2");
  assert.equal(await cell(page, "Rows out of service 1").inputValue(), "250");

  await paste(page, "name,selectivity,cost on x,cost on y\na,0.5,1,2");
  await press(page, "Replace the processors and links with the table's");
  await holds(page, "Name of processor 2", "y");

  const buffer = Buffer.from("name,selectivity,cost\na,0.5,1\nb,lots,2\n");
  await page.locator("#file").setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer });
  await shows(page, "#notice", /row 3.*lots/i);
  await cell(page, "Selectivity of service 2").and(page.locator("[aria-invalid]")).waitFor();

  await paste(page, "name\tselectivity\tcost\na\t1\t1,500");
  await press(page, "Read with a decimal comma");
  await shows(page, "#verdict", "1 service ·");
  assert.equal(await cell(page, "Work of service 1").inputValue(), "1.5");
});

pageTest("warnings are shown as text, beside the tables and the plan", async (page) => {
  await load(
    page,
    "<b>Monday</b>\nname,rows in,rows out,time,on\na,900,800,1,cloud\nb,36,0,1,cloud",
  );
  await shows(page, "#warnings", 'Row 1 ("<b>Monday</b>") is left out');
  await solve(page);
  await shows(page, "#result .warning", /Row 1.*saw 4% of the rows/);
  await cell(page, "Rows in of service 2").fill("800");
  await page.locator("#warnings li").first().waitFor({ state: "detached" });
});

pageTest("a long integer in metadata reaches the job as it was", async (page, server) => {
  const metadata = '"metadata":{"id":12345678901234567891}';
  await load(page, JSON.stringify(smallInstance()).replace(/}$/, `,${metadata}}`));
  await solve(page);
  const id = page.url().split("/").pop();
  const stored = await fetch(`${server.url}/v1/jobs/${id}/instance`);
  assert.ok((await stored.text()).includes(metadata));
});

pageTest("an instance that no plan can satisfy says why", async (page) => {
  const instance = smallInstance();
  instance.services[1].only_on = ["edge"];
  await load(page, instance);
  await solve(page, "infeasible");
  await shows(page, "#result", "classify");
});

pageTest("the frontier can be walked by pointer and by keyboard", async (page, server) => {
  await cell(page, "Example").selectOption("edge-to-cloud");
  await holds(page, "Name of processor 1", "camera");
  const { frontier } = await server.post("/v1/solve", await saved(page));
  assert.ok(frontier.length >= 3);
  await cell(page, "Name of service 1").press("Control+Enter");
  await shows(page, "#status", "optimal");

  const points = page.getByRole("radio");
  const isShown = async (index) => {
    await points.nth(index).and(page.locator(":focus[aria-checked=true]")).waitFor();
    const title = await page.locator(".block:has(.chain) h3").first().textContent();
    const expected = frontier[index].placement.map((stage) => stage.services);
    assert.deepEqual(await servicesIn(page, title), expected);
  };
  await points.first().click();
  await isShown(0);
  await page.keyboard.press("ArrowRight");
  await isShown(1);
  assert.equal(await points.count(), frontier.length);
});

pageTest("edits to a paid pipeline change what was typed and nothing else", async (page) => {
  const quota = "<b id=made>/min";
  const instance = JSON.parse(JSON.stringify(paidInstance()).replaceAll('"tokens"', `"${quota}"`));
  instance.quotas.constructor = 5;
  instance.links = [0.5, 0];
  await load(page, instance);
  assert.equal(await cell(page, "Sample of service 1").inputValue(), "60 rows");
  await cell(page, "Allowance of quota 1").fill("0");
  await isFaulty(page, "Allowance of quota 1");
  await cell(page, "Allowance of quota 1").fill("300");
  await cell(page, `Uses ${quota} of service 3`).fill("7");
  await cell(page, "Batch size of service 2").fill("20");
  await addField(page, "links", "Price");
  await cell(page, "Price of link 1").fill("2");
  await cell(page, "Price of link 2").fill("3");
  await cell(page, "Time per unit of link 2").fill("0.25");
  await press(page, "Add a processor");

  instance.quotas[quota] = 300;
  instance.services[2].remote.uses[quota] = 7;
  instance.services[1].remote.batch_size = 20;
  instance.links = [{ bandwidth: 2, price: 2 }, 0, { bandwidth: 4, price: 3 }];
  instance.processors = [{ name: "local" }, { name: "processor 2" }];
  assert.deepEqual(await saved(page), instance);
  await solve(page);
  assert.equal(await page.locator("#made").count(), 0);
});

pageTest("a paid plan shows its cost, its waits and the quota that holds it", async (page) => {
  await load(page, { ...paidInstance(), options: { frontier_points: 5 } });
  await page.getByLabel("Frontier against").selectOption("Latency");
  await solve(page);
  assert.equal(await page.locator(".tile.main").textContent(), "Cost6.837for one data set");
  assert.equal(await tile(page, "Gain").textContent(), "14%");
  await shows(page, ".sample", /60 rows: the cost has a standard error of \d/);
  await shows(page, "[aria-label='Cost by part'] tr", /about-safety.*5\.508/);
  const best = page.getByRole("region", { name: "Best plan" });
  assert.match(await best.locator(":has(> .tag)").textContent(), /^tokens quotabottleneck/);
  await shows(best, ".box", "waits 2 min for calls · costs 6.837");

  const points = page.getByRole("region", { name: "Cost against latency" }).getByRole("radio");
  assert.equal(await points.first().getAttribute("aria-label"), "Cost 6.837, latency 2.008 min");
  await points.last().click();
  await shows(page, ".tile.main", "8.829");

  await page.getByLabel("Minimise").selectOption("Period");
  await solve(page);
  await shows(page, "[aria-label='Sensitivity'] tr", /tokens quota9\.1%/);
});

pageTest("the money adds up to the bill, with rented machines", async (page) => {
  await load(page, {
    objective: "cost",
    arrival_rate: 1,
    services: [{ name: "scan", selectivity: 1, work: 0.25, price: 2 }],
    processors: [{ name: "rented", price: 6 }],
  });
  await solve(page);
  const rows = page.locator("[aria-label='Cost by part'] tbody tr");
  assert.deepEqual(await rows.allTextContents(), ["rented machines and link675%", "scan1225%"]);
});

pageTest("names stay text everywhere", async (page) => {
  const [service, processor] = ["<b id=made>bold</b> & co", "</svg><i id=made>'\"名前"];
  const text = JSON.stringify(smallInstance({ options: { frontier_points: 4 } }))
    .replace('"geofence"', JSON.stringify(service))
    .replace('"edge"', JSON.stringify(processor));
  await load(page, text);
  await solve(page);
  assert.deepEqual(await servicesIn(page, "Best plan"), [[service], ["classify"]]);
  await shows(page, ".heading", processor);
  await cell(page, "Name of service 2").fill(service);
  await shows(page, ".fault", service);
  assert.equal(await page.locator("#made").count(), 0);

  const policy = (await page.request.get(page.url())).headers()["content-security-policy"];
  assert.match(policy, /default-src 'none'; script-src 'self';/);
  assert.doesNotMatch(policy, /unsafe/);
});

pageTest(
  "with a token, a search is watched live and stopped with its best plan",
  async (page) => {
    const enter = async (token) => {
      await cell(page, "Access token").fill(token);
      await page.keyboard.press("Enter");
    };
    await shows(page, "#token-note", "needs an access token");
    await enter("not-the-right-token");
    await shows(page, "#token-note", "refused");
    await enter(TOKEN);
    await shows(page, "#verdict", "services");

    await load(page, hardInstance());
    await solve(page, "running");
    await page.getByRole("img", { name: /^Best plan [\d.]+ and lower bound/ }).waitFor();
    await press(page, "Stop and keep the best");
    await shows(page, "#status", "cancelled");
    const plan = await servicesIn(page, "Best plan");
    assert.equal(plan.length, 24);

    await page.reload();
    await shows(page, "#status", "cancelled");
    assert.deepEqual(await servicesIn(page, "Best plan"), plan);
  },
  { ownDaemon: { token: TOKEN } },
);

pageTest(
  "jobs are browsed, cancelled, deleted and reopened",
  async (page, server) => {
    const first = await server.post("/v1/jobs?wait_ms=30000", smallInstance());
    for (let made = 0; made < 25; made++) await server.post("/v1/jobs", smallInstance());
    const name = (await server.post("/v1/jobs", hardInstance())).id.slice(0, 8);

    await page.getByRole("link", { name: "Jobs" }).click();
    await press(page, `Cancel job ${name}`);
    await shows(page, "#jobs tr", new RegExp(`${name}cancelled`));
    page.once("dialog", (dialog) => dialog.accept());
    await press(page, `Delete job ${name}`);
    await page.getByRole("link", { name }).waitFor({ state: "detached" });

    await follow(page, "Older jobs");
    await page.getByRole("link", { name: first.id.slice(0, 8) }).click();
    await shows(page, "#status", "optimal");
    assert.equal(await tile(page, "Latency").textContent(), "7.3");
    assert.deepEqual(await saved(page), smallInstance());
  },
  { ownDaemon: {} },
);

pageTest(
  "a search is picked up again after the daemon restarts",
  async (page, server) => {
    await load(page, hardInstance());
    await solve(page, "running");
    await server.kill();
    await page.locator("#outage").waitFor();
    await server.start();
    await page.locator("#outage").waitFor({ state: "hidden" });
    await press(page, "Stop and keep the best");
    await shows(page, "#status", "cancelled");
  },
  { ownDaemon: {} },
);

pageTest(
  "the reference has every route, and links to the documents",
  async (page, server) => {
    const { paths } = await (await fetch(new URL("/v1/openapi.json", server.url))).json();
    await shows(page, "summary", "/v1/solve");
    const listed = await page.locator("summary:has(.verb) > code").allTextContents();
    assert.deepEqual(new Set(listed), new Set(Object.keys(paths)));

    await page.locator("summary", { hasText: "/v1/solve" }).first().click();
    await page.getByRole("link", { name: "Instance", exact: true }).click();
    await shows(page, "#schema-Instance tr", /^services\[\]\.selectivity.*at least 0/);
    await page.locator("#schema-Result summary").click();
    await shows(page, "#schema-Result tr", /^lower_bound/);

    await shows(page, "#api-view", "Authorization: Bearer TOKEN");
    const { stdout } = await run("sh", ["-c", await page.locator("#first-request").textContent()]);
    assert.equal(JSON.parse(stdout).latency, 5.2);
  },
  { address: "#/api" },
);
