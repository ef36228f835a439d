import pytest

from valdsl.database.results_file import ResultsFile


@pytest.fixture
def results(tmp_path):
    with ResultsFile.open_for_writing(tmp_path / "results.duckdb") as results_file:
        yield results_file


@pytest.fixture(scope="module")
def shared_results(tmp_path_factory):
    """One file for all the examples of a property-based test."""
    with ResultsFile.open_for_writing(tmp_path_factory.mktemp("shared") / "results.duckdb") as results_file:
        yield results_file
