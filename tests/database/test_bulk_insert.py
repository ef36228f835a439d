import pyarrow as pa

from valdsl.database.bulk_insert import insert_table
from valdsl.database.connection import connect_in_memory


def test_inserted_rows_are_freed_before_the_commit():
    row_count = 300_000  # several row groups
    with connect_in_memory() as connection:
        connection.execute("create table numbers (owner integer, number bigint); begin")
        initial_bytes = pa.total_allocated_bytes()
        for owner in range(5):
            insert_table(connection, "numbers", owner, pa.table({"number": pa.arange(0, row_count)}))
        assert pa.total_allocated_bytes() - initial_bytes < 8 * row_count
        query = "select count(*), count(distinct number) from numbers"
        assert connection.execute(query).fetchall() == [(5 * row_count, row_count)]
