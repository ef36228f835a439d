"""Random grammars on random sentences: the VM, interpreted and compiled, must agree with the naive matcher."""

import runpy
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from valdsl.corpus.blocks import Reading, Token
from valdsl.corpus.shard import build_shard
from valdsl.dsl.loader import load_rules
from valdsl.extraction.cues import extract_cues
from valdsl.matcher.caches import MatcherCache
from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.matcher.engine import run_matcher
from valdsl.matcher.vm import tables
from valdsl.matcher.vm.tables import WATCH_MATCHES
from valdsl.selection import METHOD_CATALOG

naive = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("naive_matcher.py"))))

# Forty cases make the agreement tuples span two machine words; sentences use the first and the last.
PREAMBLE = f"""
tagset t:
  attribute number: sg, pl
  attribute case: {", ".join(f"c{n}" for n in range(40))}
  class a, n: number, case
  class p: case
  class v
rule A: x:"never" y:"never"
rule B: "never"
match marker: x:"never" mark x m
"""
TAGS = [f"{pos}:{number}:{case}" for pos in "an" for number in ("sg", "pl") for case in ("c0", "c39")]
TAGS += ["p:c0", "p:c39", "v", "n:sg.pl:c0", ""]
CONDITIONS = ["pos = a", "pos = n", "pos != v", "case = c0", "pos in (a, p) or number = pl", "base = b1"]
CONDITIONS += ["orth ~ /[wW]/ and not case = c39"]

brackets = st.builds("[{} {}]".format, st.sampled_from(["", "", "every", "chosen"]), st.sampled_from(CONDITIONS))
atoms = brackets | st.sampled_from(
    [
        "[]",
        "[]",
        "A",
        "B",
        '"w"',
        "edge",
        "[has m]",
        "A[x.pos = n]",
        "any[number = sg]",
        "[chosen]",
        "B[every case = c0]",
    ]
)
item_tests = atoms | st.one_of(
    st.builds("!{}".format, atoms),
    st.builds("({} & {})".format, atoms, atoms),
    st.builds("({} | {})".format, atoms, atoms),
)
repeats = st.sampled_from(["", "", "?", "*", "+", "{1,2}"])
items = st.builds("{}{}{}".format, st.sampled_from(["", "y:", "head:"]), item_tests, repeats)
groups = st.builds("({} {} | {}){}".format, items, item_tests, item_tests, repeats)
sequences = st.lists(items | groups, max_size=2).map(" ".join)


@st.composite
def generate_rule(draw):
    rule_header = draw(st.sampled_from(["rule A", "rule B", "clause B", "match r"]))
    text = f"{rule_header}: {draw(sequences)} x:{draw(item_tests)} {draw(sequences)}"
    for side in ("after", "before"):
        if draw(st.integers(0, 3)) == 0:
            text += f" {side} {draw(items)} {draw(item_tests)}?"
    agreements = ["", "agree number, case", "agree case", "agree number without pruning"]
    actions = ["", "mark x m", f"keep x {draw(item_tests)}", f"drop x {draw(item_tests)}"]
    actions += ["remove x" if rule_header == "match r" else "repeat"]
    if "y:" in text:
        agreements += ["agree case between x, y agree number"]
        actions += ["link y.x = x"]
    return f"{text} {draw(st.sampled_from(agreements))} {draw(st.sampled_from(actions))}"


readings = st.builds(Reading, st.sampled_from(["b1", "b2"]), st.sampled_from(TAGS), st.booleans())
tokens = st.builds(
    lambda *arguments: Token(*arguments),
    st.sampled_from(["w", "W", "z"]),
    st.lists(readings, min_size=1, max_size=4, unique=True).map(tuple),
)
corpora = st.lists(st.lists(tokens, min_size=1, max_size=7), min_size=2, max_size=5)


def build_nodes(grammar, sentence, offset):
    nodes = []
    for index, token in enumerate(sentence, offset):
        word = {"orth": token.orth, "lower": token.orth.lower(), "rel": token.relation}
        expanded = [
            {**word, **features, "base": reading.base, "chosen": reading.chosen}
            for reading in token.readings
            for features in grammar.tagsets.decode_tag(reading.tag)
        ]
        numbered = [{**reading, "number_in_word": n} for n, reading in enumerate(expanded)]
        nodes.append(naive.Node("word", index, numbered, index, index))
    for node, token in zip(nodes, sentence, strict=True):
        node.parent = nodes[token.head - 1] if token.head > 0 else None
    return nodes


