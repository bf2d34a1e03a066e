// Edits to an instance that keep its parts in step: names, cost columns and links.

/** @import {Draft, Path, Plan} from "./types.js" */

/** @typedef {"services" | "processors"} List */

/** @returns {Draft} */
export function blankDraft() {
  return {
    objective: "latency",
    time_unit: "ms",
    services: [{ name: "service 1", selectivity: 0.5, work: 1 }],
    processors: [{ name: "processor 1", speed: 1 }],
  };
}

/**
 * @param {unknown} value
 * @returns {value is Draft}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * The value if it is a list, else an empty one.
 * @param {unknown} value
 * @returns {any[]}
 */
export function items(value) {
  return Array.isArray(value) ? value : [];
}

/**
 * The chain that the draft stands for, which is one processor if it lists none.
 * @param {Draft} draft
 */
export function processorsOf(draft) {
  return draft.processors === undefined ? [{ name: "local" }] : items(draft.processors);
}

/** @param {Draft} draft */
export function quotaNames(draft) {
  return isObject(draft.quotas) ? Object.keys(draft.quotas) : [];
}

/** @param {Path} path */
export function pointerTo(path) {
  return path
    .map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`)
    .join("");
}

/**
 * Own fields only, since a step may be a user's name for a quota, such as "constructor".
 * @param {Draft} draft
 * @param {Path} path
 * @returns {any}
 */
export function read(draft, path) {
  return path.reduce(
    (value, step) => (Object.hasOwn(value ?? {}, step) ? value[step] : undefined),
    draft,
  );
}

/**
 * Sets a field, making the objects on the way to it. `undefined` removes the field, and with it an
 * object such as `measured` that this leaves empty.
 * @param {any} parent
 * @param {Path} path
 * @param {unknown} value
 */
export function write(parent, [step, ...rest], value) {
  if (rest.length === 0) {
    if (value === undefined) delete parent[step];
    else parent[step] = value;
    return;
  }
  const wantsList = typeof rest[0] === "number";
  if (!(wantsList ? Array.isArray : isObject)(parent[step])) parent[step] = wantsList ? [] : {};
  write(parent[step], rest, value);
  if (typeof step === "string" && Object.keys(parent[step]).length === 0) delete parent[step];
}

/**
 * Rewrites every mention of a name, or with `to` left out drops them.
 * @param {Draft} draft
 * @param {List} list
 * @param {string} from
 * @param {string} [to]
 */
export function renameMentions(draft, list, from, to) {
  // Another row still has the name, so the mentions may well mean that one.
  if (items(draft[list]).some((item) => item?.name === from)) return;

  const rewrite = (/** @type {Draft} */ owner, /** @type {string} */ field) => {
    if (!Array.isArray(owner?.[field])) return;
    owner[field] = owner[field].flatMap((name) => (name === from ? (to ?? []) : [name]));
  };
  const services = items(draft.services);
  const stages = items(draft.current_plan);
  if (list === "services") {
    for (const service of services) rewrite(service, "after");
    for (const stage of stages) rewrite(stage, "services");
    return;
  }
  for (const service of services) {
    // The last name stays, to be refused: with none, the service would seem free to run anywhere.
    if (to !== undefined || items(service?.only_on).some((name) => name !== from))
      rewrite(service, "only_on");
  }
  // Dropping these would quietly change what was measured or is running; the daemon flags them.
  if (to === undefined) return;
  for (const service of services) if (service?.measured?.on === from) service.measured.on = to;
  for (const stage of stages) if (stage?.processor === from) stage.processor = to;
}

/**
 * @param {unknown[]} names
 * @param {string} noun
 */
function unusedName(names, noun) {
  let number = names.length + 1;
  while (names.includes(`${noun} ${number}`)) number++;
  return `${noun} ${number}`;
}

/**
 * Adds a service, a processor or a stage of the current plan, and returns its index.
 * @param {Draft} draft
 * @param {string} list
 */
export function addRow(draft, list) {
  const rows = list === "processors" ? processorsOf(draft) : items(draft[list]);
  const names = rows.map((row) => row?.name ?? row?.processor);
  draft[list] = rows;
  if (list === "processors") {
    for (const service of items(draft.services)) items(service?.costs).push(null);
    items(draft.links).splice(-1, 0, 0);
  }
  if (list !== "current_plan") return rows.push({ name: unusedName(names, list.slice(0, -1)) }) - 1;
  const unused = processorsOf(draft).find((row) => !names.includes(row?.name));
  return rows.push({ processor: unused?.name ?? "", services: [] }) - 1;
}

/**
 * @param {Draft} draft
 * @param {number} index
 */
export function removeService(draft, index) {
  const [removed] = draft.services.splice(index, 1);
  renameMentions(draft, "services", removed?.name);
}

/**
 * @param {Draft} draft
 * @param {number} index
 */
export function moveServiceUp(draft, index) {
  draft.services.splice(index - 1, 0, ...draft.services.splice(index, 1));
}

/**
 * Removes a processor with its costs and one link, keeping the links at the ends of the chain.
 * @param {Draft} draft
 * @param {number} index
 */
export function removeProcessor(draft, index) {
  const [removed] = draft.processors.splice(index, 1);
  for (const service of items(draft.services)) items(service?.costs).splice(index, 1);
  items(draft.links).splice(Math.max(index, 1), 1);
  renameMentions(draft, "processors", removed?.name);
  if (Array.isArray(draft.current_plan)) {
    draft.current_plan = draft.current_plan.filter(
      (stage) => stage?.processor !== removed?.name || items(stage?.services).length > 0,
    );
  }
}

/**
 * Sets one processor's cost. A blank means "may not run there", and all blanks mean no `costs`.
 * @param {Draft} draft
 * @param {number} service
 * @param {number} processor
 * @param {unknown} value
 */
export function setCost(draft, service, processor, value) {
  const path = ["services", service, "costs"];
  const old = items(read(draft, path));
  const costs = processorsOf(draft).map((_, at) => (at === processor ? value : old[at]) ?? null);
  write(draft, path, costs.some((cost) => cost !== null) ? costs : undefined);
}

/** @param {unknown} link */
export function isBandwidthText(link) {
  return (
    typeof link === "string" && /(ps|(\/|per )\s*([nuµm]?s|sec\w*|min\w*|h\w*|day))\s*$/i.test(link)
  );
}

/**
 * Turns a time per unit of data into a bandwidth, and back. What is neither stays, to be refused.
 * @param {unknown} value
 * @param {Draft} draft
 */
export function inverse(value, draft) {
  const over = (/** @type {number} */ number) => Number((1 / number).toPrecision(15));
  if (typeof value === "number") return value === 0 ? undefined : over(value);
  const text =
    typeof value === "string" ? value.replace(/bps$/, "bit/s").replace(/Bps$/, "B/s") : "";
  const parts = /^\s*([\d.]+(?:e[+-]?\d+)?)\s*([^\d/\s]+)\s*(?:\/\s*(\S+))?\s*$/i.exec(text);
  if (!parts) return value;
  const [, number, above, below = draft.row_size === undefined ? "row" : "B"] = parts;
  return Number(number) === 0 ? undefined : `${over(Number(number))} ${below}/${above}`;
}

/**
 * Sets a link's time per unit of data, or else one of its fields. A blank link is free. Only an
 * object can have the other fields, so beside those a time per unit is kept as a bandwidth.
 * @param {Draft} draft
 * @param {number} index
 * @param {"bandwidth" | "delay" | "price" | "occupies" | undefined} field
 * @param {unknown} value
 */
export function setLink(draft, index, field, value) {
  const length = processorsOf(draft).length + 1;
  draft.links = Array.from({ length }, (_, at) => items(draft.links)[at] ?? 0);
  const old = draft.links[index];
  const link = isObject(old) ? old : {};
  if (link !== old) write(link, ["bandwidth"], isBandwidthText(old) ? old : inverse(old, draft));
  const isBandwidth = field || isBandwidthText(value);
  write(link, [field ?? "bandwidth"], isBandwidth ? value : inverse(value, draft));
  const fields = Object.keys(link);
  if (!field && fields.every((name) => name === "bandwidth")) draft.links[index] = value ?? 0;
  else draft.links[index] = fields.length > 0 ? link : 0;
}

/**
 * Returns its name.
 * @param {Draft} draft
 */
export function addQuota(draft) {
  const name = unusedName(quotaNames(draft), "quota");
  write(draft, ["quotas", name], null);
  return name;
}

/**
 * In the quotas and in every service that uses it. With `to` left out, it is removed.
 * @param {Draft} draft
 * @param {string} from
 * @param {string} [to]
 */
export function renameQuota(draft, from, to) {
  if (to !== undefined && to !== from && quotaNames(draft).includes(to)) {
    throw new Error(`Another quota is named "${to}".`);
  }
  const rewrite = (/** @type {Draft} */ owner, /** @type {string} */ field) => {
    if (!isObject(owner?.[field])) return;
    const entries = Object.entries(owner[field]).flatMap(([name, value]) =>
      name !== from ? [[name, value]] : to === undefined ? [] : [[to, value]],
    );
    write(owner, [field], entries.length > 0 ? Object.fromEntries(entries) : undefined);
  };
  rewrite(draft, "quotas");
  for (const service of items(draft.services)) rewrite(service?.remote, "uses");
}

/**
 * Each service keeps the share of the sample that it passed, as its selectivity.
 * @param {Draft} draft
 */
export function removeSample(draft) {
  for (const service of items(draft.services).filter((row) => row?.passes !== undefined)) {
    const passes = String(service.passes);
    service.selectivity = passes.replaceAll("0", "").length / passes.length;
    delete service.passes;
  }
}

/**
 * Everything on the first processor, as listed: something to edit.
 * @param {Draft} draft
 */
export function addCurrentPlan(draft) {
  const names = items(draft.services).map((row) => row?.name);
  draft.current_plan = processorsOf(draft).map((row, at) => ({
    processor: row?.name,
    services: at === 0 ? names : [],
  }));
}

/**
 * @param {Draft} draft
 * @param {number} index
 */
export function removeStage(draft, index) {
  draft.current_plan.splice(index, 1);
  if (draft.current_plan.length === 0) delete draft.current_plan;
}

/**
 * Only a count that was chosen is kept, so that a fixed one can still be edited in one place.
 * @param {Draft} draft
 * @param {Plan} plan
 */
export function setCurrentPlan(draft, plan) {
  const ranged = new Set(
    processorsOf(draft)
      .filter((row) => isObject(row?.replicas))
      .map(({ name }) => name),
  );
  draft.current_plan = plan.placement.map(({ processor, services, replicas }) =>
    ranged.has(processor) ? { processor, services, replicas } : { processor, services },
  );
}
