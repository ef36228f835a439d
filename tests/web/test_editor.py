from pathlib import Path

import pytest
from queries.tiny_language import TEXT, add_run

from valdsl.dictionaries.decisions import load_decisions

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def open_editor(browser, editor):
    """Every test also checks that the page raised no error and contacted only its server."""
    context, errors, urls = browser.new_context(), [], []
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("request", lambda request: urls.append(request.url))

    def open_page(fragment):
        page = context.new_page()
        page.goto(editor.url + fragment)
        page.wait_for_selector("h1")
        return page

    yield open_page
    context.close()
    assert errors == []
    assert all(url.startswith(f"http://127.0.0.1:{editor.port}/") for url in urls)


def save_with_keys(page, keys):
    page.evaluate("document.getElementById('status').replaceChildren()")
    page.keyboard.type(keys)
    page.wait_for_selector("#status .success >> text=/Saved|Undone/")


def list_decisions(editor):
    return [(item.covers, item.frame, item.accepted, item.note) for item in load_decisions(editor.decisions_path)]


def test_keyboard_edits_are_saved_shown_in_other_tab_and_undone(editor, open_editor):
    other_page, page = open_editor("#verb/give"), open_editor("#verb/give")
    schema_name = page.locator(".schema .name")
    expect(schema_name).to_have_text("{acc} + {dat}?")
    save_with_keys(page, "jlo")
    expect(schema_name).to_have_text("{acc}? + {dat}?")
    save_with_keys(page, "mlm")
    assert list_decisions(editor) == [("schema", "{acc; dat}?", True, "")]
    expect(other_page.locator(".schema .name")).to_have_text("{acc; dat}?")
    save_with_keys(page, "u")
    save_with_keys(page, "u")
    assert list_decisions(editor) == []

    page.focus(".schema .example")
    save_with_keys(page, "a")
    page.focus("tr.item:has-text('dat')")
    save_with_keys(page, "r")
    expect(schema_name).to_have_text("{acc}")
    save_with_keys(page, "n<b>a beneficiary</b>\n")
    assert list_decisions(editor) == [("example", "acc+dat", True, ""), ("label", "dat", False, "<b>a beneficiary</b>")]
    expect(page.locator(".note")).to_have_text("<b>a beneficiary</b>")

    page.keyboard.type("q")
    expect(page.locator("h1")).to_have_text("Review queue")
    item_count = page.locator(".verdict").count()
    save_with_keys(page, "ja")
    save_with_keys(page, "r")  # the focus has moved to the next item
    assert page.locator(".verdict").count() == item_count - 2
    assert [accepted for covers, _, accepted, _ in list_decisions(editor) if covers == "frame"] == [True, False]


def test_sentences_analysis_search_comparison_and_download(editor, open_editor):
    page = open_editor("#verb/give")
    page.click(".verdict:has-text('acc+dat') .number a")
    expect(page.locator(".uses .sentence")).to_have_text(["Ala give Bob books"] * 5)
    page.keyboard.type("je")
    expect(page.locator("main")).to_contain_text("give: acc+dat")

    page.click("nav >> text=Corpus")
    page.fill("[name=pattern]", "[case = loc]")
    page.keyboard.press("Enter")
    expect(page.locator(".uses mark")).to_have_text(["church", *["home"] * 6])

    page.goto(editor.url + "#compare?first=GIVE&second=sleep")
    expect(page.locator("td.chart").first).to_contain_text("100% 9")

    add_run(editor.directory, name="second", text=[*TEXT, "Ala swim:v home:loc"], corpus="larger")
    expect(page.locator("header select")).to_have_value("second")
    page.goto(editor.url + "#compare/runs?before=run")
    expect(page.locator("main")).to_contain_text("Frames only in second: 1")

    page.click("nav >> text=Download")
    with page.expect_download() as download:
        page.click("dt >> text=tsv")
    assert "swim\tloc" in Path(download.value.path()).read_text("utf-8")
