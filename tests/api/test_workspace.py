import pytest

import valdsl


def test_init_project_rejects_unknown_template(tmp_path):
    with pytest.raises(valdsl.ValdslError, match="no shipped rule file `g3`"):
        valdsl.init_project(tmp_path, template="g3")


def test_clear_cache_returns_previous_state(tmp_path):
    rule_path, *_ = valdsl.init_project(tmp_path, template="czech")
    assert not valdsl.check(rule_path).failed
    [corpus] = valdsl.clear_cache().corpora
    assert corpus.name.endswith("czech.conllu")
    assert valdsl.get_cache_info().corpora == []
