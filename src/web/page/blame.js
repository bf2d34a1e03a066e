// Finds the fields that the reason for having no plan speaks of. A reason uses the fields' own
// names, and quotes the names of services, processors and quotas.

/** @import {Draft, Fault, Path} from "./types.js" */
import { items, pointerTo, quotaNames, read } from "./draft.js";

const LIMITS = ["max_period", "max_latency", "max_cost", "arrival_rate", "max_replicas"];
/** @type {[RegExp, "services" | "processors", string][]} */
const FIELDS = [
  [/memory/, "services", "memory"],
  [/memory/, "processors", "memory"],
  [/min_services/, "processors", "min_services"],
  [/replicas/, "processors", "replicas"],
  [/its max_replicas|max_replicas of a service/, "services", "max_replicas"],
  [
    /only_on|must follow|in this order: it may|where they may run|can run there/,
    "services",
    "only_on",
  ],
  [/costs|must follow|in this order: it may/, "services", "costs"],
  [/must run after|must follow|`after`|in this order: it may/, "services", "after"],
];

/**
 * Only the first has the reason, so that it is not repeated under every field.
 * @param {string} reason
 * @param {Draft} draft
 * @returns {Fault[]}
 */
export function blame(reason, draft) {
  const isNamed = (/** @type {unknown} */ name) => reason.includes(`"${name}"`);
  const words = reason.replace(/"[^"]*"/g, "");
  /** @type {Path[]} */
  const paths = LIMITS.filter((field) => words.includes(field)).map((field) => [field]);
  for (const [, list, field] of FIELDS.filter(([pattern]) => pattern.test(words))) {
    const having = [...items(draft[list]).entries()].filter(
      ([, row]) => row?.[field] !== undefined,
    );
    const named = having.filter(([, row]) => isNamed(row.name));
    // Memory that is short in all is every service's and every processor's.
    const isShared = field === "memory" && (list === "processors" || !words.includes("nowhere"));
    const isAboutOne = !isShared && items(draft[list]).some((row) => isNamed(row?.name));
    for (const [index] of isAboutOne ? named : having) paths.push([list, index, field]);
  }
  for (const name of quotaNames(draft).filter(isNamed)) paths.push(["quotas", name]);
  if (/(fixed|this) order/.test(words)) paths.push(["ordering"]);
  const cells = paths
    .filter((path) => read(draft, path) !== undefined)
    .flatMap((path) =>
      path[2] === "costs"
        ? items(read(draft, path)).flatMap((cost, at) => (cost === null ? [[...path, at]] : []))
        : [path],
    );
  return (cells.length > 0 ? cells : [["services"]]).map((path, at) => ({
    pointer: pointerTo(path),
    detail: at === 0 ? `no plan is possible: ${reason}` : "",
  }));
}
