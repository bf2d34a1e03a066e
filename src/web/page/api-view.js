// The API reference, written out from the daemon's own OpenAPI description.

/** @import {Child} from "./dom.js" */
import { daemonUrl, get } from "./api.js";
import { byId, fill, html, row, table } from "./dom.js";
import { copy } from "./exports.js";
import { persistently } from "./notice.js";
import { asCurl, asPython } from "./snippets.js";
import { currentToken } from "./token.js";

/** @typedef {Record<string, any>} Part Any object of the description. */

const DESCRIPTION_PATH = "v1/openapi.json";
const METHODS = ["get", "post", "put", "patch", "delete"];
const LIMITS = {
  minimum: "at least",
  exclusiveMinimum: "above",
  maximum: "at most",
  default: "default",
};

/** @type {Part} */
let description = {};

/**
 * Follows `$ref` within the description.
 * @param {Part} part
 * @returns {Part}
 */
function resolve(part) {
  if (!part.$ref?.startsWith("#/")) return part;
  const steps = /** @type {string[]} */ (part.$ref.split("/").slice(1));
  return steps.reduce((parent, step) => parent?.[step], description) ?? {};
}

/** Text in which `backticks` mark code. */
function inline(text = "") {
  return text.split("`").map((piece, at) => (at % 2 === 1 ? html("code", {}, piece) : piece));
}

function paragraphs(text = "") {
  return text
    .split(/\n\s*\n/)
    .filter((paragraph) => paragraph.trim() !== "")
    .map((paragraph) => html("p", {}, inline(paragraph)));
}

/**
 * @param {Child[][]} parts
 * @param {string} separator
 */
function joined(parts, separator) {
  return parts.flatMap((part, at) => [at > 0 && separator, ...part]);
}

/**
 * A schema in a few words, with links to the named schemas in it.
 * @param {Part} schema
 * @returns {Child[]}
 */
function typeOf(schema = {}) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").at(-1);
    if (!(name in description.components.schemas)) return typeOf(resolve(schema));
    return [html("a", { href: `#/api/${name}` }, name)];
  }
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) {
    const words = values.map((/** @type {unknown} */ value) => [html("code", {}, String(value))]);
    return joined(words, " | ");
  }
  if (schema.items) return ["list of ", ...typeOf(schema.items)];
  if (schema.type) return [[schema.type].flat().join(" | ")];
  if (schema.allOf) return joined(schema.allOf.map(typeOf), " and ");
  const choices = schema.oneOf ?? schema.anyOf;
  return choices ? joined(choices.map(typeOf), " | ") : ["any"];
}

/**
 * @param {string} name
 * @param {boolean} required
 * @param {Part} schema
 * @param {string} [text]
 */
function fieldRow(name, required, schema, text = schema.description) {
  const limits = Object.entries(LIMITS)
    .filter(([key]) => key in schema)
    .map(([key, words]) => `${words} ${JSON.stringify(schema[key])}`);
  return row(
    [html("code", {}, name), required && html("span", { class: "note" }, " required")],
    typeOf(schema),
    [...inline(text), html("span", { class: "note" }, ` ${limits.join(", ")}`)],
  );
}

/**
 * A row for each field, and for each field of the unnamed objects inside it.
 * @param {Part} schema
 * @returns {HTMLElement[]}
 */
function fieldRows(schema, prefix = "") {
  const own = Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
    fieldRow(prefix + name, schema.required?.includes(name), field),
    ...fieldRows(field, `${prefix}${name}.`),
  ]);
  const inner = schema.items ? fieldRows(schema.items, prefix.replace(/\.$/, "[].")) : [];
  /** @type {Part[]} */
  const variants = [schema.oneOf, schema.anyOf].flatMap((list) => list ?? []);
  // What a schema takes in from another is as much its own.
  const inherited = (schema.allOf ?? []).flatMap((/** @type {Part} */ part) =>
    fieldRows(resolve(part), prefix),
  );
  return [
    ...inherited,
    ...own,
    ...inner,
    ...variants.flatMap((variant) => fieldRows(variant, prefix)),
  ];
}

/**
 * @param {string} title
 * @param {string[]} headings
 * @param {HTMLElement[]} rows
 */
function optionalTable(title, headings, rows) {
  return rows.length > 0 && table(title, headings, rows);
}

