// Lays the draft out as editable sections, from the goal down to the current plan.

/** @import {Draft, Fault} from "./types.js" */
/** @import {Column} from "./columns.js" */
/** @import {Child} from "./dom.js" */
import { TEXT } from "./cell-text.js";
import * as columns from "./columns.js";
import { byId, focusKey, html, refill } from "./dom.js";
import * as edits from "./draft.js";
import { items, pointerTo, processorsOf, quotaNames, read, write } from "./draft.js";
import { firstFaultyField, showFaults } from "./faults.js";
import { action } from "./notice.js";
import { isInUse, Sheet } from "./sheet.js";
import { workspace } from "./workspace.js";

const SERVICES_PER_PAGE = 15;

/**
 * It keeps the focus while it is disabled.
 * @param {string} text
 * @param {string} label
 * @param {(event: MouseEvent) => void} work
 * @param {boolean} [disabled]
 */
function button(text, label, work, disabled = false) {
  const props = { class: "quiet small", title: label, "aria-label": label, "data-key": label };
  return html(
    "button",
    {
      ...props,
      "aria-disabled": String(disabled),
      click: action((/** @type {MouseEvent} */ event) => disabled || work(event)),
    },
    text,
  );
}

/**
 * @param {string} title
 * @param {string} field
 * @param {Child[]} buttons
 * @param {(Child | Child[])[]} content
 */
function section(title, field, buttons, ...content) {
  const bar = html("div", { class: "toolbar" }, html("h2", { class: "grow" }, title), buttons);
  return html("div", { class: "section", "data-pointer": `/${field}` }, bar, ...content);
}

/** @param {(draft: Draft) => unknown} edit */
function change(edit) {
  edit(workspace.draft);
  workspace.commit();
}

