// Cells and tables that are bound to the draft: typing in one writes straight into it.

/** @import {Path} from "./types.js" */
/** @import {Column} from "./columns.js" */
/** @import {Child} from "./dom.js" */
import { cutIntoBands, widthOf } from "./bands.js";
import { blockIn, hasHeadings } from "./cell-text.js";
import { html } from "./dom.js";
import { addRow, items, pointerTo, read, renameMentions, write } from "./draft.js";
import { count } from "./format.js";
import { action } from "./notice.js";
import { workspace } from "./workspace.js";

/** In rem. */
const [ACTION_WIDTH, NARROWEST_NAME, MOST_SPARE] = [2.6, 6, 3];

/**
 * @param {any} row
 * @param {Column} column
 */
function valueIn(row, column) {
  return column.get ? column.get(row) : read(row, column.path);
}

/**
 * @param {Column} column
 * @param {unknown[]} rows
 */
export function isInUse(column, rows) {
  return column.isUsed ?? rows.some((row) => valueIn(row, column) !== undefined);
}

/**
 * @param {Column} column
 * @param {Path} rowPath
 */
function textIn(column, rowPath) {
  return column.notation.show(valueIn(read(workspace.draft, rowPath), column));
}

/**
 * @param {Column} column
 * @param {Path} rowPath
 * @param {string} text
 */
function setText(column, rowPath, text) {
  const value = column.notation.parse(text);
  if (column.set) column.set(Number(rowPath[1]), value);
  else write(workspace.draft, [...rowPath, ...column.path], value);
}

/**
 * Fills the cells to the right and below, adding rows. A block that does not fit changes nothing.
 * @param {string[][]} block
 * @param {Column[]} columns From the first to fill.
 * @param {string} list
 * @param {number} first
 */
function pasteBlock(block, columns, list, first) {
  const { draft } = workspace;
  const width = block.reduce((most, cells) => Math.max(most, cells.length), 0);
  const rows = list === "links" ? Math.max(items(draft.processors).length, 1) + 1 : Infinity;
  if (width > columns.length || columns.slice(0, width).some((column) => column.readOnly)) {
    throw new Error(
      `The ${count(width, "pasted column")} do not fit from here. Add columns with More, or paste the table with its headings.`,
    );
  }
  if (first + block.length > rows) throw new Error("There are more pasted rows than links.");
  const names = () => items(draft[list]).map((row) => row?.name);
  const before = names();
  for (const [down, cells] of block.entries()) {
    if (list !== "links" && first + down >= items(draft[list]).length) addRow(draft, list);
    for (const [across, text] of cells.entries())
      setText(columns[across], [list, first + down], text);
  }
  for (const [at, name] of names().entries()) {
    if ((list === "services" || list === "processors") && name && before[at])
      renameMentions(draft, list, before[at], name);
  }
  workspace.commit();
}

/**
 * Enter and the vertical arrows move within a column, as in a spreadsheet.
 * @param {KeyboardEvent} event
 */
function moveInColumn(event) {
  const step = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
  const cell = event.target;
  if (!step || event.ctrlKey || event.metaKey || event.isComposing) return;
  if (!(cell instanceof HTMLInputElement)) return;
  const selector = `td:nth-child(${(cell.closest("td")?.cellIndex ?? 0) + 1}) > input`;
  const column = [...(cell.closest("tbody")?.querySelectorAll(selector) ?? [])];
  const next = column[column.indexOf(cell) + step];
  if (next instanceof HTMLInputElement) {
    next.focus();
    next.select();
  }
  event.preventDefault();
}

/**
 * @typedef {object} Layout
 * @property {string} list The draft's field that holds the rows.
 * @property {string} noun What one row is.
 * @property {Column[]} columns The first names the row, unless there is a `title`.
 * @property {number} [first]
 * @property {number} end
 * @property {(index: number) => string} [title]
 * @property {(index: number) => Child[]} [actions] What stands after a row's cells.
 */

export class Sheet {
  #room;
  /**
   * One edit can change other cells. They are updated in place, because drawing them again would
   * lose the click that is moving the focus.
   * @type {(() => void)[]}
   */
  #updates = [];

  /** @param {number} room The width that a table may take, in rem. */
  constructor(room) {
    this.#room = room;
  }

  /** @param {string} key */
  #edited(key) {
    for (const update of this.#updates) update();
    workspace.commit(key);
  }

