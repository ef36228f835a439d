import pytest

from valdsl.corpus.blocks import Reading, Token
from valdsl.corpus.shard import build_shard
from valdsl.dsl.loader import load_rules
from valdsl.extraction.cues import extract_cues
from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.matcher.engine import run_matcher
from valdsl.selection import METHOD_CATALOG

RULES = """
rule INF: "to" head:"go"
rule V: "want"
match govern: verb:V infinitive:INF link verb.complement = infinitive
cue V: add "infp" at complement if []
"""


@pytest.mark.parametrize(("text", "expected"), [("want to go", (2, 1, 2, "go")), ("we want", (1, 1, 1, "want"))])
def test_added_label_is_recorded_at_its_link_or_else_at_the_verb(tmp_path, text, expected):
    (tmp_path / "r.vrules").write_text(RULES)
    compiled = CompiledGrammar(load_rules(tmp_path / "r.vrules", methods=METHOD_CATALOG).grammar)
    shard = build_shard([[Token(form, (Reading(form, "", True),)) for form in text.split()]])
    cues = extract_cues(run_matcher(compiled, shard, native=False))
    [(token, first, last, base)] = cues.arguments[["token", "first", "last", "base"]].tolist()
    assert (token, first, last, cues.bases[base].as_py()) == expected
    assert cues.frames.to_pylist() == ["infp"]


def test_frames_with_repeated_labels_stay_distinct(tmp_path):
    """With a weak hash, twice one label's hash equals another's."""
    (tmp_path / "r.vrules").write_text('let verb = "v"\ncue verb: [] -> "{orth}"')
    frames = [[f"l{index:03}"] * count for index in range(300) for count in (1, 2, 4)]
    shard = build_shard([[Token(form, (Reading(form, "", True),)) for form in ("v", *frame)] for frame in frames])
    compiled = CompiledGrammar(load_rules(tmp_path / "r.vrules", methods=METHOD_CATALOG).grammar)
    cues = extract_cues(run_matcher(compiled, shard))
    assert cues.frames.take(cues.share_frames).to_pylist() == ["+".join(frame) for frame in frames]
