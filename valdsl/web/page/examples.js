// Sentences with their predicate and its dependents marked.

import { findState, getItemAttributes, getTargetKey, renderDecisionControls, renderNote } from "valdsl/decisions.js";
import { html, showStatus } from "valdsl/dom.js";
import { buildHash } from "valdsl/navigation.js";
import { getSegments } from "valdsl/segments.js";
import { isEditor, loadExamples } from "valdsl/source.js";
import { formatNumber, parseFrame } from "valdsl/text.js";

/** Return the marked sentence. A dependent whose label is not among `labels` is dimmed. */
export function renderSentence(segments, labels) {
  const renderSegment = (segment) => {
    if (!Array.isArray(segment)) return segment;
    const [text, label] = segment;
    if (label === null) return html.b(text);
    return html.mark({ "data-label": label, class: labels.includes(label) ? "own" : "other" }, text);
  };
  return html.span({ class: "sentence", lang: "" }, segments.map(renderSegment));
}

function renderLocation(place) {
  if (!isEditor) return html.small({ class: "location" }, place);
  return (
    place && html.a({ href: buildHash("explain", "", { place }), "data-key": "e", title: `${place} (e)` }, "Analysis")
  );
}

const createTarget = (example) => ({
  verb: example.verb,
  covers: "example",
  frame: example.frame,
  segments: getSegments(example),
});

export const hasDecision = (example, decisions) => findState(decisions, createTarget(example)) !== null;

/** Return the picked examples of a frame, and `count` of the stored ones: its own, or else those of longer frames. */
export function selectFrameExamples({ examples, decisions }, verb, frame, count) {
  const hasFrame = (item) => item.verb === verb && item.frame === frame;
  const containsFrame = (item) =>
    item.verb === verb && parseFrame(frame).every((label) => parseFrame(item.frame).includes(label));
  const stored = examples.some(hasFrame)
    ? examples.filter(hasFrame)
    : examples
        .filter(containsFrame)
        .sort((a, b) => a.frame.length - b.frame.length)
        .slice(0, 2 * count)
        .map((example) => ({ ...example, frame, observed_frame: example.frame }));
  const picked = decisions.filter((item) => item.covers === "example" && item.accepted && hasFrame(item));
  const findPlace = (item) =>
    stored.find((example) => getTargetKey(createTarget(example)) === getTargetKey(item))?.place;
  const undecided = stored.filter((example) => !hasDecision(example, decisions));
  return [...picked.map((item) => ({ ...item, place: findPlace(item) })), ...undecided.slice(0, count)];
}

/** Return an example of `example.frame`. `context` distinguishes its occurrences on one page. */
export function renderExample(example, decisions, context = "") {
  const target = createTarget(example);
  const { frame, segments } = target;
  const state = findState(decisions, target);
  return html.div(
    getItemAttributes(`${context}${getTargetKey(target)}${context ? "" : example.place}`, "example"),
    renderSentence(segments, parseFrame(frame)),
    (example.observed_frame ?? frame) !== frame && html.small(`within ${example.observed_frame}`),
    state && html.small({ class: "badge" }, state.accepted ? "picked" : "dropped"),
    html.span({ class: "tools" }, renderLocation(example.place), renderDecisionControls(target, state, true)),
    renderNote(state),
  );
}

/** Return an element that receives the first example of `verb` with `frame`, once it has loaded. */
export function renderLazyExample(verb, frame) {
  const container = html.span();
  loadExamples(verb, frame).then(
    ([example]) => example && container.append(renderSentence(getSegments(example), parseFrame(frame))),
    (error) => showStatus(error.message, true),
  );
  return container;
}

/** Return `content`, in the editor as a link to the sentences of `verb` that pass `filters`. */
export function renderUsesLink(verb, filters, content, attributes = { "data-key": "s" }) {
  const text = typeof content === "number" ? formatNumber(content) : content;
  if (!isEditor) return html.span({ title: attributes.title }, text);
  return html.a({ href: buildHash("uses", verb, filters), title: "Show the sentences (s)", ...attributes }, text);
}
