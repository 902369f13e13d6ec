import itertools

import pytest
from playwright.sync_api import expect

import jsbounds as jb
from jsbounds.book import explorer
from jsbounds.example import example_problem


def expect_values(page, problem, alpha1, alpha2):
    analysis = jb.analyze(problem)
    bound = jb.gap_bound(problem, analysis.information, 2, alpha1=alpha1, alpha2=alpha2)
    assert page.inner_text(".readout") == f"At α₂ = {alpha2:.2f} the bound is {bound:.3f}."
    assert f"gap is {analysis.gap:.3f}".replace("-", "−") in page.inner_text(".summary")
    assert f"sharp bound is {jb.rivals.sharp(analysis):.3f}" in page.inner_text(".summary")


def test_each_slider_redraws_the_librarys_numbers_by_keyboard_from_disk(visit, disk):
    page = visit("explorer", base=disk)
    expect_values(page, example_problem(), 0.1, 0.5)
    page.focus("input[type=range][name=p_t]")
    for _ in range(4):
        before = page.get_attribute(".explorer .bound", "points")
        page.keyboard.press("ArrowRight")
        assert page.get_attribute(".explorer .bound", "points") != before
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")  # now on the drawing
    expect_values(
        page, example_problem(p_t=0.6, n_source=60, n_target=30, gamma=0.4), 0.2, 0.48
    )


@pytest.mark.parametrize("touch", [False, True])
def test_pointing_reads_a_value(visit, touch):
    page = visit("explorer", width=390, has_touch=touch)
    page.locator(".explorer svg").scroll_into_view_if_needed()
    best = page.locator(".explorer .best").bounding_box()
    point = page.touchscreen.tap if touch else page.mouse.move
    point(best["x"] + best["width"] / 2 - 1, best["y"])
    expect_values(page, example_problem(), 0.1, 0.82)


def test_the_page_and_all_that_it_loads_stay_under_5_mb(visit):
    sizes = "performance.getEntries().map(entry => entry.decodedBodySize ?? 0)"
    assert 10**6 < sum(visit("explorer").evaluate(sizes)) < 5 * 10**6


def test_after_back_the_curve_is_that_of_the_sliders(visit):
    page = visit("explorer")
    page.focus("input[name=p_t]")
    page.keyboard.press("ArrowRight")
    page.locator("article a.internal").first.click()
    page.wait_for_url("**/gap-bound.html*")
    page.go_back()
    expect(page.locator("input[name=p_t]")).to_have_value("5")
    expect(page.locator(".explorer b").first).to_have_text("0.6")
    expect_values(page, example_problem(p_t=0.6), 0.1, 0.5)


@pytest.mark.parametrize("name", ["explorer", "learners"])
def test_html_outputs_follow_the_dark_theme(visit, name):
    output = visit(name, color_scheme="dark").locator(".text_html").first
    expect(output).to_have_css("background-color", "rgba(0, 0, 0, 0)")


def test_on_a_phone_nothing_covers_the_read_out_and_no_labels_overprint(visit):
    page = visit("explorer", width=390)
    for name, place in {"p_t": 6, "M": 0, "gamma": 10, "alpha1": 0}.items():
        page.fill(f"input[name={name}]", str(place))
    assert page.locator("#pst-back-to-top").count() == 0
    boxes = [e.bounding_box() for e in page.locator(".explorer :is(text, .key span)").all()]
    for a, b in itertools.combinations(boxes, 2):
        assert any(
            a[start] + a[size] <= b[start] or b[start] + b[size] <= a[start]
            for start, size in (("x", "width"), ("y", "height"))
        )


def test_on_a_laptop_the_sliders_the_read_out_and_the_drawing_are_all_in_view(visit):
    page = visit("explorer", width=1366, height=768)
    for part in (".sliders", ".readout", ".summary", "svg"):
        expect(page.locator(f".explorer {part}")).to_be_in_viewport(ratio=1)


def test_the_dashed_line_is_the_sharp_bound_on_the_screen_and_in_print(visit, monkeypatch):
    page = visit("explorer")
    expect(page.locator(".explorer .bound")).to_have_css("stroke-dasharray", "none")
    expect(page.locator(".explorer .sharp")).to_have_css("stroke-dasharray", "9px, 3px")
    lines = []
    monkeypatch.setattr(explorer, "render", lambda axes, _: lines.extend(axes.lines) or b"")
    explorer.explorer_html(explorer.explorer_data(0.48, [3]))
    assert [line.get_label() for line in lines if line.get_ls() == "--"] == ["sharp bound"]
