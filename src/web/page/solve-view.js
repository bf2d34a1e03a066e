// Joins the draft, the job on show and the daemon: checks what is typed, and submits it.

/** @import {Fault} from "./types.js" */
import { historyEntry, jobAddress, screenRequest } from "./address.js";
import { get, jobPath, post, Problem, send } from "./api.js";
import { blame } from "./blame.js";
import { byId, fill } from "./dom.js";
import { items, setCurrentPlan } from "./draft.js";
import { Editor } from "./editor.js";
import { startExports } from "./exports.js";
import { count, problemInWords } from "./format.js";
import { parseExactly } from "./json.js";
import { Latest, pause } from "./latest.js";
import { action, persistently, report, warningList } from "./notice.js";
import { Outcome } from "./outcome.js";
import { shownJob } from "./shown-job.js";
import { clearSources, firstExample, startSources } from "./sources.js";
import { forgetSearch, requestText, submit } from "./submit.js";
import { workspace } from "./workspace.js";

const TYPING_PAUSE_MS = 300;
const SLOW_CHECK_MS = 700;

const outcome = new Outcome();
const editor = new Editor(byId("editor"));
const checking = new Latest();
const submitting = new Latest();

/** @type {Fault[]} The daemon's, about the draft as it was last checked. */
let refusals = [];
let markedFaults = "";

/** Whether the tables no longer say what was solved. */
function isOutdated() {
  const { run } = shownJob;
  return run !== undefined && requestText(run.instance) !== requestText(workspace.draft);
}

function markFaults() {
  const reason = shownJob.run?.result?.reason;
  const faults = reason && !isOutdated() ? blame(reason, workspace.draft) : refusals;
  if (JSON.stringify(faults) !== markedFaults) editor.setFaults(faults);
  markedFaults = JSON.stringify(faults);
}

/**
 * @param {string} text
 * @param {Fault[]} [faults]
 * @param {Fault[]} [warnings]
 */
function showVerdict(text, faults = [], warnings = []) {
  refusals = faults;
  markFaults();
  fill(byId("warnings"), warningList(warnings));
  byId("verdict").textContent = text;
  byId("verdict").classList.toggle("wrong", faults.length > 0);
}

/**
 * Shows a refusal of the instance beside its fields, and throws any other error again.
 * @param {unknown} error
 */
function showRefusal(error) {
  if (!(error instanceof Problem) || error.faults.length === 0) throw error;
  showVerdict(`${count(error.faults.length, "fault")} to mend`, error.faults);
}

/** @param {number} delay */
async function check(delay) {
  const signal = checking.next();
  await pause(delay, signal);
  if (workspace.isEmpty) return;
  const call = { body: JSON.stringify(workspace.draft), signal };
  const slow = setTimeout(
    () => signal.aborted || (byId("verdict").textContent = "Not checked yet"),
    SLOW_CHECK_MS,
  );
  try {
    const { problem, warnings } = await persistently(() => post("v1/validate", call), signal);
    const services = count(items(workspace.draft.services).length, "service");
    showVerdict(`${services} · ${problemInWords(problem)}`, [], warnings);
  } catch (error) {
    showRefusal(error);
  } finally {
    clearTimeout(slow);
  }
}

/** @param {import("./workspace.js").Change} change */
function showDraft(change) {
  const description = workspace.draft.metadata?.description;
  byId("description").textContent = typeof description === "string" ? description : "";
  byId("pipeline").classList.toggle("loading", workspace.isEmpty);
  byId("undo").ariaDisabled = String(!workspace.canUndo);
  byId("redo").ariaDisabled = String(!workspace.canRedo);
  byId("unstored").hidden = workspace.isStored;
  if (change !== "typed") {
    // Their pointers may name other rows now.
    [refusals, markedFaults] = [[], ""];
    editor.draw(change === "replaced");
  }
  if (change === "replaced") showVerdict("");
  markFaults();
  outcome.markOutdated(isOutdated());
  check(change === "typed" ? TYPING_PAUSE_MS : 0).catch(report);
}

/** @type {import("./types.js").Run | undefined} */
let comparedRun;

function showJob() {
  const { id, run } = shownJob;
  byId("solve-link").setAttribute("href", id ? jobAddress(id) : "#/");
  byId("solve-view").classList.toggle("has-job", id !== "");
  outcome.show(run, id !== "");
  if (run !== comparedRun) outcome.markOutdated(isOutdated());
  comparedRun = run;
  markFaults();
}

