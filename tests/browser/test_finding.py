"""Finding things: links, the keyboard, downloads and examples to copy."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

COPY_ALL = """async () => {
  const copied = [];
  for (const button of document.querySelectorAll('article .doctest .copybtn')) {
    button.click();
    copied.push(await navigator.clipboard.readText());
  }
  return copied;
}"""


def expect_at_the_top(page, anchor):
    page.wait_for_selector("html.settled", state="attached")
    top = f"document.getElementById('{anchor}').getBoundingClientRect().top"
    page.wait_for_function(f"40 < {top} && {top} < 250", timeout=5000)


def test_links_from_the_report_land_on_their_subjects(visit):
    page = visit("report")
    verdicts = page.locator("article table").first.locator("tbody tr")
    assert verdicts.locator("a[href^='#claim-']").count() == verdicts.count() > 30
    assert page.inner_text("article table >> nth=0").count("false as printed") == 1
    expect(page.locator("#claim-theorem_iii_1")).not_to_be_in_viewport()
    assert page.locator("details [id^=claim-]").count() == 0  # no notebook opens a fold
    slip = page.inner_text("li:has(#claim-slip_in_eq_35)")
    assert slip.endswith("(Counterexample: slip_in_eq_35)")
    page.locator("a[href='#claim-theorem_iii_1']").first.click()
    expect_at_the_top(page, "claim-theorem_iii_1")
    page.locator("a[href='#claim-corollary_d_2']").click()
    expect_at_the_top(page, "claim-corollary_d_2")
    expect(page.locator("article a", has_text="two counterexamples")).to_be_in_viewport()
    for text, anchor, words in [
        ("(37)", "eq-37", "(37)"),
        ("no choice of distributions", "not-at-0-2", "cannot be right"),
    ]:
        page.locator("article p a", has_text=text).first.click()
        page.wait_for_url(f"**#{anchor}")
        expect_at_the_top(page, anchor)
        subject = page.locator(f"div#{anchor}, section:has(> #{anchor})")
        assert words in subject.last.text_content()
        page.go_back()


def test_the_header_buttons_show_their_focus(visit):
    page = visit("bibliography", width=800)
    page.keyboard.press("Tab")
    for button in (".primary-toggle", ".dropdown-download-buttons > button"):
        page.focus(button)
        expect(page.locator(button)).to_have_css("outline-style", "solid")


@pytest.mark.parametrize("place", ["disk", "site"])
def test_the_download_button_saves_the_notebook(visit, built, request, place):
    page = visit("setup", base=request.getfixturevalue(place))
    page.locator(".dropdown-download-buttons > button").hover()
    with page.expect_download() as event:
        page.locator("a.btn-download-source-button").click()
    assert event.value.suggested_filename == "setup.ipynb"
    notebook = built / "_build/html/_sources/chapters/setup.ipynb"
    assert event.value.path().read_bytes() == notebook.read_bytes()


def test_every_example_runs_when_pasted_at_the_prompt(visit):
    page = visit("api")
    examples = page.evaluate(COPY_ALL)
    assert len(set(examples)) == len(examples) > 30
    # One interpreter, since imports are slow. Each example gets names of its own.
    script = """import code, json, sys
for example in json.load(sys.stdin):
    prompt = code.InteractiveConsole({"__name__": __name__})
    prompt.showtraceback = prompt.showsyntaxerror = lambda *_, **__: sys.exit(example)
    for line in [*example.splitlines(), ""]:
        prompt.push(line)"""
    subprocess.run(
        [sys.executable, "-c", script], input=json.dumps(examples).encode(), check=True
    )


def test_a_runs_page_has_its_math_and_figures_in_one_file(visit, example_run, tmp_path):
    notebook = (example_run / "example.ipynb").read_text(encoding="utf-8")
    assert "stderr" not in notebook
    page = visit(shutil.copy(example_run / "example.html", tmp_path / "page.html").as_uri())
    page.evaluate("async () => { await MathJax.startup.promise }")
    assert page.locator("mjx-container").count() == page.locator(".math").count() > 50
    assert page.locator("[data-mml-node=merror]").count() == 0
    drawn = page.evaluate("[...document.images].filter(image => image.naturalWidth).length")
    assert drawn == notebook.count('"image/svg+xml"') > 1


def test_a_runs_page_has_the_equations_that_it_cites_and_names_its_code(visit, own_run):
    page = visit((own_run / "out/own-data.html").as_uri())
    page.evaluate("async () => { await MathJax.startup.promise }")
    formulas = page.evaluate("[...MathJax.startup.document.math].map(item => item.math)")
    assert any(r"\tag{8}" in tex for tex in formulas) and r"D_{\mathrm{JS}}" in formulas
    assert page.locator("[data-mml-node=merror]").count() == 0
    assert re.search(
        r"Made by jsbounds [\d.]+ (at commit \w+|with no commit)", page.inner_text("main")
    )


def test_the_front_page_opens_with_the_theorem_and_both_figures(visit):
    page = visit("index", width=1366, height=768)
    for part in (page.locator("article div.math").first, *page.locator("article img").all()):
        expect(part).to_be_in_viewport()
    assert page.locator("article img").count() == 2
    for name in ("1", "2"):
        assert page.locator(f"figcaption a[href='example.html#figure-{name}']").count() == 1


def test_folds_show_their_whole_focus_ring_and_a_closed_drawer_gives_the_focus_back(visit):
    page = visit("setup", width=800)
    page.keyboard.press("Tab")
    fold = page.locator("article summary").first
    fold.focus()
    expect(fold).to_have_css("outline-style", "solid")
    expect(fold).to_have_css("outline-offset", "-3px")
    for side in ("primary", "secondary"):
        button = page.locator(f".{side}-toggle:visible").first
        button.focus()
        page.keyboard.press("Enter")
        expect(page.locator("dialog[open]")).to_have_count(1)
        page.keyboard.press("Escape")
        expect(button).to_be_focused()


def test_on_a_phone_a_figure_opens_large_enough_to_read_its_legend(visit):
    page = visit("example", width=390, has_touch=True)
    figure = page.locator("button.enlarge").first
    figure.tap()
    legend_px = 10 * page.locator("dialog[open] img").bounding_box()["width"] / (5.8 * 72)
    assert legend_px > 14
    page.keyboard.press("Escape")
    expect(page.locator("dialog.enlarged")).to_have_count(0)
    expect(figure).to_be_focused()


def test_a_sum_stands_beside_its_summand_and_only_a_phone_gets_more_lines(visit):
    page = visit("gap-bound")
    lines = "#eq-{} mjx-mtable mjx-mtable mjx-mtr, #eq-{} mjx-mtd mjx-mtr"
    for width, counts in [(1280, (2, 1)), (390, (4, 2)), (1280, (2, 1))]:
        page.set_viewport_size({"width": width, "height": 844})
        for number, count in zip((8, 9), counts, strict=True):
            rows = page.locator(lines.format(number, number))
            expect(rows).to_have_count(count)
            assert rows.locator("mjx-munder").count() == 10 - number
            assert (
                rows.filter(has=page.locator("mjx-munder, mjx-munderover"))
                .filter(has=page.locator("mjx-munder ~ mjx-msqrt, mjx-munderover ~ mjx-msqrt"))
                .count()
                == 10 - number
            )


def test_the_sharp_chapters_links_lead_to_what_they_name(visit):
    page = visit("sharp")
    for words, end in [("that of (8)", "#eq-8"), ("well below half", "rivals.html#who-wins")]:
        assert page.locator("article a", has_text=words).get_attribute("href").endswith(end)