export class Editor {
  /** @type {Fault[]} */
  #faults = [];
  #page = 0;
  /** @type {Set<string>} A column stays once it is shown, even if its last value is cleared. */
  #wanted = new Set();
  /** @type {string | undefined} The section whose further fields are on offer. */
  #offering;
  #room = 0;
  #root;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    new ResizeObserver(() => {
      if (this.#roomNow() > 0 && this.#roomNow() !== this.#room)
        requestAnimationFrame(() => this.draw());
    }).observe(root);
  }

  /** In whole rem. */
  #roomNow() {
    return Math.floor(
      this.#root.clientWidth / parseFloat(getComputedStyle(document.documentElement).fontSize),
    );
  }

  /** @param {boolean} [afresh] For another draft. */
  draw(afresh = false) {
    if (afresh)
      [this.#page, this.#faults, this.#offering, this.#wanted] = [0, [], undefined, new Set()];
    this.#room = this.#roomNow() || this.#room;
    const { draft } = workspace;
    const sheet = new Sheet(this.#room || 40);
    refill(
      this.#root,
      this.#goal(sheet),
      this.#services(sheet),
      draft.quotas !== undefined && this.#quotas(sheet),
      this.#processors(sheet),
      (draft.processors !== undefined || draft.links !== undefined) && this.#links(sheet),
      draft.current_plan !== undefined && this.#currentPlan(sheet),
      this.#additions(),
    );
    showFaults(this.#root, this.#faults);
  }

  /** @param {Fault[]} faults */
  setFaults(faults) {
    this.#faults = faults;
    showFaults(this.#root, faults);
  }

  goToFirstFault() {
    const service = /^\/services\/(\d+)/.exec(this.#faults[0]?.pointer ?? "");
    if (service) this.#page = Math.floor(Number(service[1]) / SERVICES_PER_PAGE);
    this.draw();
    firstFaultyField(this.#root)?.focus();
  }

  /**
   * The columns to show, the button that offers the others, and that offer.
   * @param {string} list
   * @param {Column[]} all
   * @param {unknown[]} rows
   * @param {import("./types.js").Path} firstRow
   */
  #choose(list, all, rows, firstRow) {
    const keyOf = (/** @type {Column} */ column) => list + pointerTo(column.path);
    for (const column of all) if (isInUse(column, rows)) this.#wanted.add(keyOf(column));
    const isShown = (/** @type {Column} */ column) => this.#wanted.has(keyOf(column));
    const isOpen = this.#offering === list;
    const more = button(isOpen ? "Less" : "More", `More fields for ${list}`, () => {
      this.#offering = isOpen ? undefined : list;
      this.draw();
    });
    more.ariaExpanded = String(isOpen);
    const chip = (/** @type {Column} */ column) => {
      const add = button(`+ ${column.heading}`, `Add ${column.heading} to ${list}`, () => {
        this.#wanted.add(keyOf(column));
        this.draw();
        focusKey(this.#root, pointerTo([...firstRow, ...column.path]));
      });
      add.title = column.hint;
      return add;
    };
    const hidden = all.filter((column) => !isShown(column));
    const offer = isOpen && hidden.length > 0 && html("div", { class: "offer" }, hidden.map(chip));
    return { shown: all.filter(isShown), more: hidden.length > 0 && more, offer };
  }

  /**
   * @param {string} list
   * @param {string} noun
   */
  #addButton(list, noun) {
    return button("+ Add", `Add a ${noun}`, () => {
      const index = edits.addRow(workspace.draft, list);
      if (list === "services") this.#page = Math.floor(index / SERVICES_PER_PAGE);
      workspace.commit();
      focusKey(
        this.#root,
        pointerTo([list, index, list === "current_plan" ? "processor" : "name"]),
      );
    });
  }

  /**
   * @param {string} noun
   * @param {number} index
   * @param {(draft: Draft, index: number) => unknown} remove
   */
  #removeButton(noun, index, remove) {
    return button("×", `Remove ${noun} ${index + 1}`, (event) => {
      // By the second click of a double click, the next row lies under the pointer.
      if (event.detail > 1) return;
      change((draft) => remove(draft, index));
      if (document.activeElement === this.#root) focusKey(this.#root, `Add a ${noun}`);
    });
  }

  /** @param {number} index */
  #moveButton(index) {
    const move = () => {
      this.#page = Math.floor((index - 1) / SERVICES_PER_PAGE);
      change((draft) => edits.moveServiceUp(draft, index));
      focusKey(this.#root, `Move service ${index} up`);
    };
    return button("↑", `Move service ${index + 1} up`, move, index === 0);
  }

  /** @param {string} text */
  #goToService(text) {
    const names = items(workspace.draft.services).map((row) => TEXT.show(row?.name).toLowerCase());
    const wanted = text.trim().toLowerCase();
    const index = names.includes(wanted)
      ? names.indexOf(wanted)
      : names.findIndex((name) => name.includes(wanted));
    if (index < 0) throw new Error(`No service has "${text}" in its name.`);
    this.#page = Math.floor(index / SERVICES_PER_PAGE);
    this.draw();
    focusKey(this.#root, pointerTo(["services", index, "name"]));
  }

  /**
   * @param {number} first
   * @param {number} end
   * @param {number} total
   */
  #pager(first, end, total) {
    if (total <= SERVICES_PER_PAGE) return null;
    const turn = (/** @type {number} */ step) => () => {
      this.#page += step;
      this.draw();
    };
    const finder = html("input", {
      type: "search",
      placeholder: "Go to a service",
      "aria-label": "Go to a service",
      "data-key": "finder",
      keydown: (/** @type {KeyboardEvent} */ event) =>
        event.key !== "Enter" || action(() => this.#goToService(finder.value))(),
    });
    return html(
      "div",
      { class: "toolbar pager" },
      finder,
      button("‹", "Previous services", turn(-1), first === 0),
      html("span", { class: "note" }, `${first + 1}–${end} of ${total}`),
      button("›", "Next services", turn(1), end === total),
    );
  }

  /** @param {Sheet} sheet */
  #services(sheet) {
    const { draft } = workspace;
    const rows = items(draft.services);
    this.#page = Math.max(0, Math.min(this.#page, Math.ceil(rows.length / SERVICES_PER_PAGE) - 1));
    const first = this.#page * SERVICES_PER_PAGE;
    const end = Math.min(rows.length, first + SERVICES_PER_PAGE);
    const { shown, more, offer } = this.#choose("services", columns.serviceColumns(draft), rows, [
      "services",
      first,
    ]);
    const tables = sheet.tables({
      list: "services",
      noun: "service",
      columns: shown,
      first,
      end,
      actions: (index) => [
        draft.ordering === "fixed" && this.#moveButton(index),
        this.#removeButton("service", index, edits.removeService),
      ],
    });
    const buttons = [more, this.#addButton("services", "service")];
    return section(
      "Services",
      "services",
      buttons,
      offer,
      this.#pager(first, end, rows.length),
      tables,
    );
  }

  /** @param {Sheet} sheet */
  #quotas(sheet) {
    const { draft } = workspace;
    const rows = quotaNames(draft).map((name, index) => {
      const label = `Name of quota ${index + 1}`;
      const input = html("input", {
        class: "text",
        value: name,
        "aria-label": label,
        "data-key": label,
      });
      // Drawing at once would lose the click or the Tab that ended the edit.
      const rename = action(() => change(() => edits.renameQuota(draft, name, input.value)));
      input.addEventListener("change", (event) =>
        event.isTrusted ? setTimeout(rename) : rename(),
      );
      const allowance = sheet.cell(columns.allowanceColumn(name), [], {
        "aria-label": `Allowance of quota ${index + 1}`,
        "data-key": `Allowance of quota ${index + 1}`,
      });
      const remove = this.#removeButton("quota", index, () => edits.renameQuota(draft, name));
      return html(
        "tr",
        {},
        html("td", {}, input),
        html("td", {}, allowance),
        html("td", { class: "actions" }, remove),
      );
    });
    const head = html(
      "tr",
      {},
      html("th", { scope: "col" }, "Name"),
      html(
        "th",
        { scope: "col", class: "number", "--width": "10rem" },
        sheet.heading(columns.allowanceColumn("")),
      ),
      html("td", { "--width": "2.6rem" }),
    );
    const table = html(
      "table",
      { "aria-label": "quotas" },
      html("thead", {}, head),
      html("tbody", {}, rows),
    );
    return section("Quotas", "quotas", [this.#addQuotaButton("+ Add")], table);
  }

  /** @param {string} text */
  #addQuotaButton(text) {
    return button(text, "Add a quota", () => {
      this.#wanted.add(`services${pointerTo(["remote", "uses", edits.addQuota(workspace.draft)])}`);
      workspace.commit();
      focusKey(this.#root, `Name of quota ${quotaNames(workspace.draft).length}`);
    });
  }

  /** @param {Sheet} sheet */
  #processors(sheet) {
    const add = this.#addButton("processors", "processor");
    if (workspace.draft.processors === undefined) {
      const note = html("p", { class: "note" }, "Everything runs on one, named local.");
      return section("Processors", "processors", [add], note);
    }
    const rows = items(workspace.draft.processors);
    const { shown, more, offer } = this.#choose("processors", columns.processorColumns(), rows, [
      "processors",
      0,
    ]);
    const tables = sheet.tables({
      list: "processors",
      noun: "processor",
      columns: shown,
      end: rows.length,
      actions: (index) => [this.#removeButton("processor", index, edits.removeProcessor)],
    });
    return section("Processors", "processors", [more, add], offer, tables);
  }

  /** @param {Sheet} sheet */
  #links(sheet) {
    const { draft } = workspace;
    const processors = processorsOf(draft);
    const stop = (/** @type {number} */ at, /** @type {string} */ beyond) =>
      at in processors ? `\u2068${TEXT.show(processors[at]?.name)}\u2069` : beyond;
    const { shown, more, offer } = this.#choose(
      "links",
      columns.linkColumns(draft),
      items(draft.links),
      ["links", 0],
    );
    const tables = sheet.tables({
      list: "links",
      noun: "link",
      columns: shown,
      end: processors.length + 1,
      title: (index) => `${stop(index - 1, "input")} → ${stop(index, "output")}`,
    });
    return section("Links", "links", [more], offer, tables);
  }

  /** @param {Sheet} sheet */
  #currentPlan(sheet) {
    const rows = items(workspace.draft.current_plan);
    const all = columns.currentPlanColumns(workspace.draft);
    const { shown, more, offer } = this.#choose("the current plan", all, rows, ["current_plan", 0]);
    const tables = sheet.tables({
      list: "current_plan",
      noun: "current stage",
      columns: shown,
      end: rows.length,
      actions: (index) => [this.#removeButton("current stage", index, edits.removeStage)],
    });
    const remove = button("Remove", "Remove the current plan", () =>
      change((draft) => delete draft.current_plan),
    );
    return section(
      "Current plan",
      "current_plan",
      [more, this.#addButton("current_plan", "current stage"), remove],
      offer,
      tables,
    );
  }

  /** The parts that a first pipeline does without. */
  #additions() {
    const { draft } = workspace;
    const hasSample = items(draft.services).some((row) => row?.passes !== undefined);
    const addPlan = () => {
      change(edits.addCurrentPlan);
      focusKey(this.#root, "/current_plan/0/services");
    };
    return html(
      "div",
      { class: "offer additions" },
      draft.current_plan === undefined && button("+ Current plan", "Add a current plan", addPlan),
      draft.quotas === undefined && this.#addQuotaButton("+ Quota"),
      button(hasSample ? "Other sample file…" : "+ Sample file…", "Load a sample file", () =>
        byId("sample-file").click(),
      ),
      hasSample &&
        button("Remove the sample", "Remove the sample", () => change(edits.removeSample)),
    );
  }

  /** @param {Column} column */
  #select({ path, choices = {}, fallback, hint, heading }) {
    const values = Object.values(choices);
    const choose = (/** @type {Draft} */ draft) => {
      write(draft, path, values[select.selectedIndex]);
      // A frontier needs two measures.
      if (draft.options?.frontier_against === draft.objective)
        delete draft.options.frontier_against;
    };
    const key = pointerTo(path);
    const select = html(
      "select",
      {
        title: hint,
        "aria-label": heading,
        "data-pointer": key,
        "data-key": key,
        change: () => change(choose),
      },
      Object.keys(choices).map((text) => html("option", {}, text)),
    );
    select.selectedIndex = values.indexOf(read(workspace.draft, path) ?? fallback);
    return select;
  }

  /** @param {Sheet} sheet */
  #goal(sheet) {
    const { draft } = workspace;
    const { shown, more, offer } = this.#choose("the goal", columns.settings(draft), [draft], []);
    const fields = shown.map((column) =>
      html(
        "label",
        { class: column.isText ? "field wide" : "field" },
        sheet.heading(column),
        column.choices ? this.#select(column) : sheet.cell(column, []),
      ),
    );
    return section("Goal", "options", [more], offer, html("div", { class: "fields" }, fields));
  }
}
