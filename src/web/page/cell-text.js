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

/** @type {Notation} */
export const NUMBER = {
  show,
  parse(text) {
    if (text.trim() === "") return undefined;
    const match = /^\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(%?)\s*$/i.exec(text);
    const value = match ? Number(match[1]) / (match[2] ? 100 : 1) : NaN;
    return Number.isFinite(value) ? value : text;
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
