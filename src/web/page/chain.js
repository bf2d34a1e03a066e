// Draws a plan as a chain from top to bottom: a stream as wide as the data it carries, and beside
// it each processor's services and load.

/** @import {Draft, Measure, Plan, Run, Stage} from "./types.js" */
import { html, nameText, svg } from "./dom.js";
import { data as dataText, figure, measure, throughput, time } from "./format.js";

const MOST_SERVICES_NAMED = 24;
/** Of the stream's greatest width, in percent, so that a trickle can still be seen. */
const THINNEST_STREAM = 3;
const PARTS = /** @type {const} */ (["receive", "compute", "send"]);

const MOST_LOADS_DRAWN = 12;

/**
 * What a full stream and a full bar stand for, and the unit of time.
 * @typedef {{data: number, time: number, unit?: string}} Scale
 */

/**
 * One scale for plans that are shown side by side.
 * @param {Plan[]} plans
 * @param {string} [unit]
 * @returns {Scale}
 */
export function commonScale(plans, unit) {
  const stages = plans.flatMap((plan) => plan.placement);
  return {
    unit,
    data: stages.reduce((most, stage) => Math.max(most, stage.data_in, stage.data_out), 0) || 1,
    time: Math.max(...plans.map((plan) => plan.period)) || 1,
  };
}

/**
 * @param {number} dataIn
 * @param {number} dataOut
 * @param {Scale} scale
 */
function stream(dataIn, dataOut, scale) {
  const [top, bottom] = [dataIn, dataOut].map(
    (data) => Math.max(THINNEST_STREAM, (100 * data) / scale.data) / 2,
  );
  const outline =
    `M${-top} 0C${-top} 50 ${-bottom} 50 ${-bottom} 100` +
    `H${bottom}C${bottom} 50 ${top} 50 ${top} 0Z`;
  const props = { viewBox: "-50 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" };
  return html("div", { class: "stream" }, svg("svg", props, svg("path", { d: outline })));
}

/**
 * @param {number} data
 * @param {number} taken
 * @param {Scale} scale
 * @param {Draft} instance
 */
function link(data, taken, scale, instance) {
  const text = `${dataText(data, instance)}${taken > 0 ? ` · takes ${time(taken, scale.unit)}` : ""}`;
  return html("li", { class: "link" }, stream(data, data, scale), html("span", {}, text));
}

/**
 * The parts of a cycle follow each other, or with overlap lie side by side.
 * @param {Stage} stage
 * @param {number} replicas
 * @param {boolean} overlap
 * @param {Scale} scale
 */
function loadBar(stage, replicas, overlap, scale) {
  const times = PARTS.map((part) => stage[`${part}_time`]);
  const label = PARTS.map((part, at) => `${part} ${time(times[at], scale.unit)}`).join(", ");
  const segments = PARTS.map((part, at) => {
    const share = Math.min(times[at] / replicas, stage.cycle_time) / scale.time;
    return html("i", { class: part, "--share": share });
  });
  const props = { class: overlap ? "load overlap" : "load", role: "img", "aria-label": label };
  return html("div", { ...props, title: label }, segments);
}

/**
 * @param {string[]} services
 * @param {string} key
 * @param {() => void} [showAll] Left out, all are shown.
 */
function serviceList(services, key, showAll) {
  if (services.length === 0) return html("p", { class: "note" }, "passes the data on");
  const named = showAll ? services.slice(0, MOST_SERVICES_NAMED) : services;
  const rest = `and ${figure(services.length - named.length)} more`;
  return html(
    "ol",
    { class: "services" },
    named.map((name) => html("li", {}, nameText(name))),
    named.length < services.length &&
      html(
        "li",
        { class: "rest" },
        html("button", { class: "quiet small", "data-key": key, click: showAll }, rest),
      ),
  );
}

/**
 * What a stage adds that its cycle time does not show.
 * @param {Stage} stage
 * @param {string} [unit]
 */
