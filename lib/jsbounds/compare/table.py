"""The table that sets bounds beside each other and beside the gap."""

import html
import math
import reprlib
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .._numerics.arguments import function, instance, is_number
from .._numerics.limits import NotApplicableError, TooLargeError
from ..analysis import Analysis
from . import baselines
from .baselines import Bound

ROUND_OFF = 1e-9  # a bound may be below an exact gap by this share of the largest loss
STANDARD_ERRORS = 3  # and below an estimated gap by this many standard errors
TRUE_GAP, ESTIMATED_GAP = "true gap", "estimated gap"


class BoundError(ValueError):
    """A bound that a user wrote raised an error, or did not return a number."""


def checked(bound: Bound) -> Bound:
    """Wrap a user's bound, so that it returns a float, declines, or raises `BoundError`."""

    def evaluate(analysis: Analysis) -> float:
        try:
            value = bound(analysis)
        except (NotApplicableError, TooLargeError):
            raise
        except Exception as error:
            raise BoundError(f"the bound raised {type(error).__name__}: {error}") from error
        if isinstance(value, np.ndarray) and value.ndim == 0 and not np.ma.is_masked(value):
            value = value.item()
        if is_number(value) and math.inf > abs(value) > sys.float_info.max:
            raise BoundError("the bound returned a number that is too large for a float")
        if is_number(value) and not isinstance(value, bool) and not math.isnan(value):
            return float(value)
        raise BoundError(f"the bound must return a number, got {reprlib.repr(value)}")

    return evaluate


def _digits(value: float) -> str:
    return f"{value:#.4g}".removesuffix(".")


class Comparison(Mapping[str, float], dict[str, float]):  # type: ignore[misc, metaclass]
    """Bounds on the gap by name, each computed on first access.

    It is also a dict, because pandas takes any other mapping for a list of its keys.
    """

    def __init__(self, analysis: Analysis, bounds: Mapping[str, Bound]) -> None:
        self._analysis, self._bounds = analysis, bounds
        self._values: dict[str, float] = {}
        # json asks the dict itself whether it is empty.
        dict.update(self, dict.fromkeys(bounds, math.nan))

    def __reduce__(self) -> tuple[Any, ...]:
        return Comparison, (self._analysis, self._bounds)  # a dict's would compute every bound

    def __getitem__(self, name: str) -> float:
        if name not in self:
            raise KeyError(f"no bound is named {name!r}. The names are {', '.join(self)}")
        if name not in self._values:
            self._values[name] = self._bounds[name](self._analysis)
        return self._values[name]

    def __contains__(self, name: object) -> bool:
        return name in self._bounds

    def __iter__(self) -> Iterator[str]:
        return iter(self._bounds)

    def __len__(self) -> int:
        return len(self._bounds)

    def _rows(self) -> Iterator[tuple[str, str, str]]:
        analysis = self._analysis
        sizes = [abs(x) for x in (analysis.gap, *analysis.loss_bounds) if math.isfinite(x)]
        margin = ROUND_OFF * max(sizes, default=0)
        label, remark = TRUE_GAP, "exact"
        if analysis.estimated:
            error = analysis.standard_errors["gap"]
            margin += STANDARD_ERRORS * error
            label, remark = ESTIMATED_GAP, f"standard error {error:.2g}"
        for name in self:
            yield name, *self._cells(name, analysis.gap - margin, label)
        yield label, _digits(analysis.gap), remark

    def _cells(self, name: str, floor: float, label: str) -> tuple[str, str]:
        """Return a bound's value and remark. One that cannot be had spoils no other row."""
        try:
            value = self[name]
        except TooLargeError:
            return "", "too large to compute"
        except NotApplicableError as reason:
            return "", f"does not apply: {reason}".removesuffix(": ")
        except BoundError as error:
            return "", f"failed: {error}"
        if value < floor:
            return _digits(value), f"below the {label}"
        useless = name != "trivial" and value >= self["trivial"]
        return _digits(value), "no better than trivial" if useless else ""

    def __repr__(self) -> str:
        width = max(map(len, self))
        return "\n".join(
            f"{name:<{width}} {value:>10}  {remark}".rstrip()
            for name, value, remark in self._rows()
        )

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th scope="row">{html.escape(name)}</th><td>{value.replace("inf", "∞")}</td>'
            f"<td>{html.escape(remark)}</td></tr>"
            for name, value, remark in self._rows()
        )
        head = "<tr><th>Bound</th><th>Value</th><th>Remark</th></tr>"
        # MathJax 2 and 3 each have a class for text that they must leave alone.
        table = '<table class="table tex2jax_ignore mathjax_ignore">'
        return f"{table}<thead>{head}</thead><tbody>{rows}</tbody></table>"


def compare_bounds(
    analysis: Analysis, *, extra: Mapping[str, Bound] | None = None
) -> Comparison:
    """Set Eq. (8) beside other bounds on the same average gap, and beside your own.

    Parameters
    ----------
    analysis : Analysis
        The result of `analyze` or `simulate`. σ is taken as half the loss's range.
    extra : mapping from str to function, optional
        More bounds, under new names, such as ``jsbounds.rivals.ALL``. Each takes the
        analysis and returns a number. One that has no meaning for the problem raises
        `NotApplicableError` with the reason.

    Returns
    -------
    mapping from str to float
        Each bound is computed on first access. After these eight come those of `extra`.

        - ``trivial``: the loss's range.
        - ``kl``, ``phi``, ``total_variation``: our reconstructions of the baselines.
        - ``js``, ``js_best``: Eq. (8) at (0.5, 0.5) and at `best_alphas`.
        - ``exact_cgf``, ``per_hypothesis``: the paper's proof with the true CGF, applied
          once and applied to each hypothesis.

        It prints as a table with the gap. The table marks a bound that is below the gap by
        more than round-off, or by more than three standard errors if the gap is estimated.
        If a bound does not apply, is too large to compute, raises an error or returns NaN,
        its row says so, and asking for its value raises a ``ValueError``.

    Examples
    --------
    >>> import jsbounds as jb
    >>> problem = jb.TransferProblem({0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}, n_source=30)
    >>> def no_shift(analysis):
    ...     return 2 * (2 * analysis.information.source) ** 0.5
    ...
    >>> jb.compare_bounds(jb.analyze(problem), extra={"no_shift": no_shift})
    trivial              4.000
    kl                     inf  no better than trivial
    phi                  4.587  no better than trivial
    total_variation      2.108
    js                   3.338
    js_best              3.337
    exact_cgf            1.156
    per_hypothesis       1.013
    no_shift            0.3683  below the true gap
    true gap            0.9774  exact

    A sweep goes straight into pandas.

    >>> import jsbounds as jb
    >>> import pandas as pd
    >>> from jsbounds.example import source_only
    >>> runs = {m: jb.analyze(source_only(m)) for m in (1, 30)}
    >>> sweep = pd.DataFrame({m: jb.compare_bounds(run) for m, run in runs.items()})
    >>> sweep.T[["js", "phi"]].round(2)
          js   phi
    1   4.69  7.99
    30  3.34  4.59
    """
    instance("analysis", analysis, Analysis)
    extra = {} if extra is None else extra
    instance("extra", extra, Mapping)
    bounds = dict(baselines.ALL)
    for name, bound in extra.items():
        instance("each name in extra", name, str)
        function(f"extra[{name!r}]", bound)
        if name in [*bounds, TRUE_GAP, ESTIMATED_GAP]:
            raise ValueError(f"the table already has a row named {name!r}: choose another name")
        bounds[name] = checked(bound)
    return Comparison(analysis, bounds)
