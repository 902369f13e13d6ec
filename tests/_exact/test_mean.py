import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from scipy import special, stats

import jsbounds as jb
import reference
from jsbounds._numerics.exact import fraction

ALPHABETS = [
    [0, 1, 2],
    [-3, 0, 3, 6],
    [Fraction(1, 10), Fraction(1, 5), Fraction(3, 10), Fraction(2, 3)],
    [0, 1, 10**6],
    [10**12, 10**12 + 1, 10**12 + 3],
    [fraction(x) for x in (math.pi, math.e, math.sqrt(2), -math.sqrt(3))],
]


def information(*args, **kwargs):
    return jb.analyze(jb.TransferProblem(*args, **kwargs)).information


@pytest.mark.parametrize("seed", range(90))
def test_agrees_with_brute_force(seed):
    setting = reference.random_setting(np.random.default_rng(seed), ALPHABETS[seed % 6])
    for name in ("source", "target"):  # masses that sum to 1 exactly, for the reference
        total = sum(map(Fraction, setting[name].values()))
        setting[name] = {z: Fraction(m) / total for z, m in setting[name].items()}
    floats = {
        name: {float(z): m for z, m in setting[name].items()} for name in ("source", "target")
    }
    analysis = jb.analyze(jb.TransferProblem(**setting | floats))
    exact = {name: {z: reference.high(m) for z, m in setting[name].items()} for name in floats}
    expected = reference.brute_force(**setting | exact)
    info, laws = analysis.information, analysis.laws
    assert [info.source, info.target, analysis.gap, analysis.excess_risk] == pytest.approx(
        [expected.source, expected.target, expected.gap, expected.excess_risk],
        rel=1e-9,
        abs=1e-14,
    )
    assert analysis.risk == pytest.approx(expected.risk, rel=1e-9, abs=1e-14)
    values = sorted(map(float, {w for w, _ in expected.source_law}))
    assert laws.hypotheses == pytest.approx(values, rel=1e-14, abs=1e-14)
    assert np.sort(laws.source[laws.source > 0]) == pytest.approx(
        sorted(map(float, expected.source_law.values()))
    )
    assert jb.Analysis.gap.func(analysis) == pytest.approx(expected.gap, rel=1e-9, abs=1e-12)


def test_training_sets_with_the_same_mean_are_merged(mixed):
    assert len(mixed.laws.hypotheses) == len(
        {3 * s + 14 * t for s in range(21) for t in range(11)}
    )
    assert mixed.information.source == pytest.approx(0.0250613388962, rel=1e-10)
    assert mixed.information.target == pytest.approx(0.0529123594439, rel=1e-10)


@pytest.mark.parametrize("n", [1, 2, 30, 10**4, 10**6, 10**9])
@pytest.mark.parametrize("p", [0.52, 1e-6, 1 - 2**-20, 1e-40])
def test_two_outcomes_keep_ten_digits(n, p):
    found = information({0: 1 - p, 1: p}, {0: 1}, n).source
    assert found == pytest.approx(reference.binomial_information(n, p), rel=1e-10, abs=0)


def dense_information(own, n, a, other, m, b):
    """From full, untruncated polynomials, as a difference of entropies."""

    def power(masses, count, stride):
        spread = np.zeros((len(masses) - 1) * count * stride + 1)
        spread[::stride] = np.polynomial.polynomial.polypow(masses, count, maxpower=count)
        return spread

    noise = power(other, m, b)
    with_it, without = (special.entr(np.convolve(power(own, k, a), noise)) for k in (n, n - 1))
    return with_it.sum() - without.sum()


@pytest.mark.parametrize(("a", "b"), [(1, 1), (3, 14), (14, 3), (1, 90), (37, 41)])
def test_truncated_convolutions_agree_with_full_ones(a, b):
    p, q, n, m = [0.2, 0.5, 0, 0.3], [0.6, 0.4], 300, 200
    gamma = Fraction(a * n, a * n + b * m)
    info = information(dict(enumerate(p)), dict(enumerate(q)), n, n_target=m, gamma=gamma)
    assert info.source == pytest.approx(dense_information(p, n, a, q, m, b), rel=1e-9)
    assert info.target == pytest.approx(dense_information(q, m, b, p, n, a), rel=1e-9)


def test_pooled_samples_of_one_distribution_are_one_domain():
    coin = {0: 0.48, 1: 0.52}
    info = information(coin, coin, 2 * 10**6, n_target=10**6)
    expected = reference.binomial_information(3 * 10**6, 0.52)
    assert [info.source, info.target] == pytest.approx([expected] * 2, rel=1e-10, abs=0)


