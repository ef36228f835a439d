"""Fit the weights of the selection method `pretrained`, and print its F, cross-validated by verb.

python benchmarks/fit_weights.py RESULTS.duckdb[=WEIGHT]... [--output sql/selection/pretrained/weights.tsv]

The latest run of each results file must select `pretrained` and have golds. Frames are learned from its first gold and
labels from its last. WEIGHT, 1 by default, scales the file's examples: with 0, the file is only scored.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from accuracy import format_mean, print_table
from network_training import Array, Examples, train_network
from scipy import sparse

from valdsl.database.schema import run_step
from valdsl.selection import pretrained
from valdsl.selection.base import SelectionContext
from valdsl.selection.network import INDICATOR_KEYS, Network, apply_network, write_networks
from valdsl.selection.pipeline import store_verdicts

DECAYS = {"label": (4e-4, 5e-5), "frame": (1e-3, 1e-4)}  # of the features' and of the indicators' weights
SUBFRAME_WEIGHTS = {"keep": 0.04, "drop": 0.35}
MIN_INDICATOR_VERBS = 60  # an indicator gets weights if that many verbs have it

_EXAMPLES = """
    create or replace temp table examples as
    select row_number() over (order by verb, item) - 1 as example_index, verb, fold, target, weight, features.*
    from {name}_features as features
    join model_examples using (row_id, verb_id)
    join model_verbs using (verb_id)
    join verb_folds using (verb_id)
"""
_INPUTS = """
    select fold, target, weight * ?, columns(* exclude (example_index, verb, fold, target, weight, {keys}))::float
    from examples
    order by example_index
""".format(keys=", ".join(INDICATOR_KEYS))
_INDICATORS = " union all ".join(
    f"select example_index, verb, feature, value from examples join {{name}}_indicators on key = '{key}' and id = {key}"
    for key in INDICATOR_KEYS
)
_FOLD_LOGITS = """
    insert into fold_logits
    select row_id, logit
    from network_logits semi join (from {rows} join verb_folds using (verb_id) where fold = ?) using (row_id)
"""
_UNKNOWN_LABEL_REMOVAL = """
    update stored_selections set frame = frame_of(list_intersect(labels_of(frame), known_labels))
    from (select list_distinct(flatten(list(labels))) as known_labels from dictionary_slots where run = $1)
    where run = $1 and accepted
"""


@dataclass(frozen=True)
class Dataset:
    """A run in a results file. The file is changed only in a transaction that is never committed."""

    name: str
    weight: float
    context: SelectionContext
    golds: list[str]
    has_scope: bool


def open_dataset(argument: str) -> Dataset:
    path, _, weight = argument.partition("=")
    connection = duckdb.connect(str(Path(path).resolve(strict=True)))
    connection.begin()
    [(run, settings_json)] = connection.sql("select run, settings from runs order by number desc limit 1").fetchall()
    settings = json.loads(settings_json)
    if settings["select"]["name"] != pretrained.METHOD.name or not settings["golds"]:
        raise SystemExit(f"{path}: the run `{run}` must select `pretrained` and have a gold")
    method = pretrained.METHOD.create_call(**settings["select"]["options"])
    golds = connection.execute("select dictionary from dictionaries where run = ? and is_gold order by rowid", [run])
    gold_names = [name for (name,) in golds.fetchall()]
    context = SelectionContext(connection, run, method.name, method)
    return Dataset(Path(path).stem, float(weight or 1), context, gold_names, settings["scope"] != ".*")


def load_examples(datasets: Sequence[Dataset], name: str) -> tuple[Examples, Array]:
    """Return the examples of all `datasets` for the network `name`, and their folds."""
    example_tables, indicator_tables = [], []
    for dataset in datasets:
        context, connection = dataset.context, dataset.context.connection
        subframe_weight = SUBFRAME_WEIGHTS[str(context.method.options["subframes"])]
        pretrained.list_examples(context, name, dataset.golds, subframe_weight)
        connection.execute(_EXAMPLES.format(name=name))
        offset = sum(map(len, example_tables))
        example_tables.append(connection.sql(_INPUTS, params=[dataset.weight]).to_arrow_table())
        query = f"select * replace (example_index + {offset} as example_index) from ({_INDICATORS.format(name=name)})"
        indicator_tables.append(connection.sql(query).to_arrow_table())
    columns = [
        np.concatenate([table[index].to_numpy() for table in example_tables])
        for index in range(example_tables[0].num_columns)
    ]
    folds, targets, weights, *features = columns

    indicators = pa.concat_tables(indicator_tables)
    verb_counts = Counter(indicators.group_by(["feature", "verb"]).aggregate([])["feature"].to_pylist())
    indicator_names = sorted(feature for feature, count in verb_counts.items() if count >= MIN_INDICATOR_VERBS)
    indicators = indicators.join(
        pa.table({"feature": indicator_names, "column": range(len(indicator_names))}), "feature", join_type="inner"
    )
    cells = (indicators["example_index"].to_numpy(), indicators["column"].to_numpy())
    matrix = sparse.csr_array((indicators["value"].to_numpy(), cells), (len(folds), len(indicator_names)), np.float32)
    feature_names = example_tables[0].column_names[3:]
    return Examples(feature_names, indicator_names, np.column_stack(features), matrix, targets, weights), folds


def fit_network(datasets: Sequence[Dataset], name: str, rows_table: str) -> Network:
    """Fit the network `name`, and leave in each `network_logits` those of models that did not see the verb's fold."""
    examples, folds = load_examples([dataset for dataset in datasets if dataset.weight], name)
    for dataset in datasets:
        dataset.context.connection.execute("create or replace temp table fold_logits (row_id integer, logit float)")
    for fold in np.unique(folds).tolist():
        network = train_network(examples, np.flatnonzero(folds != fold), *DECAYS[name])
        for dataset in datasets:
            apply_network(dataset.context, name, network)
            dataset.context.connection.execute(_FOLD_LOGITS.format(rows=rows_table), [fold])
    for dataset in datasets:
        dataset.context.connection.execute("create or replace temp table network_logits as from fold_logits")
    return train_network(examples, np.arange(len(folds)), *DECAYS[name])


