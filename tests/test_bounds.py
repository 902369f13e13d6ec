import math

import numpy as np
import pytest
from scipy import optimize, stats

import jsbounds as jb
import reference

EDGES = [0, 0.3, 1]


def printed_eq_8(problem, info, sigma, alpha1, alpha2):
    p, q = dict(problem.source), dict(problem.target)
    js = float(reference.js(p, q, alpha1, alpha2))
    a = float(reference.kl(q, reference.mixture(p, q, alpha1)))
    source = np.mean([math.sqrt(js + (1 - alpha2) * i) for i in info.source])
    target = np.mean([math.sqrt(2 * a + i) for i in info.target])
    scale = math.sqrt(2 * (1 / alpha2 + 1 / (1 - alpha2)))
    return problem.gamma * sigma * scale * source + 2 * (1 - problem.gamma) * sigma * target


def random_case(seed):
    rng = np.random.default_rng(seed)
    p, q = (reference.random_masses(rng, range(4)) for _ in range(2))
    problem = jb.TransferProblem(p, q, 3, n_target=2, gamma=rng.random())
    return problem, jb.Information(rng.random(3) ** 4, target=rng.random(2)), rng.random(2)


@pytest.mark.parametrize("seed", range(15))
def test_eq_8_and_eq_14_with_one_information_per_sample(seed):
    problem, info, (alpha1, alpha2) = random_case(seed)
    alphas = {"alpha1": alpha1, "alpha2": alpha2}
    gap = printed_eq_8(problem, info, 1.5, alpha1, alpha2)
    js = float(reference.js(problem.source, problem.target, alpha1, alpha2))
    shift = problem.gamma * 1.5 * math.sqrt(2 * abs(js) / (alpha2 * (1 - alpha2)))
    assert jb.gap_bound(problem, info, 1.5, **alphas) == pytest.approx(gap, rel=1e-11)
    assert jb.excess_risk_bound(problem, info, 1.5, **alphas) == pytest.approx(gap + shift)


@pytest.mark.parametrize("seed", range(15))
def test_no_grid_point_or_local_search_beats_best_alphas(seed):
    problem, info, _ = random_case(seed)

    def bound(alphas):
        return jb.gap_bound(problem, info, 1, alpha1=alphas[0], alpha2=alphas[1])

    best, grid = jb.best_alphas(problem, info), np.linspace(0, 1, 201)
    search = optimize.minimize(bound, best, method="Nelder-Mead", bounds=[(0, 1)] * 2)
    assert bound(best) <= min(bound([grid[:, None], grid]).min(), search.fun) + 1e-9


def test_values_computed_apart_from_the_package(mixed):
    given = mixed.problem, mixed.information
    bounds = jb.gap_bound(*given, sigma=2, alpha1=[0.5, 0.1, 0.1], alpha2=[0.5, 0.2, 0.8])
    assert bounds == pytest.approx([3.39342359711, 3.14446506824, 2.20262552656], rel=1e-10)
    assert jb.excess_risk_bound(*given, sigma=2) == pytest.approx(4.38259075803, rel=1e-10)
    assert jb.sub_gamma_bound(*given, 2, 0.5, alpha1=0.1) == pytest.approx(2.64784855206)
    assert jb.best_alphas(*given) == pytest.approx((0.02057, 0.93257), abs=1e-5)


def test_alpha1_0_and_alpha2_1_give_the_kl_bound():
    p, q = {0: 0.3, 1: 0.7}, {0: 0.6, 1: 0.4}
    bound = jb.gap_bound(
        jb.TransferProblem(p, q, 5), jb.Information(0.1), 2, alpha1=0, alpha2=1
    )
    assert bound == pytest.approx(math.sqrt(8 * (0.1 + reference.kl(p, q))))


def test_a_term_without_weight_is_zero_even_if_infinite():
    problem = jb.TransferProblem({0: 1}, {1: 1}, 2, n_target=2, gamma=0)
    info = jb.Information(math.inf, target=0.25)
    assert jb.best_alphas(problem, info)[0] == 0
    assert jb.excess_risk_bound(problem, info, 1, alpha1=0, alpha2=0) == 1


@pytest.mark.parametrize("target", [{0: 1}, {1: 1}, {0: 0.5, 1: 0.5}])
@pytest.mark.parametrize("information", [0, 0.2, math.inf])
@pytest.mark.parametrize("sigma", [0, 2])
def test_edges_give_no_nan_and_the_general_bound_agrees(target, information, sigma):
    problem = jb.TransferProblem({0: 1}, target, 2, n_target=1)
    given = problem, jb.Information(information, target=0.1)
    for alpha1 in EDGES:
        assert jb.sub_gamma_bound(*given, sigma, 0, alpha1=alpha1) == pytest.approx(
            jb.gap_bound(*given, sigma, alpha1=alpha1)
        )
        for alpha2 in EDGES:
            alphas = {"alpha1": alpha1, "alpha2": alpha2}
            gap = jb.gap_bound(*given, sigma, **alphas)
            assert 0 <= gap <= jb.excess_risk_bound(*given, sigma, **alphas)
            general = jb.cgf_bound(*given, lambda x: (sigma * x) ** 2 / 2, **alphas)
            assert general == pytest.approx(gap, abs=1e-12)


