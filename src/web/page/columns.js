// Which fields the editor offers, and under which headings.

/** @import {Draft, Path} from "./types.js" */
/** @import {Notation} from "./cell-text.js" */
import { FLAG, LABELS, NAMES, NUMBER, RANGE, TEXT } from "./cell-text.js";
import {
  inverse,
  isBandwidthText,
  isObject,
  items,
  processorsOf,
  quotaNames,
  read,
  setCost,
  setLink,
  write,
} from "./draft.js";
import { count } from "./format.js";

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} hint
 * @property {Path} path From the row.
 * @property {Notation} notation
 * @property {string} [blank] What an empty cell stands for.
 * @property {string} [unit] Of a bare number, with TIME for the instance's unit of time.
 * @property {string} [group] Columns of one group are shown together.
 * @property {boolean} [isUsed] Whether to show it unasked; by default, if some row has a value.
 * @property {boolean} [isText]
 * @property {boolean} [isLong] Its cell wraps.
 * @property {Record<string, unknown>} [choices] For a menu: the value that each text stands for.
 * @property {unknown} [fallback] What a menu's field means when it is left out.
 * @property {boolean} [readOnly]
 * @property {(row: any) => unknown} [get] In place of reading `path`.
 * @property {(row: number, value: unknown) => void} [set] In place of writing `path`.
 */

/** @type {Record<string, string | undefined>} */
const UNITS = {
  "measured/time": "TIME",
  "remote/call_time": "TIME",
  "remote/max_rate": "calls/TIME",
  memory: "bytes",
  delay: "TIME",
  row_size: "bytes",
  arrival_rate: "rows/TIME",
  max_period: "TIME",
  max_latency: "TIME",
};

/**
 * @param {string} heading
 * @param {string} field Steps from the row, with slashes between them.
 * @param {string} hint
 * @param {Partial<Column>} [rest]
 * @returns {Column}
 */
function column(heading, field, hint, rest = {}) {
  const path = field ? field.split("/") : [];
  return {
    heading,
    hint,
    path,
    unit: UNITS[field],
    group: path.length > 1 ? path[0] : undefined,
    notation: NUMBER,
    isText: [TEXT, NAMES, LABELS].some((one) => one === rest.notation),
    ...rest,
  };
}

const NAME = column("Name", "name", "Any text, unique in its list", {
  notation: TEXT,
  isUsed: true,
});

/** A sample can have a million rows, which no cell could show. */
const SAMPLE = column(
  "Sample",
  "passes",
  "In place of a selectivity: which rows of the sample file it passes",
  {
    readOnly: true,
    get: (row) => (typeof row?.passes === "string" ? count(row.passes.length, "row") : row?.passes),
  },
);

/** @param {Draft} draft */
export function serviceColumns(draft) {
  const services = items(draft.services);
  const uses = (/** @type {string} */ field) =>
    services.some((row) => read(row, [field]) !== undefined);
  /** @type {Column[]} */
  const costs = processorsOf(draft).map((processor, at) => ({
    get heading() {
      return `Time on ${TEXT.show(processor?.name)}`;
    },
    hint: "Time per row there. Blank: may not run there",
    path: ["costs", at],
    unit: "TIME",
    group: "costs",
    isUsed: uses("costs"),
    notation: NUMBER,
    set: (row, value) => setCost(draft, row, at, value),
  }));
  const quotas = quotaNames(draft).map((name) =>
    column(`Uses ${name}`, "", "Units that one call takes", {
      path: ["remote", "uses", name],
      group: "remote",
    }),
  );
  return [
    NAME,
    column("Selectivity", "selectivity", "Rows out ÷ rows in", {
      isUsed: uses("selectivity") || !(uses("measured") || uses("passes")),
    }),
    ...(uses("passes") ? [SAMPLE] : []),
    column("Work", "work", "Time per row at speed 1", {
      unit: "TIME",
      isUsed: uses("work") || !(uses("measured") || uses("costs") || uses("remote")),
    }),
    ...costs,
    column("Rows in", "measured/rows_in", "Measured, in place of selectivity and work"),
    column("Rows out", "measured/rows_out", "Measured"),
    column("Time", "measured/time", "Measured, for all the rows in"),
    column("Bytes in", "measured/bytes_in", "Measured"),
    column("Bytes out", "measured/bytes_out", "Measured"),
    column("Timed on", "measured/on", "The processor it was measured on", { notation: TEXT }),
    column("Price", "price", "Money per row", { blank: "0" }),
    column("Call time", "remote/call_time", "Time that one call takes. Blank: not remote"),
    column("Batch size", "remote/batch_size", "Most rows in a call", { blank: "1" }),
    column("Concurrency", "remote/concurrency", "Most calls at once", { blank: "1" }),
    column("Max rate", "remote/max_rate", "Most calls in a time, such as 3000/min", { blank: "∞" }),
    ...quotas,
    column("Size factor", "size_factor", "Data per row out ÷ data per row in", { blank: "1" }),
    column("Memory", "memory", "What it needs of its processor's memory", { blank: "0" }),
    column("Max replicas", "max_replicas", "Of its processor: 1 if it keeps state", { blank: "∞" }),
    column("After", "after", "Services that must run earlier", { notation: NAMES }),
    column("Only on", "only_on", "Processors it may run on", { notation: NAMES, blank: "any" }),
  ];
}

