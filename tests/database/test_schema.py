"""What DuckDB 1.4.0 needs of the stored SQL. `.ci/oldest-client` runs that client itself."""

import duckdb
from database.run_factory import write_gold, write_run


def test_table_macros_store_no_parsed_ctes_and_quote_their_arguments(tmp_path):
    golds = tuple(write_gold(tmp_path / name, ("pić", "np/acc")) for name in ("a.tsv", "b.tsv"))
    path = write_run(tmp_path / "r.duckdb", {("pić", "np/acc"): 3}, "Ewa's", golds=golds)
    with duckdb.connect(path, read_only=True) as connection:
        query = "select function_name from duckdb_functions() where not internal and macro_definition ilike 'with %'"
        assert connection.execute(query).fetchall() == []
        assert connection.execute("select distinct f from agreement(?)", ["Ewa's"]).fetchall() == [(100,)]
