"""Documents, metadata, `where` and sentence ids. All inputs are model-written."""

import pytest
from corpus.helpers import format_xces, open_test_corpus, read_sentences, write_file

import valdsl
from valdsl.corpus.readers import base
from valdsl.corpus.store import jobs
from valdsl.debugging.sentences import load_sentence
from valdsl.util.errors import UsageError


def format_conll(form, *comments):
    words = f"1\t{form}\t{form}\tVERB\t_\t_\t0\troot\t_\t_\n2\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_\n\n"
    return "".join(f"# {comment}\n" for comment in comments) + words


TREEBANK = (
    format_conll("run", "newdoc id = first", "genre = news", "sent_id = a:1", "text = run")
    + format_conll("walk", "sent_id = 1", "speaker = A")
    + format_conll("sit", "newdoc id = second", "sent_id = b-1", "meta::genre = blog", "mood = calm")
    + format_conll("stand", "newdoc")
)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_file(tmp_path / "t.conllu", TREEBANK)


def test_newdoc_starts_a_document():
    corpus = open_test_corpus("t.conllu")
    assert corpus.documents == ["t.conllu#first", "t.conllu#second", "t.conllu#3"]
    assert corpus.metadata == [{"id": "first", "genre": "news"}, {"id": "second", "genre": "blog"}, {}]
    assert corpus.document_token_counts == [4, 2, 2]


def test_vertical_elements_inherit_attributes(tmp_path):
    text = """<doc id="d" year=1999 title='A &amp; B'>\n<text id="1">\n<s id="s1">\na\ta\n</s>\n</text>
<text id="2" genre="verse">\n<s>\nb\tb\n</s>\n</text>\n</doc>\n<doc id="e">\n<s>\nc\tc\n</s>\n</doc>\n"""
    corpus = open_test_corpus(write_file(tmp_path / "v", text), columns=("orth", "base"))
    outer = {"year": "1999", "title": "A & B"}
    assert corpus.metadata == [outer | {"id": "1"}, outer | {"id": "2", "genre": "verse"}, {"id": "e"}]
    assert load_sentence(corpus, "s1")[0].orth == "a"


@pytest.mark.parametrize("is_vertical", [False, True])
def test_documents_survive_file_parts_and_chunks(tmp_path, monkeypatch, is_vertical):
    def format_document(n):
        if is_vertical:
            return f'<doc id="d{n}">\n<s id="s{n}">\nw\tw\n</s>\n</doc>\n'
        return format_conll("w", f"newdoc id = d{n}", f"sent_id = s{n}")

    monkeypatch.setattr(jobs, "TASK_BYTES", 1500)
    monkeypatch.setattr(base, "CHUNK_BYTES", 333)
    path = write_file(tmp_path / "large", "".join(map(format_document, range(100))))
    corpus = open_test_corpus(path, columns=("orth", "base") * is_vertical)
    assert corpus.metadata == [{"id": f"d{n}"} for n in range(100)]
    assert corpus.shards[0].load().sentence_ids.to_pylist() == [f"s{n}" for n in range(100)]


HEADER = """<teiHeader><fileDesc><titleStmt><title>A <hi>tale</hi></title></titleStmt>
<publicationStmt><date>2020</date></publicationStmt>
<sourceDesc><bibl><date when="1904-05"/></bibl></sourceDesc></fileDesc>
<profileDesc><textClass><catRef scheme="#genre" target="#prose #humor"/></textClass></profileDesc></teiHeader>"""


def test_tei_header_is_read_inline_or_from_header_file(tmp_path):
    write_file(tmp_path / "c/a.xml", f'<TEI xml:id="a">{HEADER}<text><s><w>a</w></s></text></TEI>')
    write_file(tmp_path / "c/b/header.xml", HEADER)
    write_file(tmp_path / "c/b/morph.xml", format_xces("b"))
    expected = {"title": "A tale", "date": "1904-05", "year": "1904", "genre": "prose; humor"}
    assert open_test_corpus("c", where=[("genre", "humor")]).metadata == [expected | {"id": "a"}, expected]


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("c/metadata.tsv", "file\tgenre\na.xml\tnews\nsub/b.xml\tblog\n"),
        ("c/sources.tsv", "genre\tID\nnews\ta\nblog\tB\n"),
        ("c.tsv", "\ufeffMy corpus\t\r\n\r\nFile name\tgenre\r\n c/a.xml \tnews\r\n\t\r\nsub\\b.xml\tblog"),
        ("metadata.csv", 'source;genre\n"a";"news"\nb;blog\n'),
        ("c-meta.tsv", "id\tgenre\na\tnews\0\nb\tblog\xa0\n"),
        ("meta.tsv", "document\tgenre\na\tnews\nb\tblog\n".encode("utf-16")),
    ],
)
def test_table_is_joined_by_file_name(tmp_path, name, table):
    write_file(tmp_path / "c/a.xml", format_xces("a"))
    write_file(tmp_path / "c/sub/b.xml", format_xces("b"))
    write_file(tmp_path / name, table)
    assert open_test_corpus("c").metadata == [{"genre": "news"}, {"genre": "blog"}]


def test_edited_table_takes_effect_without_import(tmp_path):
    before = open_test_corpus("t.conllu")
    write_file(tmp_path / "t.tsv", "id\tgenre\nsecond\tletter\n")
    after = open_test_corpus("t.conllu")
    assert (after.metadata[1], after.imported_count) == ({"id": "second", "genre": "letter"}, 0)
    assert after.fingerprint != before.fingerprint


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ([("Genre", "NEWS")], ["run", "walk"]),
        ([("genre", "news"), ("genre", "blog")], ["run", "walk", "sit"]),
        ([("genre", "*"), ("id", "s*")], ["sit"]),
        ([("document", "*#3")], ["stand"]),
    ],
)
def test_where_selects_documents(where, expected):
    assert [verb.orth for verb, _ in read_sentences(open_test_corpus("t.conllu", where=where))] == expected


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ([("gnere", "news")], "did you mean `genre`"),
        ([("genre", "news"), ("genre", "verse")], "the values of `genre` are news, blog"),
        ([("genre", "news"), ("id", "second")], "no document has all of"),
    ],
)
def test_where_without_match_names_the_cause(where, message):
    with pytest.raises(UsageError, match=message):
        open_test_corpus("t.conllu", where=where)


def test_locations_show_sentence_ids_and_resolve():
    with valdsl.run("ud", "t.conllu", db=":memory:") as results:
        connection = results.file.connection
        places = dict(connection.execute("select verb, place from observations order by sentence").fetchall())
        documents = connection.execute("select tokens, metadata['genre'] from documents order by all").fetchall()
    assert documents == [(2, "blog"), (2, None), (4, "news")]
    expected = ["t.conllu#first:a:1:1", "t.conllu#first:#1:1", "t.conllu#second:b-1:1", "t.conllu#3:4:1"]
    assert (
        list(places.values())
        == [line.place for line in valdsl.find("ud", "[pos = VERB]", corpus="t.conllu")]
        == expected
    )
    corpus = open_test_corpus("t.conllu")
    for form, location in [*places.items(), ("sit", "t.conllu:3"), ("sit", "b-1"), ("run", "first:1")]:
        assert load_sentence(corpus, location)[0].orth == form