async function solve() {
  const signal = screenRequest.next();
  const isLatest = submitting.next();
  if (!shownJob.run) shownJob.clear();
  const body = requestText(workspace.draft);
  byId("solve").textContent = "Sending…";
  try {
    const job = await submit(body);
    // On another screen, the job waits behind the link to this one.
    if (!byId("solve-view").hidden) signal.throwIfAborted();
    isLatest.throwIfAborted();
    if (!signal.aborted) {
      // The edits go on in the new entry, so Back can show the earlier job as it was solved.
      if (shownJob.run) workspace.leave();
      history.pushState(null, "", jobAddress(job.id));
      workspace.enter(historyEntry());
      workspace.keep();
    }
    shownJob.show(job, parseExactly(body));
  } catch (error) {
    signal.throwIfAborted();
    const isAboutFields = error instanceof Problem && error.faults.length > 0;
    if (isAboutFields && body !== requestText(workspace.draft)) return;
    showRefusal(error);
    editor.goToFirstFault();
  } finally {
    if (!isLatest.aborted) byId("solve").textContent = "Solve";
  }
}

/**
 * @param {string} id
 * @param {boolean} keepsDraft
 * @param {AbortSignal} signal
 */
async function openJob(id, keepsDraft, signal) {
  const fetchBoth = () =>
    Promise.all([
      get(jobPath(id), { signal }),
      send("GET", `${jobPath(id)}/instance`, { signal }).then((reply) => reply.text()),
    ]);
  try {
    const [job, text] = await persistently(fetchBoth, signal);
    if (!keepsDraft) workspace.replace(parseExactly(text));
    shownJob.show(job, parseExactly(text));
  } catch (error) {
    signal.throwIfAborted();
    shownJob.clear();
    report(error);
  }
}

/**
 * @param {string} jobId Or "".
 * @param {AbortSignal} signal
 */
export async function enterSolve(jobId, signal) {
  const isShown = jobId === (shownJob.run?.job.id ?? "");
  shownJob.expect(jobId);
  const keepsDraft = workspace.enter(historyEntry()) || isShown || !jobId;
  if (keepsDraft) workspace.keep();
  // What was typed now would go into a draft that is about to be replaced.
  byId("pipeline").inert = !keepsDraft;
  if (jobId) await openJob(jobId, keepsDraft, signal);
  byId("pipeline").inert = false;
  if (workspace.isEmpty) {
    const example = await firstExample();
    signal.throwIfAborted();
    if (workspace.isEmpty) workspace.replace(example);
  }
  // The token may have changed since the last check.
  await check(0);
}

export function clearSolve() {
  submitting.next();
  byId("solve").textContent = "Solve";
  forgetSearch();
  clearSources();
  workspace.clear();
}

/** Ends the edit of a name, which carries it to where it is mentioned. */
function finishTyping() {
  if (document.activeElement?.matches("#editor input"))
    document.activeElement.dispatchEvent(new Event("change"));
}

/** @param {KeyboardEvent} event */
function useShortcut(event) {
  if (!(event.ctrlKey || event.metaKey) || byId("solve-view").hidden || byId("pipeline").inert)
    return;
  if (document.querySelector("dialog[open]")) return;
  const field = event.target instanceof Element && event.target.closest("input, textarea");
  if (event.key === "Enter") {
    finishTyping();
    byId("solve").click();
  } else if (event.key.toLowerCase() === "z" && !field) {
    byId(event.shiftKey ? "redo" : "undo").click();
  } else {
    return;
  }
  event.preventDefault();
}

/** @type {Record<string, () => unknown>} */
const BUTTONS = {
  solve,
  undo: () => workspace.undo(),
  redo: () => workspace.redo(),
  "see-plan": () => byId("plan-title").focus(),
  cancel: () => shownJob.run && post(`${jobPath(shownJob.run.job.id)}/cancel`),
  restore: () => shownJob.run && workspace.replace(shownJob.run.instance),
  adopt() {
    if (outcome.plan) setCurrentPlan(workspace.draft, outcome.plan);
    workspace.commit();
  },
};
for (const [id, work] of Object.entries(BUTTONS)) byId(id).addEventListener("click", action(work));

workspace.listen(showDraft);
shownJob.listen(showJob);
showDraft("replaced");
startSources();
startExports(outcome);
addEventListener("keydown", useShortcut);
addEventListener("pagehide", finishTyping);
addEventListener("beforeunload", (event) => workspace.isStored || event.preventDefault());
// The job may have been deleted from another tab.
document.addEventListener("visibilitychange", () => {
  const { run } = shownJob;
  if (document.hidden || !run) return;
  get(jobPath(run.job.id)).catch((error) => {
    if (!(error instanceof Problem && error.status === 404 && shownJob.run === run)) return;
    shownJob.clear();
    report(error);
  });
});
