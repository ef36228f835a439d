// A schema or an idiom, with its positions, fillers and examples, and the edits of its positions.

import {
  findState,
  getItemAttributes,
  getTargetKey,
  renderButton,
  renderDecisionControls,
  renderNote,
  saveChanges,
} from "valdsl/decisions.js";
import { html, joinNodes, renderBar, showStatus } from "valdsl/dom.js";
import { hasDecision, renderExample, renderUsesLink, selectFrameExamples } from "valdsl/examples.js";
import { describeLabel } from "valdsl/glossary.js";
import { isEditor, loadIdiomExamples } from "valdsl/source.js";
import { EMPTY_FRAME, formatNumber, formatPercent, formatQuantity, parseFrame } from "valdsl/text.js";

const EXAMPLE_COUNT = 3;
const CORRELATED_CLAUSE = /\(.+\)$/; // as in `pp/na/loc(cp/żeby)`; frames have only the outer label

const formatAlternative = ({ label, lexeme }) => (lexeme ? `${label}=${lexeme}` : label);
const formatPosition = (position) =>
  `${position.function ?? ""}{${position.alternatives.map(formatAlternative).join("; ")}}${position.optional ? "?" : ""}`;

/** Return a row of sql/queries/web/schemata.sql with its positions as objects. */
export function decodeSchema(row) {
  const decodeAlternative = ([label, lexeme, form, count]) => ({ label, lexeme, form, count });
  const decodePosition = ([role, optional, items]) => ({
    function: role,
    optional,
    alternatives: items.map(decodeAlternative),
  });
  return { ...row, positions: row.positions.map(decodePosition) };
}

function createTarget(verb, positions) {
  return { verb, covers: "schema", frame: positions.map(formatPosition).join(" + ") || EMPTY_FRAME, positions };
}

/** Accept `positions` instead of `schema`. An accepted schema replaces a learned one with the same alternatives. */
function savePositions(entry, schema, positions) {
  const [oldTarget, target] = [schema.positions, positions].map((item) => createTarget(entry.name, item));
  const oldState = findState(entry.decisions, oldTarget);
  const changes = [
    { target: oldTarget, expected: oldState, state: null },
    { target, expected: findState(entry.decisions, target), state: { accepted: true, note: oldState?.note ?? "" } },
  ];
  return saveChanges(changes, `${entry.name}, ${target.frame}`);
}

function mergePositions(positions, first, second) {
  const alternatives = new Map(
    [...first.alternatives, ...second.alternatives].map((item) => [formatAlternative(item), item]),
  );
  const merged = { ...first, alternatives: [...alternatives.values()], optional: first.optional && second.optional };
  return positions
    .filter((position) => position !== second)
    .map((position) => (position === first ? merged : position));
}

/** Return the buttons of `position`. `selection.position` is the one that awaits its partner in a merge. */
function renderPositionControls(entry, schema, position, selection) {
  const { positions } = schema;
  const toggleOptional = () =>
    savePositions(
      entry,
      schema,
      positions.with(positions.indexOf(position), { ...position, optional: !position.optional }),
    );
  const selectForMerge = ({ target: button }) => {
    const first = selection.position;
    if (first && first !== position) return savePositions(entry, schema, mergePositions(positions, first, position));
    selection.position = first ? null : position;
    button.ariaPressed = String(!first);
    if (!first) showStatus("Now choose Merge on the other position.");
  };
  const canMerge = !position.function && positions.filter((other) => !other.function).length > 1;
  return html.span(
    { class: "actions" },
    !position.function && renderButton("Optional", "o", toggleOptional, { "aria-pressed": String(position.optional) }),
    canMerge && renderButton("Merge", "m", selectForMerge),
  );
}

function renderAlternative(entry, schema, position, { label, lexeme, count }) {
  const { fillers = [] } = entry.fillers.find((row) => row.label === label && row.function === position.function) ?? {};
  const renderFiller = ([lemma, useCount]) =>
    renderUsesLink(entry.name, { label, filler: lemma }, lemma, { title: formatQuantity(Math.round(useCount), "use") });
  return html.div(
    { class: "alternative" },
    html.code({ title: describeLabel(label) }, position.function && html.small("subj "), label),
    html.span(
      { class: "number" },
      position.function
        ? formatNumber(count)
        : renderUsesLink(
            entry.name,
            { schema: schema.index, label: label.replace(CORRELATED_CLAUSE, ""), filler: lexeme },
            count,
          ),
    ),
    html.span({ class: "fillers", lang: "" }, lexeme ? html.b(lexeme) : joinNodes(fillers.map(renderFiller), ", ")),
  );
}

