"""The problems that the checks try: random ones, and ones that nearly attain a bound."""

import itertools
from functools import cache
from typing import Any

import numpy as np

from .._numerics.arguments import Array
from ..analysis import analyze
from ..learners import EWRM, Gibbs, Learner
from ..problem import TransferProblem
from ..proof import Trial

N_TRIALS = 120
LISTED_SAMPLES = 6  # up to this many, every ordered training set is listed


def trials(*, with_target: bool = True) -> list[Trial]:
    """Return the weighted mean, EWRM and Gibbs in turn, on domains whose supports differ."""
    return [_random(seed, with_target)[0] for seed in range(N_TRIALS)]


@cache
def _random(seed: int, with_target: bool) -> tuple[Trial, Learner | None]:
    rng = np.random.default_rng(seed)
    source = dict(zip([0, 1, 2], rng.dirichlet(np.ones(3)), strict=True))
    target = dict(zip([seed % 2 * 3, 1, 2], rng.dirichlet(np.ones(3)), strict=True))
    n_source, n_target = rng.integers(1, 6, size=2).tolist()
    gamma = rng.integers(0, 11) / 10 if with_target else 1
    problem = TransferProblem(
        source, target, n_source, n_target=n_target * with_target, gamma=gamma
    )
    loss = (rng.integers(0, 11, size=(4, 4)) / 10).item
    learner = [None, EWRM(range(4), loss), Gibbs(range(4), loss, rng.exponential(5))][seed % 3]
    alpha1, alpha2 = rng.uniform(0.02, 0.98, size=2).tolist()
    return Trial(analyze(problem, learner), alpha1, alpha2, seed % 3 < 2), learner


@cache
def chosen(*, with_target: bool = True) -> list[Trial]:
    """Return a problem for each term of each bound, on which a smaller term would fail."""
    loss = np.array([[0, 1, 0.5], [1, 0, 0.5]]).item  # the 0-1 loss, and a neutral outcome
    fixed, majority, soft = EWRM([0], loss), EWRM([0, 1], loss), Gibbs([0, 1], loss, 0.2)
    cases: list[Any] = [  # P, P′, source samples, γ, the learner, α1, α2
        ([0.55, 0.45], [0.45, 0.55], 1, 1, fixed, 0.5, 0.5),  # the divergence in (8)
        ([0.5, 0.5], [0.5, 0.5], 1, 1, soft, 0.5, 0.999),  # a source sample's information
        ([0.5, 0.5], [0.5, 0.5], 1, 0, soft, 0.5, 0.5),  # a target sample's
        ([0, 0, 1], [0.5, 0.5], 1, 0, majority, 0.99, 0.5),  # the 2a, as R hides the spread
        ([1, 0], [0, 1], 1, 1, fixed, 0.9, 0.1),  # which tail of the CGF is which, in (32)
        ([0.52, 0.48], [0.3, 0.7], 5001, 1, majority, 0.5, 0.5),  # the second term of (14)
    ]
    found = []
    for p, q, n, gamma, learner, alpha1, alpha2 in cases:
        if with_target or gamma == 1:
            domains = dict(enumerate(p)), dict(enumerate(q))
            problem = TransferProblem(*domains, n, n_target=int(with_target), gamma=gamma)
            found.append(Trial(analyze(problem, learner), alpha1, alpha2, learner is not soft))
    return found


def _training_sets(problem: TransferProblem) -> tuple[Array, Array, Array]:
    """Return every ordered training set as a row, their chances, and the weights of (2)."""
    sizes, gamma = np.array([problem.n_source, problem.n_target]), problem.gamma
    domains = [problem.source.items()] * sizes[0] + [problem.target.items()] * sizes[1]
    z, masses = np.moveaxis(np.array(list(itertools.product(*domains))), 2, 0)
    return z, masses.prod(axis=1), np.repeat([gamma, 1 - gamma] / sizes, sizes)


@cache
def listed() -> list[tuple[Trial, Array]]:
    """Pair each small trial with its two laws of (W, Z_i), summed apart from `analyze`."""
    pairs = []
    for t, learner in (_random(seed, True) for seed in range(N_TRIALS)):
        problem, laws = t.analysis.problem, t.analysis.laws
        if problem.n_source + problem.n_target > LISTED_SAMPLES:
            continue
        z, chances, weights = _training_sets(problem)
        is_outcome = z[:, :, None] == laws.outcomes
        if learner is None:
            picks = np.isclose((z @ weights)[:, None], laws.hypotheses)
        else:
            picks = learner.probabilities((weights @ is_outcome @ laws.loss.T).round(12))
        pairs.append((t, np.array([picks.T * chances @ is_outcome[:, i] for i in (0, -1)])))
    return pairs
