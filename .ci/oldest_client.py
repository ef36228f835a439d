"""Query every view and documented macro of a results file, with no dependency but DuckDB.

usage: oldest_client.py RESULTS_FILE > OUTPUT
Prints the row count of each query, for comparison between DuckDB versions. Exits with 1 if a query fails.
"""

import sys

import duckdb

SCALAR_MACRO_CALLS = (
    "labels_of('np/acc+np/dat')",
    "frame_of(['np/dat', 'np/acc'])",
    "ln_binomial_tail(3, 10, 0.1)",
    "t_score(5, 10, 30, 400)",
    "signed_g2(5, 10, 30, 400)",
    "mapped(run, 'miscue', 'np/acc')",
)


def list_queries(connection: duckdb.DuckDBPyConnection) -> list[str]:
    relations = connection.execute("select table_name from information_schema.tables order by all").fetchall()
    runs = connection.execute("select run from stored_runs order by all").fetchall()
    return [
        *(f"from {name}" for (name,) in relations),
        *(f"from agreement('{run}')" for (run,) in runs),
        *(f"select distinct {call} from stored_runs" for call in SCALAR_MACRO_CALLS),
    ]


def main(path: str) -> int:
    config = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    connection = duckdb.connect(path, read_only=True, config=config)
    exit_status = 0
    for query in list_queries(connection):
        try:
            print(f"{query}: {len(connection.execute(query).fetchall())} rows")
        except duckdb.Error as error:
            print(f"DuckDB {duckdb.__version__}: {query}: {error}", file=sys.stderr)
            exit_status = 1
    return exit_status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
