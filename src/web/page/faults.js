// Puts each fault beside the field that its JSON Pointer names. The editor marks fields, rows and
// sections with `data-pointer`; a fault goes to the closest of them.

/** @import {Fault} from "./types.js" */
import { html } from "./dom.js";
import { capital } from "./format.js";

const MOST_MESSAGES_IN_ONE_PLACE = 5;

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
    tableRow.after(html("tr", { class: "fault" }, html("td", { colspan: 1000 }, box)));
  } else {
    box.className = "fault";
    if (place.matches("input, select")) place.after(box);
    else place.append(box);
  }
  if (place.matches("input, select")) {
    place.setAttribute("aria-invalid", "true");
    place.setAttribute("aria-describedby", id);
  }
  return box;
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
  for (const { pointer, detail } of faults) {
    const at = closest(places, pointer);
    const place = places.get(at) ?? editor;
    const box = boxes.get(at) ?? messageBox(place, `fault-${boxes.size}`);
    boxes.set(at, box);
    if (box.childElementCount === MOST_MESSAGES_IN_ONE_PLACE) continue;
    const where = place.getAttribute("data-heading") ?? (at === pointer ? "" : pointer);
    const label = where && place.closest("label") === null && html("b", {}, `${where}: `);
    box.append(html("p", {}, label, label ? detail : capital(detail)));
  }
}

/** @param {HTMLElement} editor */
export function goToFirstFault(editor) {
  const field = editor.querySelector("[aria-invalid]");
  if (field instanceof HTMLElement) field.focus({ preventScroll: true });
  (field ?? editor.querySelector(".fault"))?.scrollIntoView({ block: "center" });
}
