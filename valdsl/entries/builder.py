"""Building a run's entries from its lexicon and observations."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from valdsl.database.digests import compute_stage_digest, list_digest_runs
from valdsl.database.planner import keep_join_order
from valdsl.database.schema import list_tables, run_step, run_steps
from valdsl.entries.decisions import apply_schema_decisions

if TYPE_CHECKING:
    from valdsl.corpus.store.loader import ShardRef

_IDIOM_INPUTS = """
    select set_id, key, list((map, pattern, value) order by map, position)
    from stored_sets left join maps on run = $1 and map in ('lexeme', 'position')
    where set_id = $2
    group by all
"""


def build_entries(
    connection: DuckDBPyConnection, run: str, verbs: Iterable[str] | None = None, shards: Sequence["ShardRef"] = ()
) -> None:
    """Replace the stored entries of `run` with those that its current `lexicon` gives.

    With `verbs`, rebuild only their entries, and reuse the stored idioms, which do not depend on the lexicon.
    Idioms get examples if the corpus's `shards` are given.
    """
    [(set_id,)] = connection.execute("select set_id from stored_runs where run = ?", [run]).fetchall()
    if verbs is not None:
        verbs = list(verbs)
    for table in list_tables("entries"):
        query = f"delete from {table} where run = $1 and ($2::varchar[] is null or list_contains($2::varchar[], verb))"
        connection.execute(query, [run, verbs])
    run_steps(connection, "entries/1_inputs", run=run, set_id=set_id, verbs=verbs)
    with ExitStack() as stack:
        if verbs is None:
            stack.enter_context(keep_join_order(connection))  # the steps' order suits a whole run
            if _update_idioms(connection, run, set_id) and shards:
                from valdsl.entries.idiom_examples import store_idiom_examples  # imports Arrow, which no reader needs

                stack.enter_context(store_idiom_examples(connection, run, shards))  # the steps below leave a core idle
        run_steps(connection, "entries/3_schemata", run=run, set_id=set_id, verbs=verbs)
    apply_schema_decisions(connection, run, verbs)


def _update_idioms(connection: DuckDBPyConnection, run: str, set_id: int) -> bool:
    """Find the idioms of `run`, unless the stored ones come from the same observations, maps and SQL.

    Return whether the temporary table `idiom_example_uses` has been filled.
    """
    digest = compute_stage_digest("entries", connection.execute(_IDIOM_INPUTS, [run, set_id]).fetchall())
    if run in list_digest_runs(connection, "stored_idiom_digests", digest):
        connection.execute("drop table if exists temp.triples")  # it must not outlive its observation set
        return False
    for table in list_tables("idioms"):
        connection.execute(f"delete from {table} where run = ?", [run])
    if not connection.execute("select 1 from stored_arguments where set_id = ? limit 1", [set_id]).fetchall():
        run_step(connection, "entries/2_idioms/01_count_heads", run=run, set_id=set_id)  # no dependent, so no idiom
        return False
    run_steps(connection, "entries/2_idioms", run=run, set_id=set_id)
    connection.execute("insert into stored_idiom_digests values (?, ?)", [run, digest])
    return True
