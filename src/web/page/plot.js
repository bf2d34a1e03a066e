// The frame that both charts are drawn in: scales, grid lines and axis labels.

import { svg } from "./dom.js";
import { measure } from "./format.js";

const HEIGHT = 200;
const MARGIN = { top: 22, right: 26, bottom: 38, left: 60 };
const TICKS_WANTED = 4;

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {(value: number) => number} fraction From 0 at the axis's start to 1 at its end.
 * @property {{value: number, text: string}[]} ticks
 */

/**
 * An axis that covers `values` with a little room at each end, and has ticks at round numbers.
 * @param {string} title
 * @param {number[]} values
 * @param {string} [unit] Of time.
 * @returns {Axis}
 */
export function linearAxis(title, values, unit) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const room = Math.max((most - least) * 0.08, most * 0.002) || 1;
  const [start, end] = [Math.max(0, least - room), most + room];
  const rough = (end - start) / (TICKS_WANTED + 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => power * factor >= rough) ?? 10);
  const ticks = [];
  for (let multiple = Math.ceil(start / step); multiple * step <= end; multiple++) {
    ticks.push({ value: multiple * step, text: measure(title, multiple * step, unit) });
  }
  return { title, ticks, fraction: (value) => (value - start) / (end - start) };
}

/**
 * @param {string} title
 * @param {number} start Above 0. Smaller values are drawn there.
 * @param {number} end Above `start`.
 * @param {(value: number) => string} write
 * @returns {Axis}
 */
export function logarithmicAxis(title, start, end, write) {
  const ticks = [];
  for (let power = Math.ceil(Math.log10(start)); 10 ** power <= end; power++) {
    ticks.push({ value: 10 ** power, text: write(10 ** power) });
  }
  const fraction = (/** @type {number} */ value) =>
    Math.log(Math.max(value, start) / start) / Math.log(end / start);
  return { title, ticks, fraction };
}

/**
 * @param {number} width In pixels, so that text keeps its size on any screen.
 * @param {Axis} across
 * @param {Axis} up
 */
export function plot(width, across, up) {
  const [left, right] = [MARGIN.left, width - MARGIN.right];
  const [top, bottom] = [MARGIN.top, HEIGHT - MARGIN.bottom];
  const x = (/** @type {number} */ value) => left + across.fraction(value) * (right - left);
  const y = (/** @type {number} */ value) => bottom - up.fraction(value) * (bottom - top);
  const frame = svg(
    "g",
    { class: "frame", "aria-hidden": "true" },
    up.ticks.flatMap(({ value, text }) => [
      svg("path", { d: `M${left} ${y(value)}H${right}` }),
      svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, text),
    ]),
    across.ticks.flatMap(({ value, text }) => [
      svg("path", { d: `M${x(value)} ${top}V${bottom}` }),
      svg("text", { x: x(value), y: bottom + 16, "text-anchor": "middle" }, text),
    ]),
    svg("text", { x: left, y: top - 9 }, `↑ ${up.title}`),
    svg("text", { x: right, y: HEIGHT - 4, "text-anchor": "end" }, `${across.title} →`),
  );
  return { x, y, chart: svg("svg", { class: "plot", viewBox: `0 0 ${width} ${HEIGHT}` }, frame) };
}

/**
 * The corners of a line that keeps each point's height until the next point.
 * @param {[number, number][]} points
 */
export function staircase(points) {
  return points.flatMap(([x, y], at) => [`${x},${points[Math.max(0, at - 1)][1]}`, `${x},${y}`]);
}
