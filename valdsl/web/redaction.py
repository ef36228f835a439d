"""Remove directory names from what the report shows, since a report is passed on to other people."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

ELLIPSIS = "…"

_SEPARATOR = re.compile(r"[/\\]+")
# A stored path may no longer exist, so only its extension tells a file from a directory.
_FILE_NAME = re.compile(
    r".+\.(?:vrules|txt|[ct]sv|xml|conll\w*|vert|vrt|dag|json|html|md|pdf|py|duckdb|zip|tar|tgz|gz|xz|bz2)", re.I
)
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_RULE_TOKEN = re.compile(rf"(?P<comment>#.*)|(?P<string>{_STRING})|/(?:[^/\\\n]|\\.)+/|[\w$]+|[^\s,]")
_FILE_KEYWORDS = ("use", "verbs", "decisions")
_PATH_KEYWORDS = (*_FILE_KEYWORDS, "corpus", "gold", "calibrate", "sample", "with")
_COMMENTED_STATEMENT = re.compile(rf"\b(?:{'|'.join(_PATH_KEYWORDS)})(?:[\s,]*{_STRING})+")
_WORD = re.compile(r"""[^\s"'`<>()\[\],;=#]+""")
_ROOTED_PATH = re.compile(r"(?:~\w*|\.\.?|\$\w+|[A-Za-z]:|file:)[/\\]|[/\\]+[\w.-]+[/\\]+[\w.*]")


def split_path(path: str) -> list[str]:
    """Return the components of `path`, which may come from any operating system."""
    return _SEPARATOR.split(path)


def is_file_name(name: str) -> bool:
    return bool(_FILE_NAME.fullmatch(name))


def number_duplicates(names: Mapping[str, str]) -> dict[str, str]:
    """Append ` (1)`, ` (2)` and so on to the values of `names` that several keys share."""
    totals = Counter(names.values())
    counts: Counter[str] = Counter()
    numbered = {}
    for key, name in names.items():
        counts[name] += 1
        numbered[key] = name if totals[name] == 1 else f"{name} ({counts[name]})"
    return numbered


def redact_rule_text(text: str, directory_names: Collection[str]) -> str:
    """Return `text` without the directories in its path statements, comments and parameters."""
    keyword = ""

    def redact_token(token: re.Match[str]) -> str:
        nonlocal keyword
        if token["comment"]:
            comment = _COMMENTED_STATEMENT.sub(lambda match: redact_rule_text(match[0], directory_names), token[0])
            return redact_free_text(comment, directory_names)
        if not token["string"]:
            keyword = token[0]
        elif keyword in _PATH_KEYWORDS:
            return f'"{_redact_path(token[0][1:-1], is_file=keyword in _FILE_KEYWORDS)}"'
        elif keyword == "=":
            return redact_free_text(token[0], directory_names)
        return token[0]

    return _RULE_TOKEN.sub(redact_token, text)


def redact_free_text(text: str, directory_names: Collection[str]) -> str:
    """Redact the words of `text` that look like paths or go through `directory_names`. Labels such as np/acc stay."""

    def redact_word(match: re.Match[str]) -> str:
        word = match[0].rstrip(".:")
        *directories, name = split_path(word)
        if not directories or word.startswith(("http://", "https://")):
            return match[0]
        is_path = _ROOTED_PATH.match(word) or is_file_name(name) or any(part in directory_names for part in directories)
        return _redact_path(word) + match[0][len(word) :] if is_path else match[0]

    return _WORD.sub(redact_word, text)


def _redact_path(path: str, is_file: bool = False) -> str:
    *directories, name = split_path(path)
    if not (is_file or is_file_name(name)):
        return ELLIPSIS
    return f"{ELLIPSIS}/{name}" if directories else name
