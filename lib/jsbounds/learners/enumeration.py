"""The laws of (W, Z_i) for a finite learner, by enumerating pairs of count vectors."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arguments import Array, is_number, real
from ..exact import common_denominator, numerators
from ..limits import require
from ..problem import TransferProblem
from .counts import count_vectors, n_count_vectors
from .laws import Laws, labels
from .rules import Learner, checked_hypotheses

BLOCK = 2**16  # training losses held at once, few enough to stay in the cache
RULE_COST = 50  # operations for one training loss and its probability
TIE_COST = 1000  # operations for one outcome of a tie that is decided in large integers
LOSS_COST = 50_000  # operations for one call of the user's loss

Counts = NDArray[np.int64]


class Enumeration:
    """A finite learner on a problem that is within the limits."""

    def __init__(
        self, problem: TransferProblem, learner: Learner, outcomes: list[Any], masses: Array
    ) -> None:
        self.learner, self.outcomes, self.masses = learner, outcomes, masses
        self.hypotheses = checked_hypotheses(learner.hypotheses)
        gamma = problem.exact_gamma
        # Samples without weight never reach the learner.
        self.sizes = [problem.n_source * (gamma > 0), problem.n_target * (gamma < 1)]
        self.weights = [gamma / problem.n_source, (1 - gamma) / max(problem.n_target, 1)]
        supports = np.count_nonzero(masses, axis=1).tolist()
        vectors = [n_count_vectors(n, k) for n, k in zip(self.sizes, supports, strict=True)]
        h, k = len(self.hypotheses), len(outcomes)
        require(
            f"{h:,} hypotheses on {sum(self.sizes):,} samples of {k:,} outcomes",
            "Use fewer samples, hypotheses or outcomes (round_to in read_domains).",
            memory=sum(vectors) * (24 * k + 32) + 64 * h * k,
            operations=h * (math.prod(vectors) * RULE_COST + sum(vectors) * k + k * LOSS_COST),
        )
        self.exact_loss = [[self._loss(w, z) for z in outcomes] for w in self.hypotheses]
        self.loss = np.array(self.exact_loss, dtype=float)
        self.largest = float(abs(self.loss).max())

    def _loss(self, w: Any, z: Any) -> Any:
        value = self.learner.loss(w, z)
        value = bool(value) if isinstance(value, np.bool_) else value
        rounded = real(f"loss({w!r}, {z!r})", value, -math.inf)
        return value if is_number(value) else rounded

    def laws(self) -> Laws:
        """Sum over training sets. Given the counts, Z_i = z with probability count / n."""
        (s, p_s), (t, p_t) = map(count_vectors, self.sizes, self.masses)
        n_s, n_t = self.sizes
        source, target = np.zeros((2, *self.loss.shape))
        for i, j, losses in self._training_losses(s, t):
            chosen = self._choose(losses)
            source += (chosen @ p_t[j] * p_s[i]) @ (s[i] / n_s if n_s else self.masses[:1])
            target += (p_s[i] @ chosen * p_t[j]) @ (t[j] / n_t if n_t else self.masses[1:])
        return Laws(labels(self.hypotheses), labels(self.outcomes), self.loss, source, target)

    def _choose(self, losses: Array) -> Array:
        """Apply the rule. It sees a transposed view, along whose rows NumPy reduces fast."""
        rows = losses.reshape(len(losses), -1).T
        chosen = np.asarray(self.learner.probabilities(rows), dtype=float)
        if chosen.shape != rows.shape:
            raise ValueError(
                f"learner.probabilities must return shape {rows.shape}, got {chosen.shape}"
            )
        totals = chosen.sum(axis=1)
        if not (chosen.min() >= 0 and abs(totals - 1).max() <= 1e-9):
            raise ValueError(
                "learner.probabilities must return non-negative rows that sum to 1, got sums "
                f"from {totals.min()} to {totals.max()} and a least entry of {chosen.min()}"
            )
        return chosen.T.reshape(losses.shape)

    def _training_losses(self, s: Counts, t: Counts) -> Iterator[tuple[slice, slice, Array]]:
        """Yield blocks of Eq. (2), indexed by hypothesis, source counts and target counts."""
        flat = [value for row in self.exact_loss for value in row]
        grid, share = common_denominator(flat, 2**52), common_denominator(self.weights)
        # Whole numbers below 2^52 add exactly as floats, so their ties need no repair.
        whole = grid * share < 2**52 / max(1.0, self.largest)
        table, scale = self.loss, 1
        if whole:
            table = np.reshape(numerators(flat, grid), table.shape).astype(float)
            scale = share
        else:
            self._require_few_ties(s, t)
        w_s, w_t = (float(weight * scale) for weight in self.weights)
        columns = min(len(t), max(1, BLOCK // len(table)))
        for j in _blocks(len(t), columns):
            from_target = w_t * table @ t[j].T
            for i in _blocks(len(s), max(1, BLOCK // (len(table) * columns))):
                losses = (w_s * table @ s[i].T)[:, :, None] + from_target[:, None, :]
                if whole:
                    losses /= grid * share
                else:
                    self._repair_ties(losses, s[i], t[j])
                yield i, j, losses

    def _near_least(self, losses: Array) -> tuple[Array, NDArray[np.bool_]]:
        least = losses.min(axis=0)
        return least, losses <= least + 1e-12 * self.largest

    def _require_few_ties(self, s: Counts, t: Counts) -> None:
        """Estimate the cost of `_repair_ties` from a sample of the training sets."""
        rng = np.random.default_rng(0)  # decides only whether to refuse
        pairs = zip(self.weights, (s, t), strict=True)
        sample = sum(float(weight) * rng.choice(counts, 200) for weight, counts in pairs)
        rivals = self._near_least(self.loss @ np.transpose(sample))[1].sum(axis=0)
        ties = int(np.mean(rivals * (rivals > 1)) * len(s) * len(t))
        require(
            f"deciding {ties:,} ties between losses that are not simple fractions",
            "Round the loss to a few decimals, or use fewer samples.",
            operations=ties * len(self.outcomes) * TIE_COST,
        )

    def _repair_ties(self, losses: Array, s: Counts, t: Counts) -> None:
        """Decide in integers which of the losses that look least really are."""
        least, close = self._near_least(losses)
        if np.count_nonzero(close) == least.size:
            return
        i, j, h = np.nonzero((close & (close.sum(axis=0) > 1)).transpose(1, 2, 0))
        rivals, rival = np.unique(h, return_inverse=True)
        flat = [value for w in rivals for value in self.exact_loss[w]]
        table = np.array(numerators(flat, common_denominator(flat)), dtype=object)
        w_s, w_t = numerators(self.weights, common_denominator(self.weights))
        counts = w_s * s[i].astype(object) + w_t * t[j].astype(object)
        exact = (table.reshape(len(rivals), -1)[rival] * counts).sum(axis=1)
        _, starts, group = np.unique(i * len(t) + j, return_index=True, return_inverse=True)
        wins = exact == np.minimum.reduceat(exact, starts)[group]
        above = np.maximum(losses[h, i, j], np.nextafter(least[i, j], np.inf))
        losses[h, i, j] = np.where(wins, least[i, j], above)


def _blocks(length: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, length, size))
