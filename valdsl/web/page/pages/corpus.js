// The pages that run the rules on the corpus: pattern search, and the analysis of one sentence.

import { getItemAttributes } from "valdsl/decisions.js";
import { html, renderHint, renderInput } from "valdsl/dom.js";
import { renderTable } from "valdsl/lists.js";
import { buildHash, renderForm, renderPager } from "valdsl/navigation.js";
import { requestJson } from "valdsl/source.js";

const renderMatch = ({ place, left, match, right }) =>
  html.div(
    getItemAttributes(place, "example"),
    html.span({ class: "sentence", lang: "" }, left, html.mark(match), right),
    html.span(
      { class: "tools" },
      html.a({ href: buildHash("explain", "", { place }), "data-key": "e", title: place }, "Analysis"),
    ),
  );

async function renderMatches(parameters) {
  try {
    const page = await requestJson("find", parameters);
    if (!page.lines.length) return html.p("Nothing matches.");
    return [
      html.div({ class: "uses" }, page.lines.map(renderMatch)),
      renderPager(page.offset, page.page_size, page.has_next),
    ];
  } catch (error) {
    return html.pre({ class: "bad", role: "alert" }, error.message);
  }
}

export async function renderSearchPage(_, parameters) {
  const pattern = parameters.get("pattern");
  return [
    html.h1("Search the corpus"),
    renderHint(
      "A pattern as in a rule, such as ",
      html.code('[base = "dać"] []{0,2} [case = dat]'),
      ". It may name the phrases of the run’s rules.",
    ),
    renderForm("Search", renderInput("Pattern", "pattern", pattern, { class: "pattern", required: true })),
    pattern && (await renderMatches(parameters)),
  ];
}

const createTextColumn = (title, render) => ({ title, render });

function renderReadings(readings, survives) {
  const renderReading = ({ base, tag, chosen }) => html.div(`${base} `, html.code(tag), chosen && " *");
  const elements = readings.filter((reading) => reading.survives === survives).map(renderReading);
  return elements.length > 3 ? html.details(html.summary(`${elements.length} readings`), elements) : elements;
}

const renderDependent = ({ label, form, note }) =>
  html.div(html.code(label), ` ${form}`, note && html.small(` (${note})`));

export async function renderExplainPage(_, parameters) {
  const page = await requestJson("explain", parameters);
  const wordsColumn = createTextColumn("Words", (row) => row.words);
  return [
    html.h1("Analysis"),
    renderHint(parameters.get("place")),
    page.rules_changed &&
      html.p({ class: "bad" }, "The rule file has changed since the run. This is what it does now."),
    html.p({ class: "sentence", lang: "" }, page.bracketed),
    html.h2("Clauses"),
    renderTable(
      [
        wordsColumn,
        createTextColumn("Observation", (row) => html.code(row.verdict)),
        createTextColumn("Dependents", (row) => row.dependents.map(renderDependent)),
      ],
      page.clauses,
    ),
    html.h2("Rules that matched, in order"),
    renderTable(
      [createTextColumn("Rule", (row) => row.rule), wordsColumn, createTextColumn("Defined at", (row) => row.location)],
      page.matches,
    ),
    html.h2("Readings (* is the tagger’s choice)"),
    renderTable(
      [
        createTextColumn("Token", (row) => html.b(row.form)),
        ...(page.tree ? [createTextColumn("Relation", (row) => page.tree[page.tokens.indexOf(row)])] : []),
        createTextColumn("Kept", (row) => renderReadings(row.readings, true)),
        createTextColumn("Pruned", (row) => renderReadings(row.readings, false)),
      ],
      page.tokens,
    ),
  ];
}
