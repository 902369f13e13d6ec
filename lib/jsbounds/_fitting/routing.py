"""Getting sample weights to every part of a scikit-learn estimator that predicts.

Some wrappers pass weights on only as a keyword, some only by metadata routing, and AdaBoost
refuses routing. So no one way serves a nest of them. Each part is made to look, to its wrapper,
like a plain estimator that takes `sample_weight`, and passes the weights on in its own way.
"""

import copy
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from sklearn import compose, config_context, ensemble
from sklearn.base import is_classifier, is_regressor
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

# These draw rows by their weights, so their members need take none.
RESAMPLERS = ensemble.BaggingClassifier, ensemble.BaggingRegressor, ensemble.AdaBoostRegressor


def parts(thing: Any) -> Iterator[Any]:
    """Yield an estimator and all that it is made of, with its grids and splitters."""
    if isinstance(thing, type | FrozenEstimator):  # a clone shares these with the original
        return
    yield thing
    inside = thing.get_params(deep=False) if hasattr(thing, "get_params") else thing
    if isinstance(inside, Mapping | list | tuple):
        for part in inside.values() if isinstance(inside, Mapping) else inside:
            yield from parts(part)


def _members(estimator: Any) -> list[Any]:
    """Return the classifiers and regressors that an estimator fits itself, or may try."""
    if isinstance(estimator, RESAMPLERS):
        return []
    _, *inside = parts(estimator.steps[-1] if isinstance(estimator, Pipeline) else estimator)
    found = [p for p in inside if hasattr(p, "__sklearn_tags__")]
    nested = {id(part) for own in found for part in list(parts(own))[1:]}
    return [p for p in found if id(p) not in nested and (is_classifier(p) or is_regressor(p))]


def refusal(estimator: Any) -> str:
    """Return why the weights cannot reach some part that predicts, or nothing."""
    for _, step in estimator.steps if isinstance(estimator, Pipeline) else []:
        if hasattr(step, "fit_resample"):
            return (
                f"{type(step).__name__} changes the rows, so the weights of Eq. (2) no longer "
                "fit them. Take it out, and set class_weight in its place."
            )
    members = _members(estimator)
    passes_on = members and any(
        has_fit_parameter(estimator, k) for k in ("params", "fit_params")
    )
    if not (passes_on or has_fit_parameter(estimator, "sample_weight")):
        return (
            f"{type(estimator).__name__} takes no sample weights, so it cannot be given "
            "the weights of Eq. (2). Use an estimator whose fit has sample_weight."
        )
    return next(filter(None, map(refusal, members)), "")


def fitted(model: Any, x: Any, y: Any, weights: Any, groups: Any = None) -> Any:
    """Fit the model, and return it or a copy. The groups go to any splitter that needs them."""
    if (weights == 1).all() and (groups is None or not _needs_groups(model)):
        with config_context(enable_metadata_routing=False):
            model.fit(x, y)
        return model
    _fit(model, x, y, weights, groups)
    return copy.deepcopy(model) if _members(model) else model


def _needs_groups(thing: Any) -> bool:
    splitters = (part for part in parts(thing) if hasattr(part, "get_n_splits"))
    return any(get_routing_for_object(own).consumes("split", ["groups"]) for own in splitters)


def _fit(model: Any, x: Any, y: Any, weights: Any, groups: Any) -> None:
    """Fit one level of the nest."""
    members, given = _members(model), {"sample_weight": weights}
    for member in members:
        plain: Any = getattr(member, "plain_class", member.__class__)
        member.__class__ = _weighted(plain)
    if groups is not None and _needs_groups(model):
        given["groups"] = groups
    if isinstance(model, Pipeline):
        given = {f"{model.steps[-1][0]}__{name}": value for name, value in given.items()}
    routes = "groups" in given or not _takes_keyword(model)
    with config_context(enable_metadata_routing=routes):
        if routes and "scoring" in vars(model):
            scoring, model.scoring = model.scoring, _weighing(model.scoring, model)
            model.fit(x, y, **given).scoring = scoring
        else:
            model.fit(x, y, **given)


def _takes_keyword(model: Any) -> bool:
    """Tell whether an estimator takes weights with metadata routing off."""
    is_search, is_ensemble = hasattr(model, "return_train_score"), hasattr(model, "estimators")
    is_known = (
        isinstance(model, Pipeline | compose.TransformedTargetRegressor) or type(model) is RFE
    )
    return is_search or is_ensemble or is_known or has_fit_parameter(model, "sample_weight")


def _weighing(scoring: Any, model: Any) -> Any:
    """Return scorers that ask for the weights, where their metric takes any."""
    if isinstance(scoring, Mapping | list | tuple | set):
        named = scoring if isinstance(scoring, Mapping) else {name: name for name in scoring}
        return {name: _weighing(own, model) for name, own in named.items()}
    if scoring in (None, "warn"):  # scikit-learn's defaults
        scoring = "accuracy" if is_classifier(model) else "r2"
    scorer = get_scorer(scoring)
    takes_weights = "sample_weight" in get_routing_for_object(scorer).score.requests
    return scorer.set_score_request(sample_weight=True) if takes_weights else scorer


@cache
def _weighted(plain: type) -> type:
    """Return a subclass that takes weights and groups, whether as keywords or by routing."""

    class Weighted(plain):  # type: ignore[misc]
        plain_class = plain

        def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Any:
            self.__class__ = plain  # while it fits, its routing is its own
            _fit(self, X, y, sample_weight, groups)
            self.__class__ = Weighted
            return self

        def get_metadata_routing(self) -> Any:
            request = MetadataRequest(owner=plain.__name__)
            for name in ("sample_weight", "groups"):
                request.fit.add_request(param=name, alias=True)
            return request

        def __deepcopy__(self, memo: dict[int, Any]) -> Any:
            """Copy as the plain class, so that the user's model holds nothing of ours."""
            twin: Any = object.__new__(plain)
            vars(twin).update(copy.deepcopy(vars(self), memo))
            return twin

    return Weighted
