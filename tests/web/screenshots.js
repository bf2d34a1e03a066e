// Usage: node screenshots.js FOLDER
// Saves pictures of the page to look over. docs/images/page.png is desktop-light-first.png.

import { join } from "node:path";
import { Daemon, launchBrowser, openPage } from "./harness.js";

const DESKTOP = { viewport: { width: 1280, height: 900 } };
const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
const SCREENS = {
  "desktop-light": DESKTOP,
  "desktop-dark": { ...DESKTOP, colorScheme: "dark" },
  "phone-light": PHONE,
  "phone-dark": { ...PHONE, colorScheme: "dark" },
};

const folder = process.argv[2] ?? ".";
const [browser, daemon] = await Promise.all([launchBrowser(), new Daemon().start()]);
try {
  for (const [screen, options] of Object.entries(SCREENS)) {
    const { page } = await openPage(browser, daemon, options);
    const save = async (name, selector, fullPage = true) => {
      await page.locator(selector).first().waitFor();
      await page.evaluate(() => scrollTo(0, 0));
      // In a window as tall as the page, the sticky bar covers nothing.
      const height = await page.evaluate(() => document.documentElement.scrollHeight);
      if (fullPage) await page.setViewportSize({ ...options.viewport, height });
      await page.screenshot({ path: join(folder, `${screen}-${name}.png`) });
      await page.setViewportSize(options.viewport);
    };
    const solve = async (name) => {
      await page.locator("#solve").click();
      await save(name, "#status .good");
    };
    await save("start", "#verdict:not(:empty)");
    await solve("first");
    await page.getByLabel("Selectivity of service 2").fill("half");
    await page.getByLabel("More fields for services").click();
    await save("fault", ".fault");
    for (const example of ["lead-screening", "voice-notes"]) {
      await page.locator("#example").selectOption(example);
      await page.locator("#status .tag").waitFor({ state: "detached" });
      await solve(example);
    }
    await page.locator("#jobs-link").click();
    await save("jobs", "#jobs td", false);
    await page.locator("#api-link").click();
    await page.locator("summary").first().click();
    await save("api", "summary", false);
    await page.close();
  }
} finally {
  await Promise.all([browser.close(), daemon.close()]);
}
