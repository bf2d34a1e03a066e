// Builds elements. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Attributes by name. A function listens for the event of that name, and a name that starts with
 * "--" sets that CSS variable, since the security policy forbids style attributes.
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Props
 */

/**
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) if (child) parent.append(child);
}

/**
 * Like fill(), but the keyboard stays on the element that has the same `data-key` as before, or if
 * that is gone on the parent.
 * @param {HTMLElement} parent
 * @param {(Child | Child[])[]} children
 */
export function refill(parent, ...children) {
  const focused = document.activeElement;
  const hadFocus = parent.contains(focused);
  fill(parent, ...children);
  if (!hadFocus) return;
  const element = withKey(parent, focused?.getAttribute("data-key") ?? "") ?? parent;
  element.focus({ preventScroll: true });
  if (element instanceof HTMLInputElement && focused instanceof HTMLInputElement) {
    element.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
}

/**
 * @param {Element} parent
 * @param {string} key
 */
function withKey(parent, key) {
  const element = parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  return element instanceof HTMLElement || element instanceof SVGElement ? element : undefined;
}

/**
 * @param {Element} parent
 * @param {string} key
 */
export function focusKey(parent, key) {
  withKey(parent, key)?.focus();
}

/**
 * Hides an element, or shows it. If it has the focus, that goes to `heir`.
 * @param {HTMLElement} element
 * @param {boolean} isShown
 * @param {HTMLElement} heir
 */
export function showIf(element, isShown, heir) {
  if (!isShown && element.contains(document.activeElement)) heir.focus({ preventScroll: true });
  element.hidden = !isShown;
}

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Props} props
 * @param {(Child | Child[])[]} children
 */
function build(element, props, children) {
  for (const [name, value] of Object.entries(props)) {
    if (value === undefined || value === false) continue;
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} props
 * @param {(Child | Child[])[]} children
 */
export function html(tag, props = {}, ...children) {
  return build(document.createElement(tag), props, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Props} props
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, props = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

/**
 * An element of index.html.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new Error(`The page has no #${id}.`);
  return /** @type {T} */ (element);
}

/**
 * @param {string} name
 * @param {Child[]} headings
 * @param {HTMLElement[]} rows
 */
export function table(name, headings, rows) {
  const head = html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)));
  return html("table", { "aria-label": name }, html("thead", {}, head), html("tbody", {}, rows));
}

/** @param {(Child | Child[])[]} cells */
export function row(...cells) {
  return html("tr", {}, ...cells.map((cell) => html("td", {}, cell)));
}

/** A user's name, isolated so that right-to-left text cannot reorder its neighbours. */
export function nameText(/** @type {string} */ name) {
  return html("bdi", {}, name);
}
