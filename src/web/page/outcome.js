// The panel that shows a job: its status, its figures, its plan and its charts.

/** @import {Job, Measure, Plan, Result, Run} from "./types.js" */
/** @import {Child} from "./dom.js" */
import {
  chainLegend,
  commonScale,
  drawChain,
  drawOutsideLoads,
  legend,
  measuresShown,
  totals,
} from "./chain.js";
import { byId, fill, html, refill, showIf } from "./dom.js";
import { drawCosts, drawSensitivities, drawShares, sampleNote } from "./explanation.js";
import { capital, measure, percent, problemInWords, throughput } from "./format.js";
import { drawFrontier, frontierMeasures } from "./frontier-chart.js";
import { warningList } from "./notice.js";
import { drawProgress } from "./progress-chart.js";
import { ending, isActive, statusTag } from "./status.js";

const MOST_VIOLATIONS_LISTED = 5;
const DEFAULT_WIDTH = 500;
const MEANINGS = {
  latency: "for one data set",
  period: "between data sets",
  cost: "for one data set",
};

/**
 * @param {Result | null} result
 * @returns {result is Result & Plan}
 */
function hasPlan(result) {
  return Array.isArray(result?.placement);
}

/** @param {Plan} plan */
function isValid(plan) {
  return (plan.violations ?? []).length === 0;
}

/**
 * @param {string} title
 * @param {string} value
 * @param {string} note
 * @param {boolean} [main]
 */
function tile(title, value, note, main) {
  const parts = [html("dt", {}, title), html("dd", {}, value), html("dd", { class: "note" }, note)];
  return html("div", { class: main ? "tile main" : "tile" }, parts);
}

/**
 * @param {string} title
 * @param {Child[]} content
 */
function block(title, ...content) {
  return html("section", { class: "block", "aria-label": title }, html("h3", {}, title), content);
}

/**
 * @param {Plan} plan The plan on show: the result's own, or one from its frontier.
 * @param {Result} result
 * @param {Measure} objective
 */
function tiles(plan, result, objective) {
  const { current, lower_bound: bound = 0, time_unit: unit } = result;
  const meaning = (/** @type {Measure} */ name) =>
    name === "period" && plan.throughput ? throughput(plan.throughput, unit) : MEANINGS[name];
  const shortfall = (/** @type {number} */ part, /** @type {number} */ of) =>
    of > 0 ? 1 - part / of : 0;
  const gap = shortfall(bound, plan[objective]);
  const proved = result.status === "optimal" && plan[objective] === result[objective];
  const figures = [
    ...measuresShown(plan, objective).map((name) =>
      tile(capital(name), measure(name, plan[name], unit), meaning(name), name === objective),
    ),
    tile(
      "Lower bound",
      measure(objective, bound, unit),
      proved ? "no plan is better" : `gap ${percent(gap)}`,
    ),
  ];
  if (current && isValid(current)) {
    const gain = percent(shortfall(plan[objective], current[objective]));
    figures.push(
      tile("Gain", gain, `over the current ${measure(objective, current[objective], unit)}`),
    );
  }
  return html("dl", { class: "tiles" }, figures);
}

/**
 * @param {string} title
 * @param {Plan} plan
 * @param {Run} run
 * @param {import("./chain.js").Scale} scale
 * @param {() => void} [showAll]
 */
function chainBlock(title, plan, run, scale, showAll) {
  const broken = (plan.violations ?? [])
    .slice(0, MOST_VIOLATIONS_LISTED)
    .map(({ detail }) => html("p", { class: "notice" }, capital(detail)));
  return block(
    title,
    html(
      "p",
      { class: "note totals" },
      totals(plan, run).flatMap((text, at) => [at > 0 && " · ", html("span", {}, text)]),
    ),
    ...broken,
    drawChain(plan, run, scale, showAll),
    drawOutsideLoads(plan, run, scale),
  );
}

/**
 * @param {Job} job
 * @param {Result | null} result
 */
function withoutPlan(job, result) {
  let [title, text] = ["No plan yet", "The search stopped with neither a plan nor a proof."];
  if (job.error) [title, text] = ["The job failed", job.error.detail];
  else if (result?.reason) [title, text] = ["No plan can keep these rules", result.reason];
  else if (job.state === "queued") text = "The job is waiting for a free worker.";
  else if (job.state === "running") text = "The search has begun.";
  else if (job.state === "cancelled") text = "The job was cancelled before it had one.";
  return html("div", { class: "empty" }, html("h3", {}, title), html("p", {}, capital(text)));
}

export class Outcome {
  /** @type {Run | undefined} */
  #run;
  /** @type {Plan | undefined} A frontier plan that is on show in place of the result's own. */
  #chosen;
  #showsAllServices = false;
  #body = byId("result");
  #title = byId("plan-title");
  #welcome = this.#body.firstElementChild;
  #drawnWidth = 0;
  #framePending = false;

