import pytest

from valdsl.debugging.shadowing import find_shadowed_lines
from valdsl.dsl.loader import load_rules
from valdsl.selection import METHOD_CATALOG
from valdsl.util.resources import RULES_DIRECTORY

HEADER = 'use "tagsets/polish" param on = yes rule NP: [pos = subst] rule V: [pos = fin] cue V:\n'


@pytest.mark.parametrize(
    ("tests", "is_shadowed"),
    [
        (["NP", "NP[case = acc]"], True),
        (["NP[case != nom]", "NP[case = acc and number = pl]"], True),
        (["NP[case = acc]", "NP[case = dat]", "NP[case in (acc, dat)]"], True),
        (["[base ~ /k.*/]", "[every base = kot] if [number = pl]"], True),
        (["NP if [number = pl]", "NP if [number = pl and person = ter]"], True),
        (["NP[case = acc]", "NP"], False),
        (["NP[case = acc]", "NP[case in (acc, dat)]"], False),
        (["NP[every case = acc]", "NP[case = acc]"], False),
        (["NP & ![case = nom]", "NP[case = acc]"], False),
        (["NP[case = acc and number = pl]", "NP[case = acc] & !![number = pl]"], False),
        (["NP if [number = pl]", "NP"], False),
        (["[case = acc]", "NP[case = acc]"], False),
    ],
)
def test_last_line_is_reported_only_if_shadowed(tmp_path, tests, is_shadowed):
    (tmp_path / "r.vrules").write_text(HEADER + "".join(f'{test} -> "x"\n' for test in tests), "utf-8")
    shadowed = find_shadowed_lines(load_rules(tmp_path / "r.vrules", methods=METHOD_CATALOG).grammar.cue)
    assert [line.location.line for line in shadowed] == [len(tests) + 1] * is_shadowed


def test_conditional_line_shadows_nothing(tmp_path):
    (tmp_path / "r.vrules").write_text(HEADER + 'NP -> nothing when $on\nNP -> "x"', "utf-8")
    assert find_shadowed_lines(load_rules(tmp_path / "r.vrules", methods=METHOD_CATALOG).grammar.cue) == []


@pytest.mark.parametrize("path", sorted(RULES_DIRECTORY.glob("*.vrules")), ids=lambda path: path.stem)
def test_shipped_rules_have_no_shadowed_lines(path):
    assert find_shadowed_lines(load_rules(path, methods=METHOD_CATALOG).grammar.cue) == []