export function stageNote({ wait_time: wait = 0, cost = 0 }, unit) {
  const parts = [
    wait > 0 && `waits ${time(wait, unit)} for calls`,
    cost > 0 && `costs ${figure(cost)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/**
 * The cost is left out where money plays no part.
 * @param {Plan} plan
 * @param {Measure} objective
 * @returns {Measure[]}
 */
export function measuresShown(plan, objective) {
  const isPaid = objective === "cost" || plan.cost > 0;
  return isPaid ? ["latency", "period", "cost"] : ["latency", "period"];
}

/**
 * @param {Plan} plan
 * @param {Run} run
 */
export function totals(plan, { instance, result }) {
  const unit = result?.time_unit;
  const figures = measuresShown(plan, instance.objective).map(
    (name) => `${name} ${measure(name, plan[name], unit)}`,
  );
  if (plan.throughput && unit) figures.splice(2, 0, throughput(plan.throughput, unit));
  return figures;
}

/**
 * What may set the period besides a processor, the heaviest first: remote services and quotas.
 * @param {Plan} plan
 * @param {Run} run
 */
export function outsideLoads(plan, { result }) {
  const isQuotaBound = plan.bottleneck_kind === "quota";
  const quotas =
    (plan === result && result.explanation?.quotas) ||
    (isQuotaBound ? [{ name: plan.bottleneck, load: plan.period }] : []);
  return [
    ...(plan.calls ?? []).map(({ service, load }) => ({ kind: "service", name: service, load })),
    ...quotas.map(({ name, load }) => ({ kind: "quota", name, load })),
  ]
    .map((one) => ({
      ...one,
      isBottleneck: one.kind === plan.bottleneck_kind && one.name === plan.bottleneck,
    }))
    .sort((a, b) => Number(b.isBottleneck) - Number(a.isBottleneck) || b.load - a.load)
    .slice(0, MOST_LOADS_DRAWN);
}

/**
 * @param {import("./dom.js").Child[]} name
 * @param {boolean} isBottleneck
 * @param {string} cycle
 */
function heading(name, isBottleneck, cycle) {
  return html(
    "div",
    { class: "heading" },
    html("b", {}, name),
    isBottleneck && html("span", { class: "tag warn" }, "bottleneck"),
    html("span", { class: "cycle", title: "Its time for one data set" }, cycle),
  );
}

/**
 * @param {Plan} plan
 * @param {Run} run
 * @param {Scale} scale
 */
export function drawOutsideLoads(plan, run, scale) {
  const loads = outsideLoads(plan, run).map(({ kind, name, load, isBottleneck }) =>
    html(
      "li",
      {},
      heading(
        [nameText(name), html("span", { class: "note" }, kind === "quota" ? " quota" : " calls")],
        isBottleneck,
        time(load, scale.unit),
      ),
      html("div", { class: "load" }, html("i", { class: "remote", "--share": load / scale.time })),
    ),
  );
  return (
    loads.length > 0 &&
    html("ul", { class: "outside", "aria-label": "Remote calls and quotas" }, loads)
  );
}

/**
 * @param {Plan} plan
 * @param {Run} run
 * @param {Scale} scale
 * @param {() => void} [showAll] Asked for where a processor has more services than are named.
 */
export function drawChain(plan, { instance }, scale, showAll) {
  const isProcessorBound = (plan.bottleneck_kind ?? "processor") === "processor" && plan.period > 0;
  const steps = plan.placement.flatMap((stage, at) => {
    const replicas = stage.replicas ?? instance.processors?.[at].replicas ?? 1;
    // A link may occupy only one of its ends.
    const linkTime = Math.max(stage.send_time, plan.placement[at + 1]?.receive_time ?? 0);
    const note = stageNote(stage, scale.unit);
    const box = html(
      "div",
      { class: "box" },
      heading(
        [nameText(stage.processor), replicas > 1 && ` ×${replicas}`],
        isProcessorBound && stage.processor === plan.bottleneck,
        time(stage.cycle_time, scale.unit),
      ),
      serviceList(stage.services, `rest ${at} ${plan.violations ? "current" : "best"}`, showAll),
      loadBar(stage, replicas, instance.overlap === true, scale),
      note && html("p", { class: "note" }, note),
    );
    return [
      html("li", { class: "stage" }, stream(stage.data_in, stage.data_out, scale), box),
      link(stage.data_out, linkTime, scale, instance),
    ];
  });
  const [first] = plan.placement;
  return html(
    "ol",
    { class: "chain" },
    link(first.data_in, first.receive_time, scale, instance),
    steps,
  );
}

/** @param {boolean} hasCalls */
export function chainLegend(hasCalls) {
  const entries = { flow: "data carried", receive: "receive", compute: "compute", send: "send" };
  return legend(hasCalls ? { ...entries, remote: "a vendor's limit" } : entries);
}

/** @param {Record<string, string>} entries The text for each colour's class. */
export function legend(entries) {
  const keys = Object.entries(entries).map(([colour, text]) =>
    html("span", {}, html("i", { class: colour }), text),
  );
  return html("p", { class: "legend" }, keys);
}
