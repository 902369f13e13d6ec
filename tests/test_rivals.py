import itertools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from scipy import optimize, special, stats
from scipy.spatial.distance import jensenshannon

import jsbounds as jb
import reference
from jsbounds import example, proof, rivals
from jsbounds._numerics.limits import NotApplicableError, TooLargeError

COIN = {0: 0.5, 1: 0.5}


def zero_one(w, z):
    return w != z


def random_analysis(seed):
    rng = np.random.default_rng(seed)
    problem = jb.TransferProblem(**reference.random_setting(rng, [2.5, 0, 1], largest=5))
    table = rng.integers(0, 5, (3, 3)) / 4 if seed % 2 else rng.normal(size=(3, 3))

    def loss(w, z):
        return table[w, int(z)]

    learners = [None, jb.EWRM(range(3), loss), jb.Gibbs(range(3), loss, rng.exponential(5))]
    return jb.analyze(problem, learners[seed % 3])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("discrepancy", [2.348334, 0.772159]),
        ("whole_sample", [2.784234, 1.506528]),
        ("joint_js", [3.307010, 1.459180]),
        ("wasserstein", [1.937440, 0.538034]),
        ("variance", [1.202028, 0.295674]),
        ("untied", [3.336562, 1.461857]),
    ],
)
def test_values_computed_apart_from_the_package(source_only, mixed, name, expected):
    values = [rivals.ALL[name](analysis) for analysis in (source_only, mixed)]
    assert values == pytest.approx(expected, abs=1e-6)


def test_no_rival_is_below_the_gap_and_untied_is_never_above_eq_8():
    for analysis in map(random_analysis, range(90)):
        bounds = jb.compare_bounds(analysis, extra=rivals.ALL)
        assert all(bounds[name] >= analysis.gap - 1e-12 for name in rivals.ALL), analysis
        assert bounds["untied"] <= bounds["js_best"] + 1e-7


@pytest.mark.parametrize("seed", range(6))
def test_the_joint_bounds_against_scipy(seed):
    analysis = random_analysis(seed)
    laws, target, gamma = analysis.laws, analysis.masses[1], analysis.problem.gamma
    z = laws.outcomes.astype(float)
    transport = root_js = 0
    for weight, joint in [(gamma, laws.source), (1 - gamma, laws.target)]:
        product = np.outer(joint.sum(axis=1), target)
        root_js += weight * np.nan_to_num(
            jensenshannon(joint.ravel(), product.ravel() + 1e-300)
        )
        for row, loss in zip(joint, laws.loss, strict=True):
            if row.any():
                pairs = [(i, j) for i in range(len(z)) for j in range(i)]
                slope = max(abs((loss[i] - loss[j]) / (z[i] - z[j])) for i, j in pairs)
                distance = stats.wasserstein_distance(z, z, row, target)
                transport += weight * row.sum() * slope * distance
    assert rivals.wasserstein(analysis) == pytest.approx(transport)
    expected = np.ptp(analysis.loss_bounds) * math.sqrt(2) * root_js
    assert rivals.joint_js(analysis) == pytest.approx(expected, abs=1e-7)


def test_joint_js_is_the_same_in_blocks(mixed, monkeypatch):
    whole = rivals.joint_js(mixed)
    monkeypatch.setattr(rivals, "BLOCK", 2)
    assert rivals.joint_js(mixed) == pytest.approx(whole, rel=1e-12)


def test_untied_against_a_scalar_search():
    source, target = {0: 0.9, 1: 0.1}, {0: 0.2, 1: 0.8}
    analysis = jb.analyze(jb.TransferProblem(source, target, 3), jb.EWRM([0, 1], zero_one))

    def bound(alpha1):
        a, b = (float(reference.js(source, target, alpha1, weight)) for weight in (1, 0))
        return (math.sqrt(a) + math.sqrt(b + analysis.information.source)) / math.sqrt(2)

    least = optimize.minimize_scalar(bound, bounds=(0, 1)).fun
    assert rivals.untied(analysis) == pytest.approx(least)


@pytest.mark.parametrize("tau", [0, 5])
def test_a_randomised_learner_pays_for_its_information_and_not_its_entropy(tau):
    coin = {0: 0.5, 1: 0.5}
    given = jb.TransferProblem(coin, coin, 100), jb.Gibbs([0, 1], lambda w, z: w != z, tau)
    heads = np.arange(101)
    chance = special.expit(tau * (2 * heads - 100) / 100)
    nats = math.log(2) - stats.binom.pmf(heads, 100, 0.5) @ stats.bernoulli(chance).entropy()
    exact = jb.analyze(*given)
    assert exact.total_information == pytest.approx(nats, abs=1e-12)
    assert rivals.whole_sample(exact) == pytest.approx(math.sqrt(abs(nats) / 200), abs=1e-8)
    by_entropy = math.sqrt(math.log(2) / 200)
    assert rivals.whole_sample(jb.simulate(*given, repeats=500)) == pytest.approx(
        by_entropy, 1e-3
    )


