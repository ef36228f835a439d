"""The tests inside rule files: the shipped ones, and those in `cases/`, where a new case needs no Python."""

from pathlib import Path

import pytest

import valdsl
from valdsl.dsl.loader import list_shipped_rules, load_rules
from valdsl.matcher import engine
from valdsl.selection import METHOD_CATALOG

CASES = sorted(Path(__file__).with_name("cases").glob("*.vrules"))


@pytest.mark.parametrize("native", [False, True])
@pytest.mark.parametrize("rules", [*CASES, *list_shipped_rules()], ids=lambda rules: Path(rules).stem)
def test_embedded_tests_pass(rules, native, monkeypatch):
    monkeypatch.setattr(engine, "should_run_natively", lambda *_: native)
    result = valdsl.check(rules)
    assert (result.failed, result.unused) == ([], ())
    assert result.passed + result.skipped > 0


@pytest.mark.parametrize("rules", list_shipped_rules())
def test_every_shipped_rule_has_a_test(rules):
    rule_file = load_rules(rules, methods=METHOD_CATALOG)
    tested = {rule_test.rule_index for rule_test in rule_file.tests}
    assert [str(rule.location) for n, rule in enumerate(rule_file.grammar.rules) if n not in tested] == []
