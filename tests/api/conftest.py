import pytest

import valdsl


@pytest.fixture(scope="package")
def sample_db(tmp_path_factory):
    """The path of a results file with the run `g2` on the bundled sample."""
    directory = tmp_path_factory.mktemp("sample")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VALDSL_CACHE", str(directory / "cache"))
        valdsl.run("g2", db=directory / "results.duckdb").close()
    return directory / "results.duckdb"
