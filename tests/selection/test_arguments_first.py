import math

import pytest
from scipy.stats import binom


def test_adjunct_is_removed_and_count_passes_to_subframe(run_clauses):
    clauses = [("read", ["acc"])] * 30 + [("read", ["acc", "in"])] * 10 + [("read", ["either"])] * 4
    clauses += [("live", ["in"])] * 30 + [("live", ["acc", "in"])] + [("sleep", [])] * 20 + [("sleep", ["in"])] * 5
    with run_clauses(clauses, "select arguments_first(miscue = 0.02)") as results:
        lexicon = results.lexicon.select("verb, frame, count").fetchall()
        [(sure, cues, score)] = results.sql(
            "select sure, sure_cues, score from label_verdicts where verb = 'live' and label = 'in'"
        ).fetchall()
        assert results.sql("select threshold from thresholds").fetchall() == [(2,)]
    assert lexicon == [("live", "in", 31), ("read", "acc", 42), ("sleep", "<empty>", 25)]
    assert (sure, cues, score) == (31, 31, pytest.approx(-math.log10(binom.sf(30, 31, 0.3))))
