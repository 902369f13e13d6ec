"""One weighted fit of a scikit-learn estimator, and its losses. This loads scikit-learn."""

import reprlib
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from .._numerics.arguments import Array
from .._numerics.limits import require
from ..learners import Model

TEXT_HINT = 'Text needs an encoder, such as OneHotEncoder(handle_unknown="ignore"). '
Remarks = dict[tuple[type[Warning], str], None]  # warnings in order, each once


def classifies(estimator: Any) -> bool:
    """Tell a classifier from a regressor, and refuse anything else."""
    if not (is_classifier(estimator) or is_regressor(estimator)):
        name = type(estimator).__name__
        raise TypeError(f"estimator must be a classifier or a regressor, got {name}")
    return bool(is_classifier(estimator))


def require_weights(estimator: Any, total: int) -> None:
    """Refuse an estimator that cannot take sample weights that add up to `total`."""
    for part in _parts(estimator):
        if isinstance(share := getattr(part, "max_samples", None), float):
            what = f"max_samples={share}, as a share of {total:,} samples,"
            require(what, "Give it as a whole number.", memory=int(8 * share * total))
    while estimator is not None and not has_fit_parameter(estimator, "sample_weight"):
        if isinstance(estimator, Pipeline):
            estimator = estimator.steps[-1][1]
        elif any(has_fit_parameter(estimator, name) for name in ("params", "fit_params")):
            # Searches and wrappers hand their keywords on to the estimator inside.
            estimator = getattr(estimator, "estimator", getattr(estimator, "regressor", None))
        else:
            raise TypeError(
                f"{type(estimator).__name__} takes no sample weights, so it cannot be given "
                "the weights of Eq. (2). Use an estimator whose fit has sample_weight."
            )


def fit_and_predict(
    estimator: Any, x: Any, y: Any, weights: Array, new: Any, rng: np.random.Generator
) -> tuple[Any, NDArray[Any], Remarks]:
    """Return a fitted clone, its predictions for `new`, and the warnings that it gave."""
    one_class = is_classifier(estimator) and (y == y[0]).all()
    model = DummyClassifier() if one_class else clone(estimator)
    parts = list(_parts(model))
    for part in parts:
        if getattr(part, "random_state", 0) is None:
            part.random_state = int(rng.integers(2**32))
    inner = [part for part in parts[1:] if type(part) is Pipeline]
    keywords = {} if (weights == 1).all() else {_keyword(model): weights}
    with (
        config_context(enable_metadata_routing=False),
        warnings.catch_warnings(record=True) as said,
    ):
        try:
            _recast(inner, _WeightedPipeline)
            model.fit(x, y, **keywords)
            _recast(inner, Pipeline)
            # A step may overwrite its input.
            predictions = np.asarray(model.predict(new.copy()))
        except Exception as error:
            first = np.asarray(x[:1])[0].tolist()
            hint = TEXT_HINT * ("string" in str(error))
            raise ValueError(
                f"{type(estimator).__name__} failed on a training set of {len(y):,} rows, with "
                f"features such as {reprlib.repr(first)}. {hint}It said: {error}"
            ) from error
    return model, predictions, {(w.category, str(w.message)): None for w in said}


def warn_once(remarks: Remarks, given: Remarks) -> None:
    """Give the warnings that are not among those already `given`, and add them."""
    for category, message in remarks.keys() - given.keys():
        warnings.warn(message, category, stacklevel=3)
    given |= remarks


def loss_function(model: Model) -> Callable[[Any, Any], Array]:
    """Return the model's loss, with what it returns checked."""
    loss = model.loss or (np.not_equal if classifies(model.estimator) else _squared_error)

    def checked_loss(truth: Any, predictions: Any) -> Array:
        losses = np.asarray(loss(truth.copy(), predictions.copy()), dtype=float)
        if losses.shape != truth.shape:
            raise ValueError(
                f"loss must return one loss for each entry, of shape {truth.shape}, got "
                f"shape {losses.shape}. A metric that averages them will not do."
            )
        if not np.isfinite(losses).all():
            raise ValueError(f"loss must be finite, got {losses[~np.isfinite(losses)][0]}")
        return losses

    return checked_loss


def _squared_error(truth: Array, predictions: Array) -> Array:
    return (truth - predictions) ** 2


def _parts(thing: Any) -> Iterator[Any]:
    """Yield an estimator and all that it is made of, with its grids and splitters."""
    if isinstance(thing, type | FrozenEstimator):  # a clone shares these with the original
        return
    yield thing
    inside = thing.get_params(deep=False) if hasattr(thing, "get_params") else thing
    if isinstance(inside, Mapping | list | tuple):
        for part in inside.values() if isinstance(inside, Mapping) else inside:
            yield from _parts(part)


def _keyword(estimator: Any) -> str:
    """Return the keyword of `fit` that takes sample weights to the step that predicts."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{_keyword(last)}"
    return "sample_weight"


class _WeightedPipeline(Pipeline):  # type: ignore[misc]
    """A pipeline that takes plain `sample_weight`, as a search or a vote gives it."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Any:
        weights = {} if sample_weight is None else {_keyword(self): sample_weight}
        return super().fit(X, y, **params, **weights)


def _recast(pipelines: list[Any], kind: type) -> None:
    for pipeline in pipelines:
        pipeline.__class__ = kind
