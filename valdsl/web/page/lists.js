// Tables and long lists. Only the rows that the user has asked for are in the document.

import { html, renderInput, renderSelect } from "valdsl/dom.js";
import { buildUpdatedHash, parseHash, replaceHash, saveState } from "valdsl/navigation.js";
import { findMatches, formatNumber, splitWords } from "valdsl/text.js";

/** Append `items` to `container` one page at a time. The history entry keeps the length, under `id`. */
export function renderPagedList(id, items, renderItem, pageSize, container = html.div()) {
  const stateKey = `length:${id}`;
  const button = html.button({ type: "button", class: "more" });
  let visibleCount = 0;
  const appendItems = (count) => {
    const elements = items.slice(visibleCount, (visibleCount += count)).map(renderItem);
    container.append(...elements);
    button.textContent = `Show more (${formatNumber(items.length - visibleCount)} left)`;
    button.hidden = visibleCount >= items.length;
    return elements[0];
  };
  button.onclick = () => {
    const first = appendItems(Math.max(pageSize, 30));
    saveState({ [stateKey]: visibleCount });
    (first.querySelector("a") ?? first).focus();
  };
  appendItems(history.state?.[stateKey] ?? pageSize);
  return html.div(container, button);
}

// A column is { title, render(row), getValue(row)?, isNumeric?, description? }. With `getValue`, it can be sorted.

const getCellClass = (column) => (column.isNumeric ? "number" : column.class);

function renderRow(columns, row, attributes = {}) {
  const renderCell = (column) =>
    html.td({ class: getCellClass(column), "data-title": column.title }, column.render(row));
  return html.tr(attributes, columns.map(renderCell));
}

function renderHeaderRow(columns, renderTitle = (column) => column.title) {
  const renderCell = (column) =>
    html.th({ class: getCellClass(column), title: column.description }, renderTitle(column));
  return html.tr({ class: "header" }, columns.map(renderCell));
}

export const createNumberColumn = (title, getValue, format = formatNumber, description = undefined) => ({
  title,
  getValue,
  description,
  isNumeric: true,
  render: (row) => (getValue(row) === null ? "" : format(getValue(row), row)),
});

export const renderTable = (columns, rows, getAttributes = () => ({})) =>
  html.table(
    renderHeaderRow(columns),
    rows.map((row) => renderRow(columns, row, getAttributes(row))),
  );

function sortRows(rows, column, isReversed) {
  const { compare } = new Intl.Collator();
  const compareValues = column.isNumeric ? (a, b) => (b ?? -1e300) - (a ?? -1e300) : compare;
  return rows.toSorted((a, b) => (isReversed ? -1 : 1) * compareValues(column.getValue(a), column.getValue(b)));
}

/**
 * Return a table with a filter on its first column, sorting and paging. The URL holds the filter and the order.
 * `subsets` maps the name of each optional subset to its predicate, and `getAttributes` gives a row's attributes.
 */
export function renderSortableTable(columns, rows, { subsets, getAttributes = () => ({}) } = {}) {
  const [container, counter] = [html.div(), html.span({ class: "faint", role: "status" })];
  const initial = parseHash().parameters;
  const sortableColumns = columns.filter((column) => column.getValue);
  const updateParameters = (changes) => {
    replaceHash(buildUpdatedHash(changes));
    drawTable();
  };
  const sortControl = renderSelect(
    "Sort by",
    "sort",
    [["", "default"], ...sortableColumns.map((column) => column.title)],
    initial.get("sort"),
    (sort) => updateParameters({ sort, reverse: "" }),
  );

  function drawTable() {
    const { parameters } = parseHash();
    const sortColumn = sortableColumns.find((column) => column.title === parameters.get("sort"));
    const isReversed = parameters.has("reverse");
    const isInSubset = subsets && Object.hasOwn(subsets, parameters.get("show")) && subsets[parameters.get("show")];
    const getWords = (row) => (row.words ??= splitWords(columns[0].getValue(row)));
    const matches = findMatches(rows.filter(isInSubset || Boolean), parameters.get("filter") ?? "", getWords);
    const renderTitle = (column) => {
      if (!column.getValue) return column.title;
      const reverse = column === sortColumn && !isReversed && "1";
      const onclick = () => {
        updateParameters({ sort: column.title, reverse });
        container.querySelector("th .sorted").focus();
      };
      const arrow = column === sortColumn && (isReversed === !column.isNumeric ? " ↓" : " ↑");
      return html.button({ onclick, class: arrow && "sorted" }, column.title, arrow);
    };
    const sortedRows = sortColumn ? sortRows(matches, sortColumn, isReversed) : matches;
    const table = html.table({ class: "wide" }, renderHeaderRow(columns, renderTitle));
    const renderItem = (row) => renderRow(columns, row, getAttributes(row));
    container.replaceChildren(renderPagedList("table", sortedRows, renderItem, 40, table));
    counter.textContent = `${formatNumber(matches.length)} of ${formatNumber(rows.length)}`;
    sortControl.control.value = sortColumn?.title ?? "";
  }

  drawTable();
  const oninput = (event) => updateParameters({ filter: event.target.value });
  const controls = [
    renderInput("Filter", "filter", initial.get("filter"), { type: "search", oninput }),
    subsets &&
      renderSelect("Show", "show", [["", "all"], ...Object.keys(subsets)], initial.get("show"), (show) =>
        updateParameters({ show }),
      ),
    sortControl,
  ];
  return [html.div({ class: "controls" }, controls, counter), container];
}
