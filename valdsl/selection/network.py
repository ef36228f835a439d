"""The small neural networks of `pretrained`: their weights as a text table, and their evaluation."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from valdsl.selection.base import SelectionContext

if TYPE_CHECKING:
    import pyarrow as pa

    from valdsl.util.arrays import Array

# One weight for each hidden unit, by input name. The names of indicators have a space, and those of features have none.
Network = Mapping[str, Sequence[float]]

BIAS = "(bias)"
OUTPUT = "(output)"
# An indicator applies to one row, to all rows of a verb, or to all rows of a label or frame.
INDICATOR_KEYS = ("row_id", "verb_id", "item_id")
_BATCH_SIZE = 2048  # rows whose features fit the CPU cache


def read_networks(path: Path) -> dict[str, Network]:
    """Return the networks in the TSV file `path`, by name."""
    networks: dict[str, dict[str, list[float]]] = {}
    with path.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    for network_name, input_name, *weights in rows:
        networks.setdefault(network_name, {})[input_name] = [float(weight) for weight in weights]
    return dict(networks)


def write_networks(path: Path, networks: Mapping[str, Network]) -> None:
    unit_count = len(next(iter(networks.values()))[BIAS])
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(["network", "input", *(f"unit_{unit + 1}" for unit in range(unit_count))])
        for network_name, network in networks.items():
            for input_name, weights in network.items():
                writer.writerow([network_name, input_name, *(f"{round(weight, 3) + 0:g}" for weight in weights)])


def apply_network(context: SelectionContext, name: str, network: Network) -> None:
    """Fill `network_logits` from the temporary relations `name`_features and `name`_indicators.

    The network has one hidden layer of rectified units. NumPy multiplies matrices ten times as fast as SQL.
    """
    import numpy as np
    import pyarrow as pa

    from valdsl.database.bulk_insert import insert_rows, insert_table

    context.run_step("create_network_tables")
    insert_rows(context.connection, "network_inputs", name, enumerate(network))
    weights = np.array(list(network.values()))
    rows = context.fetch_table("list_feature_inputs", features=f"{name}_features")
    features = rows.drop_columns(list(INDICATOR_KEYS))
    feature_weights = np.array([network[feature] for feature in features.column_names])
    indicator_terms = []
    for key in INDICATOR_KEYS:
        indicators = context.fetch_table("list_indicator_inputs", indicators=f"{name}_indicators", key=key)
        if indicators.num_rows:
            ids = rows[key].to_numpy()
            indicator_terms.append((ids, *_factor_indicators(indicators, ids.max(initial=0) + 1, weights)))
    logits = np.empty(rows.num_rows)
    for start in range(0, rows.num_rows, _BATCH_SIZE):
        batch = slice(start, start + _BATCH_SIZE)
        units = np.array([column.to_numpy() for column in features[batch].columns], float).T @ feature_weights
        for ids, values, value_weights in indicator_terms:
            units += values.take(ids[batch], axis=0) @ value_weights
        units += network[BIAS]
        logits[batch] = np.maximum(units, 0, out=units) @ network[OUTPUT]
    table = pa.table({"row_id": rows["row_id"], "logit": np.round(logits, 4)})
    insert_table(context.connection, "network_logits", name, table)


def _factor_indicators(indicators: "pa.Table", id_count: int, weights: "Array") -> tuple["Array", "Array"]:
    """Return two matrices whose product is what `indicators` add to the hidden units, with a row for each id."""
    import numpy as np

    ids, input_indices, values = (column.to_numpy() for column in indicators.columns)
    is_used = np.bincount(input_indices, minlength=len(weights)) > 0
    cells = ids.astype(np.intp) * is_used.sum() + (is_used.cumsum() - 1)[input_indices]
    matrix = np.bincount(cells, values, max(id_count, ids.max() + 1) * is_used.sum()).reshape(-1, is_used.sum())
    if matrix.shape[1] > weights.shape[1]:  # the product is the narrower matrix
        return matrix @ weights[is_used], np.eye(weights.shape[1])
    return matrix, weights[is_used]
