import random

import pytest
from database.conftest import results, shared_results

import valdsl

__all__ = ["results", "shared_results"]

# An invented language in which each noun's lemma is its label. A suffix after `_` is the dependent's note.
RULES = """
tagset tiny: class v, n
rule V: [pos = v]
cue V:
  [base = either] -> "acc" | "gen"
  [base = acc_passive] -> "acc" note "passive"
  [base = gen_passive] -> "gen" note "passive"
  [base = acc_time] -> "acc" note "time"
  [pos = n] -> "{base}"
map miscue: /in/ -> "0.3"
map prior: /.* time/ -> "0.02"
map evidence: /passive/ -> "ambiguous"
map position: /nom/ -> "subject"
cutoff pair >= 2
param statistic = pretrained
select $statistic
"""
FRAMES = [["acc"], ["acc", "dat"], ["gen"], ["dat"], ["acc", "to"]]


@pytest.fixture
def run_clauses(tmp_path):
    """Return a function that runs RULES, and any `extra_rules`, on (verb, labels) pairs."""

    def run(clauses, extra_rules="", **options):
        sentences = ([(verb, "v"), *((label, "n") for label in labels)] for verb, labels in clauses)
        blocks = (
            "".join(f"{n}\t{word}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\n" for n, (word, tag) in enumerate(sentence, 1))
            for sentence in sentences
        )
        (tmp_path / "c.conllu").write_text("\n".join(blocks) + "\n")
        (tmp_path / "r.vrules").write_text(RULES + extra_rules)
        return valdsl.run(tmp_path / "r.vrules", tmp_path / "c.conllu", db=tmp_path / "r.duckdb", **options)

    return run


@pytest.fixture(scope="session")
def language():
    """Clauses with randomly omitted arguments and added labels, and each verb's true frame."""
    rng = random.Random(1)
    entries = {f"v{n}": rng.choice(FRAMES) for n in range(120)}
    clauses = [
        (verb, [x for x in frame if rng.random() < 0.7] + [x for x in ("in", "gen", "to") if rng.random() < 0.08])
        for verb, frame in entries.items()
        for _ in range(60)
    ]
    return clauses + [("sleep", [])] * 40, {verb: "+".join(frame) for verb, frame in entries.items()}
