// The list of jobs, kept fresh while it is on show. Its filter and its page are in the address.

/** @import {Job} from "./types.js" */
import { jobAddress, navigate, screenRequest } from "./address.js";
import { get, jobPath, post, send } from "./api.js";
import { LABELS } from "./cell-text.js";
import { byId, fill, html, nameText, refill, row, table } from "./dom.js";
import { count, measure, objectiveOf, percent, problemInWords } from "./format.js";
import { pause } from "./latest.js";
import { action, persistently, report } from "./notice.js";
import { shownJob } from "./shown-job.js";
import { isActive, statusTag } from "./status.js";

const JOBS_PER_PAGE = 25;
const REFRESH_MS = 2000;
const ID_SHOWN = 8;
const HEADINGS = ["Job", "Status", "Problem", "Size", "Value", "Created", ""];
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const list = byId("jobs");
const stateFilter = byId("job-state", HTMLSelectElement);
const labelFilter = byId("job-labels", HTMLInputElement);

/** It has each cursor that led to this page, so that Newer can go back by one. */
let query = new URLSearchParams();
let drawn = "";

/** @param {(changed: URLSearchParams) => void} change */
function addressWith(change) {
  const changed = new URLSearchParams(query);
  change(changed);
  return changed.size > 0 ? `#/jobs?${changed}` : "#/jobs";
}

/** @param {Job} job */
async function remove(job) {
  if (!confirm(`Delete ${job.name ?? `job ${job.id.slice(0, ID_SHOWN)}`} and its result?`)) return;
  await send("DELETE", jobPath(job.id));
  if (shownJob.id === job.id) shownJob.clear();
}

/** @param {Job} job */
function jobButton(job) {
  const text = isActive(job) ? "Cancel" : "Delete";
  const act = action(async () => {
    await (isActive(job) ? post(`${jobPath(job.id)}/cancel`) : remove(job));
    if (!byId("jobs-view").hidden) keepFresh(screenRequest.next()).catch(report);
  });
  // By the second click of a double click, another job's button may lie under the pointer.
  const click = (/** @type {MouseEvent} */ event) => event.detail > 1 || act();
  const label = `${text} job ${job.id.slice(0, ID_SHOWN)}`;
  return html(
    "button",
    { class: "small", "aria-label": label, "data-key": `act ${job.id}`, click },
    text,
  );
}

/** @param {Job} job */
function value({ result }) {
  if (typeof result?.value !== "number") return "–";
  const figure = measure(objectiveOf(result.problem), result.value, result.time_unit);
  return [
    html("span", { class: "note" }, `${objectiveOf(result.problem)} `),
    figure,
    result.status === "feasible" && html("div", { class: "note" }, `gap ${percent(result.gap)}`),
  ];
}

/** @param {Job} job */
function jobRow(job) {
  const { id, name, labels, size, result, error } = job;
  const problem = job.problem ?? result?.problem;
  const why = error?.detail ?? result?.reason;
  return row(
    [
      html(
        "a",
        { href: jobAddress(id), "data-key": id },
        name ? nameText(name) : html("code", {}, id.slice(0, ID_SHOWN)),
      ),
      html("div", { class: "note" }, nameText(LABELS.show(labels))),
    ],
    [statusTag(job, result), why && html("div", { class: "note why" }, why)],
    problem ? problemInWords(problem) : "–",
    size ? `${count(size.services, "service")} on ${count(size.processors, "processor")}` : "–",
    value(job),
    html("time", { datetime: job.created_at }, dates.format(new Date(job.created_at))),
    jobButton(job),
  );
}

/** @param {{jobs: Job[], next_cursor: string | null}} page */
function draw({ jobs, next_cursor: next }) {
  const cursors = query.getAll("cursor");
  /** @type {(text: string, kept: string[]) => HTMLElement} */
  const link = (text, kept) => {
    const href = addressWith((changed) => {
      changed.delete("cursor");
      for (const cursor of kept) changed.append("cursor", cursor);
    });
    return html("a", { class: "button", href, "data-key": text }, text);
  };
  refill(
    list,
    jobs.length > 0
      ? table("Jobs", HEADINGS, jobs.map(jobRow))
      : html(
          "p",
          { class: "empty" },
          query.size > 0
            ? "No job fits this filter."
            : "No jobs yet. Each press of Solve makes one.",
        ),
    html(
      "div",
      { class: "toolbar" },
      cursors.length > 0 && link("Newer jobs", cursors.slice(0, -1)),
      next && link("Older jobs", [...cursors, next]),
    ),
  );
}

/** @param {AbortSignal} signal */
async function keepFresh(signal) {
  const asked = new URLSearchParams({ limit: String(JOBS_PER_PAGE) });
  for (const [key, text] of query) {
    if (key === "label") asked.append(key, text);
    else if (key === "state" || key === "cursor") asked.set(key, text);
  }
  for (;;) {
    const page = await persistently(() => get(`v1/jobs?${asked}`, { signal }), signal).catch(
      (error) => {
        if (!signal.aborted) clearList();
        throw error;
      },
    );
    const content = JSON.stringify(page);
    if (content !== drawn) draw(page);
    drawn = content;
    await pause(REFRESH_MS, signal);
  }
}

export function clearJobs() {
  labelFilter.value = "";
  clearList();
}

function clearList() {
  drawn = "";
  refill(list);
}

/**
 * @param {URLSearchParams} wanted
 * @param {AbortSignal} signal
 */
export function enterJobs(wanted, signal) {
  query = wanted;
  stateFilter.value = query.get("state") ?? "";
  labelFilter.value = query.getAll("label").join(", ");
  clearList();
  fill(list, html("p", { class: "empty" }, "Loading…"));
  return keepFresh(signal);
}

function applyFilter() {
  const address = addressWith((changed) => {
    for (const key of ["state", "label", "cursor"]) changed.delete(key);
    if (stateFilter.value) changed.set("state", stateFilter.value);
    for (const label of labelFilter.value.split(",").map((text) => text.trim())) {
      if (label) changed.append("label", label);
    }
  });
  if (address !== location.hash) navigate(address);
}

stateFilter.addEventListener("change", applyFilter);
labelFilter.addEventListener("change", applyFilter);
