// Starts the page, and shows the screen that the address names.

import { readAddress, screenRequest } from "./address.js";
import { enterApi } from "./api-view.js";
import { byId } from "./dom.js";
import { clearJobs, enterJobs } from "./jobs-view.js";
import { action } from "./notice.js";
import { shownJob } from "./shown-job.js";
import { clearSolve, enterSolve } from "./solve-view.js";
import { startTokenForm } from "./token.js";

const VIEWS = { solve: "Solve", jobs: "Jobs", api: "API" };

/** @param {keyof typeof VIEWS} [shown] */
function showView(shown) {
  for (const name of Object.keys(VIEWS)) {
    byId(`${name}-view`).hidden = name !== shown;
    byId(`${name}-link`).ariaCurrent = name === shown ? "page" : null;
  }
  document.title = shown ? `${VIEWS[shown]} · placer` : "placer";
}

/** Nothing stays on the screen under an address that does not name it. */
function knownAddress() {
  try {
    const address = readAddress();
    if (["", "jobs", "api"].includes(address.page)) return address;
    throw new Error("There is no such screen. Choose Solve, Jobs or API above.");
  } catch (error) {
    showView();
    throw error;
  }
}

const route = action(() => {
  const signal = screenRequest.next();
  const { page, detail, query } = knownAddress();
  if (page === "api") {
    showView("api");
    return enterApi(detail, signal);
  }
  if (page === "jobs" && !detail) {
    showView("jobs");
    return enterJobs(query, signal);
  }
  showView("solve");
  return enterSolve(page === "jobs" ? detail : "", signal);
});

startTokenForm((isForgotten) => {
  shownJob.clear();
  clearJobs();
  if (isForgotten) {
    clearSolve();
    history.replaceState(null, "", "#/");
  }
  route();
});
addEventListener("popstate", route);
route();
