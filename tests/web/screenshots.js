// Usage: node screenshots.js FOLDER
// Saves pictures of the page to look over. docs/images/page.png is desktop-light.png in 128 colours.

import { join } from "node:path";
import { Daemon, launchBrowser, openPage } from "./harness.js";

const SCREENS = {
  "desktop-light": { viewport: { width: 1360, height: 1000 } },
  "desktop-dark": { viewport: { width: 1360, height: 1000 }, colorScheme: "dark" },
  phone: { viewport: { width: 390, height: 1400 }, isMobile: true },
};

const folder = process.argv[2] ?? ".";
const [browser, daemon] = await Promise.all([launchBrowser(), new Daemon().start()]);
try {
  for (const [screen, options] of Object.entries(SCREENS)) {
    const { page } = await openPage(browser, daemon, options);
    const save = async (suffix, selector) => {
      await page.locator(selector).first().waitFor();
      await page.screenshot({ path: join(folder, `${screen}${suffix}.png`) });
    };
    await save("-start", "#verdict:not(:empty)");
    await page.locator("#solve").click();
    await page.locator("#status .good").waitFor();
    if (!options.isMobile) await page.evaluate(() => scrollTo(0, 0));
    await save("", ".chain");
    await page.getByLabel("Selectivity of service 2").fill("half");
    await save("-fault", ".fault");

    await page.locator("#example").selectOption("many-rules");
    await page.locator("#solve").click();
    await page.waitForTimeout(1500);
    await save("-live", "#status .tag");
    await page.locator("#jobs-link").click();
    await save("-jobs", "#jobs td");
    await page.locator("#api-link").click();
    await page.locator("summary").first().click();
    await page.locator("#schema-Instance summary").click();
    await save("-api", "summary");
    await page.close();
  }
} finally {
  await Promise.all([browser.close(), daemon.close()]);
}
