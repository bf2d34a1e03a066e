// A plan as an SVG file that stands by itself, for a slide or a ticket.

/** @import {Plan, Run} from "./types.js" */
import { outsideLoads, stageNote, totals } from "./chain.js";
import { svg } from "./dom.js";
import { data, time } from "./format.js";

const [WIDTH, MARGIN, PADDING, LINE] = [720, 20, 12, 20];
const INNER = WIDTH - 2 * (MARGIN + PADDING);
const LINE_CHARACTERS = 84;
const [INK, FAINT, EDGE, LOAD, HOT] = ["#16232a", "#566872", "#dde3e6", "#0f8f88", "#b86e00"];

/**
 * XML cannot hold control characters, and text does not wrap by itself.
 * @param {string} text
 */
function linesOf(text) {
  const lines = new RegExp(`.{1,${LINE_CHARACTERS}}(?= |$)|.{${LINE_CHARACTERS}}`, "gu");
  return text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd").match(lines) ?? [];
}

/** Draws from the top downwards. */
class Canvas {
  y = MARGIN;
  /** @type {SVGElement[]} */
  parts = [];

  /**
   * @param {string} text
   * @param {import("./dom.js").Props} [style]
   */
  write(text, style = {}) {
    for (const line of linesOf(text)) {
      this.y += LINE;
      this.parts.push(
        svg("text", { x: MARGIN + PADDING, y: this.y - 5, fill: INK, ...style }, line),
      );
    }
  }

  /**
   * @param {string} title
   * @param {number} share Of the period.
   * @param {boolean} isBottleneck
   * @param {string[]} notes
   */
  box(title, share, isBottleneck, notes) {
    const top = this.y;
    this.y += 6;
    const heading = isBottleneck ? `${title} · bottleneck` : title;
    this.write(heading, { "font-weight": 600, fill: isBottleneck ? HOT : INK });
    const bar = { x: MARGIN + PADDING, y: this.y + 3, height: 8, rx: 3 };
    this.parts.push(
      svg("rect", { ...bar, width: INNER, fill: EDGE }),
      svg("rect", {
        ...bar,
        width: INNER * Math.min(share || 0, 1),
        fill: isBottleneck ? HOT : LOAD,
      }),
    );
    this.y += 14;
    for (const note of notes) this.write(note);
    this.y += 6;
    const frame = { x: MARGIN, y: top, width: WIDTH - 2 * MARGIN, height: this.y - top, rx: 9 };
    this.parts.push(svg("rect", { ...frame, fill: "none", stroke: isBottleneck ? HOT : EDGE }));
    this.y += 4;
  }
}

/**
 * @param {Plan} plan
 * @param {Run} run
 */
export function drawPicture(plan, run) {
  const unit = run.result?.time_unit;
  const canvas = new Canvas();
  canvas.write(run.job.name ?? "Plan", { "font-weight": 600, "font-size": 16 });
  canvas.write(totals(plan, run).join(" · "), { fill: FAINT });
  for (const stage of plan.placement) {
    const replicas = (stage.replicas ?? 1) > 1 ? ` ×${stage.replicas}` : "";
    const isBottleneck =
      (plan.bottleneck_kind ?? "processor") === "processor" && plan.bottleneck === stage.processor;
    canvas.write(`↓ ${data(stage.data_in, run.instance)}`, { fill: FAINT });
    canvas.y += 4;
    canvas.box(
      `${stage.processor}${replicas} · ${time(stage.cycle_time, unit)}`,
      stage.cycle_time / plan.period,
      isBottleneck,
      [stage.services.join(" → ") || "passes the data on", stageNote(stage, unit)],
    );
  }
  const loads = outsideLoads(plan, run);
  if (loads.length > 0) canvas.write("Remote calls and quotas", { fill: FAINT });
  for (const { name, kind, load, isBottleneck } of loads) {
    canvas.box(`${name} (${kind}) · ${time(load, unit)}`, load / plan.period, isBottleneck, []);
  }
  const height = canvas.y + MARGIN;
  const picture = svg(
    "svg",
    {
      width: WIDTH,
      height,
      viewBox: `0 0 ${WIDTH} ${height}`,
      "font-family": "sans-serif",
      "font-size": 13,
    },
    svg("rect", { width: WIDTH, height, fill: "#fff" }),
    canvas.parts,
  );
  return new XMLSerializer().serializeToString(picture);
}
