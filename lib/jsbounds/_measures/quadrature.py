"""Any two distributions as log masses on shared points, so that a divergence is a sum.

Logarithms keep KL finite between distributions so far apart that their masses underflow.
"""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._numerics.arguments import Array
from .._numerics.limits import NotApplicableError
from .atoms import on_atoms
from .densities import on_densities
from .distributions import Distribution, ListedLaw, align, log
from .gauss import Piece
from .scipy_laws import is_continuous, label, unshifted

DISAGREEMENT = 1e-7  # between two estimates. A tenth of the accuracy that the manual states
TOTAL_TOLERANCE = 1e-5
FARTHEST = 1e150  # so that a point can be squared
NEGLIGIBLE = 1e-25  # a point's share of any divergence


class Doubt(NamedTuple):
    """Two estimates of some log masses, and the most mass of both laws that is at stake."""

    logs: Array
    rival: Array
    cause: str
    mass: float


@dataclass(frozen=True)
class Quadrature:
    """The rows ln P and ln P′ on shared points, and the parts of them that are in doubt."""

    logs: Array
    doubts: tuple[Doubt, ...] = ()

    def sum(self, divergence: Callable[[Array], Array]) -> Array:
        """Return a divergence, or refuse if a doubt affects it."""
        value = divergence(self.logs)
        for doubt in self.doubts:
            with np.errstate(invalid="ignore"):
                change = abs(divergence(doubt.logs) - divergence(doubt.rival))
                is_affected = change >= DISAGREEMENT * np.maximum(value, 1)
            if np.any(is_affected):
                raise NotApplicableError(
                    f"the divergence cannot be resolved, since {doubt.cause}. Cut the laws off "
                    "there or move a pole to 0, or put their mass in bins, as mappings"
                )
        return value


def quadrature(p: Any, q: Any, *, fine: bool = False) -> Quadrature:
    """Put two checked distributions on shared outcomes, or on nodes if they have densities."""
    if all(isinstance(d, Distribution) and not isinstance(d, ListedLaw) for d in (p, q)):
        return Quadrature(log(np.array(align(p, q)[1:])))
    if is_continuous(p) != is_continuous(q):
        return Quadrature(log(np.eye(2)))  # a density gives the other's atoms no mass
    # Far out in the tails SciPy overflows, and says so. `far_tails` deals with that.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        pieces = (on_densities if is_continuous(p) else on_atoms)(p, q, fine)
        logs = _compact(np.hstack([piece.logs for piece in pieces]))
        doubts = [doubt for piece in pieces if (doubt := _doubt(piece))]
        totals = np.exp(logs).sum(axis=1)

    for law, total in zip((p, q), totals, strict=True):
        excuse = min(sum(doubt.mass for doubt in doubts), 0.5)
        if not abs(total - 1) <= TOTAL_TOLERANCE + excuse:
            raise ValueError(
                f"{label(law)} must have total mass 1 on its support, got {total:.6g}"
            )
    scaled = logs - np.log(totals)[:, None]
    if abs(totals - 1).max() > DISAGREEMENT / 10:
        cause = f"SciPy's masses add up to {totals[0]:.9g} and {totals[1]:.9g}"
        doubts.append(Doubt(scaled, logs, cause, math.inf))
    return Quadrature(scaled, tuple(doubts))


def on_points(law: Any, centre: float, scale: float) -> tuple[Array, Array]:
    """Return points and log masses for one law, which are fine within a scale of a centre."""
    from scipy import stats  # slow to load

    if isinstance(law, Distribution):
        return np.array(list(law), dtype=float), log(law.on(law))
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        if is_continuous(law):
            pieces, loc = on_densities(law, stats.norm(centre, scale), False), 0.0
        else:
            pieces, loc = on_atoms(law, law, False), float(unshifted(law)[1])
    points = np.hstack([piece.points for piece in pieces if piece.points is not None]) + loc
    logs = np.hstack([piece.logs[0] for piece in pieces if piece.points is not None])
    return points.clip(-FARTHEST, FARTHEST), logs - np.logaddexp.reduce(logs)


def _doubt(piece: Piece) -> Doubt | None:
    """Return the points of a piece on which its two estimates differ, if they matter."""
    if piece.rival is None:
        return None
    differ = (piece.logs != piece.rival).any(axis=0)
    logs, rival = _compact(piece.logs[:, differ]), _compact(piece.rival[:, differ])
    mass = np.exp(logs).sum() + np.exp(rival).sum()
    return Doubt(logs, rival, piece.cause, mass) if logs.size + rival.size else None


def _compact(logs: Array) -> Array:
    """Drop the points that add nothing, and merge those that one law has alone."""
    shared = np.isfinite(logs).all(axis=0)
    share = np.exp(logs.max(axis=0)) * (1 + abs(logs[0] - logs[1]))
    alone = np.logaddexp.reduce(logs[:, ~shared], axis=1, initial=-np.inf)
    merged = np.where(np.eye(2, dtype=bool), alone, -np.inf)[:, alone > -np.inf]
    return np.hstack([logs[:, shared & (share > NEGLIGIBLE)], merged])