@pytest.mark.parametrize("native", [False, True])
@settings(max_examples=250, suppress_health_check=list(HealthCheck))
@given(st.lists(generate_rule(), min_size=1, max_size=3), corpora)
def test_matches_and_pruning_equal_oracle(tmp_path, native, rule_texts, sentences):
    (tmp_path / "r.vrules").write_text(PREAMBLE + "\n".join(rule_texts))
    assert_matches_equal_oracle(tmp_path / "r.vrules", sentences, native)


def build_padding_rule(index):
    """Return a rule that never matches, and whose predicate bits fill a word of each bit set."""
    tests = " & ".join(f'!"p{index}_{bit}"' for bit in range(64))
    return f'match padding: {tests} & "never"'


@settings(max_examples=100, suppress_health_check=list(HealthCheck))
@given(st.lists(generate_rule(), min_size=2, max_size=3), corpora)
def test_matches_equal_oracle_with_dead_words_and_executed_forks(tmp_path, monkeypatch, rule_texts, sentences):
    monkeypatch.setattr(tables, "MAX_SUCCESSORS", 2)
    padded_rules = [f"{text}\n{build_padding_rule(index)}" for index, text in enumerate(rule_texts)]
    (tmp_path / "r.vrules").write_text(PREAMBLE + "\n".join(padded_rules))
    assert_matches_equal_oracle(tmp_path / "r.vrules", sentences, native=True)


def test_detached_clause_reads_link_to_node_that_later_rule_changed(tmp_path):
    rules = [
        'match r: x:"w" y:"z" link y.x = x',
        'clause B: "z"',
        "match reader: [x.case = c0]",
        build_padding_rule(0),
        'match writer: x:"w" mark x m',
    ]
    (tmp_path / "r.vrules").write_text(PREAMBLE + "\n".join(rules))
    sentence = [Token(form, (Reading("b1", "n:sg:c0", True),)) for form in "wz"]
    assert_matches_equal_oracle(tmp_path / "r.vrules", [sentence], native=False)


def assert_matches_equal_oracle(path, sentences, native):
    grammar = load_rules(path, methods=METHOD_CATALOG).grammar
    watch = dict.fromkeys(range(len(grammar.rules)), WATCH_MATCHES)
    result = run_matcher(CompiledGrammar(grammar), build_shard(sentences), watch, native)
    expected, offset = [], 0
    for sentence in sentences:
        nodes = build_nodes(grammar, sentence, offset)
        expected += naive.match_sentence(grammar, nodes)[0]
        offset += len(sentence)
    assert sorted(result.events[["rule", "first", "last", "token"]].tolist()) == sorted(expected)
    for node in nodes:
        survivors = [number for number, (_, is_live) in enumerate(result.get_readings(node.token)) if is_live]
        assert survivors == [reading["number_in_word"] for reading in node.readings]


dependent_tests = item_tests | st.sampled_from(
    ["[]", "A", "B", "[has m]"]
    + [form.format(condition) for form in ("any[{}]", "any[every {}]", "!any[{}]") for condition in CONDITIONS]
)
templates = st.sampled_from(
    ['"c"', '"{case}"', '"{base}/{number}"', '"{x.lower}"', '"{x.pos}/{orth}"', '"o{/x.case?}{base?-}"']
)
outcomes = st.lists(templates | st.just("nothing"), min_size=1, max_size=2).map(" | ".join)


def generate_cue_lines(outcome_strategy):
    verb_conditions = st.just("") | st.builds("if {}".format, item_tests)
    return st.lists(
        st.one_of(
            st.builds("{} {} -> {}".format, dependent_tests, verb_conditions, outcome_strategy),
            st.builds("{} -> {}".format, dependent_tests, outcome_strategy),
            st.builds("add {} if {}".format, templates, item_tests),
            st.builds("lemma {} if {}".format, templates, item_tests),
            st.builds("negated if {}".format, item_tests),
            st.builds('skip "reason" if {} & "z"'.format, brackets),
            st.just("distinct"),
        ),
        min_size=1,
        max_size=5,
    ).map("\n".join)


def assert_cues_equal_oracle(path, sentences, native):
    grammar = load_rules(path, methods=METHOD_CATALOG).grammar
    compiled = CompiledGrammar(grammar)
    cache = MatcherCache(compiled)
    for shard in (build_shard(sentences[::-1]), build_shard(sentences)):  # the second is matched with the first's cache
        shard_cues = extract_cues(run_matcher(compiled, shard, native=native, cache=cache))
    texts, frames = shard_cues.texts.to_pylist(), shard_cues.frames.to_pylist()
    actual = [
        (int(cue["token"]), bool(cue["negated"]), texts[cue["lemma"]], frames[frame])
        for cue, frame in zip(shard_cues.cues[shard_cues.share_cues], shard_cues.share_frames, strict=True)
    ]
    expected, offset = [], 0
    for sentence in sentences:
        expected += naive.match_sentence(grammar, build_nodes(grammar, sentence, offset))[1]
        offset += len(sentence)
    assert sorted(actual) == sorted(expected)


