"""Every row of a dictionary, verb list or decisions file is used, reported or rejected."""

from dataclasses import replace

import pytest

from valdsl.dictionaries.loader import read_dictionaries, read_dictionary
from valdsl.dsl.loader import load_rules
from valdsl.selection import METHOD_CATALOG
from valdsl.util.errors import DataError


@pytest.fixture
def read_text(tmp_path):
    def read_as(setting, text, rules="g2"):
        path = tmp_path / "input.txt"
        path.write_text(text, "utf-8")
        rule_file = load_rules(rules, methods=METHOD_CATALOG)
        settings = replace(rule_file.settings, **{setting: (path,) if setting == "golds" else path})
        return read_dictionaries(settings, rule_file.grammar)

    return read_as


@pytest.mark.parametrize(
    ("setting", "text", "message"),
    [
        ("golds", "verb\tframe\nuczyć\tsię\tnp/gen\n", ":2: extra cell `np/gen`"),
        ("verbs", "verb\tcount\nuczyć\tsię\t4\n", ":2: extra cell `4`"),
        ("golds", "pić\tnp/acc\nverb\tframe\njeść\tnp/acc\n", ":1: an entry above the header"),
        ("decisions", "pić\tnp/dta\taccept\n", ":1: .*label `np/dta`; did you mean `np/dat`"),
        ("decisions", "pić\tnp/akk\taccept\n", "did you mean `np/acc`"),
        ("decisions", "pić\tnp/acc+pp/z/inzt\treject\n", "did you mean `pp/z/inst`"),
    ],
)
def test_malformed_row_is_rejected(read_text, setting, text, message):
    with pytest.raises(DataError, match=message):
        read_text(setting, text)


@pytest.mark.parametrize(
    ("setting", "text", "message"),
    [
        ("golds", "pić\tnp/acc\ndać\tnp/dativ\niść\tadv\n", ":2: 2 rows with a label that the rules cannot produce"),
        ("verbs", "słowo\nlemat\nzdanie\n", ":1: skipped as a title"),
        ("golds", "pić: pewny: _: : _: {np(str)}\npić: zły: _: : _: {np(dat)}\n", ":2: schemata skipped"),
    ],
)
def test_unused_row_is_reported(read_text, setting, text, message):
    [warning] = read_text(setting, text).warnings
    assert message in warning


def test_decision_may_have_any_label_that_the_rules_produce_or_scope(read_text):
    assert len(read_text("decisions", "iść\tpp/wskroś/gen\taccept\nchcieć\tinfp\taccept\n").decisions) == 2
    assert read_text("decisions", "go\tpp/on+cp/and/or\taccept\n", "ud").decisions
    with pytest.raises(DataError, match="pp/o/akk"):
        read_text("decisions", "prosić\tpp/o/akk\taccept\n", "ud")


def test_concatenated_files_use_their_own_column_order(read_text):
    [gold] = read_text("golds", "verb\tframe\npić\tnp/acc\t# sure\nframe\tverb\nnp/dat\tufać\n").dictionaries
    assert gold.content.entries == [("pić", ("np/acc",)), ("ufać", ("np/dat",))]


def test_walenty_partitive_and_adverbial_positions_have_labels(read_text):
    [gold] = read_text("golds", "nalać: perf: obj{np(part)} + {advp(adl)} + {advp(misc)}\n").dictionaries
    labels = {name: position[0].labels for name, position in gold.content.positions.items()}
    assert labels["np(part)"] == ("np/acc", "np/gen")
    assert "pp/do/gen" in labels["xp(adl)"]
    assert labels["advp(misc)"] == ()


def test_schema_decision_may_have_correlates(read_text):
    header = "verb\tframe\tdecision\tcovers\n"
    assert read_text("decisions", header + "zależeć\t{pp/na/loc(cp/żeby)}\taccept\tschema\n").decisions
    assert read_text("decisions", header + "čekat\t{R4(na)}\taccept\tschema\n", "czech").decisions


def test_position_may_list_alternative_labels(tmp_path):
    path = tmp_path / "gold.tsv"
    path.write_text("verb\tframe\nput\tnp/acc+pp/on|pp/in+?\n", "utf-8")
    positions = read_dictionary(path, {}).positions
    assert {name: argument.labels for name, (argument,) in positions.items()} == {
        "np/acc": ("np/acc",),
        "pp/on|pp/in": ("pp/in", "pp/on"),
        "?": (),
    }
