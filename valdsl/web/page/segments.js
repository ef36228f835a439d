// Segmentation of stored examples, as `segment_text` in queries/examples.py does it. Doing it here, only for the
// sentences on the page, saves the report most of its time.
// A segment is plain text, or [text, label]; the predicate's label is null.

import { index } from "valdsl/source.js";

/** Return the span of the occurrence of `word`, such as a reflexive particle, that is nearest to `verbSpan`. */
function findParticle(text, word, verbSpan) {
  const getDistance = ({ start, stop }) => Math.max(start - verbSpan.stop, verbSpan.start - stop);
  return [...text.matchAll(/[\p{L}\p{M}]+/gu)]
    .filter((match) => match[0].toLowerCase() === word)
    .map((match) => ({ label: null, start: match.index, stop: match.index + match[0].length }))
    .reverse()
    .sort((a, b) => getDistance(a) - getDistance(b))[0];
}

/** Return the segments of a row of sql/queries/web/examples.sql. The verb's span wins, and then the narrowest. */
function segmentText({ verb, text, spans: numbers }) {
  const toOffset = (codePointCount) => [...text].slice(0, codePointCount).join("").length;
  const spans = Array.from({ length: numbers.length / 3 }, (_, spanIndex) => {
    const [labelIndex, start, stop] = numbers.slice(3 * spanIndex);
    return { label: index.span_labels[labelIndex] ?? null, start: toOffset(start), stop: toOffset(stop) };
  });
  const verbSpan = spans.find((span) => span.label === null);
  if (verbSpan) {
    verbSpan.stop += text.slice(verbSpan.stop).match(/^\p{Ll}*/u)[0].length; // an ending may be a separate token
    spans.push(
      ...verb
        .toLowerCase()
        .split(" ")
        .slice(1)
        .flatMap((word) => findParticle(text, word, verbSpan) ?? []),
    );
  }
  spans.sort((a, b) => (a.label !== null) - (b.label !== null) || a.stop - a.start - (b.stop - b.start));
  const findSpan = (offset) => spans.find(({ start, stop }) => start <= offset && offset < stop);
  const starts = [...Array(text.length).keys()].filter(
    (offset) => !offset || findSpan(offset) !== findSpan(offset - 1),
  );
  return starts.map((start, segmentIndex) => {
    const [part, span] = [text.slice(start, starts[segmentIndex + 1]), findSpan(start)];
    return span ? [part, span.label] : part;
  });
}

export const getSegments = (example) => (example.segments ??= segmentText(example));
