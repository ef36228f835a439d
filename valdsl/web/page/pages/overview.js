// The pages about the run as a whole: its size and scores, its settings, and its exports.

import { html, renderHint, renderSelect } from "valdsl/dom.js";
import { createNumberColumn, renderTable } from "valdsl/lists.js";
import { renderPlot, renderSeriesName } from "valdsl/precision_plot.js";
import { buildApiUrl, index, isEditor, loadIndex } from "valdsl/source.js";
import { formatCutoffs, formatNumber, formatQuantity, sumValues } from "valdsl/text.js";

const MAX_CORPUS_NAMES = 5;

const scoreColumns = Object.entries({ Precision: "precision", Recall: "recall", F: "f" }).map(([title, name]) =>
  createNumberColumn(
    title,
    (row) => row[name],
    (value) => value.toFixed(1),
  ),
);

function renderStatistics({ evaluation }) {
  const listValues = (name) => [...new Set(evaluation.map((row) => row[name]))];
  const [golds, measures, statistics] = ["gold", "measure", "statistic"].map(listValues);
  const selection = { gold: golds[0], measure: measures.includes("frames") ? "frames" : measures[0] };
  const container = html.div();
  const columns = [
    { title: "Statistic", render: (row) => renderSeriesName(row.statistic, statistics) },
    { title: "Cutoffs", render: (row) => formatCutoffs(row.cutoffs) },
    ...scoreColumns,
  ];
  const drawSelection = (changes) => {
    const { gold, measure } = Object.assign(selection, changes);
    const rows = evaluation.filter((row) => row.gold === gold && row.measure === measure);
    const pointCount = new Set(rows.map((row) => `${row.precision} ${row.recall}`)).size;
    container.replaceChildren(pointCount > 1 ? renderPlot(rows, statistics) : "", renderTable(columns, rows));
  };
  drawSelection({});
  return [
    html.h2("The statistics compared"),
    renderHint("A line joins one statistic’s cutoffs. The ring marks the choice that made this dictionary."),
    html.div(
      { class: "controls" },
      renderSelect("Gold", "gold", golds, selection.gold, (gold) => drawSelection({ gold })),
      renderSelect("Measure", "measure", measures, selection.measure, (measure) => drawSelection({ measure })),
    ),
    container,
  ];
}

function renderAgreement({ evaluation, golds }) {
  const rows = evaluation.filter((row) => row.selected);
  const columns = [
    { title: "Gold", render: (row) => row.gold },
    { title: "Measure", render: (row) => row.measure },
    ...scoreColumns,
    createNumberColumn("Lemmas", (row) => row.verbs),
  ];
  const emptyText = golds.length
    ? "The gold has no lemma to score."
    : "This run has no gold dictionary; `valdsl run` takes one with --gold.";
  return [
    html.h2("Agreement with the gold"),
    rows.length ? [renderHint("Means over lemmas, in percent."), renderTable(columns, rows)] : renderHint(emptyText),
    rows.length < evaluation.length && renderStatistics(index),
  ];
}

export async function renderOverviewPage() {
  if (isEditor) await loadIndex(); // decisions change its counts
  const { run, verbs } = index;
  const figures = {
    "lemmas with a frame": verbs.filter((verb) => verb.accepted_count).length,
    schemata: sumValues(verbs, (verb) => verb.schema_count),
    idioms: sumValues(verbs, (verb) => verb.idiom_count),
    "accepted frames": sumValues(verbs, (verb) => verb.accepted_count),
    uses: run.observations,
    tokens: run.tokens,
  };
  const corpus = run.sample
    ? "the bundled sample of model-written sentences"
    : run.corpus.slice(0, MAX_CORPUS_NAMES).join(", ");
  const remainder = run.corpus.length > MAX_CORPUS_NAMES ? ` and ${run.corpus.length - MAX_CORPUS_NAMES} more` : "";
  return [
    html.h1("Overview"),
    renderHint(`Learned from ${corpus}${remainder}, by the rules in ${run.rules}.`),
    html.div(
      { class: "figures" },
      Object.entries(figures).map(([name, value]) => html.div(html.b(formatNumber(value)), name)),
    ),
    isEditor && renderHint("Decisions are saved in ", html.code(index.decisions_path), "."),
    renderAgreement(index),
  ];
}

export function renderSettingsPage() {
  const { run } = index;
  const settings = {
    Made: [`${run.created}, by valdsl ${run.version}`],
    Rules: [run.rules],
    Corpus: [...run.corpus, `${formatQuantity(run.tokens, "token")} in ${formatQuantity(run.sentences, "sentence")}`],
    Cutoffs: [formatCutoffs(run.cutoffs)],
    ...run.settings,
    Parameters: Object.entries(run.parameters).map(([name, value]) => `${name} = ${value}`),
    Skipped: (run.skipped ?? []).map(([reason, count]) => `${formatNumber(Number(count))} ${reason}`),
  };
  const renderSetting = ([name, values]) =>
    values.length > 0 && [html.dt(name), html.dd(values.map((value) => html.div(value)))];
  return [
    html.h1("Settings"),
    html.dl(Object.entries(settings).map(renderSetting)),
    html.h2("The rules"),
    html.pre(run.rule_text),
  ];
}

const FORMAT_DESCRIPTIONS = {
  tsv: "One line for each lemma and frame, separated by tabs",
  csv: "The same, for a spreadsheet",
  json: "The same, as JSON",
  walenty: "Schemata, in the text format of Walenty",
  "entries-json": "Whole entries, with fillers, examples and notes",
  tei: "Whole entries, as TEI Lex-0",
};

export function renderExportPage() {
  const renderFormat = (format) => [
    html.dt(html.a({ href: buildApiUrl("export", { format }), download: "" }, format)),
    html.dd(FORMAT_DESCRIPTIONS[format]),
  ];
  return [
    html.h1("Download"),
    renderHint("The dictionary, with all decisions applied."),
    html.dl(index.export_formats.map(renderFormat)),
  ];
}
