// Comparison of two lemmas, of the values of a metadata key, or of two runs. See web/comparison.py.

import { html, renderBar, renderHint, renderInput, renderSelect } from "valdsl/dom.js";
import { createNumberColumn, renderPagedList, renderTable } from "valdsl/lists.js";
import { buildHash, renderForm, renderLink } from "valdsl/navigation.js";
import { findItems } from "valdsl/sidebar.js";
import { index, requestJson } from "valdsl/source.js";
import { formatNumber, formatPercent } from "valdsl/text.js";

const getSeriesColor = (seriesIndex) => `var(--series-${seriesIndex % 5})`;

/** Return a grouped bar chart. Each row has a share and a count for each of `series`. */
function renderChart({ title, series, rows }) {
  const maxShare = Math.max(1e-9, ...rows.flatMap((row) => row.shares));
  const renderBars = (row) =>
    row.shares.map((share, seriesIndex) =>
      html.div(
        { class: "chart-bar", title: series[seriesIndex] },
        renderBar(share / maxShare, `background: ${getSeriesColor(seriesIndex)}`),
        html.span(formatPercent(share), row.counts && html.small(` ${formatNumber(row.counts[seriesIndex])}`)),
      ),
    );
  const renderLegendItem = (name, seriesIndex) =>
    html.span(html.span({ style: `color: ${getSeriesColor(seriesIndex)}` }, "■ "), name);
  const columns = [
    { title: "", render: (row) => html.code(row.name) },
    { title: "", render: renderBars, class: "chart" },
    ...(rows.some((row) => row.g2 !== null)
      ? [createNumberColumn("G²", (row) => row.g2, formatNumber, "The log-likelihood ratio: above 10.8, p < 0.001")]
      : []),
  ];
  return (
    rows.length > 0 && [
      html.h2(title),
      html.div({ class: "controls" }, series.map(renderLegendItem)),
      renderTable(columns, rows),
    ]
  );
}

function renderFrameList({ title, pairs }) {
  const renderPair = ([verb, frame]) => html.div(renderLink("verb", verb), " ", html.code(frame));
  return [html.h2(`${title}: ${formatNumber(pairs.length)}`), renderPagedList(title, pairs, renderPair, 15)];
}

const MODES = {
  lemmas: {
    title: "Two lemmas",
    required: ["first", "second"],
    renderFields: (parameters) => [
      renderInput("Lemma", "first", parameters.get("first"), { required: true }),
      renderInput("Other lemma", "second", parameters.get("second"), { required: true }),
    ],
  },
  subcorpora: {
    title: "Subcorpora",
    required: ["key"],
    getUnavailableReason: () => !Object.keys(index.metadata).length && "The documents of this corpus have no metadata.",
    renderFields: (parameters) => [
      renderSelect("By", "key", Object.keys(index.metadata), parameters.get("key")),
      renderInput("Lemma", "first", parameters.get("first"), { placeholder: "all" }),
    ],
  },
  runs: {
    title: "Two runs",
    required: ["before"],
    getUnavailableReason: () => index.runs.length < 2 && "This results file has only one run.",
    renderFields: (parameters) =>
      renderSelect(
        `${index.run.name} against`,
        "before",
        index.runs.filter((run) => run !== index.run.name),
        parameters.get("before"),
      ),
  },
};

async function renderComparison(mode, parameters) {
  const query = new URLSearchParams([...parameters, ["mode", mode]]);
  for (const name of ["first", "second"].filter((name) => query.has(name))) {
    query.set(name, findItems("verb", query.get(name))[0]?.name ?? query.get(name));
  }
  try {
    const { charts, lists = [] } = await requestJson("compare", query);
    const content = [...charts.map(renderChart), ...lists.map(renderFrameList)].filter(Boolean);
    return content.length ? content : html.p("There is no difference to show.");
  } catch (error) {
    return html.p({ class: "bad", role: "alert" }, error.message);
  }
}

export async function renderComparePage(name, parameters) {
  const mode = Object.hasOwn(MODES, name) ? name : "lemmas";
  const { required, renderFields, getUnavailableReason } = MODES[mode];
  const renderTab = ([key, { title }]) =>
    html.a({ class: "button", href: buildHash("compare", key), "aria-current": key === mode && "page" }, title);
  const unavailableReason = getUnavailableReason?.();
  return [
    html.h1("Compare"),
    html.div({ class: "controls" }, Object.entries(MODES).map(renderTab)),
    unavailableReason ? renderHint(unavailableReason) : renderForm("Compare", renderFields(parameters)),
    required.every((key) => parameters.has(key)) && (await renderComparison(mode, parameters)),
  ];
}
