"""Learn a valence dictionary from a corpus. Each command is a call of one of the functions exported here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from valdsl.api.annotation import annotate as annotate
    from valdsl.api.annotation import annotate_corpus as annotate_corpus
    from valdsl.api.annotation import annotate_text as annotate_text
    from valdsl.api.candidates import candidates as candidates
    from valdsl.api.candidates import odd_uses as odd_uses
    from valdsl.api.comparison import compare_lemmas as compare_lemmas
    from valdsl.api.comparison import compare_subcorpora as compare_subcorpora
    from valdsl.api.comparison import diff as diff
    from valdsl.api.decisions import apply_decisions as apply_decisions
    from valdsl.api.decisions import get_decisions_path as get_decisions_path
    from valdsl.api.entries import frame_entry as frame_entry
    from valdsl.api.entries import label_entry as label_entry
    from valdsl.api.entries import list_uses as list_uses
    from valdsl.api.entries import load_entries as load_entries
    from valdsl.api.entries import load_entry as load_entry
    from valdsl.api.entries import verb_entry as verb_entry
    from valdsl.api.export import export_lexicon as export_lexicon
    from valdsl.api.inputs import Reporter as Reporter
    from valdsl.api.results import Results as Results
    from valdsl.api.results import execute_sql as execute_sql
    from valdsl.api.results import open_results as open_results
    from valdsl.api.rules import check as check
    from valdsl.api.rules import explain as explain
    from valdsl.api.rules import find as find
    from valdsl.api.runs import run as run
    from valdsl.api.summaries import compute_agreement as compute_agreement
    from valdsl.api.summaries import compute_f_tables as compute_f_tables
    from valdsl.api.summaries import count_rule_hits as count_rule_hits
    from valdsl.api.summaries import get_corpus_arguments as get_corpus_arguments
    from valdsl.api.summaries import get_corpus_paths as get_corpus_paths
    from valdsl.api.summaries import summarize_run as summarize_run
    from valdsl.api.workspace import clear_cache as clear_cache
    from valdsl.api.workspace import get_cache_info as get_cache_info
    from valdsl.api.workspace import init_project as init_project
    from valdsl.dictionaries.decisions import Decision as Decision
    from valdsl.dictionaries.decisions import load_decisions as load_decisions
    from valdsl.dictionaries.decisions import save_decisions as save_decisions
    from valdsl.util.errors import ValdslError as ValdslError
    from valdsl.web.report import report as report
    from valdsl.web.server import serve as serve
else:
    _EXPORTS = {
        "api.annotation": ["annotate", "annotate_corpus", "annotate_text"],
        "api.decisions": ["apply_decisions", "get_decisions_path"],
        "api.inputs": ["Reporter"],
        "api.entries": ["frame_entry", "label_entry", "list_uses", "load_entries", "load_entry", "verb_entry"],
        "api.comparison": ["compare_lemmas", "compare_subcorpora", "diff"],
        "api.candidates": ["candidates", "odd_uses"],
        "api.summaries": [
            "compute_agreement",
            "compute_f_tables",
            "count_rule_hits",
            "get_corpus_arguments",
            "get_corpus_paths",
            "summarize_run",
        ],
        "api.export": ["export_lexicon"],
        "api.results": ["Results", "execute_sql", "open_results"],
        "api.rules": ["check", "explain", "find"],
        "api.runs": ["run"],
        "api.workspace": ["clear_cache", "get_cache_info", "init_project"],
        "dictionaries.decisions": ["Decision", "load_decisions", "save_decisions"],
        "util.errors": ["ValdslError"],
        "web.report": ["report"],
        "web.server": ["serve"],
    }
    __all__ = [name for names in _EXPORTS.values() for name in names]

    def __getattr__(name: str) -> Any:
        """Import `name` on first use, so that each command loads only the libraries that it needs."""
        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(import_module(f"valdsl.{module}"), name)
        raise AttributeError(f"module 'valdsl' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, *(name for name in globals() if name.startswith("__"))]
