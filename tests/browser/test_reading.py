"""Staying in one's place, enlarged figures and folds."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

TOP = "document.querySelector('#eq-29').getBoundingClientRect().top"


def test_reload_back_and_rotation_keep_the_place_on_a_phone(visit, site):
    page = visit("proofs", width=390)

    def expect_the_place():
        page.wait_for_selector("html.settled", state="attached")
        page.wait_for_function(f"Math.abs({TOP} - 78) < 25", timeout=5000)

    page.evaluate(f"scrollBy({{top: {TOP} - 78, behavior: 'instant'}})")
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    page.reload()
    expect_the_place()
    page.goto(f"{site}_static/book.css")
    page.go_back()
    expect_the_place()
    for width, height in [(844, 390), (390, 844)]:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        expect_the_place()


@pytest.mark.parametrize(("width", "height"), [(1366, 768), (390, 844)])
def test_an_enlarged_figure_is_whole_or_says_so_and_the_page_stays(visit, width, height):
    page = visit("example", width=width, height=height)
    page.locator("#figure-2 button.enlarge").click()
    image, hint = page.locator("dialog[open] img"), page.locator("dialog[open] span")
    if width > 400:
        expect(image).to_be_in_viewport(ratio=1)
        expect(hint).to_be_hidden()
    else:
        expect(hint).to_be_in_viewport()
    before = page.evaluate("scrollY")
    page.mouse.move(2, height / 2)
    page.mouse.wheel(0, 600)
    page.wait_for_timeout(200)
    assert page.evaluate("scrollY") == before > 0


def test_a_focused_figure_has_a_ring_in_the_dark_and_a_fold_names_what_it_holds(visit):
    page = visit("setup", color_scheme="dark")
    figure = page.locator("button.enlarge").first

    def left_edge():
        picture = Image.open(io.BytesIO(figure.screenshot()))
        return picture.getpixel((1, picture.height // 2))

    plain = left_edge()
    page.keyboard.press("Tab")
    figure.focus()
    assert left_edge() != plain
    labels = page.locator("article summary").evaluate_all("all => all.map(e => e.ariaLabel)")
    assert set(labels) == {"Show parameters", "Show code", "Show solution"}
