"""Weighted fits of a scikit-learn estimator, and their losses. This loads scikit-learn."""

import reprlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.dummy import DummyClassifier

from .._numerics.arguments import Array
from .._numerics.limits import require
from ..learners import Model
from . import routing

TEXT_HINT = 'Text needs an encoder, such as OneHotEncoder(handle_unknown="ignore"). '
MEASURES = {
    "classes": "error rate",
    "probabilities": "Brier score",
    "values": "mean squared error",
}


def classifies(estimator: Any) -> bool:
    """Tell a classifier from a regressor, and refuse anything else."""
    if not (is_classifier(estimator) or is_regressor(estimator)):
        name = type(estimator).__name__
        raise TypeError(f"estimator must be a classifier or a regressor, got {name}")
    return bool(is_classifier(estimator))


class Fitter:
    """A `Model`, the labels that it may meet, and what its loss is given."""

    def __init__(self, model: Model, labels: Any, response_method: str = "predict") -> None:
        self.estimator, self.loss = model.estimator, model.loss
        self.scored = "classes" if classifies(self.estimator) else "values"
        self.classes = np.unique(labels) if self.scored == "classes" else np.empty(0)
        if response_method == "predict_proba":
            if not hasattr(self.estimator, "predict_proba"):
                raise TypeError(f"{type(self.estimator).__name__} has no predict_proba")
            self.scored = "probabilities"
        self._warned: set[tuple[type[Warning], str]] = set()

    def require_weights(self, total: int) -> None:
        """Refuse an estimator that cannot take sample weights that add up to `total`."""
        for part in routing.parts(self.estimator):
            if isinstance(share := getattr(part, "max_samples", None), float):
                what = f"max_samples={share}, as a share of {total:,} samples,"
                require(what, "Give it as a whole number.", memory=int(8 * share * total))
        routing.needs_routing(self.estimator)

    def fit(
        self, x: Any, y: Any, weights: Array, new: Any, rng: np.random.Generator
    ) -> tuple[Any, NDArray[Any], list[warnings.WarningMessage]]:
        """Return a fitted clone, its predictions for `new`, and the warnings that it gave."""
        one_class = self.classes.size and (y == y[0]).all()
        model = DummyClassifier() if one_class else clone(self.estimator)
        for part in routing.parts(model):
            if getattr(part, "random_state", 0) is None:
                part.random_state = int(rng.integers(2**32))
        with warnings.catch_warnings(record=True) as said:
            try:
                model = self._with_any_classes(model, x, y, weights)
                return model, self._predict(model, new.copy()), said  # a step may overwrite it
            except Exception as error:
                first = np.asarray(x[:1])[0].tolist()
                hint = TEXT_HINT if "string" in str(error) else ""
                raise ValueError(
                    f"{type(self.estimator).__name__} failed on a training set of {len(y):,} "
                    f"rows, with features such as {reprlib.repr(first)}. {hint}It said: {error}"
                ) from error

    def _with_any_classes(self, model: Any, x: Any, y: Any, weights: Array) -> Any:
        """Fit. A classifier that insists on every class gets those it lacks, without weight."""
        try:
            return routing.fitted(model, x, y, weights)
        except ValueError:
            lacking = np.setdiff1d(self.classes, y)
            if not lacking.size:
                raise
        rows = np.append(np.arange(len(y)), np.zeros(len(lacking), int))
        weights = np.append(weights, np.zeros(len(lacking)))
        return routing.fitted(model, x.take(rows, axis=0), np.append(y, lacking), weights)

    def _predict(self, model: Any, x: Any) -> NDArray[Any]:
        if self.scored != "probabilities":
            return np.asarray(model.predict(x)).reshape(len(x))
        probabilities = np.zeros((len(x), len(self.classes)))
        probabilities[:, self.classes.searchsorted(model.classes_)] = model.predict_proba(x)
        return probabilities

    @contextmanager
    def warning_once(self) -> Iterator[list[warnings.WarningMessage]]:
        """Give the warnings in the list afterwards, each once over all fits."""
        # This also puts the filters back, which fits in threads leave tangled.
        with warnings.catch_warnings(record=True) as said:
            yield said
        for category, message in ((w.category, str(w.message)) for w in said):
            if (category, message) not in self._warned:
                self._warned.add((category, message))
                warnings.warn(message, category, stacklevel=5)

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
