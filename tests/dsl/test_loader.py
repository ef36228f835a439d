"""Loading rule files. In `INVALID_RULES`, `▶` marks the expected error location."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from valdsl.dsl.loader import format_rule_text, is_equivalent_rule_text, load_rules
from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.selection import METHOD_CATALOG
from valdsl.util.errors import RuleError, UsageError
from valdsl.util.resources import RULES_DIRECTORY

INVALID_RULES = {
    "tree: link a to ▶chlid []": "did you mean `child`",
    "tree: link a to ▶" + "child [], " * 20 + "child []": "20 steps at most",
    'clean base from ▶case: /a/ -> "b"': "a base can be taken from `orth`",
    'clean label: /a/ -> ▶"a+b"': "cannot hold `+`",
    'corpus error "x" if ▶[every case = acc]': "about one reading",
    'rule V: [] cue V: add "x" at ▶nowhere if []': "no rule gives a label or mark `nowhere`",
    "let a = [case = ▶akk]": "did you mean `acc`?",
    "let a = [▶cas = acc]": "did you mean `case`?",
    'let a = [▶lemma = "x"]': "did you mean `base`?",
    'let a = [▶word = "x"]': "did you mean `orth`?",
    'let a = [base = ▶"go.*"]': "write `base ~ /go.*/`",
    "let a = [rel = obl▶:arg]": "needs double quotes",
    "cutoff frame ▶> 4": "written with `>=`",
    'rule V: []\ncue V: V ▶[case = acc] -> "a"': "with no space",
    "columns ▶word, tag": "did you mean `orth`?",
    "let noun = [pos = subst]\nrule NP: ▶nuon": "did you mean `noun`?",
    "rule NP: [] []\n  ▶agre number, case": "did you mean `agree`?",
    "▶rul NP: []": "did you mean `rule`?",
    "rule NP: [case = acc\n▶rule PP: []": "`rule` cannot stand here",
    "rule NP: ▶„nie”": "straight double quotes",
    'rule NP: ▶"nie': "not closed",
    "rule NP: [case = acc ▶and": "ends too early",
    "rule NP: ▶[]* []?": "can match nothing",
    "rule NP: []▶{101}": "100 at most",
    "rule NP: []▶{3,2}": "no less than the least",
    "rule NP: ([]{100})▶{100}": "more than 5000 parts",
    "rule NP: a:[] keep ▶b []": "no item labelled `b`",
    "rule NP: ▶a:(b:[] [])": "takes one label",
    "rule NP: [] [] agree ▶base": "can agree",
    "rule NP: [] [] agree case, gender ▶agree case, gender, person": "combinations of values",
    "rule NP: a:[] ▶remove a": "only a `match`",
    "rule NP: prep:[]\nrule X: NP[▶prp.base = w]": "did you mean `prep`?",
    "rule NP: [base ~ ▶/(/]": "not valid",
    "rule NP: !(▶[] [])": "test on one item",
    "let a = b\nlet b = ▶a\nrule X: a": "in terms of itself",
    "let a = []\nlet ▶a = []": "already defined, on line 2",
    "let ▶clause = []": "is a keyword",
    'rule V: []\ncue V: [] -> ▶"np/{kase}"': "did you mean `case`?",
    'rule V: []\ncue V: [] -> ▶"a+b"': "joins the labels",
    'rule V: []\ncue V: [] -> ▶"np/{case"': "do not pair up",
    "select ▶binomal": "did you mean `binomial`?",
    "select binomial(▶misque = 0.1)": "did you mean `miscue`?",
    "select binomial(confidence = ▶99)": "between 0.5 and 1",
    "cutoff ▶frames >= 3": "did you mean `frame`?",
    "cutoff pair >= ▶-1": "from 0",
    "cutoff pair >= ▶$least": "no parameter",
    "param p = ▶maybe\nrule X: [] when $p": "`yes` or `no`",
    'use ▶"nowhere"': "no such rule file",
    'use ▶"rules.vrules"': "using itself",
    '▶test "kot"': "follows no rule",
    "tree:\n▶rule X: []": "builds no phrases",
}


def load_text(directory, text, **overrides):
    path = directory / "rules.vrules"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_rules(path, overrides, methods=METHOD_CATALOG)


@pytest.mark.parametrize(("text", "cause"), INVALID_RULES.items())
def test_error_reports_location_and_cause(tmp_path, text, cause):
    text = 'use "tagsets/polish"\n' + text
    before = text.partition("▶")[0].split("\n")
    with pytest.raises(RuleError) as error:
        load_text(tmp_path, text.replace("▶", ""))
    assert cause in error.value.cause
    assert (error.value.location.line, error.value.location.column) == (len(before), len(before[-1]) + 1)
    assert str(error.value).endswith("\n    " + " " * len(before[-1]) + "^")


@pytest.mark.parametrize("text", ["rule X: " + "!" * 5000 + "[]", "let a = [" + "not " * 5000 + "base = a]"])
def test_deep_nesting_is_rejected(tmp_path, text):
    with pytest.raises(RuleError, match="nested more than"):
        load_text(tmp_path, text)


def test_exponential_name_expansion_is_rejected(tmp_path):
    lets = "".join(f"let a{n + 1} = a{n} a{n}\n" for n in range(40))
    with pytest.raises(RuleError, match="more than 5000 parts"):
        load_text(tmp_path, f"let a0 = []\n{lets}rule X: a40")


def test_non_utf8_file_is_rejected_with_line(tmp_path):
    with pytest.raises(RuleError, match="save the file as UTF-8") as error:
        load_text(tmp_path, '# one\nrule X: "się"'.encode("cp1250"))
    assert error.value.location.line == 2


def test_whitespace_and_settings_do_not_change_grammar(tmp_path):
    text = (RULES_DIRECTORY / "g2.vrules").read_text("utf-8")
    reformatted = "\ufeff\n\n" + "".join(f"\t{line}\u00a0 \r\n" for line in text.splitlines()) + "cutoff pair >= 7"
    assert repr(load_text(tmp_path, reformatted).grammar) == repr(load_rules("g2", methods=METHOD_CATALOG).grammar)


def test_parameters_and_later_statements_override(tmp_path):
    rules = load_text(
        tmp_path, 'use "g2"\nparam pair_cutoff = 3\nselect mle(0.5)\ngold "a.tsv"', frame_cutoff="2 per million"
    )
    settings = rules.settings
    assert (settings.cutoff.pair.resolve_count(10**7), settings.cutoff.frame.resolve_count(10**7)) == (3, 20)
    assert (settings.select.options, settings.golds) == ({"threshold": 0.5}, (tmp_path / "a.tsv",))
    with pytest.raises(UsageError, match="did you mean `pair_cutoff`"):
        load_rules("g2", {"pair_cutof": "1"}, methods=METHOD_CATALOG)


def test_g1_cutoffs_match_paper_at_its_corpus_size():
    cutoff = load_rules("g1", methods=METHOD_CATALOG).settings.cutoff
    assert (cutoff.frame.resolve_count(15_000_000), cutoff.pair.resolve_count(15_000_000)) == (400, 10)


WORDS = [
    (path.parent, " ".join(line.partition("#")[0] for line in path.read_text("utf-8").splitlines()).split())
    for path in map(
        Path,
        [
            RULES_DIRECTORY / "g2.vrules",
            RULES_DIRECTORY / "polish/2005-phrases.vrules",
            RULES_DIRECTORY / "polish/2005-cues.vrules",
        ],
    )
]
REPLACEMENT_TOKENS = sorted(
    {word for _, words in WORDS for word in words} | set('[](){}|&!*?:,."/$=~^\\\0') | {"1e999", "tree:"}
)


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 3), st.sampled_from(["", *REPLACEMENT_TOKENS])), max_size=2)
)
def test_mutated_rules_load_or_raise_rule_error(tmp_path, edits):
    words = [word for _, words in WORDS[1:] for word in words]
    for index, length, replacement in edits:
        words[index % len(words) : index % len(words) + length] = [replacement]
    text = " ".join(words).replace('"../', '"').replace('"dictionaries', '"polish/dictionaries')
    try:
        compiled = CompiledGrammar(load_text(tmp_path, text).grammar)
    except RuleError as error:
        assert edits and error.location.line >= 1
    else:
        assert len(compiled.program.rules) == len(compiled.grammar.rules)


def test_parent_of_symlink_resolves_as_in_shell(tmp_path):
    (tmp_path / "data" / "texts").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "data" / "texts")
    (tmp_path / "rules.vrules").write_text('corpus "link/../corpus.txt"')
    (corpus_path,) = load_rules(tmp_path / "rules.vrules", methods=METHOD_CATALOG).corpus
    assert corpus_path.resolve() == (tmp_path / "data" / "corpus.txt").resolve()


def test_error_in_shipped_file_reports_its_location(tmp_path):
    with pytest.raises(RuleError, match=r"czech.vrules:\d+:\d+"):
        load_text(tmp_path, 'use "czech"\nlet predicate = [] []\n')


@pytest.mark.parametrize("rules", ["czech", "ud"])
def test_rule_text_is_equivalent_after_comment_edit_in_used_files(tmp_path, rules):
    rule_file = load_text(tmp_path, f'use "{rules}"\n')
    stored_text = format_rule_text(rule_file).replace(" ----\n", " ----\n# an old comment\n")
    assert is_equivalent_rule_text(stored_text, rule_file, {}, METHOD_CATALOG)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("rule V: []", "# verbs\nrule V:\n  []", True),
        ("rule V: []", 'rule V: []\ntest "a"', True),
        ('"a"', '"b"', False),
        ('"optional"', '"other"', False),
        ("= no", "= yes", False),
        ("mle(0.5)", "mle(0.4)", False),
        ("extra", "renamed", False),
    ],
)
def test_rule_text_equivalence_depends_on_compiled_rules(tmp_path, old, new, expected):
    text = 'param extra = no\nrule V: []\ncue V:\n[] -> "a"\n[] -> "optional" when $extra\nselect mle(0.5)\n'
    rule_file = load_text(tmp_path, text.replace(old, new))
    assert is_equivalent_rule_text(text, rule_file, {"extra": "yes"}, METHOD_CATALOG) is expected


@pytest.mark.parametrize("name", ["analyzer", "subject", "aspect", "label", "error", "dependents", "frames", "left"])
def test_contextual_keywords_are_valid_names(tmp_path, name):
    text = f"""
        set {name} = (a, b)
        let {name} = [base in {name}]
        rule V: "a" {name} "b" {name}:{name}
          {name} "c"
        cue V:
          [has {name}] -> "a"
          {name} -> "{{{name}.base}}"
    """
    assert len(load_text(tmp_path, text).grammar.rules[0].pattern.parts) == 6
    assert load_text(tmp_path, f"rule {name}: []\nrule V: [] {name}").grammar.rules[0].name == name


@pytest.mark.parametrize(("separator", "analyzer"), [("\n", "morfeusz"), ("\n", "spacy:a/b"), ("\n  ", "spacy:a")])
def test_analyzer_statement_ends_pattern(tmp_path, separator, analyzer):
    assert load_text(tmp_path, f'rule V: []{separator}analyzer "{analyzer}"').analyzer == analyzer
