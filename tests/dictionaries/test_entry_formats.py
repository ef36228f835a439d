import io
import json
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
from lxml import etree
from queries.tiny_language import HOSTILE, RULES, TEXT, build_hostile_text, write_corpus

import valdsl
from valdsl.dictionaries import tei
from valdsl.dictionaries.decisions import Decision, save_decisions
from valdsl.dictionaries.loader import read_dictionary
from valdsl.util.file_types import identify_output

NAMESPACES = {"t": "http://www.tei-c.org/ns/1.0"}
SCHEMA = "subj{np/nom} + {np/acc=uwaga} + {pp/na/acc; pp/na/acc(cp/że); cp/że}?"
EXTRA_RULES = 'scope /.*p.*|acc|dat|loc/ map export: /language/ -> "en"'


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    directory = tmp_path_factory.mktemp("exports")
    (directory / "tiny.vrules").write_text(RULES + EXTRA_RULES, "utf-8")
    write_corpus(directory / "corpus.conllu", TEXT + build_hostile_text())
    save_decisions(directory / "tiny.decisions.tsv", [Decision("give", SCHEMA, True, "schema", note="<checked>")])
    streams = {name: io.StringIO() for name in ("walenty", "entries-json", "tei")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VALDSL_CACHE", str(directory / "cache"))
        with valdsl.run(directory / "tiny.vrules", directory / "corpus.conllu", db=directory / "r.duckdb") as results:
            for name, stream in streams.items():
                valdsl.export_lexicon(results, stream, format=name)
    return {name: stream.getvalue() for name, stream in streams.items()}


def test_exports_are_recognized_as_outputs(exports):
    assert [identify_output(text.encode()) for text in exports.values()] == list(exports)


def test_walenty_marks_only_reviewed_schemata_as_certain_and_reads_back(exports, tmp_path):
    assert [line for line in exports["walenty"].splitlines() if ": pewny:" in line] == [
        "give: pewny: _: : _: subj{np(str)} + {lex(np(str),_,'uwaga',atr)} + {cp(że);prepnp(na,acc);prepncp(na,acc,że)}"
    ]
    (tmp_path / "export.txt").write_text(exports["walenty"], "utf-8")
    entries = read_dictionary(tmp_path / "export.txt", {}).entries
    assert ("give", ("acc", "dat")) in entries
    assert {verb for verb, _ in entries} >= set(HOSTILE)


def test_json_follows_published_schema(exports):
    document = json.loads(exports["entries-json"])
    schema_path = Path(__file__).parents[2] / "docs" / "entries.schema.json"
    jsonschema.validate(document, json.loads(schema_path.read_text("utf-8")))
    [entry] = [entry for entry in document["entries"] if entry["lemma"] == "give"]
    learned, idiom = entry["schemata"]
    assert (learned["schema"], learned["reviewed"], idiom["reviewed"]) == ("{acc} + {dat}?", False, True)
    assert {filler["lemma"] for filler in learned["positions"][0]["alternatives"][0]["fillers"]} == {"books", "alms"}
    example = learned["examples"][0]
    assert [example["text"][span["start"] : span["stop"]] for span in example["spans"] if not span["label"]] == ["give"]
    assert entry["notes"] == [{"on": SCHEMA, "text": "<checked>"}]


def test_tei_has_unique_identifiers_and_escapes_corpus_text(exports):
    root = etree.fromstring(exports["tei"].encode())  # a repeated xml:id is a parse error

    def select(path):
        return root.xpath(path, namespaces=NAMESPACES)

    assert select("//t:entry[not(@xml:id and @xml:lang = 'en')] | //t:sense[not(@xml:id)]") == []
    assert select("//t:entry[t:form/t:orth = 'give']/t:sense//t:gram[@type = 'valency']/text()") == ["{acc} + {dat}?"]
    assert select("//t:entry/t:entry/t:form/t:orth/text()") == ["give uwaga"]
    assert {HOSTILE[0], "\ufffd[31m"} <= set(select("//t:quote/t:seg/text()"))
    assert select("//t:body/*[not(self::t:entry)]") == []


def test_tei_body_has_paragraph_if_there_are_no_entries():
    stream = io.StringIO()
    tei.write_entries(stream, SimpleNamespace(get_language=lambda: "und", iterate_articles=lambda: iter(())))
    document = stream.getvalue().encode()
    [body] = etree.fromstring(document).xpath("//t:body", namespaces=NAMESPACES)
    assert [etree.QName(child).localname for child in body] == ["p"]
    assert identify_output(document) == "tei"
