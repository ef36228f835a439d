"""Build runs from cue counts, with no corpus or rule file."""

import pyarrow as pa

from valdsl.api.runs import build_run
from valdsl.database.observation_sets import add_observation_set
from valdsl.database.results_file import ResultsFile
from valdsl.database.runs import RunInfo
from valdsl.dictionaries.loader import read_dictionaries
from valdsl.dsl.settings import Cutoff, Settings, Threshold
from valdsl.extraction.base_set import BaseSet
from valdsl.extraction.batches import CUE_SCHEMA, MatchSummary, ObservationBatch
from valdsl.extraction.shard_tables import count_cues
from valdsl.selection import SELECTION_METHODS


def create_test_method(name, **options):
    return SELECTION_METHODS[name].create_call(**options)


def create_cutoff(frame=0, pair=0, verb=0):
    return Cutoff(Threshold(frame), Threshold(pair), Threshold(verb))


def create_batch(counts):
    """Return a batch and its summary for {(verb, frame): weight}. A verb that starts with `not ` is negated."""
    verbs = sorted({verb.removeprefix("not ") for verb, _ in counts})
    frames = sorted({frame for _, frame in counts})
    labels = sorted({label for frame in frames for label in frame.split("+")} - {"<empty>"})
    cues = [
        {"document": 0, "sentence": sentence_number, "token": 1, "weight": weight}
        | {"verb": verbs.index(verb.removeprefix("not ")), "negated": verb[:4] == "not ", "frame": frames.index(frame)}
        for sentence_number, ((verb, frame), weight) in enumerate(counts.items(), 1)
    ]
    table = pa.Table.from_pylist(cues, CUE_SCHEMA)
    batch = ObservationBatch(table, counts=count_cues(table))
    texts = {"verbs": verbs, "frames": frames, "labels": labels, "words": ["to"]}
    return batch, MatchSummary({name: pa.chunked_array([values], pa.string()) for name, values in texts.items()})


def add_observations(results, key, documents, batches, summary):
    add_observation_set(results.connection, key, documents, batches, summary, BaseSet())


def create_run_info(name="run", key="key", corpus="corpus", rules="rules.vrules"):
    return RunInfo(name, key, rules, "# rules", {}, [corpus], "fingerprint", [], 1000, 100, False, [("NP", "f", 3)])


def add_run(results, counts, name="run", corpus="corpus", rules="rules.vrules", **settings):
    settings = Settings(**{"select": create_test_method("mle", threshold=0)} | settings)
    batch, summary = create_batch(counts)
    key = repr(counts)
    with results.transaction():
        if not results.has_observations(key):
            add_observations(results, key, ["text"], [batch], summary)
        build_run(results, create_run_info(name, key, corpus, rules), settings, read_dictionaries(settings))


def write_run(path, counts, name="run", **settings):
    with ResultsFile.open_for_writing(path) as results:
        add_run(results, counts, name, **settings)
    return path


def write_gold(path, *rows):
    path.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    return path
