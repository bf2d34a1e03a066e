// Where a plan's time goes, and what would be worth making faster.

/** @import {Explanation} from "./types.js" */
import { html, nameText, row, table } from "./dom.js";
import { figure, percent } from "./format.js";

const MOST_ROWS = 8;

/**
 * @param {number} fraction
 * @param {number} largest
 */
function meter(fraction, largest) {
  const bar = html("i", { "--share": largest > 0 ? fraction / largest : 0 });
  return html("span", { class: "meter" }, html("span", {}, percent(fraction)), bar);
}

/** @param {Explanation} explanation */
export function drawShares({ services }) {
  const costliest = [...services].sort((a, b) => b.share - a.share).slice(0, MOST_ROWS);
  const rows = costliest.map(({ name, rows_in, time, share }) =>
    row(nameText(name), figure(rows_in), figure(time), meter(share, costliest[0].share)),
  );
  return table("Time by service", ["Service", "Rows in", "Time", "Of the latency"], rows);
}

/**
 * @param {Explanation} explanation
 * @param {string} objective
 */
export function drawSensitivities({ services, processors, links }, objective) {
  const best = [
    ...processors.map((part) => ({ ...part, kind: "processor", names: [part.name] })),
    ...services.map((part) => ({ ...part, kind: "service", names: [part.name] })),
    ...links.map((part) => ({
      ...part,
      kind: "link",
      names: [part.from ?? "input", part.to ?? "output"],
    })),
  ]
    .filter((part) => part.gain_if_faster > 0)
    .sort((a, b) => b.gain_if_faster - a.gain_if_faster)
    .slice(0, MOST_ROWS);
  if (best.length === 0) {
    return html("p", { class: "note" }, `No single part would shorten the ${objective}.`);
  }
  const rows = best.map(({ kind, names, gain_if_faster: gain }) => {
    const title = names.flatMap((name, at) => [at > 0 && " → ", nameText(name)]);
    const label = [...title, " ", html("span", { class: "note" }, kind)];
    return row(label, meter(gain, best[0].gain_if_faster));
  });
  return table("Sensitivity", ["If this were 10% faster", `Less ${objective}`], rows);
}
