"""Seeded random problems, with each formula's ingredients computed apart from `bounds`."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from ..analysis import Analysis, analyze
from ..arguments import Array
from ..learners.rules import EWRM, Gibbs
from ..problem import TransferProblem

N_TRIALS = 120


class Trial(NamedTuple):
    """A learner on a problem, and a choice of α1 and α2."""

    analysis: Analysis
    alpha1: float
    alpha2: float
    is_ewrm: bool = True

    @property
    def sigma(self) -> float:
        """Half the loss's range."""
        return float(np.ptp(self.analysis.loss_bounds)) / 2

    @property
    def r(self) -> Array:
        """The mixture (5)."""
        p, q = self.analysis.masses
        return np.asarray(self.alpha1 * p + (1 - self.alpha1) * q)

    @property
    def product(self) -> Array:
        """The law of independent W and Z ~ R."""
        return np.outer(self.analysis.laws.source.sum(axis=1), self.r)

    @property
    def a(self) -> float:
        """KL(P′‖R)."""
        return float(rel_entr(self.analysis.masses[1], self.r).sum())

    @property
    def b(self) -> float:
        """KL(P‖R)."""
        return float(rel_entr(self.analysis.masses[0], self.r).sum())

    @property
    def js(self) -> float:
        """The divergence (6)."""
        return self.alpha2 * self.a + (1 - self.alpha2) * self.b

    @property
    def alpha_hat(self) -> float:
        """1/α2 + 1/(1 − α2)."""
        return 1 / self.alpha2 + 1 / (1 - self.alpha2)

    def eq_8(self, sigma: float) -> float:
        """Evaluate Eq. (8) symbol by symbol."""
        gamma, info = self.analysis.problem.gamma, self.analysis.information
        source = np.sqrt(2 * self.alpha_hat * (self.js + (1 - self.alpha2) * info.source))
        target = 2 * np.sqrt(2 * self.a + info.target)
        return float(sigma * (gamma * source + (1 - gamma) * target))

    def call(self, bound: Callable[..., float], *args: object) -> float:
        """Evaluate one of the library's bounds on this trial."""
        problem, info = self.analysis.problem, self.analysis.information
        return bound(problem, info, *args, alpha1=self.alpha1, alpha2=self.alpha2)


@cache
def trials(*, with_target: bool = True) -> list[Trial]:
    """Return the weighted mean, EWRM and Gibbs in turn, on domains whose supports differ."""
    return [_trial(seed, with_target) for seed in range(N_TRIALS)]


def _trial(seed: int, with_target: bool) -> Trial:
    rng = np.random.default_rng(seed)
    source = dict(zip([0, 1, 2], rng.dirichlet(np.ones(3)), strict=True))
    target = dict(zip([seed % 2 * 3, 1, 2], rng.dirichlet(np.ones(3)), strict=True))
    n_source, n_target = rng.integers(1, 6, size=2).tolist()
    gamma = rng.integers(0, 11) / 10 if with_target else 1
    problem = TransferProblem(
        source, target, n_source, n_target=n_target * with_target, gamma=gamma
    )
    table = rng.integers(0, 11, size=(4, 4)) / 10

    def loss(w: int, z: int) -> float:
        return float(table[w, z])

    learners = [None, EWRM(range(4), loss), Gibbs(range(4), loss, rng.exponential(5))]
    alpha1, alpha2 = rng.uniform(0.02, 0.98, size=2).tolist()
    return Trial(analyze(problem, learners[seed % 3]), alpha1, alpha2, seed % 3 < 2)
