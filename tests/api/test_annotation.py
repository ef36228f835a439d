import io

import pytest

import valdsl
from valdsl.util.resources import RULES_DIRECTORY


def test_annotate_ignores_comment_edits_and_rejects_rule_edits(tmp_path):
    rule_path, *_ = valdsl.init_project(tmp_path, template="czech")
    db, treebank = tmp_path / "results.duckdb", tmp_path / "rules/samples/czech.conllu"
    valdsl.run(rule_path, db=db).close()
    rule_text = rule_path.read_text("utf-8")
    rule_path.write_text(f"# A new comment.\n{rule_text}", "utf-8")
    assert valdsl.annotate(rule_path, treebank, io.StringIO(), db=db).arguments > 0
    rule_path.write_text(f'{rule_text}\nmatch extra: "xyz"', "utf-8")
    with pytest.raises(valdsl.ValdslError, match="made with other rules"):
        valdsl.annotate(rule_path, treebank, io.StringIO(), db=db)


def test_annotate_uses_stored_parameters_and_ignores_unused_ones(tmp_path):
    rule_path, db = tmp_path / "mine.vrules", tmp_path / "results.duckdb"
    rule_path.write_text('use "czech"\nparam unused = 1\nparam minimum = 1\ncutoff verb >= $minimum\n', "utf-8")
    treebank = RULES_DIRECTORY / "samples/czech.conllu"
    valdsl.run(rule_path, treebank, db=db, parameters={"minimum": 2}).close()
    assert valdsl.annotate(rule_path, treebank, io.StringIO(), db=db).arguments > 0
