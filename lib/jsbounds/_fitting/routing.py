"""Getting sample weights to the steps of a scikit-learn estimator that predict."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

from sklearn import config_context
from sklearn.base import is_classifier, is_regressor
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from .._numerics.arguments import Array


def parts(thing: Any) -> Iterator[Any]:
    """Yield an estimator and all that it is made of, with its grids and splitters."""
    if isinstance(thing, type | FrozenEstimator):  # a clone shares these with the original
        return
    yield thing
    inside = thing.get_params(deep=False) if hasattr(thing, "get_params") else thing
    if isinstance(inside, Mapping | list | tuple):
        for part in inside.values() if isinstance(inside, Mapping) else inside:
            yield from parts(part)


def needs_routing(estimator: Any) -> bool:
    """Tell whether weights pass only by metadata routing. Refuse if they cannot pass."""
    needed = False
    while estimator is not None and not has_fit_parameter(estimator, "sample_weight"):
        if isinstance(estimator, Pipeline):
            *earlier, estimator = (step for _, step in estimator.steps)
            for sampler in (step for step in earlier if hasattr(step, "fit_resample")):
                raise TypeError(
                    f"{type(sampler).__name__} changes the rows, so the weights of Eq. (2) "
                    "no longer fit them. Take it out, and set class_weight in its place."
                )
        elif any(has_fit_parameter(estimator, name) for name in ("params", "fit_params")):
            is_search = hasattr(estimator, "return_train_score")
            needed |= not (is_search or isinstance(estimator, TransformedTargetRegressor))
            estimator = getattr(estimator, "estimator", getattr(estimator, "regressor", None))
        else:
            raise TypeError(
                f"{type(estimator).__name__} takes no sample weights, so it cannot be given "
                "the weights of Eq. (2). Use an estimator whose fit has sample_weight."
            )
    return needed


def fitted(model: Any, x: Any, y: Any, weights: Array) -> Any:
    """Fit the model or a copy of it. Routing is a last resort: some estimators refuse it."""
    is_weighted = (weights != 1).any()
    routes = is_weighted and needs_routing(model)
    with config_context(enable_metadata_routing=bool(routes)):
        if not is_weighted:
            model.fit(x, y)
        elif routes:
            _request_weights(model)
            model.fit(x, y, sample_weight=weights)
        elif any(type(part) is Pipeline and part is not model for part in parts(model)):
            weighted = _copied(model, Pipeline, _WeightedPipeline)
            weighted.fit(x, y, **{_keyword(weighted): weights})
            return _copied(weighted, _WeightedPipeline, Pipeline)
        else:
            model.fit(x, y, **{_keyword(model): weights})
    return model


def _request_weights(model: Any) -> None:
    for part in parts(model):
        predicts = hasattr(part, "predict") and (is_classifier(part) or is_regressor(part))
        if hasattr(part, "set_fit_request") and has_fit_parameter(part, "sample_weight"):
            part.set_fit_request(sample_weight=predicts)
        if predicts and hasattr(part, "set_score_request"):
            part.set_score_request(sample_weight=True)
        if isinstance(getattr(part, "scoring", None), str):
            part.scoring = get_scorer(part.scoring).set_score_request(sample_weight=True)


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

    def __getstate__(self) -> Any:
        return Pipeline(self.steps).__getstate__() | vars(self)  # with scikit-learn's version


def _copied(model: Any, old: type, new: type) -> Any:
    """Return a deep copy in which every object of the class `old` is of the class `new`."""
    already_copied = {id(old): new}  # deepcopy builds each object from the copy of its class
    return copy.deepcopy(model, already_copied)