  /**
   * Text that follows edits to the draft.
   * @param {() => string} compute
   */
  #text(compute) {
    const element = html("bdi", {}, compute());
    this.#updates.push(() => (element.textContent = compute()));
    return element;
  }

  /**
   * A column's heading, with the unit that its bare numbers are in.
   * @param {Column} column
   */
  heading(column) {
    const { time_unit: unit } = workspace.draft;
    const note = typeof unit === "string" && column.unit?.replace("TIME", unit);
    return html(
      "span",
      { title: column.hint },
      this.#text(() => column.heading),
      note && [" ", html("small", {}, `(${note})`)],
    );
  }

  /**
   * @param {Column} column
   * @param {Path} rowPath
   * @param {import("./dom.js").Props} [props]
   */
  cell(column, rowPath, props = {}) {
    const key = pointerTo([...rowPath, ...column.path]);
    const input = html(column.isLong ? "textarea" : "input", {
      class: column.isText ? "text" : "number",
      title: column.hint,
      readonly: column.readOnly,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      "aria-label": column.heading,
      "data-heading": column.heading,
      "data-pointer": key,
      "data-key": key,
      input: () => {
        setText(column, rowPath, input.value);
        this.#edited(key);
      },
      ...props,
    });
    const update = () => {
      if (input !== document.activeElement) input.value = textIn(column, rowPath);
      // An empty list is not the same as none.
      const value = valueIn(read(workspace.draft, rowPath), column);
      input.placeholder =
        Array.isArray(value) && value.length === 0 ? "none" : (column.blank ?? "");
      if (input instanceof HTMLTextAreaElement)
        input.rows = Math.min(
          Math.ceil((input.value.length + 1) / Math.max(1.9 * (this.#room - 10), 10)),
          8,
        );
    };
    update();
    this.#updates.push(update);
    if (column.path[0] === "name" && rowPath.length > 0) {
      this.#followRenames(input, rowPath[0] === "services" ? "services" : "processors", key);
    }
    return input;
  }

  /**
   * @param {HTMLInputElement | HTMLTextAreaElement} input
   * @param {"services" | "processors"} list
   * @param {string} key
   */
  #followRenames(input, list, key) {
    let name = input.value;
    input.addEventListener("change", () => {
      const holders = items(workspace.draft[list]).filter((item) => item?.name === input.value);
      if (holders.length !== 1) return;
      renameMentions(workspace.draft, list, name, input.value);
      name = input.value;
      this.#edited(key);
    });
  }

  /**
   * @param {Layout} layout
   * @param {Column} column
   * @param {number} index
   */
  #tableCell({ list, noun, columns }, column, index) {
    const paste = (/** @type {ClipboardEvent} */ event) => {
      const text = event.clipboardData?.getData("text/plain") ?? "";
      const block = blockIn(text);
      if (!block || hasHeadings(text) || column.isLong) return;
      event.preventDefault();
      action(pasteBlock)(block, columns.slice(columns.indexOf(column)), list, index);
    };
    const props = {
      "aria-label": `${column.heading} of ${noun} ${index + 1}`,
      keydown: moveInColumn,
      paste,
    };
    return html("td", {}, this.cell(column, [list, index], props));
  }

  /**
   * One table for each band of columns. The later ones repeat the rows' names.
   * @param {Layout} layout
   */
  tables(layout) {
    const { list, columns, first = 0, end, title, actions } = layout;
    const rows = Array.from({ length: end - first }, (_, at) => first + at);
    const nameOf = title ?? ((/** @type {number} */ index) => textIn(columns[0], [list, index]));
    const actionsWidth = ACTION_WIDTH * (actions?.(first).filter(Boolean).length ?? 0);
    const nameWidth = Math.max(
      Math.min(widthOf(columns[0], rows.map(nameOf)), this.#room / 2),
      NARROWEST_NAME,
    );
    const room = this.#room - nameWidth - actionsWidth;
    const others = title ? columns : columns.slice(1);
    const widths = new Map(
      others.map((column) => [
        column,
        Math.min(
          widthOf(
            column,
            rows.map((index) => textIn(column, [list, index])),
          ),
          room,
        ),
      ]),
    );
    const header = (/** @type {Column} */ column, /** @type {number} */ spare) =>
      html(
        "th",
        {
          scope: "col",
          class: column.isText ? "text" : "number",
          "--width": column.isLong ? undefined : `${(widths.get(column) ?? 0) + spare}rem`,
        },
        this.heading(column),
      );
    return cutIntoBands(others, (column) => widths.get(column) ?? 0, room).map((band, at) => {
      const isFirst = at === 0;
      // Room to spare leaves space for a longer figure to be typed.
      const left = band.reduce((sum, column) => sum - (widths.get(column) ?? 0), room);
      const spare = Math.min(left / (band.length + 1), MOST_SPARE);
      const head = html(
        "tr",
        {},
        html(
          "th",
          {
            scope: "col",
            "--width": band.some((column) => column.isLong) ? `${nameWidth}rem` : undefined,
          },
          title ? "Between" : columns[0].heading,
        ),
        band.map((column) => header(column, spare)),
        isFirst && actions && html("td", { "--width": `${actionsWidth}rem` }),
      );
      const body = rows.map((index) =>
        html(
          "tr",
          { "data-pointer": isFirst && pointerTo([list, index]) },
          isFirst && !title
            ? this.#tableCell(layout, columns[0], index)
            : html(
                "th",
                { scope: "row" },
                this.#text(() => nameOf(index)),
              ),
          band.map((column) => this.#tableCell(layout, column, index)),
          isFirst && actions && html("td", { class: "actions" }, actions(index)),
        ),
      );
      const label = list.replace("_", " ") + (isFirst ? "" : `, part ${at + 1}`);
      return html(
        "table",
        { "aria-label": label },
        html("thead", {}, head),
        html("tbody", {}, body),
      );
    });
  }
}
