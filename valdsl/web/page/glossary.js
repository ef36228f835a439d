// Plain-language descriptions of labels, scores, verdicts and gold statuses.

import { html } from "valdsl/dom.js";
import { index } from "valdsl/source.js";
import { formatNumber, formatPercent, formatQuantity, parseFrame } from "valdsl/text.js";

const PHRASE_TYPES = new Map(
  Object.entries({
    np: "noun phrase",
    pp: "prepositional phrase",
    cp: "clause",
    infp: "infinitive",
    adjp: "adjective phrase",
    advp: "adverbial phrase",
    obj: "direct object",
    iobj: "indirect object",
  }),
);
const CASES = new Map(
  Object.entries({
    nom: "nominative",
    gen: "genitive",
    dat: "dative",
    acc: "accusative",
    inst: "instrumental",
    ins: "instrumental",
    loc: "locative",
    voc: "vocative",
  }),
);

/** Return a description of a label in the notation of the shipped rules, or "" for any other. */
export function describeLabel(label) {
  const [, outerLabel, clause] = label.match(/^(.+)\((.+)\)$/) ?? [];
  if (clause) return `${describeLabel(outerLabel) || outerLabel}, as the correlate of ${clause}`;
  if (label === "cp/int") return "indirect question";
  const [type, ...parts] = label.split("/");
  const describePart = (part) => (CASES.has(part) ? `in the ${CASES.get(part)}` : `with “${part}”`);
  return PHRASE_TYPES.has(type) ? [PHRASE_TYPES.get(type), ...parts.map(describePart)].join(" ") : "";
}

const PROBABILITY = {
  name: "likelihood",
  format: formatPercent,
  meaning: "the estimated probability that a dictionary lists the frame",
};
const SIGNIFICANCE = {
  name: "evidence against chance",
  meaning: "−log₁₀ of the probability that errors alone give so many uses: 2 is one chance in a hundred",
};
const SCORE_TYPES = {
  pretrained: PROBABILITY,
  calibrated: PROBABILITY,
  mle: { name: "share of the uses", format: formatPercent, meaning: "the frame’s share of the lemma’s uses" },
  binomial: SIGNIFICANCE,
  arguments_first: SIGNIFICANCE,
  argument_odds: SIGNIFICANCE,
};
const ASSOCIATION = {
  name: "association",
  meaning: "how much more often the frame occurs with this lemma than with others",
};

export const getScoreType = () => ({ format: formatNumber, ...(SCORE_TYPES[index.run.method] ?? ASSOCIATION) });

function describeCutoff(cutoff) {
  const [frameCutoff, pairCutoff, verbCutoff] = index.run.cutoffs.map((count) => formatQuantity(count, "use"));
  return {
    pair: `Too rare to judge: a lemma needs ${pairCutoff} with a frame`,
    frame: `Too rare to judge: a frame needs ${frameCutoff} in the corpus`,
    verb: `Too rare to judge: a lemma needs ${verbCutoff}`,
  }[cutoff];
}

/** Return why the frame of `verdict` is accepted or rejected. `labels` are the lemma's label verdicts. */
export function describeVerdict(verdict, labels = []) {
  const { name, format } = getScoreType();
  const { threshold } = index.run;
  const outcome = verdict.accepted ? "Accepted" : "Rejected";
  const requirement = threshold === null ? "" : ` (${format(threshold)} is required)`;
  const formatScore = (value) =>
    `${value < threshold && format(value) === format(threshold) ? "just under " : ""}${format(value)}`;
  const score = verdict.score === null ? "" : `${name} ${formatScore(verdict.score)}${requirement}`;
  if (verdict.is_decided) return `${outcome} by a decision${score && `; ${score}`}`;
  if (verdict.cutoff) return describeCutoff(verdict.cutoff);
  const adjuncts = labels.filter((row) => row.is_argument === false && parseFrame(verdict.frame).includes(row.label));
  const describeAdjunct = (row) =>
    `${row.label} is probably no argument here${score ? "" : `: ${name} ${formatScore(row.score)}${requirement}`}`;
  const causes = [score, ...(verdict.accepted ? [] : adjuncts.map(describeAdjunct))].filter(Boolean);
  return `${outcome}: ${causes.join("; ") || "its uses count for a frame with fewer labels"}`;
}

export const GOLD_STATUSES = {
  listed: ["good", "The gold has this frame for the lemma."],
  "part of a listed frame": ["good", "The gold has a longer frame with all these labels."],
  "not listed": ["bad", "The gold has the lemma, but not this frame."],
  "out of scope": ["faint", "The frame has a label that the rules do not compare with a gold."],
  learned: ["good", "An accepted frame fills this frame of the gold."],
  rejected: ["bad", "The corpus has this frame of the gold, but it was not accepted."],
  "never seen": ["faint", "No use in the corpus has this frame of the gold."],
};

export function renderGoldStatus(status, prefix = "") {
  const [className, title] = GOLD_STATUSES[status] ?? ["faint"];
  return html.span({ class: className, title }, prefix, status);
}

/** Return the status of `verdict` in each gold that has its lemma. */
export const renderGoldStatuses = (verdict) =>
  verdict.golds.map(
    (status, goldIndex) =>
      status && status !== "verb not listed" && renderGoldStatus(status, `${index.golds[goldIndex]}: `),
  );
