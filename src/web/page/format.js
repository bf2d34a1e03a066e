// Numbers as people read them.

const fourDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number | null | undefined} value */
export function figure(value) {
  if (typeof value !== "number" || !Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e9)) return value.toExponential(2);
  return (size >= 1000 ? whole : fourDigits).format(value);
}

/** @param {number | null | undefined} fraction */
export function percent(fraction) {
  if (typeof fraction !== "number") return "–";
  if (fraction > 0 && fraction < 1e-4) return "<0.01%";
  const digits = Math.abs(fraction) < 0.01 ? 2 : 1;
  return `${Number((fraction * 100).toFixed(digits))}%`;
}

/** @param {number} ms */
export function duration(ms) {
  const rounded = (/** @type {number} */ value) => Number(value.toPrecision(3));
  if (ms >= 1000) return `${rounded(ms / 1000)} s`;
  return ms >= 1 ? `${rounded(ms)} ms` : `${rounded(ms * 1000)} µs`;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${whole.format(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
