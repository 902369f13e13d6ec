"""The sizes that the reference gives as fitting and as refused."""

import math

import pytest

import jsbounds as jb
from jsbounds.example import example_problem, source_only


def uniform(outcomes, n, **options):
    masses = dict.fromkeys(outcomes, 1 / len(outcomes))
    return jb.TransferProblem(masses, masses, n, **options)


@pytest.mark.parametrize(
    ("make", "fits", "refused"),
    [
        (source_only, 10**11, 10**13),
        (lambda n: uniform(range(20), n), 10**6, 10**7),
        (lambda n: example_problem(n_source=2 * n, n_target=n), 10**8, 10**9),
        (lambda n: uniform([0, math.pi, math.e, math.sqrt(2)], n), 100, 1000),
    ],
)
def test_information(monkeypatch, make, fits, refused):
    monkeypatch.setattr("jsbounds._exact.mean.information", lambda *_: 1)  # only the guard
    assert jb.analyze(make(fits)).information.source == 1
    with pytest.raises(ValueError, match="the limit is"):
        _ = jb.analyze(make(refused)).information


@pytest.mark.slow
def test_compare_bounds_works_on_ten_thousand_samples_without_collisions():
    analysis = jb.analyze(example_problem(n_source=6667, n_target=3333))
    bounds = jb.compare_bounds(analysis)
    assert analysis.gap < bounds["per_hypothesis"] < bounds["exact_cgf"] < bounds["js_best"]


def test_a_finite_learner_is_refused_before_its_loss_is_called():
    learner = jb.EWRM(range(10), lambda w, z: pytest.fail("the loss was called"))
    with pytest.raises(ValueError, match=r"10 hypotheses on 150 samples.*simulate"):
        jb.analyze(uniform(range(4), 100, n_target=50), learner)


def test_many_outcomes_are_refused_before_they_are_read_as_fractions(monkeypatch):
    monkeypatch.delattr("jsbounds._exact.mean.without_round_off")
    analysis = jb.analyze(uniform(range(10**4), 10**9))
    assert analysis.excess_risk == pytest.approx((10**8 - 1) / 12 / 10**9)
    with pytest.raises(ValueError, match=r"10,000 outcomes.*the limit is"):
        _ = analysis.information


def test_a_count_that_no_float_holds_is_refused():
    with pytest.raises(ValueError, match="the limit is"):
        jb.analyze(uniform([0], 10**30), jb.EWRM([0, 1], max))
