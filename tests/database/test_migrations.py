import lzma
import tempfile
from pathlib import Path

import duckdb
import pytest

from valdsl.database import migrations, schema
from valdsl.database.results_file import ResultsFile
from valdsl.util.errors import DataError


@pytest.fixture
def unpack_fixture(tmp_path):
    """Return a function that decompresses a results file of an earlier format into `tmp_path`."""

    def unpack_results_file(name, version=1):
        archive_path = Path(__file__).parents[1] / f"fixtures/format{version}/{name}.duckdb.xz"
        path = tmp_path / archive_path.stem
        path.write_bytes(lzma.decompress(archive_path.read_bytes()))
        return path

    return unpack_results_file


def add_remark_column(connection):
    connection.execute("alter table stored_runs add column remark varchar; update stored_runs set remark = upper(run)")


@pytest.fixture
def next_release(monkeypatch):
    """Simulate a release with one more migration, and views with the names of the fixture's user relations."""
    install_script = schema.build_install_script()
    object_types = schema.get_object_types()
    for name in ("fillers", "documents"):
        install_script += f"create or replace view {name} as select 'new' as origin;"
        install_script += f"comment on view {name} is '{schema.OWNER_COMMENT}';"
        object_types[name] = "view"
    monkeypatch.setattr(schema, "build_install_script", lambda: install_script)
    monkeypatch.setattr(schema, "get_object_types", lambda: object_types)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, add_remark_column])


def fetch_sorted(connection, relation, columns="*"):
    return sorted(connection.execute(f"select {columns} from {relation}").fetchall(), key=repr)


@pytest.mark.parametrize(("name", "version"), [("samples", 1), ("customized", 1), ("samples", 2), ("samples", 3)])
def test_views_of_earlier_formats_keep_their_rows(unpack_fixture, name, version):
    path = unpack_fixture(name, version)
    views = ["runs", "observations", "arguments", "examples", "lexicon", "evaluation", "treebank_evaluation"]
    views += ["frame_verdicts", "entry_schemata", "entry_positions", "fillers"] if version > 1 else []
    expected = {}
    with duckdb.connect(path, read_only=True) as connection:
        assert connection.execute("select count(note) > 0 from arguments").fetchall() == [(True,)]
        for view in views:
            columns = ", ".join(f'"{column}"' for column in connection.table(view).columns)
            expected[view, columns] = fetch_sorted(connection, view, columns)
    with ResultsFile.open_for_reading(path) as results:
        assert {key: fetch_sorted(results.connection, *key) for key in expected} == expected


def test_reading_upgrades_a_temporary_copy_only(unpack_fixture, next_release, tmp_path, monkeypatch):
    path = unpack_fixture("samples")
    content = path.read_bytes()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with ResultsFile.open_for_reading(path) as results:
        assert results.fetch_rows("select remark from stored_runs where run = 'g2'") == [("G2",)]
        with pytest.raises(DataError, match="read-only"):
            results.fetch_rows("create table notes (note varchar)")
    assert path.read_bytes() == content
    assert list(tmp_path.iterdir()) == [path]


def test_writing_migrates_once(unpack_fixture, next_release):
    path = unpack_fixture("samples")
    for _ in range(2):
        with ResultsFile.open_for_writing(path) as results:
            assert results.fetch_rows("from valdsl_format") == [migrations.get_current_format()]
            assert results.fetch_rows("select count(remark) from stored_runs") == [(6,)]


def test_failed_migration_rolls_back(unpack_fixture, next_release):
    path = unpack_fixture("customized")
    migrations.MIGRATIONS.append(lambda connection: connection.execute("select error('migration failed')"))
    with pytest.raises(DataError, match="migration failed"):
        ResultsFile.open_for_writing(path)
    with duckdb.connect(path, read_only=True) as connection:
        assert connection.execute("select format_version from valdsl_format").fetchall() == [(1,)]
        assert "remark" not in connection.table("stored_runs").columns
        assert "origin" not in connection.table("fillers").columns


def test_user_relations_with_reserved_names_are_renamed(unpack_fixture, next_release):
    path = unpack_fixture("customized")
    with duckdb.connect(path) as connection:
        connection.execute("create table user_fillers as select 1")
        connection.execute('create view "my AS view" (first_column) as select fillers.* from FILLERS, documents')
        names = ("my_notes", "my_frequent_frames", '"my AS view"', "user_fillers", "fillers", "documents")
        expected = [fetch_sorted(connection, name) for name in names]
    with ResultsFile.open_for_writing(path) as results:
        new_names = (*names[:4], "user_fillers_2", "user_documents")
        assert [fetch_sorted(results.connection, name) for name in new_names] == expected
        assert results.fetch_rows("from fillers, documents") == [("new", "new")]
        assert "table `fillers` is now `user_fillers_2`" in results.notices[1]
        results.fetch_rows("update valdsl_format set sql_digest = 'of another release'")
    with ResultsFile.open_for_writing(path) as results:
        assert results.notices == []


def test_format_1_runs_get_schemata_and_fillers(unpack_fixture):
    with ResultsFile.open_for_reading(unpack_fixture("samples")) as results:
        schema_frames = results.fetch_rows("select run, verb, unnest(frames) from entry_schemata order by all")
        assert schema_frames == results.fetch_rows("select run, verb, frame from lexicon order by all")
        expected = results.fetch_rows("select count(*) from arguments where run = 'ud' and dependent != token")
        assert results.fetch_rows("select sum(count) from fillers where run = 'ud'") == expected
