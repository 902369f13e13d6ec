"""From a model's held-out losses to the choice of γ, the errors and the verdict."""

from typing import Any, NamedTuple

import numpy as np

from ..._numerics.arguments import Array
from ..advice import HELPS, NO_HELP, UNCLEAR
from .folds import FOLDS, standard_error

SHARES = (0, 0.2, 0.5, 0.75, 1)  # the γ that are tried, as shares of the pooled one
ALONE, POOLED = 0, len(SHARES) - 1
# Standard errors between two errors. The second was set by simulation: less lets a useless
# source "help", and more hides a useful one. The test of coverage in test_models notices both.
CLEAR, LIKELY = 1.65, 1.45
TIE = 1e-9  # errors this close, relative, differ by round-off


def held_out(losses: Array, fold: Any) -> Array:
    """Return, by share and row, the losses of the fits that lack only the row's own fold."""
    return losses[fold, :, np.arange(len(fold))].T


class Scores(NamedTuple):
    """The losses on the target's rows."""

    losses: Array  # [i, k, row]: at SHARES[k], without fold i and without the row's own fold
    constant: Array  # of a constant guess
    fold: Any
    clusters: list[Any]
    one_label: bool  # then the target rewards ignoring the source, and cannot choose

    def choice(self, without: int | None = None) -> int:
        """Choose among `SHARES`, from all folds or as if one were not there."""
        if self.one_label:
            return POOLED
        rows = self.fold != without
        by_share = held_out(self.losses, self.fold) if without is None else self.losses[without]
        means = by_share[:, rows].mean(axis=1)
        best = int(np.argmax(means <= means.min() + TIE * abs(means.min())))
        pooling_hurts = self._below(by_share[ALONE], by_share[POOLED], rows=rows)
        if pooling_hurts and not self._below(by_share[best], by_share[ALONE], rows=rows):
            return ALONE
        return best

    def ways(self) -> Array:
        """Return the losses of the choice, the target alone, pooling and the constant."""
        by_share = held_out(self.losses, self.fold)
        choices = np.array([self.choice(without=i) for i in range(FOLDS)])
        chosen = by_share[choices[self.fold], np.arange(len(self.fold))]
        return np.array([chosen, by_share[ALONE], by_share[POOLED], self.constant])

    def standard_errors(self, worst: Array) -> Array:
        """Return those of the means of `ways`, given how bad a row may be for each."""
        from_rows = np.array([self._from_rows(way) for way in self.ways()])
        # One more bad row than was seen, so that no mistakes does not mean no doubt.
        unseen = worst / len(self.fold)
        # The final fit has one fold more than these fits. One fold less shows what that can do.
        by_share = held_out(self.losses, self.fold)
        with_less = (self.losses.sum(axis=0) - by_share) / (FOLDS - 1)
        change = (with_less - by_share).mean(axis=1)[[self.choice(), ALONE, POOLED]]
        return np.asarray(np.sqrt(from_rows**2 + unseen**2 + np.append(change, 0) ** 2))

    def _from_rows(self, losses: Array) -> float:
        error = standard_error(losses, self.clusters)
        if not self.clusters or losses.min() < 0 or not error:
            return error
        # A few clusters that miss the bad ones show too little spread as well. So two errors
        # reach as far up as they would for the logarithm.
        return float(losses.mean() * np.expm1(2 * error / losses.mean()) / 2)

    def gain(self) -> tuple[float, float]:
        """Return the chosen γ's mean gain on the target alone, and its standard error."""
        steady = self.losses.mean(axis=0)  # over the five fits that left a row out: less noisy
        return self._gain(steady[self.choice()], steady[ALONE])

    def verdict(self) -> str:
        """Say whether the source helps."""
        chosen, alone, pooled, constant = self.ways()
        gain, noise = self.gain()
        wins = chosen.mean() < min(alone.mean(), constant.mean())
        if wins and gain > LIKELY * noise and not self.one_label:
            return HELPS
        if self.choice() == ALONE and (self._below(alone, pooled) or not alone.any()):
            return NO_HELP
        return UNCLEAR

    def _gain(self, ours: Array, theirs: Array, rows: Any = slice(None)) -> tuple[float, float]:
        gain = (theirs - ours)[rows]
        noise = standard_error(gain, [cluster[rows] for cluster in self.clusters])
        return gain.mean(), noise + TIE * abs(theirs[rows].mean())

    def _below(self, ours: Array, theirs: Array, rows: Any = slice(None)) -> bool:
        gain, noise = self._gain(ours, theirs, rows)
        return gain > CLEAR * noise
