// The ways an instance gets onto the page: examples, files, drops and pastes.

/** @import {Draft} from "./types.js" */
import { navigate } from "./address.js";
import { get, Problem } from "./api.js";
import { hasHeadings } from "./cell-text.js";
import { byId, fill, html } from "./dom.js";
import { blankDraft } from "./draft.js";
import { Latest } from "./latest.js";
import { action, persistently, report } from "./notice.js";
import { besideTable, readDraft, readSample } from "./reading.js";
import { recall, remember } from "./storage.js";
import { workspace } from "./workspace.js";

const FIRST_EXAMPLE = "log-alerts";
const BLANK = "blank";
/** A frontier takes several solves, so only examples up to this size ask for one. */
const MOST_SERVICES_WITH_FRONTIER = 12;
const FRONTIER_POINTS = 12;

const picker = byId("example", HTMLSelectElement);
const dialog = byId("text-dialog", HTMLDialogElement);
const textarea = byId("text", HTMLTextAreaElement);
const reading = new Latest();

/** @type {Promise<Record<string, Draft>>} */
let examples;
/** What was typed in the dialog outlasts closing it, and a reload, until it has been loaded. */
let unloadedText = recall("text");

/** @param {string} [text] */
function keepText(text) {
  unloadedText = text;
  remember("text", text);
}

/**
 * A new entry of the history, so that Back returns to the draft before it.
 * @param {Draft} draft
 */
function startAfresh(draft) {
  reading.next();
  if (dialog.open) keepText();
  dialog.close();
  navigate("#/");
  workspace.replace(draft);
}

/**
 * @param {Blob} source
 * @param {import("./reading.js").Choices} [choices]
 */
async function loadFrom(source, choices = {}) {
  const signal = reading.next();
  try {
    const read = await readDraft(source, workspace.draft, choices, signal);
    startAfresh(read.isTable ? besideTable(workspace.draft, read.draft, choices) : read.draft);
  } catch (error) {
    signal.throwIfAborted();
    const problem = error instanceof Problem ? error : undefined;
    // A table with faults is loaded to be mended, and they are listed by its own rows and columns.
    const faulty = problem?.body.table_instance;
    const offers = (problem?.faults ?? []).flatMap(({ detail }) => offersFor(detail));
    if (faulty && offers.length === 0) startAfresh(besideTable(workspace.draft, faulty, choices));
    const place = byId(dialog.open ? "text-error" : "notice");
    report(error, place);
    const buttons = [...new Map(offers)].map(([text, choice]) => {
      const click = action(() => loadFrom(source, { ...choices, ...choice }));
      return html("button", { class: "small", click }, text);
    });
    if (buttons.length > 0)
      place.firstElementChild?.append(html("div", { class: "toolbar" }, buttons));
  }
}

/**
 * What the user may choose where the page must not guess.
 * @param {string} detail
 * @returns {[string, import("./reading.js").Choices][]}
 */
function offersFor(detail) {
  if (detail.includes("set decimal")) {
    return [
      ["Read with a decimal point", { decimal: "point" }],
      ["Read with a decimal comma", { decimal: "comma" }],
    ];
  }
  return detail.includes("not one of the processors")
    ? [["Replace the processors and links with the table's", { ownChain: true }]]
    : [];
}

/** @param {Blob} source */
async function loadSample(source) {
  const { services, warnings } = await readSample(source, workspace.draft, reading.next());
  const passes = new Map(services.map((/** @type {Draft} */ row) => [row.name, row.passes]));
  const withSample = (/** @type {Draft} */ row) =>
    passes.get(row?.name) ? { ...row, selectivity: undefined, passes: passes.get(row.name) } : row;
  const { draft } = workspace;
  workspace.replace({ ...draft, services: draft.services.map(withSample), warnings });
}

/**
 * @param {string} id
 * @param {(file: Blob) => Promise<void>} load
 */
function listenToFileInput(id, load) {
  const input = byId(id, HTMLInputElement);
  input.addEventListener("change", async () => {
    if (input.files?.[0]) await action(load)(input.files[0]);
    // Choosing the same file again, once it is mended, must count as a change.
    input.value = "";
  });
}

function listenForFiles() {
  byId("open-file").addEventListener("click", () => byId("file").click());
  listenToFileInput("file", loadFrom);
  listenToFileInput("sample-file", loadSample);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("dropping");
    if (!event.dataTransfer?.files[0]) return;
    event.preventDefault();
    action(loadFrom)(event.dataTransfer.files[0]);
  });
}

/** @param {string} text */
function showText(text) {
  textarea.value = text;
  byId("text-reset").hidden = !unloadedText;
  fill(byId("text-error"));
  if (!dialog.open) dialog.showModal();
  textarea.select();
  textarea.scrollTop = 0;
}

function showDraftAsText() {
  keepText();
  showText(JSON.stringify(workspace.draft, null, 2));
}

function listenForText() {
  const load = action(() => loadFrom(new Blob([textarea.value])));
  byId("open-text").addEventListener("click", () =>
    unloadedText ? showText(unloadedText) : showDraftAsText(),
  );
  textarea.addEventListener("input", () => keepText(textarea.value));
  byId("text-reset").addEventListener("click", showDraftAsText);
  byId("text-load").addEventListener("click", load);
  byId("text-close").addEventListener("click", () => dialog.close());

  // A stray paste must not wipe the tables, so it waits in the dialog for a click on Load.
  addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const inField = event.target instanceof Element && event.target.matches("input, textarea");
    if (!text || dialog.open || byId("solve-view").hidden || event.defaultPrevented) return;
    if (inField && !hasHeadings(text)) return;
    event.preventDefault();
    showText(text);
    byId("text-load").focus();
  });
}

/** @param {string} name */
async function example(name) {
  const draft = structuredClone((await examples)[name]);
  if (!draft) return blankDraft();
  if (name !== FIRST_EXAMPLE && draft.services.length <= MOST_SERVICES_WITH_FRONTIER) {
    draft.options = { frontier_points: FRONTIER_POINTS, ...draft.options };
  }
  return { name: draft.metadata?.title, ...draft };
}

export function firstExample() {
  return example(FIRST_EXAMPLE);
}

async function listExamples() {
  examples = persistently(() => get("assets/examples.json"));
  const options = Object.entries(await examples).map(([name, { metadata }]) =>
    html("option", { value: name }, metadata?.title ?? name),
  );
  picker.append(...options, html("option", { value: BLANK }, "Start from blank"));
}

export function clearSources() {
  reading.next();
  keepText();
  for (const area of document.querySelectorAll("dialog textarea")) {
    if (area instanceof HTMLTextAreaElement) area.value = "";
  }
}

export function startSources() {
  listenForFiles();
  listenForText();
  listExamples().catch(report);
  // The list is a menu. Left on a name, it would claim that the draft is still that example.
  const pick = action(async () => {
    const name = picker.value;
    picker.value = "";
    startAfresh(await example(name));
  });
  picker.addEventListener("change", pick);
  // On a closed list, an arrow would pick the first example at once.
  picker.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    picker.showPicker();
  });
  // A file that is still being read was meant for the pipeline that was on show.
  addEventListener("popstate", () => reading.next());
}
