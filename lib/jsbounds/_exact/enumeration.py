"""The laws of (W, Z_i) for a finite learner, by enumerating pairs of count vectors."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._measures.distributions import log
from .._numerics.arguments import Array, checked_hypotheses, labels
from .._numerics.grouping import blocks
from .._numerics.limits import MAX_OPERATIONS, require, require_countable
from ..divergences import relative_entropy
from ..learners import Laws, Learner
from ..problem import TransferProblem
from .counts import Counts, count_vectors, law_of_one_sample, n_count_vectors, sample_sizes
from .rule import LOSS_COST, Chooser
from .ties import CONTEST_COST, INTEGER_COST

BLOCK = 2**16  # training losses held at once, few enough to stay in the cache
RULE_COST = 50  # operations for one training loss and its probability
TRIAL = 2**16  # training losses from which the cost of ties is estimated


class Enumeration:
    """A finite learner on a problem that is within the limits."""

    def __init__(
        self, problem: TransferProblem, learner: Learner, outcomes: list[Any], masses: Array
    ) -> None:
        self.outcomes, self.masses = outcomes, masses
        self.sizes = sample_sizes(problem)
        self.hypotheses = checked_hypotheses(learner.hypotheses)
        supports = np.count_nonzero(masses, axis=1).tolist()
        vectors = [n_count_vectors(n, k) for n, k in zip(self.sizes, supports, strict=True)]
        h, k = len(self.hypotheses), len(outcomes)
        require(
            f"{h:,} hypotheses on {sum(self.sizes):,} samples of {k:,} outcomes",
            "Use fewer samples, hypotheses or outcomes (round_to in read_domains), "
            "or estimate the results with simulate.",
            memory=sum(vectors) * (24 * k + 32) + 64 * h * k,
            operations=h * (math.prod(vectors) * RULE_COST + sum(vectors) * k + k * LOSS_COST),
        )
        require_countable(max(self.sizes))
        self.chooser = Chooser(problem, learner, self.hypotheses, outcomes)

    def laws(self) -> Laws:
        """Sum over training sets. Given the counts, Z_i = z with probability count / n."""
        (s, p_s), (t, p_t) = map(count_vectors, self.sizes, self.masses)
        self._require_few_ties(s, t)
        z_s, z_t = map(law_of_one_sample, (s, t), self.sizes, self.masses)
        loss = self.chooser.training.table
        source, target = np.zeros((2, *loss.shape))
        for i, j, chosen in self._choices(s, t):
            source += (chosen @ p_t[j] * p_s[i]) @ z_s[i]
            target += (p_s[i] @ chosen * p_t[j]) @ z_t[j]
        return Laws(labels(self.hypotheses), labels(self.outcomes), loss, source, target)

    def total_information(self, p_w: Array) -> float:
        """Return I(W; Z^M), the mean divergence of the learner's probabilities from P_W."""
        (s, p_s), (t, p_t) = map(count_vectors, self.sizes, self.masses)
        log_p_w = np.log(p_w.clip(5e-324))
        return sum(
            float(p_s[i] @ relative_entropy(log(np.moveaxis(chosen, 0, -1)), log_p_w) @ p_t[j])
            for i, j, chosen in self._choices(s, t)
        )

    def _choices(self, s: Counts, t: Counts) -> Iterator[tuple[slice, slice, Array]]:
        """Yield blocks of P(W | counts), indexed by hypothesis, source and target counts."""
        training, h = self.chooser.training, len(self.hypotheses)
        for j in blocks(len(t), h, BLOCK):
            from_target = training.part(1, t[j])[:, None, :]
            for i in blocks(len(s), from_target.size, BLOCK):
                parts = training.part(0, s[i])[:, :, None] + from_target
                yield i, j, self.chooser.probabilities(parts, s[i, None], t[None, j])

    def _require_few_ties(self, s: Counts, t: Counts) -> None:
        """Estimate the cost of deciding ties from a sample of the training sets."""
        training, pairs = self.chooser.training, len(s) * len(t)
        at_worst = pairs * training.table.size * (CONTEST_COST + INTEGER_COST)
        if training.denominator or at_worst < MAX_OPERATIONS:
            return
        rng = np.random.default_rng(0)  # decides only whether to refuse
        trials = max(8, TRIAL // max(training.table.shape))
        require(
            "deciding the ties between losses that are not simple fractions",
            "Round the loss to a few decimals, use fewer samples, or estimate the results "
            "with simulate.",
            operations=int(pairs * training.cost(rng.choice(s, trials), rng.choice(t, trials))),
        )
