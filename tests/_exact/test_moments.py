import math

import numpy as np
import pytest
from scipy import stats

import jsbounds as jb


def analysis(source, target, n=20, **options):
    return jb.analyze(jb.TransferProblem(source, target, n, **options))


@pytest.mark.parametrize("normal", [stats.norm, lambda m, s: stats.Normal(mu=m, sigma=s)])
@pytest.mark.parametrize("gamma", [0, 0.3, 1])
def test_normal_information_is_that_of_the_correlation(normal, gamma):
    found = analysis(normal(0, 2), normal(1, 0.5), n_target=10, gamma=gamma).information
    loadings = np.array([2 * gamma / 20] * 20 + [0.5 * (1 - gamma) / 10] * 10)
    correlations = loadings[[0, -1]] / np.linalg.norm(loadings)
    assert [found.source, found.target] == pytest.approx(-np.log(1 - correlations**2) / 2)


def test_the_exact_information_of_a_fine_binomial_is_nearly_normal():
    discrete = analysis(stats.binom(400, 0.5), stats.binom(100, 0.5), 3, n_target=2).information
    normal = analysis(stats.norm(200, 10), stats.norm(50, 5), 3, n_target=2).information
    assert vars(normal) == pytest.approx(vars(discrete), rel=1e-4)


@pytest.mark.parametrize(
    ("source", "target"),
    [(stats.norm(0, 1), stats.norm(1, 2)), (stats.poisson(3), stats.uniform(0, 4))],
)
def test_gap_and_risk_agree_with_drawn_samples(source, target):
    rng, repeats = np.random.default_rng(0), 100_000
    s, t, fresh = (d.rvs((n, repeats), rng) for d, n in [(source, 3), (target, 2), (target, 1)])
    w = 0.8 * s.mean(axis=0) + 0.2 * t.mean(axis=0)
    risk = (w - fresh[0]) ** 2
    training = 0.8 * ((w - s) ** 2).mean(axis=0) + 0.2 * ((w - t) ** 2).mean(axis=0)
    found = analysis(source, target, 3, n_target=2, gamma=0.8)
    for value, draws in [
        (found.risk, risk),
        (found.gap, risk - training),
        (found.excess_risk, risk - (target.mean() - fresh[0]) ** 2),
    ]:
        assert value == pytest.approx(draws.mean(), abs=4 * stats.sem(draws))


@pytest.mark.parametrize("target", [{0: 0.5, 1: 0.5}, stats.expon()])
@pytest.mark.parametrize(
    ("n", "expected"), [(1, math.inf), (2, math.log(2) / 2), (10**15, 0.5e-15)]
)
def test_a_normal_source_alone_has_information_whatever_the_target(target, n, expected):
    found = analysis(stats.norm(), target, n).information
    assert [found.source, found.target] == pytest.approx([expected, 0], rel=1e-12, abs=0)


@pytest.mark.parametrize("result", ["laws", "masses", "information"])
def test_what_has_no_meaning_says_why(result):
    with pytest.raises(jb.NotApplicableError, match=r"^needs .*finite domains"):
        getattr(analysis(stats.norm(), stats.expon(), n_target=1), result)


def test_the_range_of_the_loss_follows_the_supports():
    assert analysis(stats.uniform(1, 1), {-1: 1}).loss_bounds == (0, 9)
    assert analysis(stats.uniform(), stats.poisson(2)).loss_bounds == (0, math.inf)


@pytest.mark.parametrize("source", [stats.cauchy(), stats.pareto(1.5)])
def test_a_law_with_no_variance_is_refused(source):
    with pytest.raises(ValueError, match="finite variance, and that of the source"):
        analysis(source, stats.norm())


def test_a_finite_learner_needs_finite_domains():
    with pytest.raises(TypeError, match="outcomes"):
        jb.analyze(jb.TransferProblem(stats.norm(), {0: 1}, 3), jb.EWRM([0], max))
