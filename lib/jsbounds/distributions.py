"""Distributions: finite ones given as mappings, and SciPy's frozen ones."""

import math
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from .arguments import Array, real

MASS_TOLERANCE = 1e-9
MAX_LISTED_SUPPORT = 100_000


class Distribution(Mapping[Any, float]):
    """An immutable mapping from outcome to probability."""

    def __init__(self, masses: Mapping[Any, Any], name: str = "distribution") -> None:
        self._masses = {z: real(f"{name}[{z!r}]", mass) for z, mass in masses.items()}
        self._total = math.fsum(self._masses.values())
        if abs(self._total - 1) > MASS_TOLERANCE:
            raise ValueError(f"the masses of {name} must sum to 1, got {self._total:.12g}")
        if any(z != z for z in self._masses):
            raise ValueError(f"{name} has the outcome nan, which equals no outcome")

    def __getitem__(self, outcome: Any) -> float:
        return self._masses[outcome]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._masses)

    def __len__(self) -> int:
        return len(self._masses)

    def __hash__(self) -> int:
        return hash(frozenset(self._masses.items()))

    def __repr__(self) -> str:
        return repr(self._masses)

    def on(self, outcomes: Iterable[Any]) -> Array:
        """Return the masses of these outcomes, less the round-off in their total."""
        return np.array([self._masses.get(z, 0.0) / self._total for z in outcomes])


def distribution(name: str, value: Any) -> Any:
    """Check an argument, and return a `Distribution` or a frozen SciPy distribution."""
    if isinstance(value, Distribution):
        return value
    if isinstance(value, Mapping):
        return Distribution(value, name)
    from scipy import stats  # slow to load, and mappings never need it

    families = (stats.rv_continuous, stats.rv_discrete)
    if isinstance(value, families) and not value.shapes:
        value = value.freeze()
    if not isinstance(getattr(value, "dist", None), families):
        raise TypeError(
            f"{name} must be a mapping from outcome to probability, or a frozen univariate "
            f"distribution such as scipy.stats.norm(0, 1), got {reprlib.repr(value)}"
        )
    with np.errstate(invalid="ignore"):
        low = value.support()[0]
    if np.ndim(low) or np.isnan(low):
        raise ValueError(
            f"{name} must be one distribution with valid parameters, got "
            f"{value.dist.name} with {(*value.args, *value.kwds.items())}"
        )
    if hasattr(value.dist, "xk"):  # rv_discrete(values=...) is a table already
        points = value.dist.xk + (low - value.dist.xk[0])
        return Distribution(dict(zip(points.tolist(), value.dist.pk, strict=True)), name)
    return value


def is_continuous(value: Any) -> bool:
    """Tell whether a checked distribution has a density."""
    return hasattr(getattr(value, "dist", None), "logpdf")


def finite(name: str, value: Any) -> Distribution:
    """Return a checked distribution as a mapping, or refuse it if its support is infinite."""
    if isinstance(value, Distribution):
        return value
    low, high = value.support()
    if is_continuous(value) or high - low >= MAX_LISTED_SUPPORT:
        raise TypeError(
            f"{name} must have at most {MAX_LISTED_SUPPORT:,} outcomes for an exact analysis, "
            f"got scipy.stats.{value.dist.name}. The bounds take it with your own Information."
        )
    points = np.arange(low, high + 1)
    return Distribution(dict(zip(points.tolist(), value.pmf(points), strict=True)), name)


def align(p: Distribution, q: Distribution) -> tuple[list[Any], Array, Array]:
    """Return the outcomes that either distribution lists, and the masses of both on them."""
    outcomes = list(dict.fromkeys([*p, *q]))
    return outcomes, p.on(outcomes), q.on(outcomes)


def log(masses: Array) -> Array:
    """Return the logarithm, with log 0 = -inf and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(masses)
