from pathlib import Path

import pytest
from queries.tiny_language import GOLD, RULES, TEXT, write_corpus

import valdsl
from valdsl.web.redaction import redact_rule_text

MAIN_RULES = """
use "../secret-rules/tiny"  # copied from /home/secret-user/grammar
corpus "secret-unused", "secret-texts/*.conllu"
# gold "secret-old"
gold "../secret-a/gold.tsv", "../secret-b/gold.tsv", "../secret-release"
"""


@pytest.mark.parametrize(
    "corpus", [["../secret-texts"], ["../secret-texts/*/*.conllu"], ["."], ["../secret-texts/secret-a/x.conllu"]]
)
def test_report_has_no_directory_name(tmp_path, monkeypatch, corpus):
    monkeypatch.chdir(tmp_path)
    texts = {f"secret-{name}/gold.tsv": GOLD for name in ("a", "b", "release")}
    for name, text in (texts | {"secret-rules/tiny.vrules": RULES, "secret-project/main.vrules": MAIN_RULES}).items():
        Path(name).parent.mkdir()
        Path(name).write_text(text, "utf-8")
    for index, name in enumerate(["secret-texts/secret-a", "secret-texts/secret-b", "secret-project/secret-c"]):
        Path(name).mkdir(parents=True)
        write_corpus(Path(name, "x.conllu"), TEXT[index:])
    monkeypatch.chdir("secret-project")
    with valdsl.run("main.vrules", corpus, db=":memory:", jobs=1) as results:
        page = valdsl.report(results)
    assert "secret" not in page
    assert tmp_path.name not in page
    assert '"golds":["gold (1)","gold (2)","gold (3)"]' in page
    assert "x.conllu" in page


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('gold "a/b.tsv",  # first\n  "c/d"', 'gold "…/b.tsv",  # first\n  "…"'),
        ('use "g2" use "lib/words"', 'use "g2" use "…/words"'),
        ('sample "a/s.xml.gz" with "C:\\\\me\\\\g.tsv"', 'sample "…/s.xml.gz" with "…/g.tsv"'),
        ('split [orth ~ /["#]/] corpus "~/texts"', 'split [orth ~ /["#]/] corpus "…"'),
        ("# see ~/notes, data/x.txt and known/y.", "# see …, …/x.txt and …."),
        ('param source = "/home/me/x"', 'param source = "…"'),
        ('[case = acc] -> "np/acc"  # pp/na/acc, https://example.org/a/b.html', None),
        ('test "widzi/widzieć/fin ././interp"', None),
    ],
)
def test_rule_text_loses_only_directories(text, expected):
    assert redact_rule_text(text, {"known"}) == (expected or text)
