// The plans that trade period against latency, as a group of radio buttons on a chart.

/** @import {Plan} from "./types.js" */
import { focusKey, svg } from "./dom.js";
import { figure } from "./format.js";
import { linearAxis, plot, staircase } from "./plot.js";

/** @type {Record<string, number | undefined>} */
const KEY_STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, " ": 0, Enter: 0 };

/**
 * @param {Plan[]} plans
 * @param {number} chosen -1 if the plan on show is none of these.
 * @param {(index: number) => void} choose Draws the chart again.
 * @param {number} width
 */
export function drawFrontier(plans, chosen, choose, width) {
  const { x, y, chart } = plot(
    width,
    linearAxis(
      "period",
      plans.map((plan) => plan.period),
    ),
    linearAxis(
      "latency",
      plans.map((plan) => plan.latency),
    ),
  );
  const points = plans.map((plan, index) => {
    const label = `Period ${figure(plan.period)}, latency ${figure(plan.latency)}`;
    const centre = { cx: x(plan.period), cy: y(plan.latency) };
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
      svg("circle", { class: "halo", ...centre, r: 12 }),
      svg("circle", { class: "dot", ...centre, r: 5 }),
    );
  });
  const line = staircase(plans.map((plan) => [x(plan.period), y(plan.latency)]));
  chart.setAttribute("role", "radiogroup");
  chart.setAttribute("aria-label", "Plans on the frontier");
  chart.append(svg("polyline", { class: "best thin", points: line.join(" ") }), ...points);
  return chart;
}
