import json
import re

from docs.markdown import DOCS, ROOT

GRAMMAR = json.loads((DOCS / "vrules.tmLanguage.json").read_text("utf-8"))


def test_textmate_grammar_matches_every_keyword():
    syntax = (ROOT / "valdsl" / "dsl" / "vrules.lark").read_text("utf-8")
    [quantifiers] = re.findall(r"^QUANTIFIER.*\((.*)\)", syntax, re.MULTILINE)
    keywords = {*re.findall(r'"([a-z_]+)"', syntax), *quantifiers.split("|")}
    rules = [rule for group in ("keywords", "token-test") for rule in GRAMMAR["repository"][group]["patterns"]]
    keyword_pattern = re.compile("|".join(rule["match"] for rule in rules if "match" in rule))
    assert {"rule", "every"} < keywords
    assert [word for word in sorted(keywords) if not keyword_pattern.fullmatch(word)] == []
    assert not keyword_pattern.fullmatch("ruler")
