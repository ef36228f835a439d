import pytest
from database.run_factory import add_run, create_cutoff, create_test_method
from hypothesis import given, settings
from hypothesis import strategies as st

from valdsl.dsl.settings import Method

PUBLISHED_COUNTS = {
    ("absolvovat", "N4+do+od"): 2,
    ("absolvovat", "N4+na+v"): 1,
    ("absolvovat", "N4+na"): 1,
    ("absolvovat", "N4+po"): 1,
    ("absolvovat", "N4"): 1,
}
HEIRS = [Method("random", {"seed": 1}), Method("frequency"), Method("entropy")]


def test_published_example_passes_counts_to_subsets(results):
    add_run(
        results,
        PUBLISHED_COUNTS,
        select=create_test_method("binomial", miscue=0.2, confidence=0.95),
        inherit=Method("frequency"),
    )
    assert results.fetch_rows("select heir from inherited where frame = 'N4+na+v'") == [("N4+na",)]
    assert results.fetch_rows("select own, inherited, count from inherited where frame = 'N4+na'") == [(1, 1, 2)]
    assert results.fetch_rows("select frame, count from lexicon") == [("N4", 6)]


def test_entropy_concentrates_counts_unlike_frequency(results):
    counts = {("v", "a+b"): 3, ("v", "a+c"): 3, ("v", "b"): 1, ("v", "c"): 1}
    for heirs in ("frequency", "entropy"):
        add_run(results, counts, heirs, cutoff=create_cutoff(pair=4), inherit=Method(heirs))
    rows = results.fetch_rows("select run, frame, count from lexicon order by all")
    assert rows == [("entropy", "<empty>", 2), ("entropy", "a", 6), ("frequency", "b", 4), ("frequency", "c", 4)]


def test_random_heirs_depend_on_seed_and_not_row_order(results):
    counts = {(f"v{number}", "a+b+c"): 1 for number in range(30)}
    heirs = []
    for seed, order in ((1, counts), (1, dict(reversed(counts.items()))), (2, counts)):
        add_run(results, order, cutoff=create_cutoff(pair=2), inherit=Method("random", {"seed": seed}))
        heirs.append(results.fetch_rows("select verb, heir from inherited where frame = 'a+b+c' order by verb"))
    assert heirs[0] == heirs[1] != heirs[2]
    assert {heir for _, heir in heirs[0]} == {"a+b", "a+c", "b+c"}


def test_random_heirs_are_uniform_and_independent_across_frames(results):
    counts = {(f"v{number}", frame): 1 for number in range(400) for frame in ("a+b", "c+c+d")}
    add_run(results, counts, cutoff=create_cutoff(pair=9), inherit=HEIRS[0])
    heirs_query = "select list(heir order by frame) as heirs from inherited where own > 0 group by verb"
    pairs = results.fetch_rows(f"select heirs, count(*) from ({heirs_query}) group by all order by all")
    assert [heirs for heirs, _ in pairs] == [["a", "c+c"], ["a", "c+d"], ["b", "c+c"], ["b", "c+d"]]
    assert all(70 < count < 130 for _, count in pairs)


def test_rounds_continue_after_length_with_no_frames(results):
    add_run(results, {("v", "a+b+c"): 5, ("v", "a"): 1}, cutoff=create_cutoff(pair=2), inherit=HEIRS[0])
    assert results.fetch_rows("select frame, count from lexicon") == [("a+b+c", 5), ("<empty>", 1)]
    add_run(results, {}, inherit=HEIRS[0])
    assert results.fetch_rows("from inherited") == []


def test_verb_below_cutoff_gets_no_frame(results):
    add_run(results, PUBLISHED_COUNTS | {("rare", "N4"): 4}, cutoff=create_cutoff(verb=5), inherit=HEIRS[0])
    assert results.fetch_rows("select distinct verb from lexicon") == [("absolvovat",)]
    assert results.fetch_rows("select reason from verb_frames where verb = 'rare'") == [("below verb cutoff",)]


frames = st.lists(st.sampled_from("aabcd"), max_size=3).map(lambda labels: "+".join(sorted(labels)) or "<empty>")
count_tables = st.dictionaries(
    st.tuples(st.sampled_from(["u", "v", "not v"]), frames), st.integers(1, 80).map(lambda n: n / 4)
)


@pytest.mark.parametrize("heirs", HEIRS, ids=lambda heirs: heirs.name)
@settings(max_examples=5)
@given(counts=count_tables)
def test_accepted_counts_sum_to_verb_count(shared_results, heirs, counts):
    counts |= PUBLISHED_COUNTS
    tests = [create_test_method(name, direction="accept_frequent") for name in ("t_test", "likelihood_ratio")]
    select = create_test_method("binomial", miscue=0.1)
    add_run(
        shared_results, counts, select=select, compare=tests, compare_cutoffs=(create_cutoff(pair=3),), inherit=heirs
    )
    totals = shared_results.fetch_rows(
        "select verb, sum(count) from inherited where accepted group by statistic, pair_cutoff, verb"
    )
    assert len(totals) == 6 * len({verb for verb, _ in counts} - {"not v"})
    for verb, total in totals:
        assert total == sum(count for (counted_verb, _), count in counts.items() if counted_verb == verb)


@given(st.lists(st.sampled_from(["a", "ab", "b", "ba", "R4(ž)", "ž"]), min_size=1, max_size=4).map(sorted))
def test_without_label_removes_exactly_one_label(shared_results, labels):
    for index, label in enumerate(labels):
        expected = "+".join(labels[:index] + labels[index + 1 :]) or "<empty>"
        assert shared_results.fetch_rows("select without_label(?, ?)", "+".join(labels), label) == [(expected,)]
