import math
from decimal import Decimal, localcontext

import pytest
from database.run_factory import add_run, create_cutoff, create_test_method
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import special, stats

from valdsl.dsl.settings import Method
from valdsl.selection import SELECTION_METHODS

cells = st.one_of(st.integers(0, 3), st.integers(0, 2000), st.integers(0, 5 * 10**9))
rates = st.sampled_from([1e-12, 1e-6, 2**-7, 0.05, 0.3, 0.5, 0.97, 1 - 1e-9])


def fetch_ln_tail(results, k, n, p):
    return results.fetch_rows("select ln_binomial_tail(k, n, p) from (select ? as k, ? as n, ?::double as p)", k, n, p)[
        0
    ][0]


@given(cells, cells, rates)
def test_binomial_tail_matches_scipy(shared_results, k, other_count, p):
    expected = stats.binom.sf(k - 1, k + other_count, p)
    assert math.exp(fetch_ln_tail(shared_results, k, k + other_count, p)) == pytest.approx(
        expected, rel=1e-6, abs=1e-250
    )


@given(cells, rates, st.floats(-12, 12), st.booleans())
@example(5 * 10**9, 0.5, 0.0, False)
@example(5 * 10**9, 2**-7, 1.0, False)
def test_binomial_tail_near_mean_and_for_fractional_counts(shared_results, n, p, deviations, is_integer):
    k = min(max(n * p + deviations * math.sqrt(n * p * (1 - p)), 0.001), n + 1)
    k = math.ceil(k) if is_integer else k
    expected = special.betainc(k, n + 2 - k, p)
    assert math.exp(fetch_ln_tail(shared_results, float(k), n + 1, p)) == pytest.approx(expected, rel=1e-6, abs=1e-250)


def test_log_tail_does_not_underflow(shared_results):
    expected = special.logsumexp(stats.binom.logpmf(range(4000, 5001), 5000, 0.01))
    assert fetch_ln_tail(shared_results, 4000, 5000, 0.01) == pytest.approx(expected, rel=1e-10)


def compute_exact_g2(a, b, c, d):
    """Use 60 digits: SciPy's doubles lose precision where counts are large and nearly proportional."""
    with localcontext(prec=60):
        margins = [(a, a + b, a + c), (b, a + b, b + d), (c, c + d, a + c), (d, c + d, b + d)]
        total = Decimal(a + b + c + d)
        return float(2 * sum(cell * (cell * total / (row * column)).ln() for cell, row, column in margins if cell))


@given(cells, cells, cells, cells)
@example(10**9, 3 * 10**9, 10**9 + 50_000, 3 * 10**9)
@example(5, 0, 0, 7)
def test_t_score_and_g2_match_reference_values(shared_results, a, b, c, d):
    [(t, g2)] = shared_results.fetch_rows(
        "select t_score(a, n, c, m), signed_g2(a, n, c, m) from (select ? as a, ? as n, ? as c, ? as m)",
        *(a, a + b, c, c + d),
    )
    if not a + b or not c + d:
        assert (t, g2) == (0, 0)
        return
    x, y = a / (a + b), c / (c + d)
    assert g2 == pytest.approx(math.copysign(compute_exact_g2(a, b, c, d), x - y), rel=1e-7, abs=1e-7)
    if a + c and b + d:
        table = [[float(a), float(b)], [float(c), float(d)]]
        scipy_g2 = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
        assert abs(g2) == pytest.approx(scipy_g2, rel=1e-6, abs=1e-4)
    if a * b or c * d:
        spread_x, spread_y = math.sqrt(a * b) / (a + b), math.sqrt(c * d) / (c + d)
        welch = stats.ttest_ind_from_stats(x, spread_x, a + b, y, spread_y, c + d, equal_var=False)
        assert t == pytest.approx(welch.statistic, rel=1e-6, abs=1e-6)
    else:
        assert t == pytest.approx((x - y) * math.sqrt(a + b + c + d))


def compute_critical_score(call):
    return SELECTION_METHODS[call.name].compute_critical_score(call.options)


