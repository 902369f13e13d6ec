"""The training loss (2), computed so that hypotheses tie when they should and only then.

Exact losses are compared exactly. Floats that show round-off are compared to 11 digits.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._numerics.arguments import Array
from .._numerics.exact import (
    ROUGH_PRECISION,
    bounded_denominator,
    common_denominator,
    is_exact,
    is_residue,
    numerators,
)
from .counts import Counts

NEAR_TIE = 10.0**-ROUGH_PRECISION  # inexact losses that differ by this share are equal
EXACT_SUMS = 2**52  # whole numbers below this add exactly as floats
CONTEST_COST = 200  # operations for one hypothesis on a training set with a near tie
INTEGER_COST = 1000  # operations for one outcome of a tie that is decided in large integers

Mask = NDArray[np.bool_]


class TrainingLoss:
    """Eq. (2) from the losses l(w, z) and the weight of one sample of each domain.

    Arrays of losses have a row for each hypothesis and a column for each training set.
    Arrays of counts have a row for each training set.
    """

    def __init__(self, values: NDArray[Any], weights: Sequence[Fraction]) -> None:
        self.values, self.weights = values, weights
        self.table: Array = values.astype(float)
        self.largest = float(abs(self.table).max())
        for w, z in np.argwhere((self.table != 0) & (abs(self.table) < NEAR_TIE)):
            if is_residue(values[w, z], self.largest):
                self.values[w, z] = self.table[w, z] = 0
        self._roughness = np.full(self.table.shape, np.nan)
        self.denominator = self._small_denominator()
        table, scale = self.table, 1
        if self.denominator:  # count in whole numbers, whose ties need no deciding
            scale = common_denominator(weights)
            whole = numerators(values.flat, self.denominator // scale)
            table = np.reshape(whole, table.shape).astype(float)
        self._per_sample = [float(weight * scale) * table for weight in weights]

    def _small_denominator(self) -> int | None:
        """Return a denominator of all training losses, if floats can hold the numerators."""
        if not all(map(is_exact, self.values.flat)):
            return None
        grid = common_denominator(self.values.flat, EXACT_SUMS)
        denominator = grid * common_denominator(self.weights)
        return denominator if denominator < EXACT_SUMS / max(1.0, self.largest) else None

    def part(self, domain: int, counts: Counts) -> Array:
        """Return one domain's term of (2), in the units that `settle` takes."""
        return np.asarray(self._per_sample[domain] @ counts.T)

    def settle(self, losses: Array, source: Counts, target: Counts) -> None:
        """Turn sums of two parts into training losses whose least ones are equal floats.

        The training sets may lie along several axes, over which the counts broadcast.
        """
        if self.denominator:
            losses /= self.denominator
            return
        contested = self._contested(losses)
        if not contested.any():
            return
        source, target = (c[contested] for c in np.broadcast_arrays(source, target))
        rivals = losses[:, contested]
        wins, exact = self._within_round_off(rivals, source, target)
        if exact.any():
            wins[:, exact] = self._least_exactly(wins[:, exact], source[exact], target[exact])
        least = rivals.min(axis=0)
        just_above = np.nextafter(least, np.inf)
        losses[:, contested] = np.where(wins, least, np.maximum(rivals, just_above))

    def cost(self, source: Counts, target: Counts) -> float:
        """Return the mean number of operations that `settle` spends on these training sets."""
        losses = self.part(0, source) + self.part(1, target)
        close, exact = self._within_round_off(losses, source, target)
        hypotheses, outcomes = self.table.shape
        in_floats = np.mean(self._contested(losses)) * hypotheses * (CONTEST_COST + outcomes)
        return float(in_floats + np.mean(close.sum(axis=0) * exact) * outcomes * INTEGER_COST)

    def _contested(self, losses: Array) -> Mask:
        """Screen for the training sets on which a second hypothesis is nearly the best."""
        near = losses <= losses.min(axis=0) + 2 * NEAR_TIE * self.largest
        if np.count_nonzero(near) == near[0].size:  # the usual case, and quicker to count
            return np.zeros(near.shape[1:], dtype=bool)
        return np.asarray(near.sum(axis=0) > 1)

    def _within_round_off(
        self, losses: Array, source: Counts, target: Counts
    ) -> tuple[Mask, Mask]:
        """Return which losses may be least, and where several are and all are exact."""
        shares = (float(self.weights[0]) * source + float(self.weights[1]) * target).T
        margin = NEAR_TIE * (abs(self.table) @ shares)
        close = losses - margin <= (losses + margin).min(axis=0)
        exact = close.sum(axis=0) > 1
        rivals = np.flatnonzero(close[:, exact].any(axis=1))
        meets_round_off = self._rough(rivals) @ shares > 0
        return close, exact & ~(close[rivals] & meets_round_off).any(axis=0)

    def _rough(self, rows: NDArray[np.intp]) -> Array:
        """Return 1 for each loss in these rows that shows round-off, and 0 for the others."""
        for w in rows[np.isnan(self._roughness[rows, 0])]:  # slow, so only once, and on demand
            self._roughness[w] = [not is_exact(value) for value in self.values[w]]
        return self._roughness[rows]

    def _least_exactly(self, close: Mask, source: Counts, target: Counts) -> Mask:
        """Decide in integers which of the close losses really are least."""
        # An entry is one close hypothesis on one training set. They come sorted by set.
        training_set, hypothesis = np.nonzero(close.T)
        first_entries = np.flatnonzero(np.diff(training_set, prepend=-1))

        w_s, w_t = numerators(self.weights, common_denominator(self.weights))
        outcome_weights = w_s * source.astype(object) + w_t * target.astype(object)
        totals = (self._whole_losses(hypothesis) * outcome_weights[training_set]).sum(axis=1)

        least_by_set = np.minimum.reduceat(totals, first_entries)
        wins = np.zeros_like(close)
        wins[hypothesis, training_set] = totals == least_by_set[training_set]
        return wins

    def _whole_losses(self, hypotheses: NDArray[np.intp]) -> NDArray[Any]:
        """Return these rows of l(w, z) as whole multiples of one unit."""
        rows, place = np.unique(hypotheses, return_inverse=True)
        # A loss with round-off has no samples in these training sets, so 0 may stand for it.
        values = np.where(self._rough(rows), 0, self.values[rows]).ravel().tolist()
        denominator = bounded_denominator(values, "losses that nearly tie", "Return floats.")
        return np.array(numerators(values, denominator), object).reshape(len(rows), -1)[place]
