// The lists of all lemmas, frames and labels, and the page of one frame or label.

import { getItemAttributes } from "valdsl/decisions.js";
import { html, renderHint } from "valdsl/dom.js";
import { renderLazyExample } from "valdsl/examples.js";
import { describeLabel, renderGoldStatuses } from "valdsl/glossary.js";
import { createNumberColumn, renderSortableTable } from "valdsl/lists.js";
import { buildHash, renderLink } from "valdsl/navigation.js";
import { index, isEditor, loadIndex, loadVerdicts } from "valdsl/source.js";
import { EMPTY_FRAME, formatQuantity, parseFrame } from "valdsl/text.js";
import { createVerdictColumns } from "valdsl/verdicts.js";

const createNameColumn = (title, type) => ({
  title,
  getValue: (row) => row.name,
  render: (row) => renderLink(type, row.name),
});

const usageColumns = [
  createNumberColumn("Accepted for lemmas", (row) => row.count),
  createNumberColumn("Seen with lemmas", (row) => row.verb_count),
  createNumberColumn("Uses", (row) => row.observed),
];
const LISTS = {
  verbs: {
    title: "Lemmas",
    columns: [
      createNameColumn("Lemma", "verb"),
      createNumberColumn("Uses", (row) => row.count),
      createNumberColumn("Accepted frames", (row) => row.accepted_count),
      createNumberColumn("Schemata", (row) => row.schema_count),
      createNumberColumn("Idioms", (row) => row.idiom_count),
      createNumberColumn("Decisions", (row) => row.decision_count),
    ],
    subsets: {
      "with a schema": (row) => row.schema_count,
      "with an idiom": (row) => row.idiom_count,
      "with a decision": (row) => row.decision_count,
      "without a decision": (row) => !row.decision_count,
    },
  },
  frames: {
    title: "Frames",
    columns: [createNameColumn("Frame", "frame"), ...usageColumns],
    subsets: { accepted: (row) => row.count },
  },
  labels: {
    title: "Labels",
    columns: [
      createNameColumn("Label", "label"),
      ...usageColumns,
      { title: "Meaning", render: (row) => describeLabel(row.name) },
    ],
    subsets: { accepted: (row) => row.count },
  },
};

export async function renderBrowsePage(name) {
  if (isEditor) await loadIndex(); // decisions change its counts
  const listName = Object.hasOwn(LISTS, name) ? name : "verbs";
  const { title, columns, subsets } = LISTS[listName];
  const renderTab = ([key, list]) =>
    html.a({ class: "button", href: buildHash("browse", key), "aria-current": key === listName && "page" }, list.title);
  return [
    html.h1(title),
    html.div({ class: "controls" }, Object.entries(LISTS).map(renderTab)),
    renderSortableTable(columns, index[listName], { subsets }),
  ];
}

/** Return the page of the frame or label `name`. `type` is "frame" or "label". */
export async function renderVerdictsPage(type, name) {
  const { verdicts, decisions } = await loadVerdicts(type, name);
  verdicts.sort((a, b) => b.accepted - a.accepted || b.observed - a.observed);
  const renderVerb = (row) => [
    renderLink("verb", row.verb),
    type === "frame" && [
      html.span({ class: "facts" }, renderGoldStatuses(row)),
      html.div(renderLazyExample(row.verb, name)),
    ],
  ];
  const columns = [
    { title: "Lemma", getValue: (row) => row.verb, render: renderVerb },
    ...createVerdictColumns(type, decisions),
  ];
  const subsets = { accepted: (row) => row.accepted, rejected: (row) => !row.accepted };
  if (type === "frame" && index.golds.length) {
    subsets["accepted, not in a gold"] = (row) => row.accepted && row.golds.includes("not listed");
    subsets["rejected, in a gold"] = (row) => !row.accepted && row.golds.includes("listed");
  }
  const acceptedCount = verdicts.filter(subsets.accepted).length;
  const renderGloss = (label) => renderHint(renderLink("label", label), " ", describeLabel(label));
  return [
    html.h1(html.code(name)),
    name === EMPTY_FRAME
      ? renderHint("A use with no dependent other than a subject.")
      : parseFrame(name).map(renderGloss),
    renderHint(
      `Accepted for ${formatQuantity(acceptedCount, "lemma")}. `,
      !isEditor && "A large run’s rarest rejections are omitted. ",
      type === "label" && html.a({ href: buildHash("browse", "frames", { filter: name }) }, "Frames with this label"),
    ),
    renderSortableTable(columns, verdicts, { subsets, getAttributes: (row) => getItemAttributes(row.verb) }),
  ];
}
