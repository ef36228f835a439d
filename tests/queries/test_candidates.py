from queries.tiny_language import add_run

from valdsl.api.candidates import candidates
from valdsl.api.results import open_results


def test_candidates_lists_missing_and_unseen_frames_with_examples(run_command, db):
    missing, unseen = run_command("candidates", "--db", db).split("In gold, and never seen: 2 frames")
    assert "sleep loc 6 0.667\nAla *sleep* [loc home]\nbać się <empty> 2 1.0 verb not listed" in missing
    assert "give" not in missing
    assert "give dat+loc 9 acc+dat (5)\nAla *give* [dat Bob] [acc books]\nswim loc 0" in unseen


def test_limit_preserves_totals(db):
    with open_results(db) as results:
        [result] = candidates(results, limit=1)
    assert [(row.verb, row.frame) for row in result.missing + result.unseen] == [("sleep", "loc"), ("give", "dat+loc")]
    assert (result.missing_total, result.unseen_total) == (2, 2)


def test_only_option_selects_one_list(run_command, db):
    assert "never seen" not in run_command("candidates", "--only", "missing", "--db", db)
    assert "Accepted" not in run_command("candidates", "--only", "unseen", "--db", db)


def test_unobservable_frame_is_ranked_last(tmp_path):
    with open_results(add_run(tmp_path, gold="give\tclause\nbać się\tdat\n")) as results:
        [result] = candidates(results)
    assert [(row.verb, row.observable) for row in result.unseen] == [("bać się", True), ("give", False)]


def test_candidates_requires_known_gold(run_command, db):
    assert "give `valdsl run` a --gold" in run_command(
        "candidates", "--only", "unseen", "--run", "no_gold", "--db", db, status=1
    )
    assert "no gold `other`, only gold" in run_command("candidates", "--gold", "other", "--db", db, status=2)


def test_candidates_without_gold_lists_odd_uses(run_command, tmp_path):
    text = [*["read:v books:acc"] * 60, "read:v books:acc news:acc", *["sleep:v"] * 20, "sleep:v well night:acc"]
    output = run_command("candidates", "--db", add_run(tmp_path, text=text, gold=""))
    assert "2 odd uses" in output
    assert "read acc news repeated label 1 62" in output
    assert "sleep acc night rare label 1 16" in output
    assert "*sleep* well [acc night]" in output
