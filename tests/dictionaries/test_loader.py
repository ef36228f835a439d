import gzip
import os
import unicodedata
import zipfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from valdsl.dictionaries import DICTIONARY_FORMATS
from valdsl.dictionaries.base import LexiconEntry
from valdsl.dictionaries.loader import read_dictionaries, read_dictionary
from valdsl.dsl.settings import Method, Settings
from valdsl.util.errors import DataError

TSV = "dać\tnp/acc+np/dat\nbać się\tnp/gen\nspać\t<empty>\n"
FRAMES = {("dać", "np/acc+np/dat"), ("bać się", "np/gen"), ("spać", "")}
REALIZATIONS = "% places\nxp(adl)-->\n    prepnp(do,gen)\t[pewna]\n    advp(adl)\nxp(mod)-->\n    prepnp(bez,gen)\n"
MOTION_ENTRY = "pełznąć: pewny: _: : imperf: subj{np(str)} + {xp(adl)}\n"


def write_file(directory, content, name="gold.txt"):
    (directory / name).parent.mkdir(exist_ok=True)
    (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory / name


def read_frames(path, slots=None):
    return {(verb, "+".join(names)) for verb, names in read_dictionary(path, slots or {}).entries}


def read_slot_labels(path, name, slots=None):
    return read_dictionary(path, slots or {}).positions[name][0].labels


@pytest.mark.parametrize(
    "content",
    [
        TSV,
        TSV.replace("\t", ";").replace("\n", ";;\r\n"),
        TSV.replace("\n", "\r"),
        TSV.encode("utf-8-sig"),
        TSV.encode("utf-16"),
        "Verbs and frames\nVerb lemma\tValence frame\n" + TSV,
        gzip.compress(TSV.encode(), mtime=0),
        unicodedata.normalize("NFD", TSV),
        "# mine\n\n" + TSV.replace("np/acc+np/dat", " np/dat + np/acc ").replace(" się", "\xa0się"),
        "My verbs, 2nd draft\t\n\t\nVerb\tFrame\n" + TSV + "verb\tframe\n" + TSV,
        'sep=,\nnote,Frame,Verb\n"a, b",np/acc+np/dat,dać\n,"np/gen",bać się\n"x\ny",<EMPTY>,spać\n',
        "% Świdziński\ndać\tV\tnp(cel)+np(bier)\nbać się\tQ\tsentp(dop,'że')\nspać\tV\t\n",
        "\ufeff% 2013\r\ndać: perf: subj{np(str)} + obj{np(str)} + {np(dat)}\r\n"
        "bać się: _: subj,controller{np(str)} + {np(gen)}\r\nspać: imperf: subj{np(str)}\r\n",
        "dać: pewny: _: : perf: obj{np(str)} + {np(dat)}\ndać: zły: _: : perf: {np(inst)}\n"
        "bać się: potoczny: _: : imperf: {np(gen);ncp(gen,że)}\nspać: pewny: _: : imperf: subj{np(str)}\n",
    ],
)
def test_all_formats_and_encodings_give_the_same_frames(tmp_path, content):
    assert read_frames(write_file(tmp_path, content)) == FRAMES


@pytest.mark.parametrize(
    ("phrase", "label"),
    [
        ("prepnp('w',miej)", "pp/w/loc"),
        ("sentp('o',bier,'pz')", "pp/o/acc"),
        ("sentp('czy')", "cp/int"),
        ("sentp(żeby)", "cp/żeby"),
        ("infp(_)", "infp"),
        ("prepnp('jako',bier)", None),
        ("np(mian)", None),
        ("refl", None),
    ],
)
def test_phrase_maps_to_label(tmp_path, phrase, label):
    [(argument,)] = read_dictionary(write_file(tmp_path, f"robić\tV\t{phrase}"), {}).positions.values()
    assert argument.labels == ((label,) if label else ())


def test_alternatives_and_nested_positions_are_parsed(tmp_path):
    lexical = "lex(np(str),sg,'nos',ratr({adjp(agr)}+{possp}))"
    path = write_file(
        tmp_path, f"mieć: pewny: _: : _: {{np(str); cp(że)}} + {{{lexical}}} + {{xp(adl[prepnp(do,gen)])}}"
    )
    [(_, names)] = read_dictionary(path, {"xp(adl)": ("pp/ku/dat",)}).entries
    assert names == ("cp/że|np/acc", lexical.replace("'", ""), "pp/do/gen")


def test_slots_come_from_the_release_or_else_the_rules(tmp_path):
    declared = {"xp(adl)": ("pp/ku/dat",)}
    path = write_file(tmp_path, MOTION_ENTRY)
    swidzinski_path = write_file(tmp_path, "pełznąć\tV\tadvp\n", "old.txt")
    assert (
        read_slot_labels(path, "xp(adl)", declared)
        == read_slot_labels(swidzinski_path, "advp", declared)
        == ("pp/ku/dat",)
    )
    write_file(tmp_path, REALIZATIONS, "phrase_types_expand_1.txt")
    assert (
        read_slot_labels(path, "xp(adl)", declared)
        == read_slot_labels(swidzinski_path, "advp", declared)
        == ("pp/do/gen",)
    )
    assert read_slot_labels(write_file(tmp_path, "pełznąć\txp(adl)\n"), "xp(adl)", declared) == ("pp/ku/dat",)


def test_release_is_read_from_archive_directory_or_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "walenty.zip", "w") as archive:
        archive.writestr("w/phrase_types_expand_1.txt", REALIZATIONS)
        archive.writestr("w/verbs/walenty_1_verbs_all.txt", MOTION_ENTRY)
        archive.writestr("w/verbs/walenty_1_verbs_verified.txt", "% none yet\n")
        archive.writestr("w/adverbs/walenty_1_adverbs_all.txt", "blisko: pewny: : : : {np(gen)}\n")
        archive.extractall(tmp_path)
    for name in ("walenty.zip", "w", "w/verbs/walenty_1_verbs_all.txt"):
        assert read_frames(tmp_path / name) == {("pełznąć", "xp(adl)")}
        assert read_slot_labels(tmp_path / name, "xp(adl)") == ("pp/do/gen",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no entries"),
        ("np/acc\tdać\n", ":1: .*another order"),
        (TSV + "iść\0\tinfp\n", ":4: .*control character"),
        (TSV + "iść\n", ":4: no frame"),
        (TSV + "iść\tnp/acc+\n", ":4: a `\\+`"),
        (TSV + "iść\tnp/acc\tnp/dat\n", ":4: .*add a header"),
        (TSV + 'iść\t"np/acc\n' + TSV, "quotation mark"),
        ("iść\t" + "+".join("a" * 17), "at most 16"),
        (TSV.encode("cp1250"), ":1: not UTF-8"),
        (gzip.compress(TSV.encode(), mtime=0)[:-9], "truncated"),
        (MOTION_ENTRY * 2 + "iść: perf: {np(str) + {np(dat)}\n", ":3: brackets"),
        (MOTION_ENTRY * 2 + "iść\n", ":3: expected a Walenty entry"),
        ("iść\tV\tadvp\niść\tV\tnp(bier\n", ":2: brackets"),
        ('<?xml version="1.0"?>\n<TEI/>', "XML and JSON are not read"),
    ],
)
def test_errors_name_the_line_and_cause(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        read_dictionary(write_file(tmp_path, content), {})


FRAGMENTS = [
    *'\t\n:;,+(){}[]"% ',
    "dać",
    "V",
    "np(str)",
    "xp(adl[",
    "a: b: {",
    "a\tV\t",
    "verb",
    "frame",
    "label(",
    "\0",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_arbitrary_text_gives_entries_or_data_error(tmp_path_factory, text):
    with suppress(DataError):
        assert read_frames(write_file(tmp_path_factory.getbasetemp(), text))


def read_with_settings(**settings):
    return read_dictionaries(Settings(Method("mle"), **settings))


@pytest.mark.parametrize("first_member", ["[Content_Types].xml", "xl/styles.xml"])
def test_workbook_is_rejected_with_advice(tmp_path, first_member):
    with zipfile.ZipFile(tmp_path / "gold.xlsx", "w") as archive:
        archive.writestr(first_member, "")
        archive.writestr("xl/workbook.xml", "")
    with pytest.raises(DataError, match=r"gold\.xlsx: this is a workbook"):
        read_dictionary(tmp_path / "gold.xlsx", {})


@pytest.mark.skipif(os.name != "posix", reason="uses /dev/fd")
def test_dictionary_is_read_from_a_pipe():
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb"):
        with os.fdopen(writer, "wb") as stream:
            stream.write(TSV.encode())
        assert read_frames(Path(f"/dev/fd/{reader}")) == FRAMES


@pytest.mark.parametrize("format_name", ["tsv", "csv"])
def test_written_dictionary_round_trips(tmp_path, format_name):
    with (tmp_path / "export").open("w", encoding="utf-8") as out:
        entries = [LexiconEntry(verb, frame or "<empty>", 1, None) for verb, frame in sorted(FRAMES)]
        DICTIONARY_FORMATS[format_name].write(out, SimpleNamespace(list_frames=lambda: entries))
    assert read_frames(tmp_path / "export") == FRAMES


def test_dictionaries_get_roles_and_unique_names(tmp_path):
    one, two, three = (write_file(tmp_path, TSV, name) for name in ("a/gold.tsv", "b/gold.tsv", "part.tsv"))
    dictionaries = read_with_settings(golds=(one, two, one), calibrate=(two, three)).dictionaries
    assert [(dictionary.name, dictionary.is_gold, dictionary.is_calibration) for dictionary in dictionaries] == [
        (str(two), True, True),
        ("part", False, True),
        (str(one), True, False),
    ]
    with pytest.raises(DataError, match=r"absent\.tsv: No such file"):
        read_with_settings(golds=(tmp_path / "absent.tsv",))


def test_verb_list_and_decisions_are_parsed(tmp_path):
    assert read_with_settings(verbs=write_file(tmp_path, "% mine\nVerb\n dać \n\nbać się\ndać\n")).verbs == [
        "dać",
        "bać się",
    ]
    decisions_path = write_file(tmp_path, "dać\tnp/dat+np/acc\tACCEPT\nspać\t<empty>\treject\n")
    assert {
        (item.verb, item.key[2]): item.accepted for item in read_with_settings(decisions=decisions_path).decisions
    } == {
        ("dać", "np/acc+np/dat"): True,
        ("spać", "<empty>"): False,
    }
    with pytest.raises(DataError, match=r":1: .*did you mean `accept`"):
        read_with_settings(decisions=write_file(tmp_path, "dać\tnp/acc\tacept\n"))
    with pytest.raises(DataError, match=r":2: .*both accepted and rejected"):
        read_with_settings(decisions=write_file(tmp_path, "dać\tnp/acc\taccept\ndać\tnp/acc\treject\n"))
