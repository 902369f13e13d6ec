"""A `Model` on a problem: from count vectors to fits, and their rows of losses."""

import reprlib
import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._numerics.arguments import Array, is_number
from ..learners import Model
from . import estimators
from .counts import Counts, sample_sizes, sample_weights
from .trainers import Plan, Trainer, by_fits

MAX_ROWS = 100_000  # in one fit, so that its cost stops growing with the samples
SAME_DIGITS = 9  # to which two fits must agree in each loss, to be one hypothesis
ROUND_OFF = 1e-13  # of a prediction, as a share of the largest


def by_model(plan: Plan, model: Model, rng: np.random.Generator) -> Trainer:
    """Fit a clone to each training set. A hypothesis is shown as its predictions."""
    problem, outcomes, _, repeats = plan
    classifies, score = estimators.classifies(model.estimator), estimators.loss_function(model)
    features, labels = _split(outcomes, classifies)
    total, sizes = problem.n_source + problem.n_target, sample_sizes(problem)
    per_sample = np.array([[float(total * weight)] for weight in sample_weights(problem)])
    kept = min(MAX_ROWS / sum(sizes), 1)
    if kept < 1 or any(n and w != 1 for n, w in zip(sizes, per_sample.flat, strict=True)):
        estimators.require_weights(model.estimator, total)
    if kept < 1:
        warnings.warn(
            f"{sum(sizes):,} samples share about {MAX_ROWS:,} rows in each fit, with their "
            "weights merged. That is the ordinary fit only if a weight acts as a repeat.",
            stacklevel=6,
        )
    warned: estimators.Remarks = {}

    def fit(*by_domain: Counts) -> tuple[Hashable, Any, Array]:
        counts = np.array(by_domain)
        copies = np.ceil(counts * kept).astype(int)
        cells = np.repeat(np.arange(counts.size), copies.ravel())
        # Sorted rows would mislead whatever splits them. One fixed shuffle adds no randomness.
        np.random.default_rng(0).shuffle(cells)
        rows = cells % len(outcomes)
        weights = (per_sample * counts / copies.clip(1)).flat[cells]
        _, predictions, remarks = estimators.fit_and_predict(
            model.estimator, features[rows], labels[rows], weights, features, rng
        )
        estimators.warn_once(remarks, warned)
        if not classifies:  # a loss that is only round-off would tell equal fits apart
            is_exact = abs(predictions - labels) <= ROUND_OFF * abs(predictions).max()
            predictions = np.where(is_exact, labels, predictions)
        losses = score(labels, predictions)
        mantissas, exponents = np.frexp(losses)
        rounded = np.ldexp(mantissas.round(SAME_DIGITS), exponents) + 0.0  # −0 becomes 0
        return rounded.tobytes(), predictions, losses

    limits = (0, 1) if classifies else ()
    if classifies and model.loss:  # of any prediction, made in this run or not
        rows = (score(labels, np.full_like(labels, label)) for label in np.unique(labels))
        ends = [end for row in rows for end in (row.min(), row.max())]
        limits = min(ends), max(ends)
    return by_fits(fit, repeats, loss_limits=limits)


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
    if all(map(is_number, features.flat)):
        features = features.astype(float)
    if all(map(is_number, labels)):
        return features, np.array(labels, dtype=None if classifies else float)
    if classifies and all(isinstance(label, str) for label in labels):
        return features, np.array(labels)
    rule = (
        "a classifier must be all numbers or all text"
        if classifies
        else "a regressor must be numbers"
    )
    raise TypeError(f"the labels of {rule}, got {reprlib.repr(list(dict.fromkeys(labels)))}")