def test_coprime_sizes_never_collide():
    info = information(
        {0: 0.48, 1: 0.52}, {1: 0.7, 2: 0.3}, 1_000_003, n_target=999_983, gamma=0.3
    )
    expected = reference.binomial_information(999_983, 0.3)
    assert info.target == pytest.approx(expected, rel=1e-10, abs=0)


def test_many_outcomes_approach_the_gaussian_limit():
    uniform, n = dict.fromkeys(range(20), 0.05), 10**4
    limit = -math.log1p(-1 / n) / 2  # with no skew, the correction is of order 1/n²
    assert information(uniform, uniform, n).source == pytest.approx(limit, rel=1e-7, abs=0)


def test_keys_that_are_the_same_fraction():
    split = information({0.3: 0.25, 0.1 + 0.2: 0.25, 1: 0.5}, {0: 1}, 6)
    assert split.source == pytest.approx(reference.binomial_information(6, 0.5))


def on_outcomes(outcomes):
    """Both informations, when the target lacks the first outcome."""
    source, target = (dict.fromkeys(z, 1 / len(z)) for z in (outcomes, outcomes[1:]))
    info = information(source, target, 3, n_target=2)
    return [info.source, info.target]


@pytest.mark.parametrize(
    "grid",
    [
        [0.12345678, 0.12345679, 0.1234568],
        [1234567.891, 1234567.892, 1234567.893],
        [1e15, 1e15 + 1, 1e15 + 2],
        [z - 4 for z in (4.1, 4.2, 4.3, 4.4)],
        [z - 2020 for z in (2020.1, 2020.2, 2020.3)],
        np.linspace(-3, 3, 61),
        np.linspace(-3, 3, 200),
        np.linspace(-1e-9, 1e-9, 31),
        np.linspace(0, 2 * np.pi, 9),
        np.arange(-1, 1, 0.1),
        np.arange(-30, 30, 0.1),
    ],
)
def test_an_even_grid_has_the_information_of_whole_numbers(grid):
    assert on_outcomes(grid) == pytest.approx(on_outcomes(range(len(grid))), rel=1e-12)


@pytest.mark.parametrize(
    ("outcomes", "twins"),
    [
        ([0, 4.1 - 4, 4.2 - 4, math.pi], [0, 1, 2, 1000]),
        ([0, 1e-14, 1, 2], [0, 1, 1000, 2000]),
        ([math.e, math.pi, 1e15, 1e30], [0, 1, 1000, 10**6]),
        ([0, 1, 2.000000001], [0, 1, 1000]),
    ],
)
def test_outcomes_off_a_grid_stay_off_it(outcomes, twins):
    assert on_outcomes(outcomes) == pytest.approx(on_outcomes(twins), rel=1e-12)


def test_single_precision_is_read_as_it_prints():
    narrow = information(dict.fromkeys(np.float32([0.1, 0.2, 0.3]), 1 / 3), {0: 1}, 10)
    assert narrow == information(dict.fromkeys([1, 2, 3], 1 / 3), {0: 1}, 10)


def test_finite_scipy_distributions_are_analysed():
    found = information(stats.bernoulli(0.3), stats.binom(2, 0.5), 8).source
    assert found == pytest.approx(reference.binomial_information(8, 0.3))


@pytest.mark.parametrize("target", [{0: 1}, stats.norm()])
def test_the_mean_needs_numbers(target):
    with pytest.raises(TypeError, match="outcome"):
        jb.analyze(jb.TransferProblem({"a": 1}, target, 3))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_under_a_cap_on_memory_a_billion_samples_fit_and_more_is_refused():
    script = """
import os, resource
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
import numpy as np, jsbounds as jb
coin = {0: 0.5, 1: 0.5}
fine = lambda k: dict.fromkeys(np.random.default_rng(0).random(k).tolist(), 1 / k)
print(jb.analyze(jb.TransferProblem(coin, coin, 10**9)).information.source)
for source, n, learner in [
    (coin, 10**18, None), (fine(30), 60, None), (fine(5000), 2, None),
    (dict.fromkeys(range(100), 0.01), 10**9, None), (fine(30), 60, jb.EWRM([0], max)),
]:
    for result in ("information", "laws"):
        try:
            getattr(jb.analyze(jb.TransferProblem(source, coin, n), learner), result)
        except ValueError as error:
            print(error)
"""
    first, *refusals = subprocess.check_output(
        [sys.executable, "-c", script], text=True
    ).splitlines()
    assert float(first) == pytest.approx(5e-10, abs=0, rel=1e-8)
    assert len(refusals) == 10
    assert all(
        "too large" in line and "limit" in line and "round_to" in line for line in refusals
    )