@pytest.mark.parametrize("native", [False, True])
@settings(max_examples=100, suppress_health_check=list(HealthCheck))
@given(st.lists(generate_rule(), max_size=1), generate_cue_lines(outcomes), corpora)
def test_cues_equal_oracle(tmp_path, native, rule_texts, cue_lines, sentences):
    cue = f'let verb = any[pos in (v, p)] clauses split at "z" & [pos = a] cue verb: {cue_lines}'
    (tmp_path / "r.vrules").write_text("\n".join([PREAMBLE, *rule_texts, cue]))
    assert_cues_equal_oracle(tmp_path / "r.vrules", sentences, native)


@pytest.mark.parametrize(
    "dependent_test",
    ["[every case = c0]", "![case = c0]", "!![case = c0]", "[pos = n] & ![case = c0]", "[has x] & [every x.case = c0]"],
)
def test_cue_line_after_pruning_to_chosen_equals_oracle(tmp_path, dependent_test):
    """Random grammars seldom have this case: any other line that a dependent passes hides it."""
    rules = f'match r: x:"w" y:"z" link y.x = x let verb = [pos = v] cue verb: {dependent_test} -> "{{orth}}"'
    (tmp_path / "r.vrules").write_text(PREAMBLE + rules)
    verb, last = Token("v", (Reading("b1", "v", True),)), Token("z", (Reading("b1", "p:c0", True),))
    sentences = [
        [verb, Token("w", (Reading("b1", "n:sg:c0", first), Reading("b1", "n:sg:c39", second))), last]
        for first, second in product([False, True], repeat=2)
    ]
    assert_cues_equal_oracle(tmp_path / "r.vrules", sentences, native=False)


@st.composite
def generate_tree(draw):
    sentence = draw(st.lists(tokens, min_size=2, max_size=8))
    attachment_order = draw(st.permutations(range(len(sentence))))
    for rank, index in enumerate(attachment_order):
        head = attachment_order[draw(st.integers(0, rank - 1))] + 1 if rank else 0
        sentence[index] = sentence[index]._replace(head=head, relation=draw(st.sampled_from(["r1", "r2", "r3"])))
    return sentence


TREE_PREAMBLE = PREAMBLE[: PREAMBLE.index("rule A")] + "let A = [rel = r1] let B = [rel = r2] let verb = [pos != a]\n"
node_tests = brackets | st.sampled_from(["[]", "A", "B", "[rel = r3]"])
path_steps = st.builds(
    "{} {}{} {}".format,
    st.sampled_from(["", "", "left", "right"]),
    st.sampled_from(["child", "parent", "sibling", "self", "x"]),
    st.sampled_from(["", "", "?", "*", "+"]),
    node_tests,
)
paths = st.lists(path_steps, min_size=1, max_size=3).map(", ".join)
tree_lines = st.one_of(
    st.builds("link x to {} {} if {}".format, st.sampled_from(["", "every", "no"]), paths, node_tests),
    st.builds("link x to every {}".format, paths),
    st.builds("add dependents {} if {}".format, paths, node_tests),
    st.builds("keep {}".format, brackets),
    st.builds("mark m if {}".format, node_tests),
    st.builds("link x to {} {}".format, st.sampled_from(["child", "parent"]), node_tests),
    st.builds("through x: A & {}".format, node_tests),
    st.builds("coordination B & {} of {}".format, node_tests, node_tests),
)


@pytest.mark.parametrize("native", [False, True])
@settings(max_examples=100, suppress_health_check=list(HealthCheck))
@given(
    st.lists(tree_lines, max_size=4), generate_cue_lines(templates), st.lists(generate_tree(), min_size=2, max_size=4)
)
def test_tree_rules_equal_oracle(tmp_path, native, lines, cue_lines, sentences):
    tree = f'tree: link x to child "never" {" ".join(lines)} link m to child [has x]'
    adjustment = 'match adjust: y:"W" [has governor] remove y'
    cue = f'cue verb: {cue_lines} [] -> "{{rel}}{{/x.orth?}}"'
    (tmp_path / "r.vrules").write_text("\n".join([TREE_PREAMBLE, tree, adjustment, cue]))
    assert_cues_equal_oracle(tmp_path / "r.vrules", sentences, native)
