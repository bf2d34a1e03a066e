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

/** @type {Record<string, number | undefined>} */
const SECONDS = { ns: 1e-9, us: 1e-6, ms: 1e-3, s: 1, min: 60, h: 3600 };
/** @type {[string, number, number][]} A unit, its seconds, and the least figure shown in it. */
const TIME_STEPS = [
  ["h", 3600, 2],
  ["min", 60, 2],
  ["s", 1, 1],
  ["ms", 1e-3, 1],
  ["µs", 1e-6, 1],
  ["ns", 1e-9, 0],
];

/**
 * In the unit that suits it, if the answer says what it is in.
 * @param {number | null | undefined} value
 * @param {string} [unit]
 */
export function time(value, unit = "") {
  const seconds = (value ?? NaN) * (SECONDS[unit] ?? NaN);
  const step = TIME_STEPS.find(([, size, least]) => seconds / size >= least * (1 - 1e-9));
  return step && value ? `${figure(seconds / step[1])} ${step[0]}` : figure(value);
}

/**
 * @param {number | null | undefined} rate Rows per unit of time.
 * @param {string} [unit]
 */
export function throughput(rate, unit = "") {
  const seconds = SECONDS[unit];
  return seconds && rate
    ? `${figure(rate / seconds)} rows/s`
    : `${figure(rate)} rows per unit of time`;
}

/**
 * @param {string} name The latency, the period or the cost.
 * @param {number | null | undefined} value
 * @param {string} [unit]
 */
export function measure(name, value, unit) {
  return name === "cost" ? figure(value) : time(value, unit);
}

/** @param {string} problem A code such as FAC-LAT. */
export function objectiveOf(problem) {
  return problem.endsWith("-COST") ? "cost" : problem.endsWith("-PER") ? "period" : "latency";
}

/** @param {string} problem */
export function problemInWords(problem) {
  const goals = { latency: "least latency", period: "most throughput", cost: "least cost" };
  return `${goals[objectiveOf(problem)]}, ${problem.startsWith("O") ? "in the order listed" : "in any order"}`;
}

/**
 * An amount of data, which is bytes if the instance has a unit of time and a size for its rows.
 * @param {number} amount
 * @param {import("./types.js").Draft} instance
 */
export function data(amount, { time_unit: unit, row_size: size }) {
  if (!unit || size === undefined) return `data ${figure(amount)}`;
  const power = Math.max(0, Math.min(Math.floor(Math.log10(amount) / 3), 4));
  return `${figure(amount / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}