/** @param {Part} content */
function bodies(content = {}) {
  return Object.entries(content).map(([type, { schema }]) =>
    html("div", {}, typeOf(schema), " ", html("span", { class: "note" }, type)),
  );
}

/** @param {Part} content */
function bodyFields(content = {}) {
  const rows = Object.values(content).flatMap(({ schema = {} }) => fieldRows(schema));
  return optionalTable("Fields", ["Field", "Type", "Meaning"], rows);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Part} item What the description has under the path.
 */
function operation(method, path, item) {
  const { summary, description: text, parameters = [], requestBody, responses } = item[method];
  const parameterRows = [...(item.parameters ?? []), ...parameters]
    .map(resolve)
    .map((one) => fieldRow(`${one.name} (${one.in})`, one.required, one.schema, one.description));
  const answers = Object.entries(responses).map(([status, answer]) => {
    const { description: meaning, content } = resolve(answer);
    return row(html("code", {}, status), bodies(content), inline(meaning));
  });
  const body = requestBody && resolve(requestBody);
  return html(
    "details",
    {},
    html(
      "summary",
      {},
      html("span", { class: `tag verb ${method}` }, method.toUpperCase()),
      html("code", {}, path),
      html("span", { class: "note" }, inline(summary)),
    ),
    paragraphs(text),
    optionalTable("Parameters", ["Parameter", "Type", "Meaning"], parameterRows),
    body && table("Body", ["Body", ""], [row(bodies(body.content), inline(body.description))]),
    body && bodyFields(body.content),
    table("Answers", ["Status", "Body", "Meaning"], answers),
    bodyFields(resolve(responses["200"] ?? {}).content),
  );
}

/** @param {[string, Part]} entry */
function namedSchema([name, schema]) {
  return html(
    "details",
    { id: `schema-${name}` },
    html("summary", {}, html("code", {}, name)),
    paragraphs(schema.description),
    !schema.properties && html("p", {}, typeOf(schema)),
    optionalTable(name, ["Field", "Type", "Meaning"], fieldRows(schema)),
  );
}

const FIRST_REQUEST = `{"objective": "latency", "time_unit": "ms",
 "services": [{"name": "classify", "selectivity": 0.5, "work": 6},
              {"name": "geofence", "selectivity": 0.2, "work": 4}]}`;

function firstSteps() {
  const written = (/** @type {typeof asCurl} */ write) =>
    write(FIRST_REQUEST, daemonUrl(), currentToken() !== "");
  return [
    html("h2", {}, "A first request"),
    html("pre", { id: "first-request" }, written(asCurl)),
    html(
      "div",
      { class: "toolbar" },
      html("button", { click: () => copy(written(asCurl)) }, "Copy as curl"),
      html("button", { click: () => copy(written(asPython)) }, "Copy as Python"),
    ),
    html("h2", {}, "Authentication"),
    ...paragraphs(
      "A daemon that has a file of tokens answers 401 without one. Ask its operator for a token, and send it as `Authorization: Bearer TOKEN`. The command `placer` and the Python client read it from `PLACER_TOKEN`. A token reaches only the jobs that were made under its name.",
    ),
  ];
}

function draw() {
  const { info, paths, components } = description;
  fill(
    byId("api-view"),
    html(
      "div",
      { class: "toolbar" },
      html("h1", { class: "grow" }, `API, version ${info.version}`),
      html("a", { href: DESCRIPTION_PATH }, "openapi.json"),
    ),
    paragraphs(info.description),
    html("div", { id: "first-steps" }),
    html("h2", {}, "Routes"),
    Object.entries(paths).flatMap(([path, item]) =>
      METHODS.filter((method) => method in item).map((method) => operation(method, path, item)),
    ),
    html("h2", {}, "Documents"),
    Object.entries(components.schemas).map(namedSchema),
  );
}

/**
 * @param {string} schemaName A schema that a link leads to, or "".
 * @param {AbortSignal} signal
 */
export async function enterApi(schemaName, signal) {
  if (!description.paths) {
    description = await persistently(() => get(DESCRIPTION_PATH, { signal }), signal);
    draw();
  }
  fill(byId("first-steps"), firstSteps());
  const schema = document.getElementById(`schema-${schemaName}`);
  if (schema instanceof HTMLDetailsElement) {
    schema.open = true;
    schema.querySelector("summary")?.focus({ preventScroll: true });
    schema.scrollIntoView();
  }
}