@pytest.mark.parametrize("sigma", [1e-3, 1, 1e4])
@pytest.mark.parametrize("c", [0, 1e-6, 0.5, 1e3])
def test_theorem_d1_specialises_to_corollary_d2(sigma, c):
    problem, info, (alpha1, _) = random_case(1)
    reach = 1 / c if c else math.inf

    def envelope(x):
        assert -reach < x < reach
        return (x * sigma) ** 2 / (2 * (1 - c * abs(x)))

    general = jb.cgf_bound(problem, info, envelope, interval=(-reach, reach), alpha1=alpha1)
    closed = jb.sub_gamma_bound(problem, info, sigma, c, alpha1=alpha1)
    assert general == pytest.approx(closed, rel=1e-9)


def test_an_optimum_at_the_end_of_a_lopsided_interval():
    given = jb.TransferProblem({0: 1}, {1: 1}, 1), jb.Information(0)
    bound = jb.cgf_bound(*given, lambda x: x * x / 2, interval=(-math.inf, 0.1), alpha2=0.25)
    top = 0.25 * 0.1
    assert bound == pytest.approx(top / 2 * (4 + 4 / 3) + math.log(2) / top, rel=1e-9)


def test_an_envelope_that_overflows_and_is_least_at_infinity():
    given = jb.TransferProblem({0: 1}, {1: 1}, 1), jb.Information(5)
    assert jb.cgf_bound(*given, lambda x: np.logaddexp(x, -x) - math.log(2)) == pytest.approx(2)
    assert 2 <= jb.cgf_bound(*given, lambda x: math.log(math.cosh(x))) < 2.01


def test_bounds_take_scipy_distributions():
    problem = jb.TransferProblem(stats.norm(), stats.uniform(0, 2), 30)
    expected = 2 * math.sqrt(0.315449355582 + 0.183925977727 + 0.1)
    assert jb.gap_bound(problem, jb.Information(0.1), 1) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p, i: jb.gap_bound(p, i, -1), "sigma must be at least 0, got -1"),
        (
            lambda p, i: jb.gap_bound(p, i, 1, alpha1=[0.5, 2]),
            r"alpha1 must be in \[0, 1\]",
        ),
        (lambda p, i: jb.excess_risk_bound(p, i, 1, alpha2=math.nan), "alpha2"),
        (lambda p, i: jb.sub_gamma_bound(p, i, 1, -1), "c must be at least 0"),
        (lambda p, i: jb.cgf_bound(p, i, abs, interval=(0, 1)), "b_minus < 0 < b_plus"),
        (lambda p, i: jb.cgf_bound(p, i, lambda x: x * x / (1 - abs(x))), "negative.*interval"),
        (lambda p, i: jb.cgf_bound(p, i, lambda x: -math.log(1 - x * x)), "failed.*interval"),
        (lambda p, i: jb.gap_bound(p, jb.Information(0.1), 1), "info.target is needed"),
        (
            lambda p, i: jb.best_alphas(p, jb.Information([1, 2], target=0)),
            "20 values, got 2",
        ),
    ],
)
def test_bad_arguments_are_named(mixed, call, message):
    with pytest.raises(ValueError, match=message):
        call(mixed.problem, mixed.information)


def test_the_lower_tail_is_enough_where_the_mixture_is_the_target():
    problem = jb.TransferProblem({0: 0.3, 1: 0.7}, {0: 0.5, 1: 0.5}, 3, n_target=2, gamma=0.4)
    given = problem, jb.Information(0.1, target=0.2), lambda x: x * x / 2 if x < 0 else 1 / 0
    kl = jb.kl_divergence(problem.source, problem.target)
    expected = 0.4 * math.sqrt(2 * (kl + 0.1)) + 0.6 * math.sqrt(2 * 0.2)
    assert jb.cgf_bound(*given, interval=(-math.inf, 0), alpha1=0) == pytest.approx(expected)
    with pytest.raises(ValueError, match="needs both tails"):
        jb.cgf_bound(*given, interval=(-math.inf, 0), alpha1=0.1)


def test_the_search_over_alpha_leaves_a_wide_valley_for_a_deeper_narrow_one():
    def valleys(x):
        return np.minimum((x - 0.3) ** 2, 30 * abs(x - 0.7123) - 0.01)

    assert jb.bounds.least_over_alpha(valleys) == pytest.approx((0.7123, -0.01), abs=1e-6)
