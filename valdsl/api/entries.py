"""Look up lemmas, frames, labels and uses in a run. A limit of None means no limit."""

from collections.abc import Sequence
from unicodedata import normalize

from valdsl.api.results import Results
from valdsl.queries import entries
from valdsl.queries.examples import UsePage
from valdsl.queries.examples import list_uses as list_verb_uses
from valdsl.queries.full_entries import FullEntry, load_full_entries
from valdsl.queries.lookup import find_frame, find_label, find_verb


def load_entry(results: Results, lemma: str, *, fillers: int | None = 8, examples: int = 2) -> FullEntry:
    """Return the entry of `lemma`, with `fillers` fillers for each label and `examples` examples for each schema.

    A lemma with no accepted frame has no schemata.
    """
    counts = find_verb(results.file, results.run, lemma)
    matches = load_entries(results, [counts.verb], fillers=fillers, examples=examples)
    return matches[0] if matches else FullEntry(counts.verb, counts.affirmative, [], (), [])


def load_entries(
    results: Results, lemmas: Sequence[str] | None = None, *, fillers: int | None = 8, examples: int = 2
) -> list[FullEntry]:
    """Return the entries of `lemmas`, or all of the run, sorted by lemma. Lemmas are matched exactly."""
    return load_full_entries(results.file, results.run, lemmas, fillers, examples)


def verb_entry(
    results: Results,
    verb: str,
    *,
    frame: str | None = None,
    label: str | None = None,
    rejected: int | None = None,
    examples: int = 2,
) -> entries.VerbEntry:
    """Return the accepted frames of `verb` and its `rejected` most frequent rejected ones.

    With `frame` return only that one, and with `label` only those that have it.
    """
    return entries.load_verb_entry(results.file, results.run, verb, frame, label, rejected, examples)


def frame_entry(
    results: Results, frame: str, *, accepted: int | None = None, rejected: int | None = None, examples: int = 2
) -> entries.FrameEntry:
    """Return the verbs for which `frame` was accepted and those for which it was rejected, most frequent first."""
    return entries.load_frame_entry(results.file, results.run, frame, accepted, rejected, examples)


def label_entry(results: Results, label: str, *, limit: int | None = None, examples: int = 2) -> entries.LabelEntry:
    """Return the verbs that have `label` in an accepted frame, by the number of their uses with it."""
    return entries.load_label_entry(results.file, results.run, label, limit, examples)


def list_uses(
    results: Results,
    lemma: str,
    *,
    frame: str | None = None,
    label: str | None = None,
    filler: str | None = None,
    offset: int = 0,
    limit: int | None = None,
) -> UsePage:
    """Return the affirmative uses of `lemma` in corpus order.

    Optionally keep those with exactly `frame`, or with a dependent that has `label` and the head lemma `filler`.
    """
    file, run = results.file, results.run
    return list_verb_uses(
        file,
        run,
        find_verb(file, run, lemma).verb,
        frames=[] if frame is None else [find_frame(file, run, frame)],
        label=None if label is None else find_label(file, run, label),
        filler=filler and normalize("NFC", filler),
        offset=offset,
        limit=limit,
    )
