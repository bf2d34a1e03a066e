// Between a field's value and the text in its cell. Text that is not understood is kept as it
// stands, so that the daemon refuses it by name instead of the page guessing.

/** @typedef {{show: (value: unknown) => string, parse: (text: string) => unknown}} Notation */

/** @param {unknown} value */
function show(value) {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** @type {Notation} */
export const TEXT = { show, parse: (text) => text || undefined };

/**
 * Whether it is a number such as 1,500, whose comma may mark decimals or thousands.
 * @param {unknown} text
 */
export function isAmbiguous(text) {
  return typeof text === "string" && /^\s*[+-]?[1-9]\d{0,2},\d{3}(?![\d.,])/.test(text);
}

/**
 * With a decimal point or comma. Text with a unit stays text, which the daemon reads.
 * @type {Notation}
 */
export const NUMBER = {
  show,
  parse(text) {
    if (text.trim() === "") return undefined;
    const written = isAmbiguous(text)
      ? text
      : text.replace(/^(\s*[+-]?\d*),(?=\d+(?![\d.,]))/, "$1.");
    const match = /^\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(%?)\s*$/i.exec(written);
    const value = match ? Number(match[1]) / (match[2] ? 100 : 1) : NaN;
    return Number.isFinite(value) ? value : written;
  },
};

/**
 * A number, or a range such as 2–8. Without its first number, a range has no `min`.
 * @type {Notation}
 */
export const RANGE = {
  show(value) {
    const { min, max, ...rest } = Object(value);
    const isRange = Number.isInteger(max) && (min === undefined || Number.isInteger(min));
    return isRange && Object.keys(rest).length === 0 ? `${min ?? ""}–${max}` : show(value);
  },
  parse(text) {
    // Not a hyphen with nothing before it, which is a minus sign.
    const match = /^\s*(?:(\d+)\s*-|(\d*)\s*(?:–|\.\.))\s*(\d+)\s*$/.exec(text);
    if (!match) return NUMBER.parse(text);
    const [min, max] = [match[1] ?? match[2], Number(match[3])];
    return min ? { min: Number(min), max } : { max };
  },
};

/** @type {Notation} */
export const FLAG = {
  show: (value) => (typeof value === "boolean" ? (value ? "yes" : "no") : show(value)),
  parse(text) {
    if (/^\s*(yes|true)\s*$/i.test(text)) return true;
    if (/^\s*(no|false)\s*$/i.test(text)) return false;
    return text.trim() === "" ? undefined : text;
  },
};

/**
 * Names with commas between them. One with a comma, a quote or outer spaces is quoted as in CSV.
 * @type {Notation}
 */
export const NAMES = {
  show(value) {
    if (!Array.isArray(value)) return show(value);
    const quoted = (/** @type {string} */ name) =>
      /[,"]|^\s|\s$/.test(name) ? `"${name.replaceAll('"', '""')}"` : name;
    return value.map(show).map(quoted).join(", ");
  },
  parse(text) {
    const names = [...text.matchAll(/\s*"((?:[^"]|"")*)"\s*(?=,|$)|[^,]+/g)]
      .map(([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare.trim())
      .filter((name) => name !== "");
    return names.length > 0 ? names : undefined;
  },
};

/**
 * Labels as `key=value`, listed as names are.
 * @type {Notation}
 */
export const LABELS = {
  show: (value) =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? NAMES.show(Object.entries(value).map(([key, text]) => `${key}=${text}`))
      : show(value),
  parse(text) {
    const pairs = /** @type {string[] | undefined} */ (NAMES.parse(text))?.map((pair) =>
      pair.split(/=(.*)/s, 2),
    );
    return pairs?.some((pair) => pair.length < 2) ? text : pairs && Object.fromEntries(pairs);
  },
};

/**
 * The rows of cells that a spreadsheet has copied, unless it is a single cell.
 * @param {string} text
 */
export function blockIn(text) {
  const lines = text.replace(/[\r\n]+$/, "").split(/\r\n?|\n/);
  const rows = lines.map((line) => line.split("\t"));
  return rows.length > 1 || rows[0].length > 1 ? rows : undefined;
}

/**
 * Whether pasted text is a whole table, which the daemon reads by its headings.
 * @param {string} text
 */
export function hasHeadings(text) {
  return /^(?:[^\n]*[\t,;])?\s*"?(name|service|selectivity)"?\s*[\t,;][^]*\n./i.test(text);
}