@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.99, 1 - 1e-9])
def test_critical_scores_match_scipy_quantiles(confidence):
    assert compute_critical_score(create_test_method("t_test", confidence=confidence)) == pytest.approx(
        -stats.norm.ppf(confidence)
    )
    frequent = create_test_method("likelihood_ratio", confidence=confidence, direction="accept_frequent")
    assert compute_critical_score(frequent) == pytest.approx(stats.chi2.ppf(confidence, 1))


COUNTS = {
    ("give", "a+b"): 60,
    ("give", "a"): 39,
    ("give", "c"): 1,
    ("not give", "c"): 20,
    ("go", "c"): 50,
    ("go", "a"): 30,
}


def fetch_accepted(results, statistic):
    rows = results.fetch_rows("select verb, frame from selections where statistic = ? and accepted", statistic)
    return {f"{verb} {frame}" for verb, frame in rows}


def test_negated_verb_is_counted_separately(results):
    add_run(results, COUNTS, select=create_test_method("binomial", miscue=0.1))
    rows = results.fetch_rows(
        "select verb, negated, k_x, n_x, k_y, n_y from contingency where frame = 'c' order by all"
    )
    assert rows == [("give", False, 1, 100, 70, 100), ("give", True, 20, 20, 51, 180), ("go", False, 50, 80, 21, 120)]
    assert results.fetch_rows("select mle, binomial_p from statistics where verb = 'give' and k_x = 1") == [
        (0.01, pytest.approx(stats.binom.sf(0, 100, 0.1)))
    ]


def test_each_test_and_direction_accepts_expected_frames(results):
    frequent = create_test_method("t_test", direction="accept_frequent")
    compared = (
        create_test_method("mle"),
        create_test_method("t_test"),
        frequent,
        create_test_method("likelihood_ratio"),
        create_test_method("binomial"),
    )
    add_run(results, COUNTS, select=create_test_method("binomial"), compare=compared)
    not_rare = {"give a+b", "give a", "go c", "go a"}
    assert fetch_accepted(results, "mle") == not_rare | {"give c"}
    assert fetch_accepted(results, "binomial") == fetch_accepted(results, "t_test") == not_rare
    assert fetch_accepted(results, "likelihood_ratio") == not_rare
    assert fetch_accepted(results, "t_test(direction = accept_frequent)") == {"give a+b", "go c"}
    assert results.fetch_rows("select count(*) from lexicon") == [(4,)]


@pytest.mark.parametrize(
    ("cutoffs", "expected_rejected", "reason"),
    [
        (create_cutoff(pair=39), {"give c", "go a"}, "below pair cutoff"),
        (create_cutoff(frame=70), {"give a+b", "give a", "go a"}, "below frame cutoff"),
        (create_cutoff(verb=100), {"go a", "go c"}, "below verb cutoff"),
    ],
)
def test_cutoff_rejects_frames_with_reason(results, cutoffs, expected_rejected, reason):
    add_run(results, COUNTS, cutoff=cutoffs)
    rows = results.fetch_rows("select verb || ' ' || frame, reason from verb_frames where not accepted")
    assert dict(rows) == dict.fromkeys(expected_rejected, reason)
    assert len(fetch_accepted(results, "mle")) == 5 - len(expected_rejected)


@pytest.mark.parametrize("inherit", [None, "frequency"])
@pytest.mark.parametrize("miscue", ["by_frame", "by_label"])
def test_estimated_miscue_rates_reject_adjunct(results, miscue, inherit):
    counts = {(f"v{number}", "place"): 50 for number in range(20)} | {("live", "place"): 600}
    counts |= {(f"v{number}", "<empty>"): 950 for number in range(20)} | {("live", "<empty>"): 400}
    heirs = Method(inherit) if inherit else None
    add_run(
        results,
        counts,
        select=create_test_method("binomial", miscue=miscue),
        compare=(create_test_method("binomial"),),
        inherit=heirs,
    )
    assert results.fetch_rows("select verb from lexicon where frame = 'place'") == [("live",)]
    assert len(results.fetch_rows("from selections where frame = 'place' and accepted and not selected")) == 21
    assert results.fetch_rows("select distinct round(miscue, 3) from statistics where frame = 'place'") == [(0.05,)]
