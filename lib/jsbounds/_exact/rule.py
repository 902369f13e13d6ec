"""A finite learner at work: from count vectors to the probability of each hypothesis."""

import math
import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._numerics.arguments import Array, is_number, real
from .._numerics.exact import widened
from ..learners import Learner
from ..problem import TransferProblem
from .counts import Counts, sample_weights
from .ties import TrainingLoss

LOSS_COST = 50_000  # operations for one call of the user's loss


def checked_learner(learner: Any) -> Learner:
    """Refuse what is not a `Learner`."""
    if isinstance(learner, type) or not isinstance(learner, Learner):
        message = (
            "learner must be an object with hypotheses, loss and probabilities, got "
            f"{reprlib.repr(learner)}."
        )
        if hasattr(getattr(learner, "estimator", learner), "fit"):
            message += " For scikit-learn, use simulate(problem, Model(estimator))."
        raise TypeError(message)
    return learner


class Chooser:
    """A learner's table of losses and its rule, with what the user's code returns checked."""

    def __init__(
        self,
        problem: TransferProblem,
        learner: Learner,
        hypotheses: Sequence[Any],
        outcomes: Sequence[Any],
    ) -> None:
        self.learner = learner
        values = [[self._loss(w, z) for z in outcomes] for w in hypotheses]
        self.training = TrainingLoss(np.array(values, dtype=object), sample_weights(problem))

    def _loss(self, w: Any, z: Any) -> Any:
        value = self.learner.loss(w, z)
        if isinstance(value, np.floating):
            value = widened(value)
        if isinstance(value, float) and math.isfinite(value):
            return value  # spares naming w and z, which takes longer than most losses
        value = bool(value) if isinstance(value, np.bool_) else value
        rounded = real(f"loss({w!r}, {z!r})", value, -math.inf)
        return value if is_number(value) else rounded

    def probabilities(self, parts: Array, source: Counts, target: Counts) -> Array:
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
