"""Divergences between SciPy laws are right, or refused."""

import math
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from scipy import special, stats

import closed_forms
import jsbounds as jb
from jsbounds._numerics.limits import TooLargeError


@pytest.mark.slow
@pytest.mark.parametrize("family", closed_forms.FAMILIES)
def test_sweep_against_closed_forms(family):
    verdicts = Counter(closed_forms.verdict(*closed_forms.pair(family, k)) for k in range(8))
    assert set(verdicts) <= {"right", "refused"}
    assert verdicts["right"] >= (6 if family is closed_forms.weibull else 8)


def gamma_kl(a, b):
    return (a - b) * special.psi(a) - math.lgamma(a) + math.lgamma(b)


def zipf_from_geometric(a):
    entropy = mp.log(mp.zeta(a)) - a * mp.zeta(a, derivative=1) / mp.zeta(a)
    return float(mp.zeta(a - 1) / mp.zeta(a) * mp.log(2) - entropy)


def t_from_normal(df):
    return (math.log(2 * math.pi) + df / (df - 2)) / 2 - stats.t(df).entropy()


def scaled_exponential(ratio):
    return ratio - 1 - math.log(ratio)


POISSON = 3 * math.log(3 / 4) + 1


@pytest.mark.parametrize(
    ("p", "q", "expected"),
    [
        (stats.beta(0.5, 0.5), stats.beta(2, 2), math.log(32 / 3 / math.pi)),
        (stats.beta(0.5, 0.5, 0.1, 0.2), stats.beta(2, 2, 0.1, 0.2), 1.22239373),
        (stats.gamma(0.03), stats.gamma(2), gamma_kl(0.03, 2)),
        (stats.gamma(0.001), stats.gamma(0.002), gamma_kl(0.001, 0.002)),
        (stats.gamma(0.05, 1), stats.gamma(2, 1), gamma_kl(0.05, 2)),
        (stats.pareto(0.1), stats.pareto(0.2), scaled_exponential(2)),
        (stats.t(2.1), stats.norm(), t_from_normal(2.1)),
        (stats.invweibull(10), stats.invweibull(10, scale=1.3), scaled_exponential(1.3**10)),
        (stats.jf_skew_t(2, 2), stats.t(4), 0),  # SciPy's formula breaks down far out
        (stats.norm(1e9, 1e-3), stats.norm(1e9, 2e-3), math.log(2) - 3 / 8),
        (stats.uniform(0.1, 0.2), stats.uniform(0, 0.3), math.log(1.5)),
        (stats.uniform(), stats.levy(), math.inf),
        (stats.poisson(1e-11), stats.poisson(0), math.inf),
        (stats.poisson(3, loc=0.1), stats.poisson(4, 0.1), POISSON),
        (stats.poisson(3, loc=1e18), stats.poisson(mu=4, loc=1e18), POISSON),
        (stats.poisson(3, loc=0.1), stats.poisson(4, loc=0.2), math.inf),
        (stats.randint(0, 5, loc=4.1), stats.randint(0, 10, loc=0.1), math.log(2)),
        (stats.zipf(2.5), stats.geom(0.5), zipf_from_geometric(2.5)),
        (stats.zipf(2.1), stats.geom(0.5), zipf_from_geometric(2.1)),
        (stats.zipf(2), stats.geom(0.5), math.inf),
        (stats.geom(1e-14), stats.geom(2e-14), scaled_exponential(2)),
        (stats.binom(1e12, 0.5), stats.binom(1e12, 0.500001), 2),
        ({1000: 1}, stats.planck(1), 1000 - math.log(1 - 1 / math.e)),
        (stats.poisson(3), dict.fromkeys(range(500), 1 / 500), math.inf),
        ({np.True_: 0.3, np.False_: 0.7}, stats.bernoulli(0.5), 0.0822828785),
    ],
)
def test_kl_at_poles_in_heavy_tails_and_at_any_loc(p, q, expected):
    assert jb.kl_divergence(p, q) == pytest.approx(expected, rel=1e-7, abs=1e-9)


def test_a_wide_discrete_law_agrees_with_the_sum_over_its_atoms():
    p, q, atoms = stats.nbinom(3, 1e-3), stats.geom(4e-4, loc=-1), np.arange(200_000)
    mixture = (p.pmf(atoms) + q.pmf(atoms)) / 2
    expected = sum(special.rel_entr(law.pmf(atoms), mixture).sum() for law in (p, q)) / 2
    assert jb.js_divergence(p, q) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("kind", [float, Decimal, Fraction, np.float32])
