"""The laws of a finite learner, by enumerating pairs of count vectors."""

import math
from typing import Any

import numpy as np

from .._measures.distributions import log
from .._numerics.arguments import Array, checked_hypotheses, labels
from .._numerics.limits import require, require_countable
from ..divergences import relative_entropy
from ..draws import GAP_ERROR, Draws
from ..learners import Algorithm, Laws, centred
from ..problem import TransferProblem
from . import counts
from .answers import Answers
from .counts import count_vectors, law_of_one_sample
from .rule import LOSS_COST, Chooser

RULE_COST = 50  # operations for one training loss and its probability
FEW_DRAWS, TRIAL_SETS = 10**6, 32  # if there may be more, so many sets estimate their number


class Enumeration:
    """A finite learner on a problem that is within the limits."""

    def __init__(
        self,
        problem: TransferProblem,
        learner: Any,
        outcomes: list[Any],
        masses: Array,
        progress: bool,
    ) -> None:
        self.outcomes, self.masses, self.gamma = outcomes, masses, problem.gamma
        self.sizes = counts.sample_sizes(problem, learner)
        supports = np.count_nonzero(masses, axis=1).tolist()
        vectors = list(map(counts.n_count_vectors, self.sizes, supports))
        hypotheses = checked_hypotheses(learner.hypotheses)
        h, k = len(hypotheses), len(outcomes)
        require(
            f"{h:,} hypotheses on {sum(self.sizes):,} samples of {k:,} outcomes",
            "Use fewer samples, hypotheses or outcomes (round_to in read_domains), "
            "or estimate the results with simulate.",
            memory=sum(vectors) * (24 * k + 32) + 64 * h * k,
            operations=h * (math.prod(vectors) * RULE_COST + sum(vectors) * k + k * LOSS_COST),
        )
        require_countable(max(self.sizes))
        self.chooser = (
            Answers(problem, learner, outcomes, masses, progress=progress)
            if isinstance(learner, Algorithm)
            else Chooser(problem, learner, hypotheses, outcomes)
        )

    def laws(self) -> Laws:
        """Sum over training sets. Given the counts, Z_i = z with probability count / n."""
        (s, p_s), (t, p_t) = map(count_vectors, self.sizes, self.masses)
        z_s, z_t = map(law_of_one_sample, (s, t), self.sizes, self.masses)
        loss = self.chooser.training.table
        source, target = np.zeros((2, *loss.shape))
        for i, j, chosen in self.chooser.choices(s, t):
            source += (chosen @ p_t[j] * p_s[i]) @ z_s[i]
            target += (p_s[i] @ chosen * p_t[j]) @ z_t[j]
        return Laws(
            labels(self.chooser.hypotheses), labels(self.outcomes), loss, source, target
        )

    def total_information(self, p_w: Array) -> float:
        """Return I(W; Z^M), the mean divergence of the learner's probabilities from P_W."""
        (s, p_s), (t, p_t) = map(count_vectors, self.sizes, self.masses)
        log_p_w = np.log(p_w.clip(5e-324))
        return sum(
            float(p_s[i] @ relative_entropy(log(np.moveaxis(chosen, 0, -1)), log_p_w) @ p_t[j])
            for i, j, chosen in self.chooser.choices(s, t)
        )

    def caps(self) -> Array:
        """Return each hypothesis's largest probability on any set, however unlikely."""
        choices = self.chooser.choices(*map(counts.possible_counts, self.sizes, self.masses))
        return np.asarray(np.max([chosen.max(axis=(1, 2)) for *_, chosen in choices], axis=0))

    def draws(self) -> Draws:
        """List each training set with each hypothesis that it may give."""
        sets = math.prod(map(counts.n_listed_vectors, self.sizes, self.masses))
        loss, gamma, target = self.chooser.training.table, self.gamma, self.masses[1]
        if sets * len(loss) > FEW_DRAWS:
            trial = self.chooser.paired(
                *counts.typical_sets(self.sizes, self.masses, TRIAL_SETS)
            )
            counts.require_draws(sets * np.count_nonzero(trial) / TRIAL_SETS)
        (s, p_s), (t, p_t) = map(count_vectors, self.sizes, self.masses)
        z_s, z_t = map(law_of_one_sample, (s, t), self.sizes, self.masses)
        parts, first, offsetless = [], 0, centred(loss, target)

        def weighted(table: Array, on_source: Array, on_target: Array) -> Array:
            """Return each hypothesis's mean on each training set, as in (2)."""
            from_target = (1 - gamma) * table @ on_target.T
            return np.asarray((gamma * table @ on_source.T)[:, :, None] + from_target[:, None])

        for i, j, posterior in self.chooser.choices(s, t):
            mass = posterior * np.outer(p_s[i], p_t[j])
            training = weighted(loss, z_s[i], z_t[j])
            gap = weighted(offsetless, target - z_s[i], target - z_t[j])
            error = weighted(GAP_ERROR * abs(offsetless), target + z_s[i], target + z_t[j])
            numbers = first + np.arange(mass[0].size).reshape(mass[0].shape)
            rows = np.arange(len(loss))[:, None, None]
            columns = np.broadcast_arrays(numbers, rows, mass, posterior, training, gap, error)
            occurs = ... if mass.all() else mass > 0  # a mask is slow
            parts.append([column[occurs].ravel() for column in columns])
            first += numbers.size
        return Draws(*map(np.concatenate, zip(*parts, strict=True)))
