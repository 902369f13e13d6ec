"""Large inputs to the bounds give what the plain formulas give, or are refused."""

import tracemalloc

import numpy as np
import pytest
from scipy import special, stats

import jsbounds as jb
from jsbounds import tilting
from jsbounds._numerics.grouping import clusters
from jsbounds._numerics.limits import TooLargeError

P, Q = {0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}


def many(samples):
    values = np.random.default_rng(0).uniform(0.1, 0.12, samples)
    return jb.TransferProblem(P, Q, samples), jb.Information(values)


def test_many_informations_on_a_grid_take_little_memory():
    (problem, info), grid = many(20_000), np.linspace(0.05, 0.95, 19)
    tracemalloc.start()
    found = jb.gap_bound(problem, info, 1, alpha1=grid[:, None], alpha2=grid)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < found.size * 20_000  # an eighth of one full array
    alpha1, alpha2 = grid[3], grid[15]
    js = jb.js_divergence(P, Q, alpha1=alpha1, alpha2=alpha2)
    terms = np.sqrt(2 * (js + (1 - alpha2) * np.array(info.source)) / alpha2 / (1 - alpha2))
    assert found[3, 15] == pytest.approx(terms.mean(), rel=1e-12)


def test_grouping_the_informations_barely_raises_the_bound():
    given = many(5000)
    exact = jb.gap_bound(*given, 1)
    assert exact <= jb.cgf_bound(*given, lambda x: x * x / 2) <= exact * (1 + 3e-7)


def random_masses(seed):
    return dict(enumerate(np.random.default_rng(seed).dirichlet(np.ones(3000))))


@pytest.mark.parametrize(
    "given",
    [
        many(5000),
        (jb.TransferProblem(random_masses(0), random_masses(1), 5), jb.Information(0.01)),
        (jb.TransferProblem(stats.geom(1e-4), stats.geom(2e-4), 5), jb.Information(0.01)),
        (jb.TransferProblem(stats.zipf(2), stats.zipf(3), 5), jb.Information(0.01)),
    ],
)
def test_no_neighbour_beats_the_best_alphas_of_a_large_problem(given):
    best = np.array(jb.best_alphas(*given))
    alpha1, alpha2 = (best[:, None] + [-1e-3, 0, 1e-3]).clip(0, 1)
    near = jb.gap_bound(*given, 1, alpha1=alpha1[:, None], alpha2=alpha2)
    assert near[1, 1] == near.min()


def test_what_is_too_large_is_refused_with_its_limit():
    fine, ones = np.linspace(0, 1, 10_001), np.ones((30, 100_000))
    wide = jb.TransferProblem(random_masses(0), Q, 5), jb.Information(0)
    spread = jb.Information(np.geomspace(1e-200, 1e200, 10**5))
    for call in [
        lambda: jb.js_divergence(P, Q, alpha1=fine[:, None], alpha2=fine),
        lambda: jb.gap_bound(*many(10_000), 1, alpha1=fine[::10, None], alpha2=fine[::10]),
        lambda: jb.gap_bound(*wide, 1, alpha1=np.linspace(0, 1, 10**6)),
        lambda: jb.cgf_bound(jb.TransferProblem(P, P, 10**5), spread, abs),
        lambda: tilting.at_best_mixture(tilting.exact_cgf, ones / ones.size, ones, ones[:2]),
    ]:
        with pytest.raises(TooLargeError, match="the limit is"):
            call()


@pytest.mark.parametrize("p", [0.3, 0.01, 1e-9])
def test_the_smallest_sigma_of_a_coin_is_that_of_kearns_and_saul(p):
    expected = np.sqrt((2 * p - 1) / (2 * special.logit(p)))
    assert tilting.smallest_sigma([1 - p, p], [0, 1]) == pytest.approx(expected, rel=1e-6)
    masses, values = np.repeat([1 - p, p], 5000) / 5000, np.repeat([0, 1], 5000)
    assert tilting.smallest_sigma(masses, values) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("masses", "values", "message"),
    [
        ([0.5, 0.5], [1], "same shape"),
        ([0.5, 0.6], [0, 1], "sum to 1, got 1.1"),
        ([-0.5, 1.5], [0, 1], "masses must be at least 0"),
        ([0.5, 0.5], [0, np.inf], "values must be finite"),
    ],
)
def test_smallest_sigma_names_bad_arguments(masses, values, message):
    with pytest.raises(ValueError, match=message):
        tilting.smallest_sigma(masses, values)


def test_the_smallest_sigma_is_the_higher_of_two_peaks():
    found = tilting.smallest_sigma([4e-6, 0.499998, 0.499998], [0, 2, 3])
    assert found == pytest.approx(0.501426, abs=1e-6)


def test_the_smallest_sigma_is_just_above_the_best_of_a_fine_grid():
    rng, tilts = np.random.default_rng(0), np.outer([1, -1], np.geomspace(1e-2, 2e4, 8000))
    for _ in range(40):
        q, f = 10 ** -rng.exponential(rng.choice([1, 5, 40]), 4), rng.random(4)
        q /= q.sum()
        cgf = special.logsumexp(np.log(q) + tilts[..., None] * (f - q @ f), axis=-1)
        scanned = np.sqrt(np.max(2 * cgf / tilts**2))
        assert 1 - 1e-9 < tilting.smallest_sigma(q, f) / scanned < 1 + 1e-5


def test_close_values_are_merged_and_do_not_chain():
    values = np.array([0, 0.1, 5, 5.6, 6.2, 6.8, 7.4, 7.5, 20, 21, 30])
    assert values[clusters(values, np.ones(11))].tolist() == [0, 5, 6.2, 7.4, 20, 30]
