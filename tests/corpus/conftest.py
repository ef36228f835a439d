import pytest
from corpus.helpers import open_test_corpus, read_sentences, write_file


@pytest.fixture
def read_corpus(tmp_path):
    """A function that writes `content` to a file, imports it, and returns its sentences."""
    return lambda content, **options: read_sentences(
        open_test_corpus(write_file(tmp_path / "file", content), **options)
    )
