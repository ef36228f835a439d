// A lemma's frame with its evidence, and the table columns that pages of frames and labels share.

import { findState, getItemAttributes, renderDecisionControls, renderNote } from "valdsl/decisions.js";
import { html, renderBar } from "valdsl/dom.js";
import { renderExample, renderUsesLink, selectFrameExamples } from "valdsl/examples.js";
import { describeVerdict, getScoreType, renderGoldStatuses } from "valdsl/glossary.js";
import { createNumberColumn } from "valdsl/lists.js";
import { renderLink } from "valdsl/navigation.js";
import { index, isEditor } from "valdsl/source.js";
import { formatNumber, formatPercent } from "valdsl/text.js";

/** Return the row's share of its lemma's uses. It excludes inherited counts, so that a lemma's frames sum to 1. */
export const computeShare = (row) => row.observed / (index.verbsByName.get(row.verb)?.count || 1);

/** Return a verdict on a frame. `context` has the `labels`, `examples` and `decisions` that concern it. */
export function renderVerdict(verdict, context, showsVerb = false) {
  const { verb, frame, count, observed, heir } = verdict;
  const target = { verb, covers: "frame", frame };
  const state = findState(context.decisions, target);
  const id = `frame:${verb}:${frame}`;
  const inheritedText = `${formatNumber(count)} with the uses inherited from longer frames`;
  return html.article(
    getItemAttributes(id, `verdict ${verdict.accepted ? "accepted" : "rejected"}`),
    html.div(
      { class: "heading" },
      html.span({ class: "name" }, showsVerb && [renderLink("verb", verb), " "], renderLink("frame", frame)),
      renderBar(computeShare(verdict)),
      html.span(
        { class: "number" },
        renderUsesLink(verb, { frame, within: !observed && "1" }, observed),
        html.small(formatPercent(computeShare(verdict))),
      ),
      renderDecisionControls(target, state, verdict.accepted),
    ),
    html.div(
      { class: "facts" },
      html.span(
        describeVerdict(
          verdict,
          context.labels.filter((row) => row.verb === verb),
        ),
      ),
      count > observed && renderUsesLink(verb, { frame, inherited: "1" }, inheritedText, {}),
      heir && html.span(`its count passes to ${heir}`),
      renderGoldStatuses(verdict),
    ),
    renderNote(state),
    selectFrameExamples(context, verb, frame, verdict.accepted || showsVerb ? 2 : observed && 1).map((example) =>
      renderExample(example, context.decisions, id),
    ),
  );
}

/** Return the columns of a lemma's verdict on a `type`, which is "frame" or "label". */
export function createVerdictColumns(type, decisions) {
  const { name, format, meaning } = getScoreType();
  const getTarget = (row) => ({ verb: row.verb, covers: type, frame: row[type] });
  const getState = (row) => findState(decisions, getTarget(row));
  const getStatus = (row) =>
    ({ frame: ["accepted", "rejected"], label: ["argument", "adjunct"] })[type][row.accepted ? 0 : 1];
  const renderStatus = (row) => [
    html.span({ class: row.accepted ? "good" : "faint" }, getStatus(row)),
    getState(row) && html.small({ class: "badge" }, "decided"),
    renderNote(getState(row)),
  ];
  const renderCount = (count, row) => renderUsesLink(row.verb, { [type]: row[type], within: !count && "1" }, count);
  const renderControls = (row) => renderDecisionControls(getTarget(row), getState(row), row.accepted);
  return [
    createNumberColumn("Uses", (row) => row.observed, renderCount, `Uses of the lemma with this ${type}`),
    createNumberColumn("Share", computeShare, formatPercent, "Of all affirmative uses of the lemma"),
    createNumberColumn("Score", (row) => row.score, format, `The ${name}: ${meaning}`),
    { title: "Status", getValue: getStatus, render: renderStatus },
    ...(isEditor ? [{ title: "", render: renderControls, class: "decision" }] : []),
  ];
}
