"""`apply_network`, against a forward pass by hand."""

import duckdb
import pytest

from valdsl.selection import pretrained
from valdsl.selection.base import SelectionContext
from valdsl.selection.network import BIAS, OUTPUT, apply_network

NETWORK = {OUTPUT: [1, -2], BIAS: [0.5, 0], "x": [1, -1], "y": [0, 2], "note a": [3, 0], "verb has b": [0, 4]}


def test_logits_sum_features_and_known_indicators_of_row_verb_and_item():
    with duckdb.connect() as connection:
        connection.execute("""
            create temp table test_features as
            from (values (1, 0, 7, 0, 1), (2, 1, 7, 1, -2)) as rows (row_id, verb_id, item_id, y, x);
            create temp table test_indicators as
            from (
                values ('row_id', 1, 'note a', 1.5::double), ('row_id', 1, 'note a', 0.5),
                    ('row_id', 1, 'note unknown', 1), ('verb_id', 1, 'verb has b', 0.25), ('item_id', 9, 'note a', 1)
            ) as rows (key, id, feature, value)
        """)
        apply_network(SelectionContext(connection, "run", "test", pretrained.METHOD.create_call()), "test", NETWORK)
        logits = dict(connection.execute("select row_id, logit from network_logits").fetchall())
    assert logits == pytest.approx({1: 0.5 + 1 + 3 * 2, 2: -2 * (2 + 2 + 4 * 0.25)})
