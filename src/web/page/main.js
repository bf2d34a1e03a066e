// Starts the page, and shows the view that the address names: #/, #/jobs[/ID] or #/api[/SCHEMA].

import { enterApi } from "./api-view.js";
import { byId } from "./dom.js";
import { enterJobs, leaveJobs } from "./jobs-view.js";
import { action } from "./notice.js";
import { enterSolve } from "./solve-view.js";
import { startTokenForm } from "./token.js";

const VIEWS = { solve: "Solve", jobs: "Jobs", api: "API" };

/** @param {keyof typeof VIEWS} shown */
function showView(shown) {
  for (const name of Object.keys(VIEWS)) {
    byId(`${name}-view`).hidden = name !== shown;
    byId(`${name}-link`).ariaCurrent = name === shown ? "page" : null;
  }
  document.title = `${VIEWS[shown]} · placer`;
}

const route = action(() => {
  const [, page, detail] = location.hash.split("/").map(decodeURIComponent);
  leaveJobs();
  if (page === "api") {
    showView("api");
    return enterApi(detail);
  }
  if (page === "jobs" && !detail) {
    showView("jobs");
    return enterJobs();
  }
  showView("solve");
  return enterSolve(page === "jobs" ? detail : undefined);
});

startTokenForm(route);
addEventListener("hashchange", route);
route();
