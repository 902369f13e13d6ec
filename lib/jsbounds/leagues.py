"""Every bound of the book on many problems, and who wins where."""

import math
import warnings
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import rivals
from ._numerics.arguments import Array, instance, one_of
from ._numerics.limits import NotApplicableError, TooLargeError
from .analysis import Analysis
from .compare.baselines import BY_QUANTITY, Bound, for_excess_risk
from .compare.table import ROUND_OFF, BoundError, checked, margin, new_rows, truth_label
from .example import gallery
from .proof import with_least_sigma

TIE = 0.995  # a bound that is this close to the least shares the win
# Roughly, from those that need the least knowledge to those that need the most.
ORDER = """trivial kl js js_best untied sharp discrepancy whole_sample least_sigma exact_cgf phi
    total_variation joint_js cmi loss_difference wasserstein variance per_hypothesis"""

_ALL = BY_QUANTITY["gap"] | rivals.ALL | {"least_sigma": lambda run: with_least_sigma(run)[0]}
_ON_THE_GAP = {name: _ALL[name] for name in sorted(_ALL, key=ORDER.split().index)}
_WITH_SHIFT = {name: for_excess_risk(bound) for name, bound in _ON_THE_GAP.items()}
BOUNDS = {"gap": _ON_THE_GAP, "excess_risk": _WITH_SHIFT | BY_QUANTITY["excess_risk"]}


def league_table(
    extra: Mapping[str, Bound] | None = None,
    *,
    quantity: str = "gap",
    problems: Mapping[str, Analysis] | None = None,
) -> Any:
    """Set every bound of the book, and your own, beside the truth on many problems.

    Parameters
    ----------
    extra : mapping from str to function, optional
        Your bounds on the quantity, as for `compare_bounds`. If one fails on a problem, that
        cell is NaN, and a warning names the bound, the problems and the error.
    quantity : "gap" or "excess_risk", optional
        What is bounded: Eq. (4) or Eq. (11), on average. For the excess risk, ``js`` and
        ``js_best`` are Eq. (14), and the book's other bounds go through `for_excess_risk`.
        Do the same with a bound of your own that is on the gap.
    problems : mapping from str to Analysis, optional
        The default is `jsbounds.example.gallery`.

    Returns
    -------
    DataFrame
        A column for each problem. The rows are the book's bounds, then `extra`, and then the
        truth. NaN means that a bound does not apply, or is too large to compute. Draw it with
        `jsbounds.plots.league`, and export it with pandas' ``to_csv`` or ``to_latex``.

    Examples
    --------
    >>> import jsbounds as jb
    >>> def mine(analysis):  # no training loss is below 0
    ...     return analysis.risk
    ...
    >>> table = jb.league_table({"mine": mine})
    >>> table.loc[["phi", "js", "mine", "true gap"], ["Figure 1", "normal, shifted"]].round(2)
              Figure 1  normal, shifted
    phi           4.59              NaN
    js            3.34             2.24
    mine          1.22             2.03
    true gap      0.98             1.07
    """
    import pandas as pd

    one_of("quantity", quantity, BOUNDS)
    bounds = dict(BOUNDS[quantity])
    for name, bound in new_rows(extra, quantity, bounds).items():
        needs_shift = quantity != "gap" and bound in rivals.ALL.values()
        bounds[name] = checked(for_excess_risk(bound) if needs_shift else bound)
    problems = gallery() if problems is None else problems
    instance("problems", problems, Mapping)
    for name, run in problems.items():
        instance(f"problems[{name!r}]", run, Analysis)

    rows = {name: _row(name, bound, problems) for name, bound in bounds.items()}
    label = truth_label(quantity, any(run.estimated for run in problems.values()))
    rows[label] = [getattr(run, quantity) for run in problems.values()]
    table = pd.DataFrame(list(rows.values()), list(rows), list(problems), float)
    table.attrs["margins"] = {name: margin(run, quantity) for name, run in problems.items()}
    return table


def _row(name: str, bound: Bound, problems: Mapping[str, Analysis]) -> list[float]:
    values, failures = dict.fromkeys(problems, math.nan), defaultdict(list)
    for problem, analysis in problems.items():
        try:
            values[problem] = bound(analysis)
        except (NotApplicableError, TooLargeError):
            pass
        except BoundError as error:
            failures[str(error)].append(repr(problem))
    if failures:
        places = (f"on {' and '.join(where)}, {error}" for error, where in failures.items())
        warnings.warn(f"{name!r} has empty cells: {'; '.join(places)}", stacklevel=4)
    return list(values.values())


def closeness(table: Any) -> Array:
    """Return the least true bound of each column as a share of each bound, or −1 if false."""
    bounds, truth = table.to_numpy(float)[:-1], table.to_numpy(float)[-1]
    margins = table.attrs.get("margins", {})
    slack = [
        margins.get(c, ROUND_OFF * max(abs(x), 1)) for c, x in zip(table, truth, strict=True)
    ]
    is_false = bounds < truth - slack
    heights = np.where(is_false | np.isinf(bounds), np.nan, bounds - np.minimum(truth, 0))
    heights = heights.clip(0) + np.clip(slack, 1e-300, None)
    return np.where(
        is_false, -1, np.nan_to_num(np.fmin.reduce(heights, initial=np.inf) / heights)
    )


def standings(table: Any) -> Any:
    """Mark each bound of a `league_table` on each problem as "wins", "false" or "".

    A bound is false if it is below the gap (4) or the excess risk (11) by more than round-off,
    or by three standard errors of an estimate. Of the others the least wins, with any that is
    within half a percent of it.

    Examples
    --------
    >>> import jsbounds as jb
    >>> table = jb.league_table({"mine": lambda analysis: analysis.risk / 10})
    >>> jb.standings(table).loc["mine", ["Figure 1", "Figure 2"]].to_dict()
    {'Figure 1': 'false', 'Figure 2': 'wins'}
    """
    import pandas as pd

    shares = closeness(table)
    marks = np.select([shares < 0, shares > TIE], ["false", "wins"], "")
    return pd.DataFrame(marks, table.index[:-1], table.columns)
