// The shapes of the API's documents, as far as the page reads them.

/**
 * An instance as the user left it. Any field may be missing or hold the wrong type: the daemon is
 * the one judge of that, and the page must be able to show what it refuses.
 * @typedef {Record<string, any>} Draft
 */

/** @typedef {(string | number)[]} Path The steps of a JSON Pointer. */

/** @typedef {{pointer: string, detail: string}} Fault */

/**
 * @typedef {object} Stage
 * @property {string} processor
 * @property {string[]} services
 * @property {number} [replicas] Absent from a job that an earlier release stored.
 * @property {number} receive_time
 * @property {number} compute_time
 * @property {number} send_time
 * @property {number} cycle_time
 * @property {number} data_in
 * @property {number} data_out
 * @property {number} [wait_time]
 * @property {number} [cost]
 */

/** @typedef {"latency" | "period" | "cost"} Measure */

/**
 * A job that release 1.0 stored has neither `cost` nor `bottleneck_kind`, and nothing in it is paid.
 * @typedef {object} Plan
 * @property {number} period
 * @property {number} latency
 * @property {number} cost
 * @property {string} bottleneck
 * @property {"processor" | "service" | "quota"} [bottleneck_kind]
 * @property {Stage[]} placement
 * @property {number | null} [throughput]
 * @property {{service: string, calls: number, load: number}[]} [calls]
 * @property {Fault[]} [violations]
 */

/** @typedef {{gain_if_faster: number}} Part */

/**
 * @typedef {object} ServiceFigures
 * @property {string} name
 * @property {number} rows_in
 * @property {number} time
 * @property {number} share
 * @property {number} cost
 * @property {number} [gain_if_more_concurrent]
 * @property {number} [gain_if_higher_rate]
 */

/** @typedef {{rows: number, value_standard_error: number | null, gain_standard_error: number | null}} Errors */

/**
 * @typedef {object} Explanation
 * @property {(Part & ServiceFigures)[]} services
 * @property {(Part & {name: string})[]} processors
 * @property {(Part & {from: string | null, to: string | null})[]} links
 * @property {{name: string, load: number, gain_if_higher: number}[]} [quotas]
 * @property {Errors} [sample]
 */

/**
 * @typedef {object} Outcome
 * @property {string} problem
 * @property {string} [time_unit]
 * @property {string} algorithm
 * @property {"optimal" | "feasible" | "infeasible" | "unknown"} status
 * @property {string} [stop_reason]
 * @property {string} [reason]
 * @property {number} [value]
 * @property {number} [lower_bound]
 * @property {number} [gap]
 * @property {number} solve_ms
 * @property {Plan} [current]
 * @property {boolean} [kept_current]
 * @property {Plan[]} [frontier]
 * @property {Explanation} [explanation]
 * @property {Fault[]} [warnings]
 */

/** @typedef {Outcome & Partial<Plan>} Result */

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {"queued" | "running" | "succeeded" | "failed" | "cancelled"} state
 * @property {string | null} name
 * @property {Record<string, string>} labels
 * @property {string | null} problem
 * @property {{services: number, processors: number} | null} size
 * @property {string} created_at
 * @property {Result | null} result
 * @property {{detail: string} | null} error
 */

/** @typedef {{ms: number, value: number, bound: number}} Sample A moment of a search. */

/**
 * A job as the page has seen it so far.
 * @typedef {{job: Job, instance: Draft, result: Result | null, samples: Sample[]}} Run
 */

export {};
