import pytest

import jsbounds as jb
from jsbounds.example import example_problem


def expect_values(page, problem, alpha1, alpha2):
    analysis = jb.analyze(problem)
    bound = jb.gap_bound(problem, analysis.information, 2, alpha1=alpha1, alpha2=alpha2)
    assert page.inner_text(".readout") == f"At α₂ = {alpha2:.2f} the bound is {bound:.3f}."
    assert f"gap is {analysis.gap:.3f}".replace("-", "−") in page.inner_text(".summary")


def test_each_slider_redraws_the_librarys_numbers_by_keyboard_from_disk(visit, built):
    page = visit("explorer", base=f"{(built / '_build/html').as_uri()}/")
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