def test_the_type_of_an_outcome_makes_no_difference(kind):
    problem = jb.TransferProblem({kind("9.99"): 1}, stats.bernoulli(0.01), 30)
    assert jb.compare_bounds(jb.analyze(problem))["js"] == pytest.approx(117.5, abs=0.05)
    masses = {kind("0.3"): 0.5, kind("1"): 0.5}
    assert jb.js_divergence(masses, stats.randint(0, 2)) == pytest.approx(math.log(2) / 2)
    for law in stats.randint(3, 5, loc=0.1), stats.rv_discrete(values=([3.1, 4.1], [0.5, 0.5])):
        assert jb.kl_divergence({kind("4.1"): 1}, law) == pytest.approx(math.log(2))
        assert jb.kl_divergence(law, {kind("3.1"): 0.5, kind("4.1"): 0.5}) < 1e-15


def test_the_newer_classes_give_what_their_frozen_twins_give():
    halves = stats.Mixture([stats.Uniform(a=0, b=1), stats.Uniform(a=1, b=2)])
    for newer, frozen, other in [
        (stats.Normal(mu=1, sigma=2), stats.norm(1, 2), stats.laplace()),
        (stats.Binomial(n=10, p=0.3), stats.binom(10, 0.3), stats.poisson(3)),
        (halves, stats.uniform(0, 2), stats.norm()),
        (stats.make_distribution(stats.gamma)(a=0.03), stats.gamma(0.03), stats.expon()),
    ]:
        found, expected = (jb.js_divergence(p, other, alpha1=[0, 0.3]) for p in (newer, frozen))
        assert found == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    ("p", "q", "cause"),
    [
        (stats.t(2.01), stats.norm(), "overflow"),
        (stats.pareto(0.3, scale=8), stats.pareto(726), "underflow"),
        (stats.zipf(2.01), stats.geom(0.5), "heavy tail"),
        (stats.beta(0.05, 0.05, 3, 7), stats.beta(2, 2, 3, 7), "pole at 10"),
        (stats.t(30, scale=0.1), stats.moyal(), "underflow"),  # which is infinite
    ],
)
def test_a_doubt_about_kl_reaches_only_those_who_ask_for_kl(p, q, cause):
    with pytest.raises(ValueError, match=f"cannot be resolved.*{cause}"):
        jb.kl_divergence(p, q)
    given = jb.TransferProblem(p, q, 10), jb.Information(0.1)
    with pytest.raises(ValueError, match=cause):
        jb.gap_bound(*given, 1, alpha1=0)
    assert 0 < jb.js_divergence(p, q) < jb.gap_bound(*given, 1) < math.inf


def test_a_gap_in_a_support_makes_kl_infinite():
    across, first = stats.uniform(0, 3), stats.Uniform(a=0, b=1)
    assert jb.kl_divergence(across, stats.Mixture([first, first + 2])) == math.inf
    fading = stats.truncate(stats.Normal(), lb=2)
    with pytest.raises(ValueError, match="may underflow"):  # a 0 in a tail could be either
        jb.kl_divergence(across, stats.Mixture([first, fading], weights=[0.6, 0.4]))


def test_a_light_tail_is_not_refused_for_a_steep_one():
    expected = (math.exp(0.5) - 1) / 2  # from the normal's mean of (z + exp(−z)) / 2
    assert jb.kl_divergence(stats.norm(), stats.moyal()) == pytest.approx(expected, rel=1e-7)


def test_a_pole_that_floats_cannot_resolve_is_refused_until_it_is_moved_to_0():
    pair = stats.dgamma(0.02, 1), stats.dgamma(0.05, 1)
    with pytest.raises(ValueError, match=r"pole.* near 1"):
        jb.js_divergence(*pair)
    with pytest.raises(ValueError, match=r"pole.* near 1"):
        jb.sharp_bound(jb.TransferProblem(*pair, 1), jb.Information(0.1), (0, 1))
    assert jb.js_divergence(stats.gamma(0.02), stats.gamma(0.05)) > 0


@pytest.mark.parametrize("other", [stats.poisson(1), {10**12: 1}])
def test_a_law_too_wide_for_scipy_is_refused(other):
    with pytest.raises(TooLargeError, match=r"poisson is too wide.* the limit is"):
        jb.js_divergence(other, stats.poisson(1e12))
