// The legend, and the list of keyboard shortcuts.

import { html } from "valdsl/dom.js";
import { describeLabel, getScoreType, GOLD_STATUSES } from "valdsl/glossary.js";
import { index, isEditor } from "valdsl/source.js";

const MAX_LABEL_COUNT = 20;

const NOTATION = {
  "np/acc": "A label: the form of one dependent.",
  "np/acc+np/dat": "A frame: the labels that occur together in one use. The subject is not among them.",
  "<empty>": "The frame with no label.",
  "{…} + {…}": "A schema: frames merged into positions, which may occur together.",
  "{np/acc; cp/że}": "A position with alternatives, of which a use has one.",
  "{…}?": "An optional position.",
  "subj{…}": "The subject.",
  "{np/acc=uwaga}": "A position with a fixed lemma, which makes the schema an idiom.",
};
const NAVIGATION_KEYS = {
  "/": "Search. The arrow keys and Enter choose a match; Escape leaves the box.",
  "j, k": "Next and previous schema, label, frame or sentence.",
  "l, h": "Next and previous position or example within it.",
  "?": "This page.",
};
const EDITOR_KEYS = {
  "a, r": "Accept or reject. A label becomes an argument or an adjunct; an example is picked or dropped.",
  n: "Add a note.",
  x: "Clear the decision.",
  o: "Make the position optional, or required again.",
  m: "Merge: press it on one position, and then on the other.",
  u: "Undo. Ctrl+Z does the same.",
  s: "Show all sentences.",
  e: "Show how the rules analysed the sentence.",
  "[, ]": "Previous and next page.",
  q: "The review queue.",
};

const renderDefinitions = (title, entries, renderTerm = html.span) => [
  html.h2(title),
  html.dl(entries.map(([term, definition]) => [html.dt(renderTerm(term)), html.dd(definition)])),
];

export function renderHelpPage() {
  const { name, meaning } = getScoreType();
  const columns = {
    Uses: "Affirmative occurrences. An ambiguous one is shared between its frames, so a count may be a fraction.",
    Share: "Of the lemma’s uses; also drawn as a bar. A frame’s share counts only the uses with exactly its labels.",
    Inherited: "A rejected frame’s uses may count for a shorter frame, since its other labels are taken for adjuncts.",
    Score: `The ${name}: ${meaning}.`,
    Fillers: "The head lemmas that are most typical of a position, by logDice.",
    Sentences:
      "The predicate is bold, and each dependent is shaded and labelled. Grey marks a label outside the frame.",
  };
  const labels = index.labels
    .map((label) => [label.name, describeLabel(label.name)])
    .filter(([, description]) => description);
  const goldStatuses = Object.entries(GOLD_STATUSES).map(([status, [, description]]) => [status, description]);
  return [
    html.h1("Legend"),
    renderDefinitions("Notation", Object.entries(NOTATION), html.code),
    renderDefinitions("Columns", Object.entries(columns)),
    renderDefinitions("Keys", Object.entries({ ...NAVIGATION_KEYS, ...(isEditor && EDITOR_KEYS) }), html.kbd),
    labels.length > 0 && renderDefinitions("The commonest labels", labels.slice(0, MAX_LABEL_COUNT), html.code),
    index.golds.length > 0 && renderDefinitions("Gold statuses", goldStatuses),
  ];
}
