import shutil

import pytest

import valdsl


def test_execute_sql_returns_last_result_set(sample_db):
    assert valdsl.execute_sql("select 1; select run from runs", db=sample_db) == [("g2",)]


def test_execute_sql_streams_batches(sample_db):
    batch_sizes = []

    def record_batches(columns, batches):
        assert columns == ["range"]
        batch_sizes.extend(map(len, batches))

    assert valdsl.execute_sql("from range(60000)", db=sample_db, on_batches=record_batches) == []
    assert batch_sizes == [50_000, 10_000]


def test_execute_sql_writes_only_with_write(sample_db, tmp_path):
    db, statement = shutil.copy(sample_db, tmp_path), "create table notes as select 7"
    with pytest.raises(valdsl.ValdslError, match="read-only"):
        valdsl.execute_sql(statement, db=db)
    valdsl.execute_sql(statement, db=db, write=True)
    assert valdsl.execute_sql("from notes", db=db) == [(7,)]