@pytest.mark.parametrize("n", [1, 7, 50])
def test_one_hypothesis_attains_the_discrepancy_even_below_zero(n):
    problem = jb.TransferProblem({0: 0.3, 1: 0.7}, {0: 0.9, 1: 0.1}, n)
    analysis = jb.analyze(problem, jb.EWRM([0], zero_one))
    values = [rivals.discrepancy(analysis), rivals.whole_sample(analysis)]
    assert values == pytest.approx([-0.6, -0.6])


def test_one_outcome_has_no_gap():
    analysis = jb.analyze(jb.TransferProblem({3: 1}, {3: 1}, 2, n_target=1))
    assert [bound(analysis) for bound in rivals.ALL.values()] == [0] * len(rivals.ALL)


@pytest.mark.parametrize("pair", [(False, True), (Decimal("0.1"), Decimal("0.3"))])
def test_wasserstein_takes_any_numbers(pair):
    problem = jb.TransferProblem({pair[0]: 1}, {pair[1]: 1}, 1)
    analysis = jb.analyze(problem, jb.EWRM(pair[:1], zero_one))
    assert rivals.wasserstein(analysis) == pytest.approx(1)


@pytest.mark.parametrize(
    ("pair", "reason"),
    [(("1", "2"), "not numbers"), (((0, 1), (1, 1)), "not numbers"), ((0, math.inf), "finite")],
)
def test_wasserstein_declines_outcomes_without_distances(pair, reason):
    problem = jb.TransferProblem({pair[0]: 1}, {pair[1]: 1}, 1)
    analysis = jb.analyze(problem, jb.EWRM(pair, zero_one))
    with pytest.raises(NotApplicableError, match=reason):
        rivals.wasserstein(analysis)
    assert repr(jb.compare_bounds(analysis, extra=rivals.ALL)).count("does not apply") == 1


def test_only_three_rivals_do_without_laws_that_are_too_large(mixed):
    source, target = mixed.problem.source, mixed.problem.target
    problem = jb.TransferProblem(source, target, 1_000_003, n_target=999_983, gamma=0.3)
    analysis = jb.analyze(problem)
    assert analysis.gap < rivals.untied(analysis) < rivals.untied(mixed)
    for name in rivals.ALL.keys() - {"untied", "sharp", "discrepancy"}:
        with pytest.raises(TooLargeError):
            rivals.ALL[name](analysis)


def test_the_class_is_not_what_was_trimmed_or_drawn():
    problem = example.source_only(1000)
    exact, run = jb.analyze(problem), jb.simulate(problem, repeats=50)
    assert len(run.laws.hypotheses) < len(exact.laws.hypotheses) < 1001
    values = [rivals.discrepancy(exact), rivals.whole_sample(exact)]
    assert values == pytest.approx([2.043, 2.163], abs=5e-4)
    for own in (exact, run):
        assert (own.largest_shift, own.n_hypotheses) == (pytest.approx(2.5 - 0.52), 1001)


@pytest.mark.parametrize("seed", range(30))
def test_the_means_class_against_a_list_of_its_values(seed):
    outcomes = [0, 1, 2, 5] if seed % 3 else [0, 1, 10**19]
    setting = reference.random_setting(np.random.default_rng(seed), outcomes, largest=5)
    source, target, n_source, n_target, gamma = setting.values()
    parts = [
        {weight * Fraction(sum(z), n or 1) for z in itertools.product(domain, repeat=n)}
        for domain, n, weight in [(source, n_source, gamma), (target, n_target, 1 - gamma)]
    ]
    values = set(map(sum, itertools.product(*parts)))
    shifts = [
        sum((target.get(z, 0) - source.get(z, 0)) * (w - z) ** 2 for z in outcomes)
        for w in values
    ]
    run = jb.analyze(jb.TransferProblem(**setting))
    assert run.n_hypotheses == len(values)
    assert run.largest_shift == pytest.approx(max(shifts), abs=1e-14 * run.loss_bounds[1])


def test_what_stands_in_for_a_models_class():
    from sklearn.dummy import DummyClassifier, DummyRegressor

    problem = jb.TransferProblem({(0, 0): 0.9, (0, 1): 0.1}, {(0, 0): 0.6, (1, 1): 0.4}, 50)
    run = jb.simulate(problem, jb.Model(DummyClassifier()), repeats=4)
    assert (run.largest_shift, run.n_hypotheses) == (pytest.approx(0.4), 2**3)
    assert jb.simulate(problem, jb.Model(DummyRegressor()), repeats=4).n_hypotheses == math.inf


def test_the_least_sigma_errs_towards_a_true_bound():
    assert (
        1 <= proof.with_least_sigma(jb.analyze(jb.TransferProblem({0: 1}, {1: 1}, 3)))[0] < 1.03
    )


@pytest.mark.parametrize("seed", range(6))
def test_the_least_sigma_against_a_scalar_search(mixed, seed):
    run = random_analysis(seed) if seed else mixed

    def eq_8(alpha1):
        alpha2 = jb.bounds.best_alpha2(run.problem, run.information, alpha1)
        trial = proof.Trial(run, alpha1, alpha2)
        return trial.call(jb.gap_bound, jb.tilting.smallest_sigma(trial.product, run.laws.loss))

    least, trial = proof.with_least_sigma(run)
    assert least == pytest.approx(eq_8(trial.alpha1))
    assert least <= optimize.minimize_scalar(eq_8, bounds=(0, 1)).fun * (1 + 1e-6)
