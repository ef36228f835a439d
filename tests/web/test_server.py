import os
import shutil

from queries.tiny_language import TEXT, add_run

ACCEPTED, REJECTED = ({"accepted": accepted, "note": ""} for accepted in (True, False))


def post_decision(editor, frame, state, expected=None, **options):
    change = {"target": {"verb": "give", "covers": "frame", "frame": frame}, "expected": expected, "state": state}
    return editor.send_request("/api/decisions", {"changes": [change]}, **options)


def list_accepted_frames(editor):
    table = editor.get_json("entry", verb="give")["frames"]
    return {row[0] for row in table["rows"]["give"] if row[table["columns"].index("accepted")]}


def test_server_refuses_foreign_and_malformed_requests(editor, run_command):
    assert editor.url.startswith("http://127.0.0.1:")
    for options in (
        {"token": ""},
        {"token": "ż" + editor.token},
        {"headers": {"Host": f"localhost.example:{editor.port}"}},
        {"headers": {"Origin": "http://127.0.0.1:1"}},
        {"headers": {"Origin": "null"}},
    ):
        assert editor.send_request("/", **options)[0] == 403
        assert editor.send_request("/api/index", **options)[0] == 403
        assert post_decision(editor, "acc", REJECTED, **options)[0] == 403
    assert post_decision(editor, "acc", {"accepted": True})[0] == 400
    assert editor.send_request("/api/uses", verb="give", offset="-1")[0] == 400
    assert editor.send_request("/api/entry") == (400, "the parameter `verb` is missing")
    assert not editor.decisions_path.exists()
    db = editor.directory / "results.duckdb"
    assert "cannot listen on port" in run_command("serve", "--db", db, "--port", editor.port, status=2)


def test_decisions_survive_kill_and_rerun_and_keep_manual_edits(editor):
    editor.decisions_path.write_text("verb\tframe\tdecision\n# typed by hand\nGive\tloc+acc\taccept\n")
    assert post_decision(editor, "acc", REJECTED)[0] == 200
    assert post_decision(editor, "acc", ACCEPTED)[0] == 409  # a second tab, which has not seen the first decision
    editor.process.kill()
    editor.process.wait()
    editor.start()
    assert list_accepted_frames(editor) == {"acc+dat", "acc+loc"}
    assert post_decision(editor, "acc+loc", None, expected=ACCEPTED)[0] == 200
    assert editor.decisions_path.read_text() == "verb\tframe\tdecision\n# typed by hand\ngive\tacc\treject\n"

    add_run(editor.directory, text=TEXT * 2, corpus="larger")
    editor.wait_until(lambda: editor.get_json("uses", verb="give")["total"] == 18)
    assert list_accepted_frames(editor) == {"acc+dat"}

    invalid_text = editor.decisions_path.read_text() + "give\tdat\tmaybe\n"
    editor.decisions_path.write_text(invalid_text)
    assert "run.decisions.tsv:4" in editor.get_json("version")["error"]
    assert post_decision(editor, "acc+dat", REJECTED)[0] == 400
    assert editor.decisions_path.read_text() == invalid_text


def test_entries_and_stored_examples_work_without_corpus(editor):
    assert editor.get_json("uses", verb="give", label="acc", filler="alms")["total"] == 4
    assert editor.get_json("uses", verb="give", frame="acc", inherited="1")["total"] == 4
    (editor.directory / "corpus.conllu").unlink()
    shutil.rmtree(os.environ["VALDSL_CACHE"])
    assert list_accepted_frames(editor) == {"acc+dat", "acc"}
    page = editor.get_json("uses", verb="give")
    assert not page["has_corpus"]
    assert 0 < len(page["uses"]["rows"]["give"]) == page["total"] < 9
    status, message = editor.send_request("/api/find", pattern="[pos = verb]")
    assert (status, "corpus.conllu" in message) == (400, True)
