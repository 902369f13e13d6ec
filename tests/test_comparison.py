import math

import numpy as np
import pytest
from scipy import optimize, special

import jsbounds as jb
from jsbounds.tilting import worst_mean


@pytest.mark.parametrize(
    ("setting", "phi", "total_variation", "exact_cgf", "per_hypothesis"),
    [
        ("mixed", 2.10365609139, 0.98564745013, 0.1765, 0.1392),
        ("source_only", 4.58670920021, 2.10791870450, 1.156, 1.014),
    ],
)
def test_values_computed_apart_from_the_package(
    request, setting, phi, total_variation, exact_cgf, per_hypothesis
):
    bounds = jb.compare_bounds(request.getfixturevalue(setting))
    assert (bounds["trivial"], bounds["kl"]) == (4, math.inf)
    assert [bounds["phi"], bounds["total_variation"]] == pytest.approx([phi, total_variation])
    tight = [bounds["exact_cgf"], bounds["per_hypothesis"]]
    assert tight == pytest.approx([exact_cgf, per_hypothesis], rel=2e-3)  # from a grid search


def test_worst_mean_against_a_scalar_search():
    rng = np.random.default_rng(0)
    q, f = rng.dirichlet([0.3] * 4, 60).T, rng.normal(size=(4, 60))
    budgets = 10 ** rng.uniform(-6, 1, 60)
    for masses, values, k, found in zip(
        q.T, f.T, budgets, worst_mean(q, f, budgets), strict=True
    ):

        def objective(x, masses=masses, values=values, k=k):
            return (special.logsumexp(values / x, b=masses) + k) * x

        search = optimize.minimize_scalar(
            objective, bounds=(1e-9, 1e4), options={"xatol": 1e-10}
        )
        assert found == pytest.approx(search.fun, abs=1e-7)


@pytest.mark.parametrize("m", [1, 3, 30, 100])
def test_the_tightest_bound_is_close_to_the_gap_on_figure_1(m):
    for p_t in np.arange(1, 10) / 10:
        analysis = jb.analyze(jb.TransferProblem({0: 0.48, 1: 0.52}, {1: p_t, 2: 1 - p_t}, m))
        assert 1 - 1e-12 <= jb.compare_bounds(analysis)["per_hypothesis"] / analysis.gap <= 1.25


def test_a_large_problem_whose_alpha_is_chosen_on_a_subset(mixed, monkeypatch):
    problem = jb.TransferProblem(
        mixed.problem.source, mixed.problem.target, 61, n_target=37, gamma=0.3
    )
    thinned = dict(jb.compare_bounds(jb.analyze(problem)))
    monkeypatch.setattr("jsbounds.tilting.SEARCH_ENTRIES", 10**6)
    assert thinned == pytest.approx(dict(jb.compare_bounds(jb.analyze(problem))), rel=1e-3)


def test_a_listed_outcome_counts_even_at_mass_zero():
    problem = jb.TransferProblem({0: 1, 3: 0}, {0: 0.5, 1: 0.5}, 2)
    assert jb.compare_bounds(jb.analyze(problem))["trivial"] == 9


def test_the_table_marks_useless_bounds(source_only):
    rows = jb.compare_bounds(source_only)._repr_html_().split("<tr>")
    assert [row.split(">")[1].removesuffix("</th") for row in rows if "no better" in row] == [
        "kl",
        "phi",
    ]
    assert "0.9774" in rows[-1]


def test_bounds_are_lazy_and_the_table_survives_a_large_problem(mixed):
    source, target = mixed.problem.source, mixed.problem.target
    problem = jb.TransferProblem(source, target, 1_000_003, n_target=999_983, gamma=0.3)
    bounds = jb.compare_bounds(jb.analyze(problem))
    assert "phi" in bounds
    assert bounds["js"] < 4
    assert repr(bounds).count("too large") == 4
    with pytest.raises(KeyError, match="js_best"):
        bounds["best"]
