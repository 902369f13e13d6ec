"""A smoke test. The reader's place is tested in Firefox too, beside Chromium."""


def test_firefox_typesets_the_math_and_runs_the_explorer(firefox, site):
    firefox.goto(f"{site}chapters/explorer.html")
    firefox.evaluate("window.MathJax.startup.promise")
    formulas, typeset = (
        firefox.evaluate(f"document.querySelectorAll('{kind}').length")
        for kind in (".math", "mjx-container")
    )
    assert formulas == typeset > 5
    readout = firefox.evaluate("document.querySelector('.readout').textContent")
    assert readout.startswith("At α₂ = 0.50 the bound is 2.")
