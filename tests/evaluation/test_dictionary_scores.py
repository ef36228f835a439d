from itertools import permutations
from statistics import mean

import pytest
from database.run_factory import add_run, create_cutoff, create_test_method, write_gold
from hypothesis import given, settings
from hypothesis import strategies as st

from valdsl.dsl.settings import Method
from valdsl.selection import SELECTION_METHODS
from valdsl.selection.base import SelectionMethod

SLOTS = {"AB": ("a", "b"), "BC": ("b", "c"), "CX": ("c", "x")}
SCOPES = {"frames-np-pp": set("abc"), "frames": set("abcd"), "arguments": set("abcd")}


def is_subframe(frame, slots):
    orders = permutations(slots, len(frame))
    return any(all(label in slot for label, slot in zip(frame, order, strict=True)) for order in orders)


def compute_naive_counts(measure, learned, gold):
    """Return `found`, `wrong` and `expected` for one verb, by trying every permutation of the positions."""
    scope = SCOPES[measure]
    gold = {tuple(sorted(tuple(sorted(scope & set(SLOTS.get(name, name)))) for name in frame)) for frame in gold}
    learned = {frame for frame in learned if set(frame) <= scope}
    if measure == "arguments":
        gold, learned = ({(part,) for frame in side for part in frame} for side in (gold, learned))
    gold = {frame for frame in gold if all(frame)}
    subframe_pairs = {
        (learned_frame, gold_frame)
        for learned_frame in learned
        for gold_frame in gold
        if is_subframe(learned_frame, gold_frame)
    }
    exact_pairs = {
        (learned_frame, gold_frame)
        for learned_frame, gold_frame in subframe_pairs
        if len(learned_frame) == len(gold_frame)
    }
    not_wrong = {learned_frame for learned_frame, _ in (subframe_pairs if measure == "frames" else exact_pairs)}
    return len({gold_frame for _, gold_frame in exact_pairs}), len(learned - not_wrong), len(gold)


def generate_lexicons(labels):
    frame = st.lists(st.sampled_from(labels), max_size=4).map(lambda chosen: tuple(sorted(chosen)))
    return st.lists(st.sets(frame, min_size=1, max_size=15), min_size=3, max_size=3)


def format_rows(lexicon, first_index=0):
    return [
        (f"v{verb}", "+".join(frame) or "<empty>")
        for verb, frames in enumerate(lexicon, first_index)
        for frame in frames
    ]


@settings(max_examples=25)
@given(generate_lexicons("aaabbccdx"), generate_lexicons([*"abcdx", *SLOTS, *SLOTS]))
def test_all_measures_match_naive_scorer(shared_results, learned, gold):
    path = write_gold(shared_results.path.with_name("gold.tsv"), *format_rows(gold))
    counts = dict.fromkeys(format_rows(learned[1:], first_index=1), 1)  # the first verb is not observed
    add_run(shared_results, counts, golds=(path,), slots=SLOTS, scope="[a-d]", whole_frame_scope="[a-c]")
    for measure in SCOPES:
        verbs = [compute_naive_counts(measure, *pair) for pair in zip([(), *learned[1:]], gold, strict=True)]
        verbs = [verb for verb in verbs if verb[2]]
        columns = "verbs, precision, recall, f, pooled_precision, pooled_recall, pooled_f"
        [(verb_count, *scores)] = shared_results.fetch_rows(
            f"select {columns} from evaluation where measure = ?", measure
        )
        assert verb_count == len(verbs)
        if verbs:
            means = map(mean, zip(*(compute_percentages(*verb) for verb in verbs), strict=True))
            assert scores == pytest.approx([*means, *compute_percentages(*map(sum, zip(*verbs, strict=True)))])


def compute_percentages(found, wrong, expected):
    return 100 * found / (found + wrong or 1), 100 * found / expected, 200 * found / (found + wrong + expected)


def test_two_labels_cannot_share_one_slot(results, tmp_path):
    gold = write_gold(tmp_path / "gold.tsv", ("v", "ABC+c+c"))
    add_run(results, {("v", "a+b+c"): 1, ("v", "a+c+c"): 1}, golds=(gold,), slots={"ABC": tuple("abc")})
    assert dict(results.fetch_rows("select frame, gold_status from verb_frames")) == {
        "a+b+c": "not listed",
        "a+c+c": "listed",
    }


COUNTS = {("give", "a+b"): 30, ("give", "a"): 20, ("give", "c"): 10, ("give", "x"): 9, ("give", "d"): 1, ("go", "c"): 5}


@pytest.fixture
def gold(tmp_path):
    return write_gold(tmp_path / "gold.tsv", ("GIVE", "B + a"), ("give", "d"), ("give", "b+c"), ("sit", "<empty>"))


