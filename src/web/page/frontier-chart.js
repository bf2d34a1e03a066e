// The plans that trade one measure against another, as a group of radio buttons on a chart.

/** @import {Draft, Measure, Plan} from "./types.js" */
import { focusKey, svg } from "./dom.js";
import { capital, measure } from "./format.js";
import { linearAxis, plot, staircase } from "./plot.js";

/** @type {Record<string, number | undefined>} */
const KEY_STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, " ": 0, Enter: 0 };

/**
 * The frontier's two measures, first the one by which its points rise.
 * @param {Draft} instance
 * @returns {Measure[]}
 */
export function frontierMeasures({ objective, options }) {
  const against = options?.frontier_against ?? (objective === "period" ? "latency" : "period");
  const measures = /** @type {const} */ (["period", "cost", "latency"]);
  return measures.filter((name) => name === objective || name === against);
}

/**
 * @param {Plan[]} plans
 * @param {Measure[]} measures
 * @param {number} chosen -1 if the plan on show is none of these.
 * @param {(index: number) => void} choose Draws the chart again.
 * @param {number} width
 * @param {string} [unit]
 */
export function drawFrontier(plans, [across, up], chosen, choose, width, unit) {
  const { x, y, chart } = plot(
    width,
    linearAxis(
      across,
      plans.map((plan) => plan[across]),
      unit,
    ),
    linearAxis(
      up,
      plans.map((plan) => plan[up]),
      unit,
    ),
  );
  const points = plans.map((plan, index) => {
    const label = `${capital(across)} ${measure(across, plan[across], unit)}, ${up} ${measure(up, plan[up], unit)}`;
    const centre = { cx: x(plan[across]), cy: y(plan[up]) };
    return svg(
      "g",
      {
        class: "point",
        role: "radio",
        tabindex: index === Math.max(chosen, 0) ? 0 : -1,
        "aria-checked": String(index === chosen),
        "aria-label": label,
        "data-key": `frontier ${index}`,
        click: () => choose(index),
        keydown: (/** @type {KeyboardEvent} */ event) => {
          const step = KEY_STEPS[event.key];
          if (step === undefined) return;
          event.preventDefault();
          const next = Math.max(0, Math.min(plans.length - 1, index + step));
          focusKey(chart, `frontier ${next}`);
          choose(next);
        },
      },
      svg("title", {}, label),
      svg("circle", { class: "halo", ...centre, r: 16 }),
      svg("circle", { class: "dot", ...centre, r: 5 }),
    );
  });
  const line = staircase(plans.map((plan) => [x(plan[across]), y(plan[up])]));
  chart.setAttribute("role", "radiogroup");
  chart.setAttribute("aria-label", "Plans on the frontier");
  chart.append(svg("polyline", { class: "best thin", points: line.join(" ") }), ...points);
  return chart;
}