  constructor() {
    new ResizeObserver(() => {
      if (this.#body.clientWidth !== this.#drawnWidth) this.#drawSoon();
    }).observe(this.#body);
  }

  /** The plan on show. */
  get plan() {
    const result = this.#run?.result ?? null;
    return this.#chosen ?? (hasPlan(result) ? result : undefined);
  }

  /**
   * @param {Run | undefined} run A new run, the same one with news, or none.
   * @param {boolean} isExpected Whether one is on its way.
   */
  show(run, isExpected) {
    const isNew = run !== this.#run;
    if (isNew) [this.#chosen, this.#showsAllServices] = [undefined, false];
    this.#run = run;
    this.#drawStatus();
    // News may come many times in a frame, but another job's plan must go at once.
    if (!run)
      refill(
        this.#body,
        isExpected ? html("p", { class: "empty" }, "Opening the job…") : this.#welcome,
      );
    else if (isNew || !isActive(run.job)) this.#draw(run);
    else this.#drawSoon();
  }

  /** @param {boolean} isOutdated The tables no longer say what was solved. */
  markOutdated(isOutdated) {
    showIf(byId("outdated"), isOutdated, this.#title);
    byId("outcome").classList.toggle("stale", isOutdated);
  }

  #drawSoon() {
    if (this.#framePending) return;
    this.#framePending = true;
    requestAnimationFrame(() => {
      this.#framePending = false;
      if (this.#run) this.#draw(this.#run);
    });
  }

  /** @param {Run} run */
  #draw(run) {
    const { job, result } = run;
    const { plan } = this;
    // While its screen is hidden this is 0, and it is drawn again on being shown.
    this.#drawnWidth = this.#body.clientWidth;
    if (!plan || !result) {
      refill(this.#body, warningList(result?.warnings), withoutPlan(job, result));
      return;
    }
    const { objective } = run.instance;
    const explanation = plan === result && result.explanation;
    refill(
      this.#body,
      warningList(result.warnings),
      tiles(plan, result, objective),
      explanation && sampleNote(explanation, objective, result.time_unit),
      // Above the chain, whose height varies, so that it never slides from under the pointer.
      this.#frontier(run, result, plan),
      this.#progress(run),
      this.#chains(run, result, plan),
      chainLegend(plan.calls !== undefined),
      explanation &&
        html(
          "div",
          { class: "pair figures" },
          block("Where the time goes", drawShares(explanation, result.time_unit)),
          plan.cost > 0 && block("Where the money goes", drawCosts(explanation, plan)),
          block("What to speed up", drawSensitivities(explanation, objective)),
        ),
      html(
        "p",
        { class: "note method" },
        `${capital(problemInWords(result.problem))} (${result.problem}), by ${result.algorithm}.`,
      ),
    );
  }

  #drawStatus() {
    const { job, result = null } = this.#run ?? {};
    const hasEnded = job !== undefined && !isActive(job);
    const note = hasEnded && result && html("span", { class: "note" }, ` ${ending(result)}`);
    const line = html("span", {}, job && statusTag(job, result), note);
    // Screen readers announce this line, so it is touched only when its words change.
    if (line.textContent !== byId("status").textContent) fill(byId("status"), line);
    fill(byId("plan-status"), job && statusTag(job, result));
    this.#title.textContent = job?.name ? `Plan for ${job.name}` : "Plan";
    showIf(byId("cancel"), job !== undefined && !hasEnded, this.#title);
    showIf(byId("result-actions"), hasEnded && result !== null, this.#title);
    for (const id of ["adopt", "save-csv", "save-svg"])
      showIf(byId(id), this.plan !== undefined, this.#title);
  }

  /**
   * @param {Run} run
   * @param {Result} result
   * @param {Plan} plan
   */
  #chains(run, result, plan) {
    const compared = result.kept_current && plan === result ? undefined : result.current;
    const scale = commonScale(
      [plan, ...(result.frontier ?? []), ...(compared ? [compared] : [])],
      result.time_unit,
    );
    const expand = () => {
      this.#showsAllServices = true;
      this.#draw(run);
    };
    const showAll = this.#showsAllServices ? undefined : expand;
    let title = result.kept_current ? "Current plan, kept" : "Best plan";
    if (plan !== result) title = "Chosen on the frontier";
    return html(
      "div",
      { class: "pair" },
      chainBlock(title, plan, run, scale, showAll),
      compared && chainBlock("Current plan", compared, run, scale, showAll),
    );
  }

  /** @param {Run} run */
  #progress({ samples, instance, result }) {
    if (samples.length < 2) return null;
    return block(
      "Plan and bound",
      drawProgress(
        samples,
        instance.objective,
        this.#drawnWidth || DEFAULT_WIDTH,
        result?.time_unit,
      ),
      legend({ best: "best plan found", bound: "no plan is better than this" }),
    );
  }

  /**
   * @param {Run} run
   * @param {Result} result
   * @param {Plan} plan
   */
  #frontier({ instance }, result, plan) {
    const { frontier = [] } = result;
    const measures = frontierMeasures(instance);
    const title = capital(measures.join(" against "));
    const haveSameFigures = (/** @type {Plan} */ one, /** @type {Partial<Plan>} */ other) =>
      measures.every((name) => one[name] === other[name]);
    const note = (/** @type {string} */ text) => html("p", { class: "note totals" }, text);
    if (frontier.length === 0) return null;
    if (frontier.length === 1 && haveSameFigures(frontier[0], result)) {
      return block(title, note("No plan was found that trades one for the other."));
    }
    const choose = (/** @type {number} */ index) => {
      this.#chosen = haveSameFigures(frontier[index], result) ? undefined : frontier[index];
      this.#drawSoon();
    };
    const chosen = frontier.findIndex((other) => haveSameFigures(other, plan));
    return block(
      title,
      note("Pick a point to see its plan."),
      drawFrontier(
        frontier,
        measures,
        chosen,
        choose,
        this.#drawnWidth || DEFAULT_WIDTH,
        result.time_unit,
      ),
    );
  }
}
