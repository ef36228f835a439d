// The page of a lemma.

import { getItemAttributes } from "valdsl/decisions.js";
import { html, joinNodes, renderHint } from "valdsl/dom.js";
import { renderSentence, renderUsesLink } from "valdsl/examples.js";
import { describeLabel, renderGoldStatus } from "valdsl/glossary.js";
import { renderPagedList, renderTable } from "valdsl/lists.js";
import { buildHash, renderLink } from "valdsl/navigation.js";
import { decodeSchema, renderRemovedItem, renderSchema } from "valdsl/schemata.js";
import { index, isEditor, loadEntry } from "valdsl/source.js";
import { formatNumber, formatQuantity, parseFrame } from "valdsl/text.js";
import { createVerdictColumns, renderVerdict } from "valdsl/verdicts.js";

const GOLD_STATUS_ORDER = ["learned", "rejected"];
const MAX_LABEL_COUNT = 12; // further labels are listed only if they are accepted or decided

const renderSection = (title, items, ...content) => items.length > 0 && html.section(html.h2(title), content);

function renderHeader(entry) {
  const getFirstWord = (name) => name.split(" ", 1)[0];
  const relatives = index.verbs.filter(
    ({ name }) => name !== entry.name && getFirstWord(name) === getFirstWord(entry.name),
  );
  const facts = [
    entry.aspects.join(", "),
    renderUsesLink(entry.name, {}, formatQuantity(entry.count, "use"), { "data-page-key": "s" }),
    entry.negated > 0 && [
      renderUsesLink(entry.name, { negated: "1" }, `${formatNumber(entry.negated)} negated`, {}),
      ", counted apart",
    ],
    relatives.length > 0 && [
      "see also ",
      joinNodes(
        relatives.map(({ name }) => renderLink("verb", name)),
        ", ",
      ),
    ],
    isEditor && html.a({ href: buildHash("compare", "", { first: entry.name }) }, "compare"),
  ];
  return [html.h1({ lang: "" }, entry.name), renderHint(joinNodes(facts.filter(Boolean), " · "))];
}

function renderGold(entry, gold, goldIndex) {
  const getRank = (row) => (GOLD_STATUS_ORDER.indexOf(row.status) + 3) % 3;
  const rows = entry.gold_frames.filter((row) => row.gold === goldIndex).sort((a, b) => getRank(a) - getRank(b));
  const renderRow = (row) => {
    const otherMatches = row.matches.filter((frame) => frame !== row.frame);
    const explanation =
      otherMatches.length > 0 && html.small(" as the corpus’s ", html.code(otherMatches.slice(0, 3).join(", ")));
    return html.li(html.code(row.frame), html.span(renderGoldStatus(row.status), explanation));
  };
  const learnedCount = rows.filter((row) => row.status === "learned").length;
  return html.section(
    html.h2(`In ${gold}`),
    renderHint(
      rows.length ? `${learnedCount} of ${formatQuantity(rows.length, "frame")} learned` : "No entry for this lemma.",
    ),
    renderPagedList(`gold:${gold}`, rows, renderRow, 12, html.ul()),
  );
}

function renderLabels(entry) {
  const decidedLabels = entry.decisions.filter(({ covers }) => covers === "label").map(({ frame }) => frame);
  const rows = entry.labels.filter(
    (row, rank) => rank < MAX_LABEL_COUNT || row.accepted || decidedLabels.includes(row.label),
  );
  const renderName = ({ label }) => [renderLink("label", label), html.small({ class: "gloss" }, describeLabel(label))];
  const columns = [{ title: "Label", render: renderName }, ...createVerdictColumns("label", entry.decisions)];
  return renderSection(
    "Labels",
    rows,
    renderTable(columns, rows, (row) => getItemAttributes(`label:${row.label}`)),
  );
}

function renderRemovedItems(entry) {
  const decisions = entry.decisions.filter(
    ({ covers, accepted }) => !accepted && ["schema", "example"].includes(covers),
  );
  const renderContent = ({ frame, segments }) =>
    segments ? renderSentence(segments, parseFrame(frame)) : html.code(frame);
  return renderSection(
    "Removed by a decision",
    decisions,
    decisions.map((item) => renderRemovedItem(item, renderContent(item))),
  );
}

function renderFrames(entry) {
  const omittedCount = entry.frame_count - entry.frames.length;
  const renderList = (title, isAccepted, pageSize) => {
    const verdicts = entry.frames.filter((verdict) => verdict.accepted === isAccepted);
    const list = renderPagedList(title, verdicts, (verdict) => renderVerdict(verdict, entry), pageSize);
    return renderSection(`${title} frames: ${formatNumber(verdicts.length)}`, verdicts, list);
  };
  return [
    renderList("Accepted", true, 30),
    renderList("Rejected", false, 8),
    omittedCount > 0 &&
      renderHint(
        `The report omits ${formatQuantity(omittedCount, "rarer rejected frame")}; `,
        html.code("valdsl serve"),
        " lists all.",
      ),
  ];
}

export async function renderEntryPage(verb) {
  const entry = await loadEntry(verb);
  entry.schemata = entry.schemata.map(decodeSchema);
  const renderSchemata = (title, isIdiom) => {
    const schemata = entry.schemata.filter((schema) => schema.idiom === isIdiom);
    return renderSection(
      title,
      schemata,
      renderPagedList(title, schemata, (schema) => renderSchema(entry, schema), 12),
    );
  };
  const sections = [
    entry.schemata.length === 0 && renderHint("This lemma has no schema."),
    renderSchemata("Schemata", false),
    renderSchemata("Idioms", true),
    renderRemovedItems(entry),
    renderLabels(entry),
    renderFrames(entry),
  ];
  const golds = index.golds.map((gold, goldIndex) => renderGold(entry, gold, goldIndex));
  return [
    renderHeader(entry),
    html.div(
      { class: "entry" },
      html.div(sections),
      html.aside({ class: entry.gold_frames.length > 0 && "golds" }, golds),
    ),
  ];
}
