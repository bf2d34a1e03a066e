// The ways off the page: the instance, the result and the picture as files, and the request as code.

/** @import {Plan, Run} from "./types.js" */
/** @import {Outcome} from "./outcome.js" */
import { daemonUrl } from "./api.js";
import { byId, html } from "./dom.js";
import { drawPicture } from "./picture.js";
import { shownJob } from "./shown-job.js";
import { asCurl, asPython } from "./snippets.js";
import { currentToken } from "./token.js";
import { workspace } from "./workspace.js";

/**
 * @param {string} name
 * @param {string} type
 * @param {string} text
 */
function download(name, type, text) {
  const link = html("a", { href: URL.createObjectURL(new Blob([text], { type })), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}

/** @param {unknown} value */
function asJson(value) {
  return JSON.stringify(value, null, 2);
}

/**
 * The apostrophe keeps a spreadsheet from running a name as a formula.
 * @param {string | number | undefined} value
 */
function csvCell(value = "") {
  if (typeof value === "number") return String(value);
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * A row for each service. The byte-order mark tells Excel that it is UTF-8.
 * @param {Plan} plan
 * @param {Run} run
 */
function asCsv(plan, { result }) {
  const explained = plan === result ? (result.explanation?.services ?? []) : [];
  const figures = new Map(explained.map((service) => [service.name, service]));
  const unit = result?.time_unit ? ` (${result.time_unit})` : "";
  const rows = plan.placement
    .flatMap((stage) => stage.services.map((name) => ({ stage, name })))
    .map(({ stage, name }, at) => {
      const { rows_in, time, cost } = figures.get(name) ?? {};
      return [at + 1, name, stage.processor, stage.replicas ?? 1, rows_in, time, cost];
    });
  const headings = [
    "position",
    "service",
    "processor",
    "replicas",
    "rows in",
    `time${unit}`,
    "cost",
  ];
  return `\ufeff${[headings, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`).join("")}`;
}

/**
 * The text is shown too, since a browser lets only a secure page write to the clipboard.
 * @param {string} text
 */
export async function copy(text) {
  const area = byId("copy-text", HTMLTextAreaElement);
  area.value = text;
  byId("copy-note").textContent = "";
  byId("copy-dialog", HTMLDialogElement).showModal();
  area.select();
  area.scrollTop = 0;
  try {
    await navigator.clipboard.writeText(text);
    byId("copy-note").textContent = "It is on the clipboard.";
  } catch {
    byId("copy-note").textContent = "Press Ctrl+C or ⌘C to copy it.";
  }
}

/** @param {Outcome} outcome */
export function startExports(outcome) {
  const onClick = (/** @type {string} */ id, /** @type {() => unknown} */ work) =>
    byId(id).addEventListener("click", work);
  const snippet = (/** @type {typeof asCurl} */ write) => () =>
    copy(write(asJson(workspace.draft), daemonUrl(), currentToken() !== ""));
  /** @type {(name: string, type: string, write: (plan: Plan, run: Run) => string) => () => void} */
  const ofPlan = (name, type, write) => () => {
    if (outcome.plan && shownJob.run) download(name, type, write(outcome.plan, shownJob.run));
  };
  onClick("save", () =>
    download("instance.json", "application/json", `${asJson(workspace.draft)}\n`),
  );
  onClick("copy-curl", snippet(asCurl));
  onClick("copy-python", snippet(asPython));
  onClick("copy-close", () => byId("copy-dialog", HTMLDialogElement).close());
  onClick("save-result", () =>
    download("result.json", "application/json", `${asJson(shownJob.run?.result)}\n`),
  );
  onClick("save-csv", ofPlan("plan.csv", "text/csv", asCsv));
  onClick("save-svg", ofPlan("plan.svg", "image/svg+xml", drawPicture));
}