def test_one_row_for_each_gold_measure_statistic_and_cutoff(results, gold, tmp_path):
    other = write_gold(tmp_path / "other.tsv", ("go", "c"))
    verbs = write_gold(tmp_path / "verbs.txt", ("give",), ("unlisted",))
    compared_settings = {
        "compare": (create_test_method("t_test"),),
        "compare_cutoffs": (create_cutoff(pair=15), create_cutoff()),
    }
    add_run(results, COUNTS, golds=(gold, other), calibrate=(gold,), verbs=verbs, **compared_settings)
    assert results.fetch_rows("select count(*) from evaluation") == [(2 * 3 * 2 * 2,)]
    assert results.fetch_rows(
        "select gold, pair_cutoff, round(f), verbs from evaluation where measure = 'frames' and statistic = 'mle'"
    ) == [("gold", 0, 67, 1), ("gold", 15, 50, 1), ("other", 0, None, 0), ("other", 15, None, 0)]


def test_calibration_dictionary_is_stored_and_not_evaluated(results, gold):
    add_run(results, COUNTS, calibrate=(gold,))
    assert results.fetch_rows("select count(*) from dictionary_frames") == [(4,)]
    assert results.fetch_rows("from evaluation") == []
    assert results.fetch_rows("select distinct gold_status from verb_frames") == [(None,)]


def test_views_report_verdicts_and_gold_differences(results, gold):
    add_run(
        results,
        COUNTS,
        golds=(gold,),
        scope="[a-d]",
        select=create_test_method("mle", threshold=0.2),
        cutoff=create_cutoff(pair=2),
    )
    assert results.fetch_rows("select frame, accepted, reason, gold_status from verb_frames order by count desc") == [
        ("a+b", True, "accepted by mle", "listed"),
        ("a", True, "accepted by mle", "part of a listed frame"),
        ("c", False, "rejected by mle", "part of a listed frame"),
        ("x", False, "rejected by mle", "out of scope"),
        ("c", True, "accepted by mle", "verb not listed"),
        ("d", False, "below pair cutoff", "listed"),
    ]
    assert results.fetch_rows("select verb, frame, verb_listed from missing_from_gold") == [("go", "c", False)]
    assert results.fetch_rows("select verb, frame from unseen_in_corpus") == [("give", "b+c"), ("sit", "<empty>")]


def test_decisions_change_the_lexicon_and_not_the_evaluation(results, gold, tmp_path):
    decided = [("give", "b+a", "reject"), ("give", "d", "Accept"), ("sit", "<empty>", "accept")]
    common = {"golds": (gold,), "cutoff": create_cutoff(pair=15)}
    add_run(results, COUNTS, "plain", **common)
    add_run(results, COUNTS, "decided", decisions=write_gold(tmp_path / "mine.tsv", *decided), **common)
    assert results.fetch_rows("select verb, frame, count, decided_by from lexicon where run = 'decided'") == [
        ("give", "a", 20, "statistic"),
        ("give", "d", 1, "user"),
        ("sit", "<empty>", 0, "user"),
    ]
    assert len(results.fetch_rows("select distinct * exclude (run) from evaluation")) == 3
    reasons = results.fetch_rows("select reason from verb_frames where frame = 'a+b' order by run")
    assert reasons == [("rejected by the user",), ("accepted by mle",)]


def test_agreement_scores_each_dictionary_against_the_other(results, tmp_path):
    first_gold = write_gold(tmp_path / "first.tsv", ("v", "AB"), ("v", "d"), ("v", "<empty>"), ("alone", "a"))
    second_gold = write_gold(tmp_path / "second.tsv", ("v", "BC"), ("v", "<empty>"))
    add_run(results, COUNTS, golds=(first_gold, second_gold), slots=SLOTS)
    assert results.fetch_rows(
        "select scored, round(precision), round(recall), verbs from agreement('run') where measure = 'frames'"
    ) == [("first", 67, 100, 1), ("second", 100, 67, 1)]


def select_mapped_frames(context):
    context.connection.execute(
        "create or replace temp table selected_by_mapped as"
        " select run, verb, mapped(run, 'core', frame) as frame, sum(k_x) as count, 1 as score, true as accepted"
        " from contingency where run = ? group by all",
        [context.run],
    )


def test_registered_method_gets_cutoffs_and_evaluation(results, gold, monkeypatch):
    monkeypatch.setitem(SELECTION_METHODS, "mapped", SelectionMethod("mapped", {}, select_mapped_frames))
    maps = {"core": (("a.*", "a+b"), (".*", "d"))}
    add_run(results, COUNTS, golds=(gold,), select=Method("mapped"), maps=maps, cutoff=create_cutoff(pair=6))
    assert results.fetch_rows("select verb, frame, count from lexicon") == [("give", "a+b", 50), ("give", "d", 20)]
    assert results.fetch_rows("select f from verb_evaluation where verb = 'give' and measure = 'frames'") == [(80,)]
    assert results.fetch_rows("select reason from verb_frames where verb = 'go' and frame = 'd'") == [
        ("below pair cutoff",)
    ]
