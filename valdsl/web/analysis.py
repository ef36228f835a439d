"""Run a stored run's rules on its corpus: explain one sentence, or search for a pattern."""

import json
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from valdsl.api import rules
from valdsl.api.inputs import Reporter
from valdsl.api.results import Results
from valdsl.database.documents import load_corpus_options
from valdsl.queries.base import Row
from valdsl.util.errors import DataError
from valdsl.util.text import decode_text

_INPUTS_QUERY = "select rules_file, rule_text, parameters, corpus_paths from stored_runs where run = ?"


class _SilentReporter(Reporter):
    def note(self, text: str) -> None:
        """The run has printed these notes already."""


@dataclass(frozen=True)
class RunInputs:
    rules_path: Path
    rule_text: str
    options: Row  # the keyword arguments that `explain` and `find` share


def load_run_inputs(results: Results) -> RunInputs:
    [(rules_file, rule_text, parameters, corpus_paths)] = results.file.fetch_rows(_INPUTS_QUERY, results.run)
    if not Path(rules_file).is_file():
        raise DataError("this page needs the run's rule file, which is no longer there", rules_file)
    options = {"corpus": corpus_paths, "parameters": json.loads(parameters), "reporter": _SilentReporter()}
    options |= load_corpus_options(results.connection, results.run)._asdict()
    return RunInputs(Path(rules_file), rule_text, options | {"skip_bad_files": True})


def explain_place(inputs: RunInputs, place: str) -> Row:
    [explanation] = rules.explain(inputs.rules_path, at=place, **inputs.options)
    return {
        "rules_changed": decode_text(inputs.rules_path.read_bytes()).strip() not in inputs.rule_text,
        "bracketed": explanation.bracketed,
        "clauses": [
            {
                "words": explanation.join_forms(clause.first, clause.last),
                "verdict": clause.verdict,
                "dependents": [asdict(item) | {"form": explanation.forms[item.token]} for item in clause.dependents],
            }
            for clause in explanation.clauses
        ],
        "matches": [
            {
                "rule": match.rule.name,
                "words": explanation.join_forms(match.first, match.last),
                "location": match.rule.location.short_text,
            }
            for match in explanation.matches
        ],
        "tree": explanation.tree
        and [f"{node.relation} of {['the root', *explanation.forms][node.head]}" for node in explanation.tree],
        "tokens": [
            {"form": form, "readings": list(map(asdict, readings))}
            for form, readings in zip(explanation.forms, explanation.readings, strict=True)
        ],
    }


def find_pattern(inputs: RunInputs, pattern: str, offset: int, limit: int) -> Row:
    lines = list(islice(rules.find(inputs.rules_path, pattern, **inputs.options), offset, offset + limit + 1))
    return {"lines": list(map(asdict, lines[:limit])), "has_next": len(lines) > limit}
