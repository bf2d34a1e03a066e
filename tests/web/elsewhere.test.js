// The main paths once more: in Firefox, and over HTTPS behind a proxy with a path prefix.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:https";
import { test } from "node:test";
import {
  cell,
  follow,
  holds,
  load,
  press,
  shared,
  shows,
  smallInstance,
  solve,
  tile,
} from "./driving.js";
import { hardInstance, launchFirefox, openPage, run } from "./harness.js";

const PREFIX = "/tools/placer";

async function walkMainPaths(browser, server, options) {
  const { page, complaints } = await openPage(browser, server, options);
  await load(page, smallInstance({ name: "walk" }));
  await load(page, "name,selectivity,cost\ngeofence,0.2,4\nclassify,0.5,48");
  await solve(page);
  assert.equal(await tile(page, "Latency").textContent(), "7.3");
  await cell(page, "Work of service 1").fill("half");
  await shows(page, ".fault", "half");
  await page.reload();
  await holds(page, "Work of service 1", "half");
  await press(page, "Undo");
  await holds(page, "Work of service 1", "4");

  await load(page, hardInstance());
  await solve(page, "running");
  await page.getByRole("img", { name: /^Best plan/ }).waitFor();
  await press(page, "Stop and keep the best");
  await shows(page, "#status", "cancelled");
  await follow(page, "Jobs");
  await page.getByRole("link", { name: "walk" }).first().click();
  await shows(page, "#status", "optimal");
  await follow(page, "API");
  await shows(page, "#first-request", new URL("v1/solve", server.url).href);
  await page.close();
  assert.deepEqual(complaints, []);
}

test("the main paths work in Firefox", async (context) => {
  const firefox = await launchFirefox();
  context.after(() => firefox.close());
  await walkMainPaths(firefox, shared.daemon);
});

test("the main paths work over HTTPS, behind a proxy with a prefix", async (context) => {
  const { stdout: pem } = await run(
    "openssl",
    "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout - -out -".split(" "),
  );
  const strays = [];
  const proxy = createServer({ key: pem, cert: pem }, (asked, reply) => {
    if (!asked.url.startsWith(`${PREFIX}/`)) strays.push(asked.url);
    const { method, headers } = asked;
    const onward = request(
      new URL(asked.url.slice(PREFIX.length), shared.daemon.url),
      { method, headers },
      (answer) => answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
    );
    asked.pipe(onward).on("error", () => reply.destroy());
    reply.on("close", () => onward.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  context.after(() => proxy.close().closeAllConnections());
  const url = `https://127.0.0.1:${proxy.address().port}${PREFIX}/`;
  await walkMainPaths(shared.browser, { url }, { ignoreHTTPSErrors: true });
  assert.deepEqual(strays, []);
});