function renderIdiomExamples(entry, schema, id) {
  const container = html.div();
  const fixedItems = schema.positions.flatMap((position) => position.alternatives).filter((item) => item.lexeme);
  const hasFixedItem = (segments, { label, form }) =>
    segments.some((item) => item[1] === label && item[0].toLowerCase().includes(form?.toLowerCase()));
  const picked = entry.decisions.filter(
    ({ accepted, segments }) => accepted && segments && fixedItems.every((item) => hasFixedItem(segments, item)),
  );
  const appendExamples = (examples) => {
    const undecided = examples.filter((example) => !hasDecision(example, entry.decisions));
    container.append(...[...picked, ...undecided].map((example) => renderExample(example, entry.decisions, id)));
  };
  loadIdiomExamples(entry, schema.index).then(appendExamples, (error) => showStatus(error.message, true));
  return container;
}

/** Return the examples of the schema's frames in turn, the picked ones first. */
function selectExamples(entry, schema) {
  const candidates = entry.frames
    .filter((verdict) => schema.frames.includes(verdict.frame))
    .flatMap(({ frame, count }) =>
      selectFrameExamples(entry, entry.name, frame, EXAMPLE_COUNT).map((example, rank) => ({
        example,
        rank: example.accepted ? -1 : rank,
        weight: count * 4 ** parseFrame(frame).length,
      })),
    )
    .sort((a, b) => a.rank - b.rank || b.weight - a.weight);
  const pickedCount = candidates.filter(({ rank }) => rank < 0).length;
  return candidates.slice(0, Math.max(EXAMPLE_COUNT, pickedCount)).map(({ example }) => example);
}

function renderIdiomTitle(entry, schema) {
  const fixedWords = schema.positions.flatMap(({ alternatives: [{ label, lexeme, form }] }) =>
    lexeme ? [label.startsWith("pp/") && label.split("/")[1], form ?? lexeme] : [],
  );
  return html.b({ class: "idiom", lang: "" }, [entry.name, ...fixedWords].filter(Boolean).join(" "));
}

export function renderSchema(entry, schema) {
  const target = createTarget(entry.name, schema.positions);
  const state = findState(entry.decisions, target);
  const id = `schema:${schema.positions.flatMap((position) => position.alternatives.map(formatAlternative)).sort()}`;
  const selection = {};
  const renderPosition = (position) =>
    html.div(
      getItemAttributes(`${id}:${position.function}:${position.alternatives[0].label}`, "position"),
      html.div(position.alternatives.map((alternative) => renderAlternative(entry, schema, position, alternative))),
      isEditor && renderPositionControls(entry, schema, position, selection),
    );
  return html.article(
    getItemAttributes(id, "schema"),
    html.div(
      { class: "heading" },
      html.span(
        schema.idiom && renderIdiomTitle(entry, schema),
        html.code(
          { class: "name" },
          joinNodes(
            schema.positions.map((item) => html.span(formatPosition(item))),
            " + ",
          ),
          !schema.positions.length && EMPTY_FRAME,
        ),
        schema.subjectless && html.small({ class: "badge" }, "no subject"),
        state && html.small({ class: "badge good" }, "reviewed"),
      ),
      renderBar(schema.share ?? 0),
      html.span(
        { class: "number" },
        renderUsesLink(entry.name, { schema: schema.index }, schema.count),
        html.small(formatPercent(schema.share ?? 0)),
      ),
      renderDecisionControls(target, state, true),
    ),
    renderNote(state),
    schema.positions.map(renderPosition),
    schema.idiom
      ? renderIdiomExamples(entry, schema, id)
      : selectExamples(entry, schema).map((example) => renderExample(example, entry.decisions, id)),
  );
}

/** Return a row for a decision that removed a schema or an example from the entry. */
export function renderRemovedItem(decision, content) {
  const { verb, covers, frame, positions, segments, accepted, note } = decision;
  const controls = renderDecisionControls({ verb, covers, frame, positions, segments }, { accepted, note }, false);
  return html.article(
    getItemAttributes(`removed:${getTargetKey(decision)}`, "removed"),
    html.div({ class: "heading" }, html.span(content), controls),
    renderNote(decision),
  );
}