def fit_networks(datasets: Sequence[Dataset]) -> dict[str, Network]:
    """Fit both networks. The second learns from held-out outputs of the first, as it will get for other verbs."""
    for dataset in datasets:
        pretrained.compute_label_features(dataset.context)
        pretrained.assign_folds(dataset.context)
    label_network = fit_network(datasets, "label", "model_pairs")
    for dataset in datasets:
        pretrained.compute_frame_features(dataset.context)
        dataset.context.run_steps("store_frame_features", "list_frame_indicators")
    return {"label": label_network, "frame": fit_network(datasets, "frame", "model_candidates")}


def evaluate_dataset(dataset: Dataset) -> None:
    """Replace the run's verdicts and scores with the cross-validated ones."""
    context, connection = dataset.context, dataset.context.connection
    for table in ("stored_selections", "stored_scores"):
        connection.execute(f"delete from {table} where run = ?", [context.run])
    context.run_steps("list_estimates")
    pretrained.accept_frames(context)
    store_verdicts(context, "selected_by_pretrained")
    if not dataset.has_scope:  # no label, such as the subject's, counts against a gold that never uses it
        connection.execute(_UNKNOWN_LABEL_REMOVAL, [context.run])
    run_step(connection, "evaluation/score_verbs", run=context.run)


def iterate_scores(datasets: Sequence[Dataset], verb_lists: Sequence[Path]) -> Iterator[list[str]]:
    """Yield a row of F figures for each dataset and each of `verb_lists` that has verbs of its golds."""
    query = "select verb, f from verb_evaluation where run = ? and gold = ? and measure = ? and selected order by verb"
    for dataset in datasets:
        evaluate_dataset(dataset)
        measures = [(dataset.golds[0], "frames-np-pp"), (dataset.golds[0], "frames"), (dataset.golds[-1], "arguments")]
        scores = [
            dataset.context.connection.execute(query, [dataset.context.run, *pair]).fetchall() for pair in measures
        ]
        for path in verb_lists:
            verbs = set(path.read_text("utf-8").splitlines())
            listed_scores = [[f for verb, f in rows if verb in verbs] for rows in scores]
            if len(listed_scores[-1]) > len(verbs) / 2:
                yield [dataset.name, path.stem, *map(format_mean, listed_scores)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", nargs="+", metavar="RESULTS[=WEIGHT]")
    parser.add_argument("--verbs", type=Path, nargs="+", default=[], metavar="FILE", help="lists of verbs to score")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the weights to this file")
    args = parser.parse_args()
    datasets = [open_dataset(argument) for argument in args.results]
    networks = fit_networks(datasets)
    if args.output:
        write_networks(args.output, networks)
    header = ["results", "verbs", "frames-np-pp", "frames", "arguments"]
    print_table("Cross-validated F", header, iterate_scores(datasets, args.verbs))


if __name__ == "__main__":
    main()
