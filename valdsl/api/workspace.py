"""Manage valdsl's files outside a results file: a project's rule files and the corpus store."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from valdsl.corpus.store.cache import Cache, get_disk_usage, list_stored_corpora
from valdsl.corpus.store.garbage import clear_store
from valdsl.dsl.loader import RULE_FILE_SUFFIX, list_shipped_rules, load_rules
from valdsl.selection import METHOD_CATALOG
from valdsl.util.errors import UsageError
from valdsl.util.resources import RULES_DIRECTORY


class CachedCorpus(NamedTuple):
    name: str  # the corpus paths, joined by spaces
    document_count: int
    token_count: int


@dataclass(frozen=True)
class CacheInfo:
    directory: Path
    byte_count: int
    corpora: list[CachedCorpus]


def init_project(directory: str | Path = ".", *, template: str = "g2") -> list[Path]:
    """Copy the shipped rule file `template` and its dependencies to `directory`/rules.

    Return the paths written, the rule file first. If one exists with other content, raise and write nothing.
    """
    if template not in (names := list_shipped_rules()):
        raise UsageError(f"there is no shipped rule file `{template}`, only {', '.join(names)}")
    rule_file = load_rules(RULES_DIRECTORY / f"{template}{RULE_FILE_SUFFIX}", methods=METHOD_CATALOG)
    data_paths = filter(None, [rule_file.sample, *rule_file.sample_golds, *rule_file.settings.calibrate])
    contents = {
        Path(directory, "rules", source.resolve().relative_to(RULES_DIRECTORY)): source.read_bytes()
        for source in [*rule_file.files, *data_paths]
    }
    for target, content in contents.items():
        if target.exists() and target.read_bytes() != content:
            raise UsageError(f"{target} already exists, and differs from the shipped file; name another directory")
    for target, content in contents.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    return list(contents)


def get_cache_info() -> CacheInfo:
    """Return the directory, size and corpora of the corpus store."""
    cache = Cache.from_environment()
    return CacheInfo(cache.directory, get_disk_usage(cache), [CachedCorpus(*row) for row in list_stored_corpora(cache)])


def clear_cache() -> CacheInfo:
    """Empty the corpus store, and return its previous state. A corpus is imported again on its next use."""
    previous_state = get_cache_info()
    clear_store(Cache.from_environment())
    return previous_state
