import dataclasses
import math
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import jsbounds as jb
from jsbounds._numerics.exact import fraction

GOOD = {"source": {0: 0.5, 1: 0.5}, "target": {1: 1}, "n_source": 4, "n_target": 2}


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (
            {"source": {0: -0.1, 1: 1.1}},
            ValueError,
            r"source\[0\] must be at least 0, got -0.1",
        ),
        ({"target": {0: 0.4, 1: 0.5}}, ValueError, "target must sum to 1, got 0.9"),
        ({"source": {}}, ValueError, "source must sum to 1"),
        ({"source": {0: math.nan}}, ValueError, r"source\[0\] must be finite"),
        ({"source": {math.nan: 1}}, ValueError, "outcome nan"),
        ({"source": {0: "1"}}, TypeError, r"source\[0\] must be a number"),
        ({"source": [0.5, 0.5]}, TypeError, "source must be a mapping"),
        ({"source": stats.binom}, TypeError, "frozen"),
        ({"source": stats.norm(0, -1)}, ValueError, "valid parameters"),
        (
            {"n_source": 0},
            ValueError,
            "n_source must be a whole number of at least 1, got 0",
        ),
        ({"n_source": 2.5}, ValueError, "n_source must be a whole number"),
        ({"n_source": "3"}, TypeError, "n_source"),
        ({"n_source": True}, TypeError, "n_source"),
        ({"n_target": -1}, ValueError, "n_target"),
        ({"gamma": 1.2}, ValueError, r"gamma must be in \[0, 1\], got 1.2"),
        ({"gamma": math.nan}, ValueError, "gamma"),
        ({"n_target": 0, "gamma": 0.3}, ValueError, "gamma must be 1 when n_target is 0"),
    ],
)
def test_bad_arguments_are_named(change, error, message):
    with pytest.raises(error, match=message):
        jb.TransferProblem(**GOOD | change)


@pytest.mark.parametrize("masses", [[0.1] * 10, [1 / 3] * 3])
def test_round_off_in_the_total_is_accepted(masses):
    assert len(jb.TransferProblem(dict(enumerate(masses)), {0: 1}, 1e3).source) == len(masses)


def test_gamma_is_a_fraction():
    noisy, clean = (jb.TransferProblem(**GOOD, gamma=g) for g in (0.1 + 0.2, Fraction(3, 10)))
    assert noisy == clean
    assert jb.TransferProblem(**GOOD).exact_gamma == Fraction(2, 3)


def test_simple_fractions_are_recovered():
    for p, q in np.random.default_rng(0).integers(1, 10**6, (300, 2)).tolist():
        assert fraction(p / q) == -fraction(-p / q) == Fraction(p, q)
    assert fraction(3 * 1e-20) == 3 * fraction(1e-20)
    assert fraction(0.3 + 1e-14) != Fraction(3, 10)


def test_no_simpler_fraction_lies_within_the_tolerance():
    for x in np.random.default_rng(0).normal(size=200).tolist():
        found, slack = fraction(x), abs(Fraction(x)) / 10**15
        simpler = Fraction(x).limit_denominator(found.denominator - 1)
        assert abs(found - Fraction(x)) <= slack < abs(simpler - Fraction(x))


def test_problems_are_immutable_and_pickle():
    masses = {0: 0.5, 1: 0.5}
    problem = jb.TransferProblem(masses, masses, 3)
    masses[0] = 9
    assert problem.source == {0: 0.5, 1: 0.5}
    with pytest.raises(AttributeError):
        problem.gamma = 0.5
    with pytest.raises(TypeError):
        problem.source[0] = 1
    assert {problem} == {pickle.loads(pickle.dumps(problem))}
    assert dataclasses.replace(problem, n_source=7).n_source == 7


@pytest.mark.parametrize("value", [-0.1, math.nan, [0.1, -1], [[0.1]]])
def test_bad_information_is_refused(value):
    with pytest.raises(ValueError, match="source information"):
        jb.Information(source=value)


def test_importing_loads_no_heavy_library():
    heavy = "{'matplotlib', 'pandas', 'papermill', 'sphinx', 'sympy'}"
    code = f"import sys, jsbounds; print(*{heavy} & set(sys.modules), end='')"
    assert subprocess.check_output([sys.executable, "-c", code]) == b""
