"""Describe a run, its documents and its golds without directory names, since a report is passed on."""

import json
from pathlib import Path, PurePath
from typing import Any

from valdsl.database.results_file import ResultsFile
from valdsl.queries.base import Row, run_query
from valdsl.util.row_formats import to_json_value
from valdsl.util.text import format_quantity
from valdsl.web.redaction import is_file_name, number_duplicates, redact_free_text, redact_rule_text, split_path

_DOCUMENTS_QUERY = """
    select document from stored_documents join stored_runs using (set_id) where run = ? order by document_index
"""


def get_document_names(file: ResultsFile, run: str) -> dict[str, str]:
    """Map each document's stored name to its file name."""
    rows = file.fetch_rows(_DOCUMENTS_QUERY, run)
    return number_duplicates({document: split_path(document)[-1] for (document,) in rows})


def get_gold_names(file: ResultsFile, run: str) -> dict[str, str]:
    """Map each gold's stored name, which may be a path, to a name without directories."""
    names = {}
    for name, path in file.fetch_rows(
        "select dictionary, path from dictionaries where run = ? and is_gold order by 1", run
    ):
        *directories, file_name = split_path(name)
        stem = PurePath(file_name).stem if directories or is_file_name(file_name) else name
        names[name] = "gold" if _is_directory(path) else stem
    return number_duplicates(names)


def _is_directory(path: str) -> bool:
    return not (is_file_name(split_path(path)[-1]) or Path(path).is_file())


def describe_run(file: ResultsFile, run: str) -> Row:
    [row] = run_query(file, "web/run", run=run)
    documents = get_document_names(file, run)
    settings: dict[str, Any] = json.loads(row.pop("settings"))

    def format_methods(*methods: Row | None) -> list[str]:
        return [_format_method(method["name"], method["options"]) for method in methods if method]

    def format_paths(*paths: str | None) -> list[str]:
        return ["a directory" if _is_directory(path) else split_path(path)[-1] for path in paths if path]

    corpus_paths, rules_file = row.pop("corpus_paths"), row.pop("rules_file")
    paths = [rules_file, *corpus_paths, *documents, *settings["golds"], *settings["calibrate"]]
    directory_names = {name for path in paths for name in split_path(path)[:-1]} - {""}
    has_directory = any(map(_is_directory, corpus_paths))
    row["corpus"] = [format_quantity(len(documents), "document")] if has_directory else format_paths(*corpus_paths)
    row["rules"] = split_path(rules_file)[-1]
    row["rule_text"] = redact_rule_text(row["rule_text"], directory_names)
    row["parameters"] = {
        name: redact_free_text(value, directory_names) for name, value in json.loads(row["parameters"]).items()
    }
    row["settings"] = {
        "Selected by": format_methods(settings["select"]),
        "Compared with": format_methods(*settings["compare"]),
        "Inheritance": format_methods(settings["inherit"]),
        "Gold": format_paths(*settings["golds"]),
        "Evaluated verbs": format_paths(settings["verbs"]),
        "Calibrated on": format_paths(*settings["calibrate"]),
        "Decisions": format_paths(settings["decisions"]),
    }
    return row


def _format_method(name: str, options: Row) -> str:
    return name + (
        f"({', '.join(f'{option} = {to_json_value(value)}' for option, value in options.items())})" if options else ""
    )
