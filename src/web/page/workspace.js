// The one owner of what is being edited. Every change passes through here, so each can be undone
// and outlasts a reload. A draft belongs to an entry of the browser's history, which is how Back and
// Forward find it again.

/** @import {Draft} from "./types.js" */
import { blankDraft } from "./draft.js";
import { parseExactly } from "./json.js";
import { recall, remember } from "./storage.js";

const MOST_UNDO_STEPS = 100;
const MOST_UNDO_CHARACTERS = 50e6;
/** A tab's storage holds about five million. */
const MOST_STORED_UNDO_CHARACTERS = 1e6;
const MOST_ENTRIES = 20;

/**
 * How the draft changed: in a cell that already shows it, in other ways, or for another draft.
 * @typedef {"typed" | "changed" | "replaced"} Change
 */

/**
 * The last of the texts that fit.
 * @param {string[]} texts
 * @param {number} characters
 */
function newest(texts, characters) {
  let first = texts.length;
  while (first > 0 && (characters -= texts[first - 1].length) >= 0) first--;
  return texts.slice(first);
}

class Workspace {
  /** @type {Draft} Change it in place, and then call commit(). */
  draft = blankDraft();
  /** Whether the draft will outlast a reload. */
  isStored = true;
  /** The draft as JSON; empty until there is one. */
  #text = "";
  /** @type {string[]} */
  #undo = JSON.parse(recall("undo") ?? "[]");
  /** @type {string[]} */
  #redo = [];
  /** @type {string | undefined} Typing on in the same cell is one step to undo. */
  #cell;
  #entry = "";
  /** @type {Map<string, string | undefined>} The text of each entry, the last one used last. */
  #entries = new Map();
  /** @type {((change: Change) => void)[]} */
  #listeners = [];

  constructor() {
    for (const entry of JSON.parse(recall("entries") ?? "[]")) {
      this.#text = recall(`draft ${entry}`) ?? "";
      this.#entries.set(entry, this.#text || undefined);
    }
    if (this.#text) this.draft = parseExactly(this.#text);
  }

  get isEmpty() {
    return this.#text === "";
  }

  get canUndo() {
    return this.#undo.length > 0;
  }

  get canRedo() {
    return this.#redo.length > 0;
  }

  /** @param {(change: Change) => void} listener */
  listen(listener) {
    this.#listeners.push(listener);
  }

  /**
   * Goes to an entry of the history, and returns whether it had a draft to restore.
   * @param {string} entry
   */
  enter(entry) {
    this.#entry = entry;
    const text = this.#entries.get(entry);
    if (text) this.#step(text, "replaced");
    return Boolean(text);
  }

  /** The present entry no longer has a draft of its own. */
  leave() {
    this.#drop(this.#entry);
  }

  /** Makes the draft that of the present entry. */
  keep() {
    if (this.isEmpty) return;
    this.#entries.delete(this.#entry);
    this.#entries.set(this.#entry, this.#text);
    const others = [...this.#entries.keys()].slice(0, -1);
    for (const entry of others.splice(0, others.length + 1 - MOST_ENTRIES)) this.#drop(entry);
    const store = () => remember(`draft ${this.#entry}`, this.#text);
    while (!(this.isStored = store()) && others.length > 0) remember(`draft ${others.shift()}`);
    remember("entries", JSON.stringify([...this.#entries.keys()]));
  }

  /** @param {Draft} draft */
  replace(draft) {
    this.#step(JSON.stringify(draft), "replaced");
  }

  /** @param {string} [cell] The one that was typed in. */
  commit(cell) {
    // These are about a table as it was read, which the draft no longer is.
    delete this.draft.warnings;
    this.#step(JSON.stringify(this.draft), cell ? "typed" : "changed", cell);
  }

  undo() {
    this.#travel(this.#undo, this.#redo);
  }

  redo() {
    this.#travel(this.#redo, this.#undo);
  }

  /** Leaves nothing for the next person. */
  clear() {
    for (const entry of [...this.#entries.keys()]) this.#drop(entry);
    [this.#text, this.#undo, this.#redo, this.draft] = ["", [], [], blankDraft()];
    remember("undo");
    remember("entries");
    this.#tell("replaced");
  }

  /** @param {string} entry */
  #drop(entry) {
    this.#entries.delete(entry);
    remember(`draft ${entry}`);
  }

  /**
   * @param {string} text
   * @param {Change} change
   * @param {string} [cell]
   */
  #step(text, change, cell) {
    if (text === this.#text) {
      this.keep();
      if (change === "changed") this.#tell(change);
      return;
    }
    if (!this.isEmpty && (!cell || cell !== this.#cell)) {
      this.#undo = [
        ...newest(this.#undo.slice(1 - MOST_UNDO_STEPS), MOST_UNDO_CHARACTERS),
        this.#text,
      ];
      this.#storeUndo();
    }
    this.#redo = [];
    this.#cell = cell;
    this.#text = text;
    if (change === "replaced") this.draft = parseExactly(text);
    this.keep();
    this.#tell(change);
  }

  /**
   * @param {string[]} from
   * @param {string[]} to
   */
  #travel(from, to) {
    const text = from.pop();
    if (!text) return;
    to.push(this.#text);
    [this.#text, this.#cell, this.draft] = [text, undefined, parseExactly(text)];
    this.#storeUndo();
    this.keep();
    this.#tell("changed");
  }

  #storeUndo() {
    remember("undo", JSON.stringify(newest(this.#undo, MOST_STORED_UNDO_CHARACTERS)));
  }

  /** @param {Change} change */
  #tell(change) {
    for (const listener of this.#listeners) listener(change);
  }
}

export const workspace = new Workspace();