export function processorColumns() {
  return [
    NAME,
    column("Speed", "speed", "Divides each service's work", { blank: "1", isUsed: true }),
    column("Memory", "memory", "Capacity for its services' needs", { blank: "∞" }),
    column("Replicas", "replicas", "Copies that take data sets in turn, or a range such as 1-8", {
      notation: RANGE,
      blank: "1",
    }),
    column("Split", "split", "Whether its replicas share each data set: yes or no", {
      notation: FLAG,
      blank: "no",
    }),
    column("Min services", "min_services", "Fewest services it must host", { blank: "0" }),
    column("Price", "price", "Money per replica and time, such as 0.10/h", {
      blank: "0",
      unit: "per TIME",
    }),
  ];
}

/**
 * The time per unit and the bandwidth are two views of one figure.
 * @param {Draft} draft
 */
export function linkColumns(draft) {
  const links = items(draft.links);
  const bandwidthOf = (/** @type {any} */ link) =>
    isObject(link) ? link.bandwidth : isBandwidthText(link) ? link : undefined;
  const timeOf = (/** @type {unknown} */ link) =>
    isObject(link) || isBandwidthText(link) ? undefined : link;
  const hasBandwidths = links.some((link) => bandwidthOf(link) !== undefined);
  const data = draft.row_size === undefined ? "row" : "byte";
  return [
    column("Time per unit", "", "Time per unit of data, such as 2ms/row", {
      unit: `TIME/${data}`,
      blank: "0",
      isUsed: !hasBandwidths || links.some(timeOf),
      get: (link) => timeOf(link) ?? inverse(bandwidthOf(link), draft),
      set: (row, value) => setLink(draft, row, undefined, value),
    }),
    column("Bandwidth", "bandwidth", "Data in a time, such as 100Mbit/s", {
      unit: `${data}s/TIME`,
      blank: "∞",
      isUsed: hasBandwidths,
      get: (link) => bandwidthOf(link) ?? inverse(timeOf(link), draft),
      set: (row, value) => setLink(draft, row, "bandwidth", value),
    }),
    column("Delay", "delay", "Time added to each crossing", {
      set: (row, value) => setLink(draft, row, "delay", value),
    }),
    column("Price", "price", "Money per unit of data", {
      set: (row, value) => setLink(draft, row, "price", value),
    }),
    column("Occupies", "occupies", "Whose cycle the transfer counts in: both, sender or receiver", {
      notation: TEXT,
      blank: "both",
      set: (row, value) => setLink(draft, row, "occupies", value),
    }),
  ];
}

/** @param {string} name */
export function allowanceColumn(name) {
  return column("Allowance", "", "Units allowed in a time, such as 90000/min", {
    path: ["quotas", name],
    unit: "per TIME",
  });
}

/** @param {Draft} draft */
export function currentPlanColumns(draft) {
  return [
    column("Processor", "processor", "Its name", { notation: TEXT, isUsed: true }),
    column("Services", "services", "In running order", {
      notation: NAMES,
      isUsed: true,
      isLong: true,
      set: (row, names) => write(draft, ["current_plan", row, "services"], names ?? []),
    }),
    column("Replicas", "replicas", "Copies that run. Blank: the fewest allowed"),
  ];
}

const MEASURES = { Latency: "latency", Period: "period", Cost: "cost" };
const TIME_UNITS = {
  "Not stated": undefined,
  ns: "ns",
  µs: "us",
  ms: "ms",
  s: "s",
  min: "min",
  h: "h",
};

/** @param {Draft} draft */
export function settings(draft) {
  const others = Object.entries(MEASURES).filter(([, measure]) => measure !== draft.objective);
  return [
    column("Name", "name", "What the list of jobs calls it", { notation: TEXT, isUsed: true }),
    column("Minimise", "objective", "The least period is the highest throughput", {
      choices: MEASURES,
      isUsed: true,
    }),
    column(
      "Time unit",
      "time_unit",
      "Of bare times. With one, a cell may have its own, as in 80ms",
      { choices: TIME_UNITS, isUsed: true },
    ),
    column("Order", "ordering", "Whether placer may reorder the services", {
      choices: { Free: "free", "As listed": "fixed" },
      fallback: "free",
    }),
    column("Time limit (ms)", "options/time_limit_ms", "How long to search", { blank: "1000" }),
    column(
      "Frontier points",
      "options/frontier_points",
      "Plans that trade one measure for another",
      { blank: "0" },
    ),
    column(
      "Frontier against",
      "options/frontier_against",
      "What the frontier trades the objective for",
      {
        choices: Object.fromEntries(others),
        fallback: draft.objective === "period" ? "latency" : "period",
        isUsed: Boolean(draft.options?.frontier_points || draft.options?.frontier_against),
      },
    ),
    column("Input size", "input_size", "Rows in one data set", { blank: "1" }),
    column("Row size", "row_size", "Units of data in a row of the input", { blank: "1" }),
    column("Arrival rate", "arrival_rate", "Rows per unit of time to keep up with", {
      blank: "none",
    }),
    column("Max period", "max_period", "Plans above this are not valid", { blank: "none" }),
    column("Max latency", "max_latency", "Plans above this are not valid", { blank: "none" }),
    column("Max cost", "max_cost", "Plans above this are not valid", { blank: "none" }),
    column("Max replicas", "max_replicas", "Over all processors", { blank: "none" }),
    column("Min gain", "options/min_gain", "Keep the current plan unless beaten by this fraction", {
      blank: "0",
    }),
    column("Stop at gap", "options/gap", "Stop once this close to the bound", { blank: "1e-6" }),
    column("Threads", "options/threads", "Most threads to use", { blank: "1" }),
    column("Overlap", "overlap", "Processors receive, compute and send at once", {
      choices: { No: false, Yes: true },
      fallback: false,
    }),
    column("Labels", "labels", "To find the job by, such as team=search", { notation: LABELS }),
  ];
}
