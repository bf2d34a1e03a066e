// Turns a file or pasted text into a draft. The daemon does the reading wherever it can, so the
// page accepts and refuses exactly what the API does.

/** @import {Draft} from "./types.js" */
import { post, Problem } from "./api.js";
import { isObject, items } from "./draft.js";
import { parseExactly } from "./json.js";

/**
 * @typedef {object} Choices
 * @property {"point" | "comma"} [decimal] For a table whose numbers could be read either way.
 * @property {boolean} [ownChain] The table's cost columns name the processors.
 */

/** What reading a table depends on. The rest of the draft would only lengthen the address. */
const READ_WITH_TABLE = ["objective", "time_unit", "quotas", "row_size", "max_cost"];
const CHAIN = ["processors", "links"];

/** @param {Blob} source */
async function textOf(source) {
  const bytes = new Uint8Array(await source.arrayBuffer());
  if (bytes[0] === 0xff || bytes[1] === 0) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe || bytes[0] === 0) return new TextDecoder("utf-16be").decode(bytes);
  return new TextDecoder().decode(bytes);
}

/**
 * An instance with faults is still loaded: the editor is where they get mended.
 * @param {Blob} source
 * @param {string} text
 * @param {AbortSignal} signal
 */
async function readJson(source, text, signal) {
  let refusal;
  try {
    await post("v1/validate", { body: source, signal });
  } catch (error) {
    if (!(error instanceof Problem && error.status === 422)) throw error;
    refusal = error;
  }
  const draft = parseExactly(text);
  if (!isObject(draft)) throw refusal;
  return draft;
}

/**
 * @param {Blob} source
 * @param {Draft} base
 * @param {Record<string, string>} parameters
 * @param {AbortSignal} signal
 * @returns {Promise<Draft>}
 */
async function readTable(source, base, parameters, signal) {
  const query = new URLSearchParams({ base: JSON.stringify(base), ...parameters });
  return (await post(`v1/validate?${query}`, { body: source, type: "text/csv", signal })).instance;
}

/**
 * @param {Blob} source JSON, CSV or TSV, in any encoding that the daemon reads.
 * @param {Draft} onPage
 * @param {Choices} choices
 * @param {AbortSignal} signal
 */
export async function readDraft(source, onPage, { decimal, ownChain }, signal) {
  const text = await textOf(source);
  if (text.trim() === "") throw new Error("There is nothing to read: it is empty.");
  if (/^[\s[]*\{/.test(text))
    return { draft: await readJson(source, text, signal), isTable: false };
  const fields = ownChain ? READ_WITH_TABLE : [...READ_WITH_TABLE, ...CHAIN];
  const base = Object.fromEntries(fields.map((field) => [field, onPage[field]]));
  return {
    draft: await readTable(source, base, decimal ? { decimal } : {}, signal),
    isTable: true,
  };
}

/**
 * A table replaces the services, and leaves all that it does not speak of.
 * @param {Draft} onPage
 * @param {Draft} table
 * @param {Choices} choices
 */
export function besideTable(onPage, table, { ownChain }) {
  const draft = { ...onPage };
  for (const field of ["warnings", ...(ownChain ? CHAIN : [])]) delete draft[field];
  // An example's description is of the services that are going.
  if (draft.name && draft.name === draft.metadata?.title)
    for (const field of ["name", "metadata"]) delete draft[field];
  return { ...draft, ...table };
}

/**
 * The services, with `passes` for those that have a column in the sample.
 * @param {Blob} source
 * @param {Draft} onPage
 * @param {AbortSignal} signal
 */
export function readSample(source, onPage, signal) {
  // Only these matter to the reading, and a fault elsewhere in the draft must not stop it.
  const services = items(onPage.services).map((row) => ({
    name: row?.name,
    after: row?.after,
    selectivity: 1,
    work: 0,
  }));
  return readTable(source, { objective: "latency", services }, { table: "sample" }, signal);
}
