"""Entries as JSON, in the layout that docs/entries.schema.json defines."""

import json
from itertools import accumulate
from typing import Any, TextIO

from valdsl.dictionaries.base import DictionaryFormat, ExportSource
from valdsl.dictionaries.schemata import Article, Position, Schema, Sentence
from valdsl.util.row_formats import to_json_value

FORMAT_NAME = "valdsl-entries"
FORMAT_VERSION = 1


def write_entries(out: TextIO, source: ExportSource) -> None:
    """Write one entry a line, so that the file suits version control and line-based tools."""
    header = {"format": FORMAT_NAME, "version": FORMAT_VERSION, "language": source.get_language()}
    out.write(f'{json.dumps(header)[:-1]}, "entries": [')
    for index, article in enumerate(source.iterate_articles()):
        out.write(f"{',' * bool(index)}\n{json.dumps(_encode_article(article), ensure_ascii=False)}")
    out.write("\n]}\n")


def _encode_article(article: Article) -> dict[str, Any]:
    return {
        "lemma": article.entry.verb,
        "count": to_json_value(article.entry.count),
        "aspects": article.entry.aspects,
        "schemata": [_encode_schema(schema, article) for schema in article.entry.schemata],
        "notes": [{"on": item, "text": text} for item, text in article.notes],
    }


def _encode_schema(schema: Schema, article: Article) -> dict[str, Any]:
    return {
        "schema": schema.text,
        "count": to_json_value(schema.count),
        "share": to_json_value(schema.share),
        "score": to_json_value(schema.score),
        "reviewed": schema.decided_by == "user",
        "idiom": schema.idiom,
        "frames": schema.frames,
        "positions": [_encode_position(position, article) for position in schema.positions],
        "examples": list(map(_encode_sentence, article.examples.get(schema.index, ()))),
    }


def _encode_position(position: Position, article: Article) -> dict[str, Any]:
    alternatives = [
        {
            "label": item.label,
            "lexeme": item.lexeme,
            "form": item.form,
            "count": to_json_value(item.count),
            "fillers": [
                {
                    "lemma": filler.lemma,
                    "count": to_json_value(filler.count),
                    "log_dice": to_json_value(filler.log_dice),
                }
                for filler in article.list_fillers(position, item)
            ],
        }
        for item in position.alternatives
    ]
    return {"function": position.function, "optional": position.optional, "alternatives": alternatives}


def _encode_sentence(sentence: Sentence) -> dict[str, Any]:
    stops = accumulate(len(text) for text, _, _ in sentence)
    spans = [
        {"label": label, "start": stop - len(text), "stop": stop}
        for (text, label, is_verb), stop in zip(sentence, stops, strict=True)
        if label or is_verb
    ]
    return {"text": "".join(text for text, _, _ in sentence), "spans": spans}


FORMAT = DictionaryFormat("entries-json", write=write_entries)
