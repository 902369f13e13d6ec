import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import jsbounds as jb
from jsbounds._measures.distributions import distribution, finite, is_normal

PAIR = [stats.Normal(), stats.Normal(mu=3)]


@pytest.mark.parametrize(
    ("law", "mean", "variance", "normal"),
    [
        (stats.norm(1, 2), 1, 4, True),
        (stats.norm(1e9, 1e-3), 1e9, 1e-6, True),
        (stats.Normal(), 0, 1, True),
        (stats.Normal(mu=1, sigma=2), 1, 4, True),
        (2 * stats.Normal() + 1, 1, 4, True),
        (stats.t(1e6), 0, 1e6 / (1e6 - 2), False),
        (stats.truncnorm(-50, 50), 0, 1, False),
        (stats.Mixture(PAIR), 1.5, 3.25, False),
        (stats.poisson(3), 3, 3, False),
    ],
)
def test_every_law_has_the_frozen_names_and_pickles(law, mean, variance, normal):
    source = pickle.loads(pickle.dumps(jb.TransferProblem(law, law, 1))).source
    assert (source.mean(), source.var()) == pytest.approx((mean, variance))
    assert source.support() == law.support()
    assert is_normal(source) == normal
    assert distribution("source", source) is source


@pytest.mark.parametrize(
    "law", [stats.Normal(mu=[0, 1]), stats.Normal(sigma=-1), stats.poisson(1, loc=np.inf)]
)
def test_invalid_or_many_laws_are_refused(law):
    with pytest.raises(ValueError, match="one distribution with valid parameters"):
        distribution("p", law)


def test_a_shifted_law_lists_all_its_atoms():
    listed = finite("p", stats.binom(4, 0.5, loc=0.1))
    assert dict(listed) == pytest.approx(
        {0.1: 1 / 16, 1.1: 4 / 16, 2.1: 6 / 16, 3.1: 4 / 16, 4.1: 1 / 16}
    )
    table = stats.rv_discrete(values=([0.2, 7], [0.5, 0.5]))(loc=0.1)
    assert distribution("p", table) == {0.3: 0.5, 7.1: 0.5}


def test_a_series_is_a_mapping():
    shares = pd.Series(list("aaab")).value_counts(normalize=True)
    assert distribution("p", shares) == {"a": 0.75, "b": 0.25}
    with pytest.raises(ValueError, match="each outcome once"):
        distribution("p", pd.Series([0.5, 0.5, 0.5], index=[0, 0, 1]))
    gaps = pd.Series([1, None], dtype="Int64").value_counts(normalize=True, dropna=False)
    with pytest.raises(ValueError, match="outcome nan"):
        distribution("p", gaps)


@pytest.mark.parametrize("kind", [pd.Series, lambda masses: dict(enumerate(masses))])
def test_single_precision_masses_sum_to_one_in_their_own_precision(kind):
    masses = distribution("p", kind(np.float32([0.1, 0.2, 0.7]))).on(range(3))
    assert masses == pytest.approx([0.1, 0.2, 0.7], rel=1e-7)
    assert masses.sum() == pytest.approx(1, abs=1e-15)
    with pytest.raises(ValueError, match="must sum to 1"):
        distribution("p", kind(np.float32([0.1, 0.2, 0.7001])))


def test_numpy_booleans_are_outcomes_of_the_weighted_mean():
    truths, numbers = (
        jb.analyze(jb.TransferProblem({yes: 0.3, no: 0.7}, stats.bernoulli(0.5), 5))
        for yes, no in [(np.True_, np.False_), (1, 0)]
    )
    assert (truths.gap, truths.information) == (numbers.gap, numbers.information)
    with pytest.raises(TypeError, match="n_source"):
        jb.TransferProblem({0: 1}, {0: 1}, np.True_)
