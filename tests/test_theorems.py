"""The bounds hold on seeded random problems."""

import numpy as np
import pytest
from scipy.special import logsumexp

import jsbounds as jb
import reference

ALPHAS = {"alpha1": np.linspace(0, 1, 21)[:, None], "alpha2": np.linspace(0, 1, 21)}


def random_analysis(seed, kinds):
    rng = np.random.default_rng(seed)
    problem = jb.TransferProblem(**reference.random_setting(rng, [0, 1, 2.5], largest=6))
    table = rng.integers(0, 5, (4, 3)) / 4 if seed % 2 else rng.random((4, 3))

    def loss(w, z):
        return table[w, int(z)]

    learners = [None, jb.EWRM(range(4), loss), jb.Gibbs(range(4), loss, rng.exponential(5))]
    analysis = jb.analyze(problem, learners[seed % kinds])
    return analysis, (problem, analysis.information, np.ptp(analysis.loss_bounds) / 2)


@pytest.mark.parametrize("seed", range(60))
def test_theorem_iii_1_and_corollary_iii_2(seed):
    analysis, given = random_analysis(seed, 3)
    assert jb.gap_bound(*given, **ALPHAS).min() >= abs(analysis.gap) - 1e-12


@pytest.mark.parametrize("seed", range(40))
def test_theorem_iii_3(seed):
    analysis, given = random_analysis(seed, 2)
    assert jb.excess_risk_bound(*given, **ALPHAS).min() >= analysis.excess_risk - 1e-12


@pytest.mark.parametrize("seed", range(12))
def test_theorem_d_1_with_the_true_cgf(seed):
    analysis, given = random_analysis(seed, 3)
    laws = analysis.laws
    product = np.outer(laws.source.sum(axis=1), analysis.masses.mean(axis=0))

    def cgf(x):
        return logsumexp(x * (laws.loss - np.sum(product * laws.loss)), b=product)

    bound = jb.cgf_bound(*given[:2], cgf)
    assert analysis.gap - 1e-9 <= bound <= jb.gap_bound(*given) + 1e-9
    assert jb.compare_bounds(analysis)["exact_cgf"] <= bound + 1e-9


@pytest.mark.parametrize("seed", range(60))
def test_no_bound_is_below_the_gap_and_each_step_tightens(seed):
    analysis, _ = random_analysis(seed, 3)
    bounds = jb.compare_bounds(analysis)
    assert min(bounds.values()) >= analysis.gap - 1e-12
    steps = [bounds[name] for name in ("js", "js_best", "exact_cgf", "per_hypothesis")]
    assert np.diff(steps).max() <= 1e-6
    assert bounds["total_variation"] <= min(bounds["js_best"], bounds["kl"]) + 1e-9  # Pinsker
