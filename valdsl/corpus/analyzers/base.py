"""The interface that every analyzer implements."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from valdsl.util.errors import UsageError

if TYPE_CHECKING:  # a stored corpus opens without NumPy and Arrow
    from valdsl.corpus.blocks import Block
    from valdsl.util.arrays import IndexArray


class Analyzer(ABC):
    """Splits plain text into sentences and tokens, and gives them readings and, optionally, a dependency tree."""

    sentence_pattern: re.Pattern[bytes] | None = None  # a match ends where a file can be split among workers
    byte_cost = 64  # the time to analyze a byte, relative to reading a byte of an annotated corpus
    supports_batches = False  # whether small files may be joined, as paragraphs, with no change in their tokens

    def check_documents(self, block: "Block", offsets: "IndexArray") -> None:  # noqa: B027
        """Raise DataError if `analyze_document` would reject one of the joined files, which end at `offsets`."""

    def check_requirements(self, needs_trees: bool) -> None:
        """Raise UsageError if something is not installed, or if `needs_trees` and the analyzer has no parser."""
        if needs_trees:
            raise UsageError(
                "these rules need dependency trees, and plain text has none: parse it with --analyzer spacy:MODEL, "
                "after `pip install 'valdsl[spacy]'` and `python -m spacy download MODEL`"
            )

    @abstractmethod
    def get_version(self) -> str:
        """Return a string that identifies the model, and changes whenever the tokens could."""

    @abstractmethod
    def analyze_document(self, chunks: Iterable[str], line_width: int) -> Iterator["Block"]:
        """Yield the tokens of one document. Raise DataError if it is in a language that the analyzer does not know.

        Each of `chunks` ends with a line feed or a space. `line_width` is the result of `prose.detect_line_width`.
        """
