import re
from functools import cache
from unicodedata import normalize

import pytest
from queries.tiny_language import HOSTILE, add_run

from valdsl.cli.main import main


@pytest.fixture(scope="module")
def write_report(tmp_path_factory):
    @cache
    def write_once(db, *options):
        path = tmp_path_factory.mktemp("report") / "page.html"
        assert main(["report", "--db", str(db), "-o", str(path), *options]) == 0
        return path

    return write_once


@pytest.fixture
def open_report(browser, write_report):
    """Every test also checks that the page raised no error and asked for no other file."""
    context, errors, requests = browser.new_context(offline=True), [], []
    report_urls = set()

    def open_page(db, *options, address=""):
        report_url = write_report(db, *options).as_uri()
        report_urls.add(report_url)
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report_url + address)
        page.wait_for_selector("h1")
        return page

    yield open_page
    context.close()
    assert errors == []
    assert {url.partition("#")[0] for url in requests} == report_urls


def get_texts(page, selector):
    return page.locator(selector).all_text_contents()


def wait_for_heading(page, heading):
    page.locator("main:not([aria-busy]) h1").and_(
        page.locator("h1", has_text=re.compile(f"^{re.escape(heading)}$"))
    ).wait_for()


def test_verb_page_shows_schemata_frames_and_gold(open_report, db):
    page = open_report(db, address="#verb/GIVE")
    assert page.url.endswith("#verb/give")
    assert get_texts(page, ".schema .name") == ["{acc} + {dat}?"]
    assert get_texts(page, ".schema .fillers") == ["books, alms", "Bob"]
    assert get_texts(page, ".accepted a") == ["acc+dat", "acc"]
    assert get_texts(page, ".verdict .number small") == ["56%", "33%", "11%"]
    assert get_texts(page, ".example >> nth=0 >> :is(b, mark)") == ["give", "Bob", "books"]
    assert get_texts(page, ".rejected .facts span")[0] == "Rejected: share of the uses 11% (20% is required)"
    assert "1 of 2 frames learned" in page.inner_text(".golds")
    assert page.locator(".actions").count() == 0
    page.hover(".example")
    assert page.locator(".location").first.inner_text() == "corpus.conllu:1"


def test_report_supports_keyboard_navigation(open_report, db):
    page = open_report(db)
    page.keyboard.type("/BAC\n")
    wait_for_heading(page, "bać się")
    assert get_texts(page, ".sentence >> nth=0 >> b") == ["bać", "się"]
    page.keyboard.type("/acc")
    assert get_texts(page, "#matches .frame") == ["acc", "acc+dat", "acc+loc"]
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    wait_for_heading(page, "acc+dat")
    page.keyboard.type("j")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    wait_for_heading(page, "give")
    assert page.inner_text("#list-types [aria-pressed=true]").startswith("Lemmas")
    page.go_back()
    wait_for_heading(page, "acc+dat")
    assert page.input_value("#search") == "acc"


@pytest.mark.parametrize(("query", "result"), [("dat + acc", ["acc+dat"]), ("lee", ["sleep"]), ("zzz", [])])
def test_search_matches_verbs_and_frames(open_report, db, query, result):
    page = open_report(db)
    page.fill("#search", query)
    assert get_texts(page, "#matches a > :first-child") == result


def test_plot_has_point_per_statistic_and_cutoff(open_report, db):
    page = open_report(db)
    assert (page.locator(".plot .point").count(), page.locator(".plot circle").count()) == (4, 1)
    assert "mle, frame ≥ 0, pair ≥ 0: F 44.4" in get_texts(page, ".plot title")
    before = get_texts(page, ".plot title")
    page.select_option("[name=measure]", "frames-np-pp")
    assert get_texts(page, ".plot title") != before
    assert "NaN" not in page.inner_html("main")


def test_report_shows_settings_and_decisions(open_report, db):
    page = open_report(db, "--run", "decided", address="#verb/sleep")
    assert page.locator(".verdict:has-text('by a decision')").count() == 2
    page.click("text=Settings")
    wait_for_heading(page, "Settings")
    assert {"mle(threshold = 0.2)", "mine.tsv", "locatives = yes"} <= set(get_texts(page, "dd div"))
    assert "tagset tiny" in page.inner_text("pre")


def test_report_handles_missing_gold_empty_run_and_unknown_url(open_report, db, hostile_db):
    assert "no gold dictionary" in open_report(db, "--run", "no_gold").inner_text("main")
    assert "no such lemma" in open_report(hostile_db, "--run", "none", address="#verb/%E0").inner_text("main")


def test_narrow_viewport_has_no_horizontal_overflow(open_report, db):
    page = open_report(db)
    page.set_viewport_size({"width": 320, "height": 600})
    for address, heading in {
        "verb/give": "give",
        "frame/acc": "acc",
        "browse": "Lemmas",
        "settings": "Settings",
        "": "Overview",
    }.items():
        page.evaluate("address => location.hash = address", address)
        wait_for_heading(page, heading)
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.click("#search")
    page.click("#matches >> text=sleep")
    wait_for_heading(page, "sleep")
    assert not page.is_visible("#matches")


def test_report_follows_color_scheme(open_report, db):
    page = open_report(db)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        red = page.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))")
        assert (red > 128) == (scheme == "light")


def test_report_escapes_corpus_text(open_report, hostile_db):
    page = open_report(hostile_db, address="#settings")
    assert "# </script><script>" in page.inner_text("pre")
    assert page.inner_text(".title b").startswith("</title><script>")
    names = [normalize("NFKC", name) for name in get_texts(page, "#matches .verb")]  # a lemma's + is stored full-width
    for word in HOSTILE:
        link = page.locator("#matches .verb").nth(names.index(word))
        link.click()
        wait_for_heading(page, link.text_content())
        assert page.inner_text(".verdict .sentence") == f"{word} {word} {word}"
    assert page.evaluate("[window.hit, document.scripts.length]") == [None, 3]


def test_long_list_is_paginated_and_restored_by_back(open_report, tmp_path):
    db = add_run(tmp_path, text=[f"verb{number}:v it:acc" for number in range(1200)], gold="")
    page = open_report(db, address="#frame/acc")
    assert "Accepted for 1,200 lemmas" in page.inner_text("main")
    assert page.locator("*").count() < 2000
    page.click("main .more")
    assert page.locator("tr.item").count() == 80
    page.fill("[name=filter]", "verb1")
    page.click("main .more")
    link = page.locator("main a.verb").nth(70)
    verb = link.inner_text()
    link.scroll_into_view_if_needed()
    scroll_offset = page.evaluate("scrollY")
    link.click()
    wait_for_heading(page, verb)
    page.go_back()
    wait_for_heading(page, "acc")
    assert page.evaluate("[scrollY, document.activeElement.textContent]") == [scroll_offset, verb]
    assert page.input_value("[name=filter]") == "verb1"
    page.keyboard.type("/verb999\n")
    wait_for_heading(page, "verb999")


def test_report_omits_local_directory(run_command, db, tmp_path):
    run_command("report", "--db", db, "--run", "decided", "-o", tmp_path / "page.html")
    assert str(db.parent) not in (tmp_path / "page.html").read_text("utf-8")


def test_report_refuses_to_overwrite_non_report_file(run_command, db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_command("report", "--db", db)
    run_command("report", "--db", db)
    (tmp_path / "report.html").write_text("mine")
    assert "not a valdsl report" in run_command("report", "--db", db, status=2)
    assert (tmp_path / "report.html").read_text() == "mine"
    assert "is the results file" in run_command("report", "--db", db, "-o", db, status=2)
