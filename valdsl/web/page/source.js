// The data source: tables embedded in a report, or the same tables from the editor's server. See web/tables.py.

import { getElement } from "valdsl/dom.js";

const embedded = JSON.parse(getElement("data").textContent);
const pageQuery = new URLSearchParams(location.search);

export const isEditor = embedded === null;

/** The run's description, lemmas, frames and labels. `loadIndex` fills it. */
export const index = {};

export function buildApiUrl(endpoint, parameters = {}) {
  const query = new URLSearchParams(parameters);
  query.set("token", pageQuery.get("token"));
  if (!query.has("run") && index.run) query.set("run", index.run.name);
  return `api/${endpoint}?${query}`;
}

/** Return the endpoint's JSON response. With a `body`, the request is a POST. */
export async function requestJson(endpoint, parameters, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(buildApiUrl(endpoint, parameters), options).catch(() => {
    throw new Error("The server does not respond. Start `valdsl serve` again, and open the URL that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Return the page's URL for `run`. */
export const buildRunUrl = (run, hash) => `?${new URLSearchParams({ token: pageQuery.get("token"), run })}${hash}`;

/** Return the run in the page's URL, or "" if the page follows the latest run. */
export const getPinnedRun = () => pageQuery.get("run") ?? "";

const decodeRows = (columns, rows) =>
  rows.map((row) => Object.fromEntries(columns.map((name, columnIndex) => [name, row[columnIndex]])));

const decodeTable = (table) => decodeRows(table.columns, table.rows);

/** Return the rows of `verb` in a table whose rows are grouped by verb. */
const decodeGroup = (table, verb) =>
  decodeRows(table.columns, Object.hasOwn(table.rows, verb) ? table.rows[verb] : []).map((row) => ({ ...row, verb }));

export const decodeGroups = (table) => Object.keys(table.rows).flatMap((verb) => decodeGroup(table, verb));

export async function loadIndex() {
  const data = embedded?.index ?? (await requestJson("index", { run: getPinnedRun() }));
  const [verbs, frames, labels] = [data.verbs, data.frames, data.labels].map(decodeTable);
  Object.assign(index, data, { verbs, frames, labels, verbsByName: new Map(verbs.map((verb) => [verb.name, verb])) });
}

export async function loadEntry(verb) {
  const tables = embedded?.tables ?? (await requestJson("entry", { verb }));
  const groups = Object.entries(tables).map(([name, table]) => [name, decodeGroup(table, verb)]);
  return { ...index.verbsByName.get(verb), ...Object.fromEntries(groups) };
}

/** Return the verbs' verdicts on the frame or label `name`, and the decisions. `type` is "frame" or "label". */
export async function loadVerdicts(type, name) {
  const tables = embedded?.tables ?? (await requestJson("verdicts", { [type]: name }));
  const verdicts = decodeGroups(tables[`${type}s`]).filter((row) => row[type] === name);
  return { verdicts, decisions: decodeGroups(tables.decisions) };
}

let pendingBatch = null;

/** Return the stored examples of `verb` with `frame`. The calls of one task, all for one frame, share a request. */
export async function loadExamples(verb, frame) {
  let table = embedded?.tables.examples;
  if (!table) {
    pendingBatch ??= {
      verbs: [],
      response: Promise.resolve().then(() => {
        const { verbs } = pendingBatch;
        pendingBatch = null;
        return requestJson("examples", { frame }, { verbs });
      }),
    };
    pendingBatch.verbs.push(verb);
    table = await pendingBatch.response;
  }
  return decodeGroup(table, verb).filter((example) => example.frame === frame);
}

const idiomCache = {};

/** Return the examples of an idiom. The editor reads them from the corpus, so the entry does not wait for them. */
export async function loadIdiomExamples(entry, schemaIndex) {
  if (!isEditor) return entry.idiom_examples.filter((example) => example.schema_index === schemaIndex);
  const key = JSON.stringify([index.version.run, entry.name, entry.schemata.map((schema) => schema.count)]);
  if (idiomCache.key !== key) Object.assign(idiomCache, { key, response: requestJson("idioms", { verb: entry.name }) });
  const table = (await idiomCache.response)[schemaIndex];
  return table ? decodeGroup(table, entry.name) : [];
}
