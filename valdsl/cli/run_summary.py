"""Print the summary at the end of `valdsl run`."""

from collections import defaultdict

import valdsl
from valdsl.api.results import Results
from valdsl.cli.output import NumericCell, print_table, print_text
from valdsl.database.connection import IN_MEMORY
from valdsl.queries.summaries import FrameCounts, RunSummary, TreebankScore
from valdsl.util.text import format_quantity

_MAX_VERBS = 10
_MAX_FRAMES_PER_VERB = 4
# A first run uses the bundled sample. These limits keep its summary within 24 lines.
_MAX_SAMPLE_VERBS = 5
_MAX_SAMPLE_SCORES = 6


def print_summary(results: Results) -> None:
    summary = valdsl.summarize_run(results, limit=_MAX_VERBS)
    sizes = (
        format_quantity(summary.token_count, "token"),
        format_quantity(summary.sentence_count, "sentence"),
        format_quantity(round(summary.observation_count), "observation"),
    )
    print_text(f"Run {results.run}: {', '.join(sizes)}")
    for reason, count in summary.skipped_counts.items():
        print_text(f"  skipped {reason}: {count:,}")
    print_text()
    _print_lexicon(summary)
    if summary.frame_counts:
        _print_frame_counts(summary.frame_counts)
    _print_treebank_evaluation(summary.treebank_evaluation)
    if summary.evaluation:
        _print_evaluation(summary)
    if results.file.path != IN_MEMORY:
        print_text(f"\nThe results are in {results.file.path}: see `valdsl show VERB`, `export`, `sql` and `report`.")


def _print_lexicon(summary: RunSummary) -> None:
    if not summary.observation_count:
        print_text(
            "The lexicon is empty: the rules found no clause with a verb. `valdsl hits` shows what they matched."
        )
        return
    if not summary.top_verbs:
        print_text("The lexicon is empty: no frame passed the cutoffs and the statistic.")
        return
    rows = [(verb, _format_frames(frames)) for verb, frames in summary.top_verbs.items()]
    if summary.is_sample:
        rows = rows[:_MAX_SAMPLE_VERBS]
    verb_count = summary.lexicon_verb_count
    title = f"Lexicon: {format_quantity(summary.lexicon_frame_count, 'frame')} of {format_quantity(verb_count, 'verb')}"
    print_table(["verb", "frames (count)"], rows, title + ("; the commonest" if verb_count > len(rows) else ""))


def _format_frames(frames: list[tuple[str, int]]) -> str:
    text = ", ".join(f"{frame} ({count})" for frame, count in frames[:_MAX_FRAMES_PER_VERB])
    return f"{text}, …" if len(frames) > _MAX_FRAMES_PER_VERB else text


def _print_frame_counts(counts: FrameCounts) -> None:
    line = f"{format_quantity(counts.occurrence_count, 'occurrence')} of {format_quantity(counts.verb_count, 'verb')}"
    if counts.verb_cutoff > 1:
        line += f", {counts.tested_verb_count:,} of them seen {counts.verb_cutoff} or more times"
    quantities = (
        format_quantity(counts.observed_frame_count, "observed frame"),
        format_quantity(counts.surviving_frame_count, "surviving frame"),
        format_quantity(counts.frame_class_count, "frame class"),
    )
    print_text(f"\n{line}\n{', '.join(quantities)}")


def _print_treebank_evaluation(scores: list[TreebankScore]) -> None:
    """Print the results table of Sarkar & Zeman (2000) for each treebank."""
    rows_by_title = defaultdict(list)
    for score in scores:
        legend = f"{score.dependent_count:,} marked words; * is the selected statistic"
        title = f"Arguments and adjuncts in {score.gold} ({legend})"
        percentages = (score.precision, score.recall, score.f, score.unknown_percent)
        cells = [NumericCell(f"{round(percentage, 1):g}") for percentage in percentages]
        rows_by_title[title].append([score.statistic + " *" * score.selected, *cells])
    for title, rows in rows_by_title.items():
        print_text()
        print_table(["statistic", "precision", "recall", "F", "% unknown"], rows, title)


def _print_evaluation(summary: RunSummary) -> None:
    scores, legend = summary.evaluation, "means over verbs; * is the selected statistic"
    if summary.is_sample and len(scores) > _MAX_SAMPLE_SCORES and not all(score.selected for score in scores):
        scores = [score for score in scores if score.selected]
        legend += "; `valdsl tables` shows the others"
    columns = ["gold", "measure", "statistic", "precision", "recall", "F", "verbs"]
    has_unobserved_verbs = any(score.verb_count != score.observed_verb_count for score in scores)
    rows = []
    for score in scores:
        statistic = score.statistic + " *" * score.selected
        row = [score.gold, score.measure, statistic, score.precision, score.recall, score.f, score.verb_count]
        rows.append([*row, score.observed_f, score.observed_verb_count] if has_unobserved_verbs else row)
    if has_unobserved_verbs:
        columns += ["observed F", "observed verbs"]
    print_text()
    print_table(columns, rows, f"Evaluation ({legend})")
