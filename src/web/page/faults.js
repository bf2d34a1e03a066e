// Puts each fault beside the field that its JSON Pointer names. The editor marks fields, rows and
// sections with `data-pointer`; a fault goes to the closest of them.

/** @import {Fault} from "./types.js" */
import { isAmbiguous } from "./cell-text.js";
import { html } from "./dom.js";
import { read } from "./draft.js";
import { capital } from "./format.js";
import { workspace } from "./workspace.js";

const MOST_MESSAGES_IN_ONE_PLACE = 5;
const FIELD = "input, select, textarea";

/**
 * @param {Map<string, Element>} places
 * @param {string} pointer
 */
function closest(places, pointer) {
  while (pointer && !places.has(pointer)) pointer = pointer.slice(0, pointer.lastIndexOf("/"));
  return pointer;
}

/**
 * The element that holds the messages about `place`, made on first use.
 * @param {Element} place
 * @param {string} id
 */
function messageBox(place, id) {
  const box = html("div", { id });
  const tableRow = place.closest("tr");
  if (tableRow) {
    tableRow.after(
      html("tr", { class: "fault" }, html("td", { colspan: tableRow.cells.length }, box)),
    );
  } else {
    box.className = "fault";
    if (place.matches(FIELD)) place.after(box);
    else place.append(box);
  }
  return box;
}

/**
 * In the page's own terms, where the daemon's are those of JSON and flags.
 * @param {Fault} fault
 */
function wording({ pointer, detail }) {
  const steps = pointer.split("/").slice(1);
  const value = read(
    workspace.draft,
    steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~")),
  );
  if (isAmbiguous(value))
    return `"${value}" could be ${value.replace(",", "")} or ${value.replace(",", ".")}; write one of those`;
  return detail
    .replace(/the instance needs a time_unit.*/, "choose a Time unit under Goal")
    .replace(/the instance needs the size of a row.*/, "add a Row size under Goal, with More");
}

/**
 * Says where a fault lies that has no field on the screen.
 * @param {string} pointer
 */
function whereIs(pointer) {
  const [, list, index, ...rest] = pointer.split("/");
  const name = read(workspace.draft, [list, index, "name"]);
  return typeof name === "string" ? [name, ...rest].join(", ") : pointer;
}

/**
 * @param {HTMLElement} editor
 * @param {Fault[]} faults
 */
export function showFaults(editor, faults) {
  for (const old of editor.querySelectorAll(".fault")) old.remove();
  for (const field of editor.querySelectorAll("[aria-invalid]")) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-describedby");
  }

  /** @type {Map<string, Element>} */
  const places = new Map();
  for (const place of editor.querySelectorAll("[data-pointer]")) {
    const pointer = place.getAttribute("data-pointer") ?? "";
    places.set(pointer, place);
  }

  /** @type {Map<string, HTMLElement>} */
  const boxes = new Map();
  for (const fault of faults) {
    const at = closest(places, fault.pointer);
    const place = places.get(at) ?? editor;
    // A fault with no words of its own shares those of the first.
    const box = fault.detail
      ? (boxes.get(at) ?? messageBox(place, `fault-${boxes.size}`))
      : undefined;
    if (place.matches(FIELD)) {
      place.setAttribute("aria-invalid", "true");
      place.setAttribute("aria-describedby", box?.id ?? "fault-0");
    }
    if (!box) continue;
    boxes.set(at, box);
    if (box.childElementCount === MOST_MESSAGES_IN_ONE_PLACE) continue;
    const where =
      place.getAttribute("data-heading") ?? (at === fault.pointer ? "" : whereIs(fault.pointer));
    const label = where && place.closest("label") === null && html("b", {}, `${where}: `);
    box.append(html("p", {}, label, label ? wording(fault) : capital(wording(fault))));
  }
}

/** @param {HTMLElement} editor */
export function firstFaultyField(editor) {
  const field = editor.querySelector("[aria-invalid]") ?? editor.querySelector(".fault");
  if (!(field instanceof HTMLElement)) return undefined;
  if (!field.matches(FIELD)) field.tabIndex = -1;
  return field;
}
