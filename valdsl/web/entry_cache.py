"""The entry tables of all verbs of a run, computed once in the background, so that a look-up is one short scan each."""

import threading
import uuid
from contextlib import suppress
from functools import partial

import duckdb

from valdsl.api.results import Results
from valdsl.database.connection import translate_errors
from valdsl.queries.base import Row
from valdsl.web import tables

_QUEUE_TABLE = "queue_frames"


class EntryCache:
    def __init__(self, results: Results) -> None:
        self.stale_verbs: set[str] = set()  # their decisions have changed since the cache was started
        self._database = f"entry_cache_{uuid.uuid4().hex}"
        self._ready_names: set[str] = set()
        self._is_closed = False
        self._cursor = results.connection.cursor()
        queries = {name: tables.create_query(results, name, None) for name in tables.list_entry_tables(results)}
        queries[_QUEUE_TABLE] = tables.Query("web/queue_frames", {"run": results.run, "verbs": None})
        self._queue_query = queries[_QUEUE_TABLE]
        self._thread = threading.Thread(target=self._create_tables, args=[queries], daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._is_closed = True
        while self._thread.is_alive():
            self._cursor.interrupt()
            self._thread.join(0.02)
        self._cursor.close()

    def load_entry(self, results: Results, verb: str) -> Row:
        loaders = {
            name: partial(self.load_table, name=name, verbs=[verb]) for name in tables.list_entry_tables(results)
        }
        return tables.load_entry_tables(results, [verb], loaders)

    def load_table(self, results: Results, name: str, verbs: list[str]) -> tables.Table:
        """Return the rows of `verbs` in the table `name`. If it is not cached yet, or is stale, it is queried."""
        is_stale = name not in tables.OBSERVATION_TABLES and not self.stale_verbs.isdisjoint(verbs)
        if is_stale or name not in self._ready_names:
            return tables.load_table(results, name, verbs)
        query = f"from {self._database}.{name} where list_contains(?, verb) order by rowid"
        cursor = results.connection.execute(query, [verbs])
        return tables.group_rows([column for column, *_ in cursor.description], cursor.fetchall())

    def load_queue(self, results: Results, offset: int, limit: int) -> Row:
        """Return the row of web/queue.sql. Once the queue's frames are cached, only stale verbs are queried."""
        frames, parameters = self._queue_query.read_text(), self._queue_query.parameters
        if _QUEUE_TABLE in self._ready_names:
            cached = f"from {self._database}.{_QUEUE_TABLE} where not list_contains($verbs::varchar[], verb)"
            frames, parameters = f"{cached} union all ({frames})", parameters | {"verbs": list(self.stale_verbs)}
        query = f"with {_QUEUE_TABLE} as materialized ({frames}) from ({tables.Query('web/queue', {}).read_text()})"
        with translate_errors(results.file.path):
            cursor = results.connection.execute(query, parameters | {"offset": offset, "limit": limit})
            return dict(zip((name for name, *_ in cursor.description), cursor.fetchall()[0], strict=True))

    def _create_tables(self, queries: dict[str, tables.Query]) -> None:
        with suppress(duckdb.Error):  # after an interrupt or a lack of memory, the remaining tables stay uncached
            self._cursor.execute(f"attach ':memory:' as {self._database}")
            for name, query in queries.items():
                if self._is_closed:
                    return
                self._cursor.execute(f"create table {self._database}.{name} as {query.read_text()}", query.parameters)
                self._ready_names.add(name)
