"""A finite learner at work: from count vectors to the probability of each hypothesis."""

import math
import reprlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._numerics.arguments import Array, is_number, real
from .._numerics.exact import widened
from .._numerics.grouping import blocks
from .._numerics.limits import MAX_OPERATIONS, require
from ..learners import Algorithm, Learner
from ..problem import TransferProblem
from .counts import Counts, sample_weights
from .ties import CONTEST_COST, INTEGER_COST, TrainingLoss

BLOCK = 2**16  # training losses held at once, few enough to stay in the cache
LOSS_COST = 50_000  # operations for one call of the user's loss, or of their rule
TRIAL = 2**16  # training losses from which the cost of ties is estimated


def checked_learner(learner: Any) -> Learner | Algorithm:
    """Refuse what is not a finite learner."""
    if isinstance(learner, type) or not isinstance(learner, Learner | Algorithm):
        message = (
            "learner must be an object with hypotheses, loss and probabilities, got "
            f"{reprlib.repr(learner)}."
        )
        if hasattr(getattr(learner, "estimator", learner), "fit"):
            message += " For scikit-learn, use simulate(problem, Model(estimator))."
        elif callable(learner):
            message += " For a function of the training set, use Algorithm."
        raise TypeError(message)
    return learner


def _is_blurred(losses: list[Any]) -> bool:
    """Tell whether rounding to floats changes the range of one hypothesis's exact losses."""
    low, high = min(losses), max(losses)
    return not math.isclose(float(high) - float(low), high - low, rel_tol=1e-6)


class Chooser:
    """A learner's table of losses and its rule, with what the user's code returns checked."""

    def __init__(
        self,
        problem: TransferProblem,
        learner: Any,
        hypotheses: Sequence[Any],
        outcomes: Sequence[Any],
    ) -> None:
        self.learner, self.hypotheses = learner, hypotheses
        values = [[self._loss(w, z) for z in outcomes] for w in self.hypotheses]
        self.training = TrainingLoss(np.array(values, dtype=object), sample_weights(problem))
        if self.training.largest > 2**53 and any(map(_is_blurred, values)):
            raise ValueError(
                f"floats cannot show the differences between losses as large as "
                f"{self.training.largest:g}. Take their common offset off"
            )

    def _loss(self, w: Any, z: Any) -> Any:
        try:
            value = self.learner.loss(w, z)
        except Exception as error:
            error.add_note(f"It was raised by loss({w!r}, {z!r}).")
            raise
        if isinstance(value, np.floating):
            value = widened(value)
        if isinstance(value, float) and math.isfinite(value):
            return value  # spares naming w and z, which takes longer than most losses
        value = bool(value) if isinstance(value, np.bool_) else value
        rounded = real(f"loss({w!r}, {z!r})", value, -math.inf)
        return value if is_number(value) else rounded

    def choices(self, s: Counts, t: Counts) -> Iterator[tuple[slice, slice, Array]]:
        """Yield blocks of P(W | counts), indexed by hypothesis, source and target counts."""
        self._require_few_ties(s, t)
        for j in blocks(len(t), len(self.hypotheses), BLOCK):
            from_target = self.training.part(1, t[j])[:, None, :]
            for i in blocks(len(s), from_target.size, BLOCK):
                parts = self.training.part(0, s[i])[:, :, None] + from_target
                yield i, j, self._from_losses(parts, s[i, None], t[None, j])

    def paired(self, source: Counts, target: Counts) -> Array:
        """Return P(W | counts), with a column for each row of the two tables of counts."""
        parts = self.training.part(0, source) + self.training.part(1, target)
        return self._from_losses(parts, source, target)

    def _from_losses(self, parts: Array, source: Counts, target: Counts) -> Array:
        """Apply the rule to sums of `training.part`, with hypotheses on the first axis."""
        self.training.settle(parts, source, target)
        rows = parts.reshape(len(parts), -1).T  # a view, along whose rows NumPy reduces fast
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
        return chosen.T.reshape(parts.shape)

    def _require_few_ties(self, s: Counts, t: Counts) -> None:
        """Estimate the cost of deciding ties from a sample of the training sets."""
        training, pairs = self.training, len(s) * len(t)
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
