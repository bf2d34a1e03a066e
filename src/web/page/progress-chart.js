// The best plan and the lower bound closing in on each other over time.

/** @import {Sample} from "./types.js" */
import { svg } from "./dom.js";
import { duration, figure } from "./format.js";
import { linearAxis, logarithmicAxis, plot, staircase } from "./plot.js";

const EARLIEST_MS = 0.1;

/**
 * @param {Sample[]} samples At least one, in order of time.
 * @param {string} objective
 * @param {number} width
 * @param {string} [unit]
 */
export function drawProgress(samples, objective, width, unit) {
  const last = samples[samples.length - 1];
  const start = Math.max(EARLIEST_MS, samples[0].ms);
  const { x, y, chart } = plot(
    width,
    logarithmicAxis("solving time", start, Math.max(last.ms, 10 * start), duration),
    linearAxis(objective, [samples[0].bound, samples[0].value, last.bound, last.value], unit),
  );
  const plans = staircase(samples.map(({ ms, value }) => [x(ms), y(value)]));
  const bounds = staircase(samples.map(({ ms, bound }) => [x(ms), y(bound)]));
  chart.setAttribute("role", "img");
  chart.setAttribute(
    "aria-label",
    `Best plan ${figure(last.value)} and lower bound ${figure(last.bound)}`,
  );
  chart.append(
    svg("polygon", { class: "gap", points: [...plans, ...[...bounds].reverse()].join(" ") }),
    svg("polyline", { class: "bound", points: bounds.join(" ") }),
    svg("polyline", { class: "best", points: plans.join(" ") }),
    svg("circle", { class: "bound", cx: x(last.ms), cy: y(last.bound), r: 3 }),
    svg("circle", { class: "best", cx: x(last.ms), cy: y(last.value), r: 3 }),
  );
  return chart;
}
