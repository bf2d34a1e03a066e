// Where a plan's time and money go, and what would be worth making faster.

/** @import {Explanation, Plan} from "./types.js" */
import { html, nameText, row, table } from "./dom.js";
import { count, figure, measure, percent, time } from "./format.js";

const MOST_ROWS = 8;
const ROUNDING = 1e-9;

/**
 * @param {number} fraction
 * @param {number} largest
 */
function meter(fraction, largest) {
  const bar = html("i", { "--share": largest > 0 ? fraction / largest : 0 });
  return html("span", { class: "meter" }, html("span", {}, percent(fraction)), bar);
}

/**
 * @param {Explanation} explanation
 * @param {string} [unit]
 */
export function drawShares({ services }, unit) {
  const costliest = [...services].sort((a, b) => b.share - a.share).slice(0, MOST_ROWS);
  const rows = costliest.map(({ name, rows_in, time: taken, share }) =>
    row(nameText(name), figure(rows_in), time(taken, unit), meter(share, costliest[0].share)),
  );
  return table("Time by service", ["Service", "Rows in", "Time", "Of the latency"], rows);
}

/**
 * What a stage costs beyond its services is for its machines and its links.
 * @param {Explanation} explanation
 * @param {Plan} plan
 */
export function drawCosts({ services }, { placement, cost: total }) {
  const costs = new Map(services.map(({ name, cost }) => [name, cost]));
  const parts = [
    ...services.map(({ name, rows_in, cost }) => ({
      title: [nameText(name)],
      rowsIn: figure(rows_in),
      cost,
    })),
    ...placement.map(({ processor, services: hosted, cost = 0 }) => ({
      title: [nameText(processor), " ", html("span", { class: "note" }, "machines and link")],
      rowsIn: "",
      cost: hosted.reduce((left, name) => left - (costs.get(name) ?? 0), cost),
    })),
  ];
  const dearest = parts
    .filter(({ cost }) => cost > ROUNDING * total)
    .sort((a, b) => b.cost - a.cost)
    .slice(0, MOST_ROWS);
  const rows = dearest.map(({ title, rowsIn, cost }) =>
    row(title, rowsIn, figure(cost), meter(cost / total, dearest[0].cost / total)),
  );
  return table("Cost by part", ["Paid for", "Rows in", "Cost", "Of the cost"], rows);
}

/**
 * @param {Explanation} explanation
 * @param {string} objective
 */
export function drawSensitivities({ services, processors, links, quotas = [] }, objective) {
  const lever = (/** @type {string} */ kind, /** @type {string[]} */ names, gain = 0) => ({
    kind,
    names,
    gain,
  });
  const best = [
    ...processors.map((part) => lever("processor", [part.name], part.gain_if_faster)),
    ...services.flatMap((part) => [
      lever("service", [part.name], part.gain_if_faster),
      lever("concurrency", [part.name], part.gain_if_more_concurrent),
      lever("rate limit", [part.name], part.gain_if_higher_rate),
    ]),
    ...links.map((part) =>
      lever("link", [part.from ?? "input", part.to ?? "output"], part.gain_if_faster),
    ),
    ...quotas.map((part) => lever("quota", [part.name], part.gain_if_higher)),
  ]
    .filter(({ gain }) => gain > 0)
    .sort((a, b) => b.gain - a.gain)
    .slice(0, MOST_ROWS);
  if (best.length === 0) {
    return html("p", { class: "note" }, `No single part would lower the ${objective}.`);
  }
  const rows = best.map(({ kind, names, gain }) => {
    const title = names.flatMap((name, at) => [at > 0 && " → ", nameText(name)]);
    const label = [...title, " ", html("span", { class: "note" }, kind)];
    return row(label, meter(gain, best[0].gain));
  });
  return table("Sensitivity", ["If 10% faster or higher", `Less ${objective}`], rows);
}

/**
 * How far figures that come from a sample can be trusted.
 * @param {Explanation} explanation
 * @param {string} objective
 * @param {string} [unit]
 */
export function sampleNote({ sample }, objective, unit) {
  if (!sample) return null;
  const { rows, value_standard_error: ofValue, gain_standard_error: ofGain } = sample;
  if (ofValue === null) return html("p", { class: "note sample" }, "From a sample of one row.");
  const gain = ofGain === null ? "" : `, and the gain one of ${percent(ofGain)}`;
  const text = `From a sample of ${count(rows, "row")}: the ${objective} has a standard error of ${measure(objective, ofValue, unit)}${gain}.`;
  return html("p", { class: "note sample" }, text);
}
