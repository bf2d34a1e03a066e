// The ways an instance gets onto the page and off it: examples, files, drops, pastes and saving.

/** @import {Draft} from "./types.js" */
import { get, Problem } from "./api.js";
import { byId, fill, html } from "./dom.js";
import { blankDraft } from "./draft.js";
import { action, report } from "./notice.js";
import { readDraft } from "./reading.js";

const FIRST_EXAMPLE = "edge-to-cloud";
const BLANK = "blank";
/** A frontier takes several solves, so only examples up to this size ask for one. */
const MOST_SERVICES_WITH_FRONTIER = 12;
const FRONTIER_POINTS = 12;

const picker = byId("example", HTMLSelectElement);
const dialog = byId("text-dialog", HTMLDialogElement);
const textarea = byId("text", HTMLTextAreaElement);
const fileInput = byId("file", HTMLInputElement);

/** @typedef {{draft: () => Draft, load: (draft: Draft) => void}} Page */

/**
 * @param {Page} page
 * @param {Blob} source
 * @param {"point" | "comma"} [decimal]
 */
async function loadFrom(page, source, decimal) {
  const load = (/** @type {Draft} */ draft) => {
    dialog.close();
    forgetExample();
    page.load(draft);
  };
  try {
    load(await readDraft(source, page.draft(), decimal));
  } catch (error) {
    // A table with faults is loaded to be mended, and they are listed by its own rows and columns.
    if (error instanceof Problem && error.body.table_instance) load(error.body.table_instance);
    const place = byId(dialog.open ? "text-error" : "notice");
    report(error, place);
    if (error instanceof Problem && error.faults.some(({ detail }) => /set decimal/.test(detail))) {
      place.firstElementChild?.append(decimalChoice(page, source));
    }
  }
}

/**
 * @param {Page} page
 * @param {Blob} source
 */
function decimalChoice(page, source) {
  const buttons = /** @type {const} */ (["point", "comma"]).map((mark) => {
    const click = action(() => loadFrom(page, source, mark));
    return html("button", { class: "small", click }, `Read with a decimal ${mark}`);
  });
  return html("div", { class: "toolbar" }, buttons);
}

/** @param {Page} page */
function listenForFiles(page) {
  const load = action((/** @type {Blob} */ source) => loadFrom(page, source));
  byId("open-file").addEventListener("click", () => fileInput.click());
  fileInput.addEventListener("change", async () => {
    if (fileInput.files?.[0]) await load(fileInput.files[0]);
    // Choosing the same file again, once it is mended, must count as a change.
    fileInput.value = "";
  });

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
    load(event.dataTransfer.files[0]);
  });
}

/** @param {string} text */
function openDialog(text) {
  textarea.value = text;
  fill(byId("text-error"));
  dialog.showModal();
  textarea.select();
  textarea.scrollTop = 0;
}

/** @param {Page} page */
function listenForText(page) {
  const load = action(() => loadFrom(page, new Blob([textarea.value])));
  byId("open-text").addEventListener("click", () => {
    openDialog(JSON.stringify(page.draft(), null, 2));
  });
  byId("text-load").addEventListener("click", load);
  byId("text-close").addEventListener("click", () => dialog.close());

  // A stray paste must not wipe the tables, so it waits in the dialog for a click on Load.
  addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain");
    const inField = event.target instanceof Element && event.target.matches("input, textarea");
    if (!text || inField || dialog.open || byId("solve-view").hidden) return;
    event.preventDefault();
    openDialog(text);
    byId("text-load").focus();
  });
}

/** @param {Draft} draft */
function save(draft) {
  const file = new Blob([`${JSON.stringify(draft, null, 2)}\n`], { type: "application/json" });
  const link = html("a", { href: URL.createObjectURL(file), download: "instance.json" });
  link.click();
  URL.revokeObjectURL(link.href);
}

export function forgetExample() {
  picker.value = "";
}

/** @param {Page} page */
export function startSources(page) {
  listenForFiles(page);
  listenForText(page);
  byId("save").addEventListener("click", () => save(page.draft()));
}

/**
 * Fills the list of examples, and returns the one to begin with.
 * @param {Page} page
 */
export async function startExamples(page) {
  /** @type {Record<string, Draft>} */
  const examples = await get("assets/examples.json");
  const chosen = () => {
    if (!(picker.value in examples)) return blankDraft();
    const draft = structuredClone(examples[picker.value]);
    if (draft.services.length <= MOST_SERVICES_WITH_FRONTIER) {
      draft.options = { frontier_points: FRONTIER_POINTS, ...draft.options };
    }
    return draft;
  };
  fill(
    picker,
    html("option", { value: "", disabled: true }, "Examples…"),
    Object.entries(examples).map(([name, { metadata }]) =>
      html("option", { value: name }, metadata?.title ?? name),
    ),
    html("option", { value: BLANK }, "Start from blank"),
  );
  picker.value = FIRST_EXAMPLE;
  picker.addEventListener(
    "change",
    action(() => page.load(chosen())),
  );
  return chosen();
}
