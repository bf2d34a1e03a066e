// The list of jobs, kept fresh while it is on show.

/** @import {Job} from "./types.js" */
import { get, jobPath, post, Problem, send } from "./api.js";
import { byId, html, refill, row, table } from "./dom.js";
import { duration, figure, percent } from "./format.js";
import { action, clearNotice, report } from "./notice.js";
import { isActive, statusTag } from "./status.js";

const JOBS_PER_PAGE = 25;
const REFRESH_MS = 2000;
const ID_SHOWN = 8;
const HEADINGS = ["Job", "Status", "Created", "Problem", "Value", "Gap", "Solved in", ""];
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

const list = byId("jobs");
const stateFilter = byId("job-state", HTMLSelectElement);

/** @type {string[]} The cursors that led to the page on show. */
let cursors = [];
let drawn = "";
let loading = new AbortController();
let failing = false;
let timer = 0;

/**
 * @param {string} text
 * @param {string} label
 * @param {() => unknown} work
 */
function button(text, label, work) {
  const click = action(async () => {
    await work();
    await refresh();
  });
  return html("button", { class: "small", "aria-label": label, "data-key": label, click }, text);
}

/** @param {Job} job */
function jobRow(job) {
  const { id, result } = job;
  const name = id.slice(-ID_SHOWN);
  const remove = () => confirm(`Delete job ${name} and its result?`) && send("DELETE", jobPath(id));
  return row(
    html("a", { href: `#/jobs/${encodeURIComponent(id)}`, "data-key": id }, html("code", {}, name)),
    statusTag(job, result),
    html("time", { datetime: job.created_at }, dates.format(new Date(job.created_at))),
    result?.problem ?? "–",
    figure(result?.value),
    percent(result?.gap),
    result ? duration(result.solve_ms) : "–",
    isActive(job)
      ? button("Cancel", `Cancel job ${name}`, () => post(`${jobPath(id)}/cancel`))
      : button("Delete", `Delete job ${name}`, remove),
  );
}

/** @param {{jobs: Job[], next_cursor: string | null}} page */
function draw({ jobs, next_cursor: next }) {
  refill(
    list,
    jobs.length > 0
      ? table("Jobs", HEADINGS, jobs.map(jobRow))
      : html("p", { class: "empty" }, "No jobs here."),
    html(
      "div",
      { class: "toolbar" },
      cursors.length > 0 && button("‹ Newer", "Newer jobs", () => cursors.pop()),
      next && button("Older ›", "Older jobs", () => cursors.push(next)),
    ),
  );
}

async function refresh() {
  leaveJobs();
  if (!list.checkVisibility()) return;
  loading = new AbortController();
  const { signal } = loading;
  const query = new URLSearchParams({ limit: String(JOBS_PER_PAGE) });
  if (stateFilter.value) query.set("state", stateFilter.value);
  if (cursors.length > 0) query.set("cursor", cursors[cursors.length - 1]);
  try {
    const page = await get(`v1/jobs?${query}`, { signal });
    if (failing) clearNotice();
    failing = false;
    const content = `${query} ${JSON.stringify(page)}`;
    if (content !== drawn) draw(page);
    drawn = content;
  } catch (error) {
    if (signal.aborted) return;
    failing = true;
    drawn = "";
    refill(list);
    report(error);
    // Asking again with the same token would only fill the daemon's log.
    if (error instanceof Problem && error.status === 401) return;
  }
  timer = setTimeout(refresh, REFRESH_MS);
}

export function enterJobs() {
  cursors = [];
  return refresh();
}

export function leaveJobs() {
  clearTimeout(timer);
  loading.abort();
}

stateFilter.addEventListener("change", enterJobs);
