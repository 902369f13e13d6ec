"""The fits of a `Model`, and their rows of losses. Importing this loads scikit-learn."""

import reprlib
import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone, is_classifier, is_regressor

from .._numerics.arguments import Array, is_number
from ..learners import Model, weight_parameter
from ..problem import TransferProblem
from .counts import Counts, sample_sizes, sample_weights

MAX_ROWS = 5000  # of a domain in one fit, so that its cost does not grow with the samples
SAME_DECIMALS = 9  # to which two rows of losses must agree, as shares of their largest
TEXT_HINT = 'Text needs an encoder, such as OneHotEncoder(handle_unknown="ignore"). '


class ModelFitter:
    """A `Model` on a problem. A hypothesis is shown as the predictions of its first fit."""

    def __init__(
        self,
        problem: TransferProblem,
        model: Model,
        outcomes: list[Any],
        rng: np.random.Generator,
    ) -> None:
        self.estimator, self.rng = model.estimator, rng
        self.name, self.classifies = (
            type(self.estimator).__name__,
            is_classifier(self.estimator),
        )
        if not (self.classifies or is_regressor(self.estimator)):
            raise TypeError(f"estimator must be a classifier or a regressor, got {self.name}")
        self.features, self.labels = _split(outcomes, self.classifies)
        self.loss = model.loss or (np.not_equal if self.classifies else _squared_error)
        self.loss_limits: tuple[float, ...] = ()
        if self.classifies:
            self.loss_limits = self._range_over_classes() if model.loss else (0, 1)
        total = problem.n_source + problem.n_target
        self.weights = np.array([[float(total * weight)] for weight in sample_weights(problem)])
        self.kept = np.array([[MAX_ROWS / max(n, MAX_ROWS)] for n in sample_sizes(problem)])
        self.keyword = weight_parameter(self.estimator)
        self.unseeded = [
            name
            for name, value in self.estimator.get_params().items()
            if name.split("__")[-1] == "random_state" and value is None
        ]
        self._warned: set[tuple[type[Warning], str]] = set()

    def _range_over_classes(self) -> tuple[float, float]:
        """Return the least and the greatest loss of any prediction, made in this run or not."""
        constants = (np.full_like(self.labels, label) for label in np.unique(self.labels))
        ends = [end for row in map(self._losses, constants) for end in (row.min(), row.max())]
        return min(ends), max(ends)

    def fit(self, source: Counts, target: Counts) -> tuple[Hashable, Any, Array]:
        """Fit a clone. Rows of losses that differ only by round-off get the same key."""
        rows, weights = self._training_rows(np.array([source, target]))
        labels = self.labels[rows]
        if self.classifies and (labels == labels[0]).all():
            predictions = np.full_like(self.labels, labels[0])
        else:
            predictions = self._predictions(self.features[rows], labels, weights)
        losses = self._losses(predictions)
        largest = abs(losses).max() or 1.0
        shares = np.round(losses / largest, SAME_DECIMALS) + 0.0  # which turns −0 into 0
        return (f"{largest:.{SAME_DECIMALS}e}", shares.tobytes()), predictions, losses

    def _training_rows(self, counts: Counts) -> tuple[NDArray[np.intp], Array]:
        """Return the outcome of each row of the fit, and its weight."""
        copies = np.ceil(counts * self.kept).astype(int)
        cells = np.repeat(np.arange(counts.size), copies.ravel())
        # Sorted rows would mislead whatever splits them. One fixed shuffle adds no randomness.
        np.random.default_rng(0).shuffle(cells)
        weights = self.weights * counts / np.maximum(copies, 1)
        return cells % counts.shape[1], weights.ravel()[cells]

    def _predictions(self, features: Any, labels: Any, weights: Array) -> NDArray[Any]:
        estimator = clone(self.estimator)
        estimator.set_params(**{name: int(self.rng.integers(2**32)) for name in self.unseeded})
        with (
            config_context(enable_metadata_routing=False),
            warnings.catch_warnings(record=True) as caught,
        ):
            try:
                estimator.fit(features, labels, **{self.keyword: weights})
                predictions = np.asarray(estimator.predict(self.features))
            except (ValueError, TypeError) as error:
                hint = TEXT_HINT if features.dtype == object else ""
                raise ValueError(
                    f"{self.name} failed on a training set of {len(labels):,} rows, with "
                    f"features such as {reprlib.repr(features[0].tolist())}. "
                    f"{hint}It said: {error}"
                ) from error
        for warning in caught:  # once a run, and not once a fit
            if (seen := (warning.category, str(warning.message))) not in self._warned:
                self._warned.add(seen)
                warnings.warn(warning.message, stacklevel=2)
        return predictions

    def _losses(self, predictions: NDArray[Any]) -> Array:
        losses = np.asarray(self.loss(self.labels.copy(), predictions), dtype=float)
        if losses.shape != self.labels.shape:
            raise ValueError(
                f"loss must return one loss for each entry, of shape {self.labels.shape}, got "
                f"shape {losses.shape}. A metric that averages them will not do."
            )
        if not np.isfinite(losses).all():
            raise ValueError(f"loss must be finite, got {losses[~np.isfinite(losses)][0]}")
        return losses


def _squared_error(truth: Array, predictions: Array) -> Array:
    return (truth - predictions) ** 2


def _split(outcomes: list[Any], classifies: bool) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the outcomes' features, as floats if all are numbers, and their labels."""
    for z in outcomes:
        if not isinstance(z, tuple) or len(z) < 2 or len(z) != len(outcomes[0]):
            raise TypeError(
                "the outcomes of a Model must be tuples (*features, label) of one length, "
                f"got {reprlib.repr(z)}"
            )
    table = np.array([np.fromiter(z, dtype=object) for z in outcomes])
    features, labels = table[:, :-1], table[:, -1].tolist()
    if all(map(_is_numeric, features.flat)):
        features = features.astype(float)
    if all(map(_is_numeric, labels)):
        return features, np.array(labels, dtype=None if classifies else float)
    if classifies and all(isinstance(label, str) for label in labels):
        return features, np.array(labels)
    rule = (
        "a classifier must be all numbers or all text"
        if classifies
        else "a regressor must be numbers"
    )
    raise TypeError(f"the labels of {rule}, got {reprlib.repr(list(dict.fromkeys(labels)))}")


def _is_numeric(value: Any) -> bool:
    return is_number(value) or isinstance(value, np.bool_)
