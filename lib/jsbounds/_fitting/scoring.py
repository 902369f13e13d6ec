"""The loss of a model's predictions, and of the best constant guess."""

from typing import Any

import numpy as np

from .._numerics.arguments import Array

MEASURES = {
    "classes": "error rate",
    "probabilities": "Brier score",
    "values": "mean squared error",
}


class Scorer:
    """A loss, what it is given, and the classes that it may meet."""

    def __init__(self, loss: Any, scored: str, classes: Any) -> None:
        self.loss, self.scored, self.classes = loss, scored, classes
        self.measure = "mean loss" if loss else MEASURES[scored]

    def score(self, truth: Any, predictions: Any) -> Array:
        """Return the loss of each row, with what the user's loss returns checked."""
        if self.scored == "probabilities" and len(self.classes) == 2:
            predictions = predictions[:, 1]
        loss = self.loss or self._default_loss
        losses = np.asarray(loss(truth.copy(), predictions.copy()), dtype=float)
        if losses.shape != truth.shape:
            raise ValueError(
                f"loss must return one loss for each entry, of shape {truth.shape}, got "
                f"shape {losses.shape}. A metric that averages them will not do."
            )
        if not np.isfinite(losses).all():
            raise ValueError(f"loss must be finite, got {losses[~np.isfinite(losses)][0]}")
        return losses

    def _default_loss(self, truth: Any, predictions: Any) -> Any:
        if self.scored == "classes":
            return truth != predictions
        if self.scored == "values":
            return (truth - predictions) ** 2
        if predictions.ndim == 1:
            return ((truth == self.classes[1]) - predictions) ** 2
        return np.sum(((truth[:, None] == self.classes) - predictions) ** 2, axis=1)

    def guesses(self, labels: Any) -> list[Any]:
        """Return the constant predictions that are worth a try on these labels, in order."""
        if self.scored == "probabilities":  # half a row more, so that a log loss stays finite
            counts = np.sum(labels[:, None] == self.classes, axis=0) + 0.5
            return [counts / counts.sum()]
        if self.scored == "classes":
            return list(np.unique(labels))
        return sorted({labels.mean(), *np.percentile(labels, range(101))})

    def score_constant(self, truth: Any, guess: Any) -> Array:
        """Return the losses of one prediction for all rows."""
        return self.score(truth, np.broadcast_to(guess, (len(truth), *np.shape(guess))))

    def of_best_constant(self, truth: Any, fold: Any) -> Array:
        """Return each row's loss under the constant that is best on the other folds."""
        losses = np.empty(len(truth))
        for held in (fold == i for i in np.unique(fold)):
            seen = truth[~held]
            guess = min(self.guesses(seen), key=lambda c: self.score_constant(seen, c).mean())
            losses[held] = self.score_constant(truth[held], guess)
        return losses

    def of_wrong_label(self, labels: Any) -> float:
        """Return the largest loss that the first or the last guess has on these labels."""
        guesses = self.guesses(labels)
        return float(np.abs([self.score_constant(labels, guesses[k]) for k in (0, -1)]).max())
