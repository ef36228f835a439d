"""The errors that users see. Each becomes a message and an exit status, never a traceback."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


class ValdslError(Exception):
    exit_status = 1


class DataError(ValdslError):
    """A corpus, dictionary or results file that cannot be used."""

    def __init__(self, cause: str, file: object = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)  # all in `args`, so that it can be pickled
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        location = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{location}: {self.cause}" if location else self.cause


class UsageError(ValdslError):
    exit_status = 2


@dataclass(frozen=True)
class SourceLocation:
    """A position in a rule file; `line` and `column` start at 1."""

    file: str
    line: int
    column: int
    line_text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def short_text(self) -> str:
        return f"{Path(self.file).name}:{self.line}"


class RuleError(UsageError):
    """An error in a rule file, shown with a caret under its location."""

    def __init__(self, cause: str, location: SourceLocation) -> None:
        super().__init__(cause, location)
        self.cause, self.location = cause, location

    def __str__(self) -> str:
        location = self.location
        start = max(0, location.column - 100)
        excerpt = location.line_text.replace("\t", " ")[start : start + 160]
        return f"{location}:{location.column}: {self.cause}\n    {excerpt}\n    {' ' * (location.column - 1 - start)}^"


def format_suggestion(word: str, known_words: Iterable[str], cutoff: float = 0.6) -> str:
    """Return a `did you mean` suffix for a message, or "" if none of `known_words` is similar to `word`."""
    from difflib import get_close_matches  # only an error needs it

    names_by_lowercase = {name.lower(): name for name in sorted(known_words)}
    matches = get_close_matches(word.lower(), names_by_lowercase, n=1, cutoff=cutoff)
    if (
        not matches and len(word) <= 3
    ):  # short tags such as `akk` share too few letters with `acc` for the similarity ratio
        matches = [name for name in names_by_lowercase if len(name) == len(word) and name[:1] == word[:1].lower()][:1]
    return f"; did you mean `{names_by_lowercase[matches[0]]}`?" if matches else ""
