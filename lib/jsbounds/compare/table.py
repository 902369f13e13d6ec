"""The table that sets bounds beside each other and beside the gap."""

import html
import math
import reprlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from .._numerics.arguments import function, instance, is_number, one_of
from .._numerics.limits import NotApplicableError, TooLargeError
from ..analysis import Analysis
from . import baselines
from .baselines import Bound

ROUND_OFF = 1e-9  # a bound may be below an exact gap by this share of the largest loss
STANDARD_ERRORS = 3  # and below an estimated gap by this many standard errors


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


def truth_label(quantity: str, estimated: bool) -> str:
    """Return the name of a table's last row."""
    return f"{'estimated' if estimated else 'true'} {quantity.replace('_', ' ')}"


def margin(analysis: Analysis, quantity: str) -> float:
    """Return how far below the truth a bound may be, without being called false."""
    sizes = [getattr(analysis, quantity), *analysis.loss_bounds]
    largest = max((abs(x) for x in sizes if math.isfinite(x)), default=0)
    return ROUND_OFF * largest + STANDARD_ERRORS * analysis.standard_errors.get(quantity, 0)


class _NameInASweep(str):
    """A name that came from `keys`, and not from the user.

    `dict(table)` and pandas ask for each such name in turn, just as a user asks for one. They
    need NaN for a row that does not apply, whereas the user needs the reason.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


class Comparison(Mapping[str, float], dict[str, float]):  # type: ignore[misc, metaclass]
    """Bounds on one quantity by name, each computed on first access.

    It is also a dict, because pandas takes any other mapping for a list of its keys. As such it
    holds only the names, and has none of the methods that change a dict.
    """

    def __init__(self, analysis: Analysis, quantity: str, extra: Mapping[str, Bound]) -> None:
        self._analysis, self._quantity, self._extra = analysis, quantity, dict(extra)
        self._values: dict[str, float] = {}
        theirs = {name: checked(bound) for name, bound in extra.items()}
        self._bounds = baselines.BY_QUANTITY[quantity] | theirs
        dict.update(self, dict.fromkeys(self._bounds))

    @property
    def _absent(self) -> Any:
        raise AttributeError("the table is read-only. Change a copy: dict(table)")

    pop = popitem = setdefault = update = clear = __setitem__ = __delitem__ = __ior__ = _absent
    __len__, __contains__, __ne__ = dict.__len__, dict.__contains__, object.__ne__

    def __iter__(self) -> Iterator[str]:  # with the dict's own, a copy would skip __getitem__
        return iter(self._bounds)

    def __reduce__(self) -> tuple[Any, ...]:
        return Comparison, (self._analysis, self._quantity, self._extra)

    def __getitem__(self, name: str) -> float:
        if name not in self:
            raise KeyError(f"no bound is named {name!r}. The names are {', '.join(self)}")
        if name not in self._values:
            try:
                self._values[name] = self._bounds[name](self._analysis)
            except (NotApplicableError, TooLargeError):
                if isinstance(name, _NameInASweep):
                    return math.nan
                raise
        return self._values[name]

    def keys(self) -> Any:
        """Return the names, under which a bound that cannot be had is NaN."""
        return dict.fromkeys(map(_NameInASweep, self)).keys()

    def values(self) -> Any:
        """Return all values, with NaN for a bound that cannot be had."""
        return dict(self).values()

    def items(self) -> Any:
        """Return the names with those values."""
        return dict(zip(self, self.values(), strict=True)).items()

    def with_truth(self) -> dict[str, float]:
        """Return all values as a plain dict, and then the quantity that they bound."""
        return dict(self.items()) | {self._label: getattr(self._analysis, self._quantity)}

    @property
    def _label(self) -> str:
        return truth_label(self._quantity, self._analysis.estimated)

    def _rows(self) -> Iterator[tuple[str, str, str]]:
        analysis, truth = self._analysis, getattr(self._analysis, self._quantity)
        floor = truth - margin(analysis, self._quantity)
        for name in self:
            yield name, *self._cells(name, floor)
        error = analysis.standard_errors.get(self._quantity, 0)
        remark = f"standard error {error:.2g}" if analysis.estimated else "exact"
        yield self._label, _digits(truth), remark

    def _cells(self, name: str, floor: float) -> tuple[str, str]:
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
            return _digits(value), f"below the {self._label}"
        useless = name != "trivial" and value >= self["trivial"]
        return _digits(value), "no better than trivial" if useless else ""

    def __repr__(self) -> str:
        rows = list(self._rows())
        width = max(len(name) for name, _, _ in rows)
        return "\n".join(
            f"{name:<{width}} {value:>10}  {remark}".rstrip() for name, value, remark in rows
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
    analysis: Analysis, *, extra: Mapping[str, Bound] | None = None, quantity: str = "gap"
) -> Comparison:
    """Set Eq. (8) beside other bounds on the same average gap, and beside your own.

    Parameters
    ----------
    analysis : Analysis
        The result of `analyze` or `simulate`. σ is taken as half the loss's range.
    extra : mapping from str to function, optional
        More bounds on the quantity, under new names. For the gap, ``jsbounds.rivals.ALL`` will
        do. Each takes the analysis and returns a number. One that has no meaning for the
        problem raises `NotApplicableError` with the reason.
    quantity : "gap" or "excess_risk", optional
        What is bounded: Eq. (4) or Eq. (11), on average.

    Returns
    -------
    mapping from str to float
        Each bound is computed on first access. For the gap, these eight come before `extra`.

        - ``trivial``: the loss's range.
        - ``kl``, ``phi``, ``total_variation``: our reconstructions of the baselines.
        - ``js``, ``js_best``: Eq. (8) at (0.5, 0.5) and at `best_alphas`.
        - ``exact_cgf``, ``per_hypothesis``: the paper's proof with the true CGF, applied
          once and applied to each hypothesis.

        For the weighted mean of normal samples the loss has no range. Then ``kl``, ``js`` and
        ``js_best`` take the true CGF, so the last two are Eq. (32).

        For the excess risk there are ``trivial``, Eq. (14) as ``js`` and ``js_best``, and
        ``sharp``: the sharp bound plus γ times the total variation. The last three need EWRM.

        It prints as a table with the true value. The table marks a bound that is below that by
        more than round-off, or by more than three standard errors if it is estimated.
        If a bound does not apply, is too large to compute, raises an error or returns NaN,
        its row says so, and asking for it by name raises a ``ValueError``. In the whole table,
        as ``dict`` or pandas take it, the first two are NaN. ``with_truth()`` gives that dict
        with the true value added. For many problems at once, use `league_table`.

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
    """
    instance("analysis", analysis, Analysis)
    one_of("quantity", quantity, baselines.BY_QUANTITY)
    taken = baselines.BY_QUANTITY[quantity]
    return Comparison(analysis, quantity, new_rows(extra, quantity, taken))


def new_rows(extra: Any, quantity: str, taken: Iterable[str]) -> Mapping[str, Bound]:
    """Return the user's bounds, if they are functions under names that are free."""
    rows: Mapping[str, Bound] = {} if extra is None else extra
    instance("extra", rows, Mapping)
    truths = [truth_label(quantity, estimated) for estimated in (False, True)]
    for name, bound in rows.items():
        instance("each name in extra", name, str)
        function(f"extra[{name!r}]", bound)
        if name in [*taken, *truths]:
            raise ValueError(f"the table already has a row named {name!r}: choose another name")
    return rows
