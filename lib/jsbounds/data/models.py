"""The weight γ for a scikit-learn model, chosen and scored on held-out target rows."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._engines.simulation import progress_bar
from .._numerics.arguments import Array, whole
from ..learners import Model
from .advice import HELPS, NO_HELP, UNCLEAR, Advice, with_error
from .stacking import stacked

FOLDS = 5
SHARES = (0, 0.2, 0.5, 0.75, 1)  # the γ that are tried, as shares of the pooled one
# Standard errors between two errors. At the second, a useless source passes 7% of simulations.
CLEAR, LIKELY = 1.65, 1.45
TIE = 1e-9  # errors this close, relative, differ by round-off


@dataclass(frozen=True, repr=False, eq=False)
class ModelAdvice(Advice):
    """The `Advice` for a model. An error is the mean loss on held-out target rows.

    Attributes
    ----------
    model
        A clone, fitted to all rows at γ. If those rows have one class, it predicts that class.
    measure : str
        What the errors are: "error rate", "mean squared error" or, with a `loss`, "mean loss".
    """

    model: Any
    measure: str

    @property
    def evidence(self) -> str:
        """The errors, in words."""
        error, guess = self.errors["error"], with_error(*self.errors.loc["constant"])
        remark = ", so the model does no better" * bool(error["chosen"] >= error["constant"])
        return (
            f"On held-out target rows the {self.measure} {super().evidence} A constant guess "
            f"has {guess}{remark}."
        )


def transfer_model(
    estimator: Any,
    source: Any,
    target: Any,
    label: Any,
    *,
    loss: Callable[[Any, Any], Any] | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> ModelAdvice:
    """Fit a model to two tables with the weights of Eq. (2), at a γ that is cross-validated.

    It tries 0, 20%, 50%, 75% and 100% of the γ that pools the tables, on five folds of the
    target. A tie goes to the smaller γ. So does a gain within the noise, if pooling clearly
    hurts. To score that choice, it is made again for each fold from the other four alone.
    That takes 76 fits. The source "helps" if that choice beats both the target alone and a
    constant guess, and the gain at γ is over 1.45 standard errors. It is "no help" if γ is 0
    and pooling clearly hurts.

    Parameters
    ----------
    estimator : scikit-learn classifier, regressor or pipeline
        It gets DataFrames, and weights as for `Model`. At γ = 0 it gets only the target.
    source, target : DataFrame
        Independent rows with the same columns, at least 10 of them in the target.
    label : column name
        What to predict. Every other column is a feature.
    loss : callable, optional
        ``loss(truth, predictions)`` takes two arrays and returns a loss for each row. By
        default it is the 0-1 loss for a classifier, and the squared error for a regressor.
    seed : int, optional
        It fixes the folds, and each ``random_state`` left at None.
    n_jobs : int, optional
        How many fits run at once, as in scikit-learn. The result does not depend on it.

    Returns
    -------
    ModelAdvice
        With ``model``, ``gamma``, ``verdict`` and ``errors``.

    Examples
    --------
    >>> import jsbounds as jb
    >>> import pandas as pd
    >>> from sklearn.linear_model import LinearRegression
    >>> here = pd.DataFrame({"dose": range(20), "effect": [0, 3, 3, 2, 5] * 4})
    >>> there = here.assign(effect=here["effect"] + 50)
    >>> found = jb.transfer_model(LinearRegression(), there, here, "effect")
    >>> found.verdict, found.gamma
    ('no help', 0.0)
    """
    import pandas as pd
    from sklearn.utils.parallel import Parallel, delayed

    from .._engines import estimators

    score = estimators.loss_function(Model(estimator, loss=loss))
    classifies, seed = estimators.classifies(estimator), whole("seed", seed, 0)
    x, y = stacked(source, target, label, classifies)
    estimators.require_weights(estimator, len(y))
    held = np.arange(len(source), len(y))
    fold = np.append(np.full(len(source), -1), _folds(y[held], classifies, seed))
    order = np.random.default_rng(seed).permutation(len(y))  # for whatever splits rows inside

    def job(share: float, out: tuple[int, ...]) -> Any:
        """Fit without these folds, and predict them. With none, predict any one row."""
        rows = order[~np.isin(fold[order], out) & ((fold[order] >= 0) | (share > 0))]
        in_source, new = fold[rows] < 0, np.flatnonzero(np.isin(fold, out)) if out else [-1]
        gamma = share * in_source.mean()
        weights = np.where(in_source, share, (1 - gamma) / (1 - in_source.mean()))
        given = x.iloc[rows], y[rows], weights, x.iloc[new], np.random.default_rng(seed)
        return delayed(estimators.fit_and_predict)(estimator, *given)

    # losses[i, k, row]: at SHARES[k], without fold i and without the row's own fold.
    losses = np.empty((FOLDS, len(SHARES), len(held)))
    pairs = list(itertools.combinations_with_replacement(range(FOLDS), 2))
    plan = list(itertools.product(range(len(SHARES)), pairs))
    warned: estimators.Remarks = {}
    with progress_bar(len(plan)) as bar:
        fits = Parallel(n_jobs, return_as="generator")(job(SHARES[k], out) for k, out in plan)
        for (k, (i, j)), (_, predictions, remarks) in zip(plan, fits, strict=True):
            rows = np.flatnonzero(np.isin(fold[held], (i, j)))
            other_fold = i + j - fold[held][rows]
            losses[other_fold, k, rows] = score(y[held][rows], predictions)
            estimators.warn_once(remarks, warned)
            bar.update()

    constant = _guessed(y[held], fold[held], score, classifies)
    best, verdict, errors = _judged(losses, fold[held], constant, classifies)
    ((model, _, remarks),) = Parallel()([job(SHARES[best], ())])
    estimators.warn_once(remarks, warned)
    table = pd.DataFrame(errors, ["chosen", "target_only", "pooled", "constant"])
    measure = "mean loss" if loss else "error rate" if classifies else "mean squared error"
    return ModelAdvice(SHARES[best] * len(source) / len(y), verdict, table, model, measure)


def _judged(
    losses: Array, fold: Any, constant: Array, classifies: bool
) -> tuple[int, str, dict[str, Array]]:
    """Return the best of `SHARES`, the verdict, and the errors."""
    rows = np.arange(len(fold))
    held_out = losses[fold, :, rows].T
    picks = np.array([_pick(losses[i][:, fold != i]) for i in range(FOLDS)])
    best, chosen, alone = _pick(held_out), held_out[picks[fold], rows], held_out[0]
    verdict = UNCLEAR
    steady = losses.mean(axis=0)  # over the five fits that left a row out, which is less noisy
    wins = chosen.mean() < min(alone.mean(), constant.mean())
    if wins and _clearly_below(steady[best], steady[0], LIKELY):
        verdict = HELPS
    elif best == 0 and (_clearly_below(alone, held_out[-1]) or not alone.any()):
        verdict = NO_HELP

    ways = np.array([chosen, alone, held_out[-1], constant])
    # One more bad row than was seen, so that no mistakes does not mean no doubt.
    worst = abs(ways).max(axis=None if classifies else 1)
    variance = ways.var(axis=1, ddof=1) / len(rows) + (worst / len(rows)) ** 2
    # The final fit has one fold more than these fits. One fold less shows what that can do.
    with_less = (losses.sum(axis=0) - held_out).mean(axis=1) / (FOLDS - 1)
    change = np.append((with_less - held_out.mean(axis=1))[[best, 0, -1]], 0)
    errors = {"error": ways.mean(axis=1), "standard_error": np.sqrt(variance + change**2)}
    return best, verdict, errors


def _pick(losses: Array) -> int:
    """Choose among `SHARES`, given a row of held-out losses for each."""
    means = losses.mean(axis=1)
    best = int(np.argmax(means <= means.min() + TIE * abs(means.min())))
    pooling_hurts = _clearly_below(losses[0], losses[-1])
    return 0 if pooling_hurts and not _clearly_below(losses[best], losses[0]) else best


def _clearly_below(ours: Array, theirs: Array, margin: float = CLEAR) -> bool:
    gain = theirs - ours
    noise = gain.std(ddof=1) / np.sqrt(len(gain))
    return bool(gain.mean() > margin * noise + TIE * abs(theirs.mean()))


def _guessed(y: Any, fold: Any, score: Callable[[Any, Any], Array], classifies: bool) -> Array:
    """Return each row's loss under the constant that is best on the other folds."""
    losses = np.empty(len(y))
    for held in (fold == i for i in range(FOLDS)):
        seen = y[~held]
        guesses = set(seen) if classifies else {seen.mean(), *np.percentile(seen, range(101))}
        guess = min(sorted(guesses), key=lambda c: score(seen, np.full_like(seen, c)).mean())
        losses[held] = score(y[held], np.full_like(y[held], guess))
    return losses


def _folds(y: Any, classifies: bool, seed: int) -> Any:
    """Return each target row's fold, with the classes spread evenly if they allow it."""
    from sklearn.model_selection import KFold, StratifiedKFold

    stratify = classifies and np.unique(y, return_counts=True)[1].min() >= FOLDS
    kind = StratifiedKFold if stratify else KFold
    splits = kind(FOLDS, shuffle=True, random_state=seed % 2**32).split(y, y)
    fold = np.empty(len(y), dtype=int)
    for i, (_, rows) in enumerate(splits):
        fold[rows] = i
    return fold
