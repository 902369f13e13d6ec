"""Two discrete laws, at least one of them SciPy's, as log masses on shared points.

A wide law is not listed atom by atom. Where its masses vary smoothly, a few weighted atoms
stand for a whole cell of them, and so a sum can follow a heavy tail to its end.
"""

import math
from collections import defaultdict
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from .._numerics.arguments import Array, is_number
from .._numerics.exact import fraction
from .._numerics.limits import TooLargeError
from .distributions import Distribution, align, log
from .ends import End
from .far_tails import BEST, RIVAL, SUBNORMAL, Continued, both
from .gauss import LARGEST, Piece, refine
from .scipy_laws import label, unshifted

EXACT = 2.0**50  # floats hold every integer this far, and the sum of two
OUTWARD_LADDER: Array = np.exp2(np.arange(51.0))
NEAR_EDGES = np.append(np.arange(0, 1024, 32), 4.0 ** np.arange(5, 26))  # from a landmark
FAR_EDGES = np.geomspace(4 * EXACT, LARGEST, 213)  # from 0
MAX_ATOMS = 2**22  # that are listed one by one
MAX_ROUND_OFF = 1e-5  # in SciPy's log masses. A Poisson law gets there near a mean of 3e9
MIN_REST = 1e-12  # a smaller 1 − total is mostly round-off
WIDE = 10**6  # the mean and variance from which neighbouring log masses lie on a parabola
_UNDERFLOW = "SciPy's masses of one may have underflowed where the other has mass"


def on_atoms(p: Any, q: Any, fine: bool) -> list[Piece]:
    """Return the log masses of two discrete laws, whose outcomes match as numbers."""
    if isinstance(p, Distribution) and isinstance(q, Distribution):
        return [Piece(log(np.array(align(_by_value(p), _by_value(q))[1:])))]
    if isinstance(p, Distribution):
        return [Piece(*_on_outcomes(p, q), _UNDERFLOW)]
    if isinstance(q, Distribution):
        best, rival = _on_outcomes(q, p)
        return [Piece(best[::-1], rival[::-1], _UNDERFLOW)]
    (p, p_loc), (q, q_loc) = unshifted(p), unshifted(q)
    if (q_loc - p_loc).denominator != 1:
        return [Piece(log(np.eye(2)))]  # no atom in common
    return _on_integers([_continued(p, 0), _continued(q, int(q_loc - p_loc))], fine)


def _by_value(masses: Distribution) -> Distribution:
    """Turn each outcome that is a number into a fraction, whatever its type."""
    merged: dict[Any, float] = defaultdict(float)
    for z, mass in zip(masses, masses.on(masses), strict=True):
        merged[fraction(z) if is_number(z) and abs(z) < math.inf else z] += mass
    return Distribution(merged)


def _on_outcomes(masses: Distribution, law: Any) -> tuple[Array, Array]:
    """Return both fits on the atoms in common, then on what either law has alone."""
    law, loc = unshifted(law)
    log_pmf = _continued(law, 0)
    by_step: dict[float | None, float] = defaultdict(float)
    for z, mass in zip(masses, masses.on(masses), strict=True):
        by_step[_step(z, loc)] += mass
    off_lattice = by_step.pop(None, 0)
    steps = np.array(list(by_step), dtype=float)
    best, rival = (log_pmf(steps, fit) for fit in (BEST, RIVAL))

    # Round-off hides a tiny remainder, so the nearest atoms that are left out decide on it.
    left_out = np.setdiff1d(np.r_[steps - 1, steps + 1, log_pmf.centre], steps)
    log_rest = np.logaddexp.reduce(log_pmf(left_out), initial=-np.inf)
    rest = 1 - np.exp(best).sum()
    if rest > MIN_REST:
        log_rest = max(log_rest, math.log(rest))
    own = log(np.array([*by_step.values(), off_lattice, 0]))
    return np.array([own, [*best, -np.inf, log_rest]]), np.array(
        [own, [*rival, -np.inf, log_rest]]
    )


def _step(outcome: Any, loc: Fraction) -> float | None:
    """Return the whole number of steps from `loc` to an outcome, if there is one."""
    if not is_number(outcome) or not abs(outcome) < LARGEST:
        return None
    if isinstance(outcome, float):  # most are far from any atom, and fractions are slow
        nearest = round(outcome - float(loc)) + float(loc)
        if not math.isclose(outcome, nearest, abs_tol=1e-9 * abs(float(loc))):
            return None
    steps = fraction(outcome) - loc
    return float(steps) if steps.denominator == 1 else None


def _continued(law: Any, shift: int) -> Continued:
    """Return the log masses of a law on the integers, moved by `shift`."""
    _require_exact_masses(law)
    # SciPy finds some medians by adding up the atoms, so the mean has to locate the mass.
    low, high = (float(end) + shift for end in law.support())
    candidates = np.round([law.mean() + shift, low, high, shift, 0])
    centre = float(candidates[abs(candidates) < EXACT][0])
    return Continued(
        lambda k: _log_pmf(law, k - shift), (low, high), centre, OUTWARD_LADDER, {}
    )


def _log_pmf(law: Any, points: Array) -> Array:
    logs = np.array(law.logpmf(points), dtype=float)
    if "binom" in label(law).lower():  # `logpmf` is off by 1e-3 at n = 1e12, and `pmf` is not
        large = logs > SUBNORMAL[1]
        logs[large] = np.log(law.pmf(points[large]))
    return logs


def _require_exact_masses(law: Any) -> None:
    """Refuse a law so wide that round-off makes SciPy's neighbouring masses jump about."""
    mean = np.round(law.mean())
    if not (WIDE < abs(mean) < math.inf and law.var() > WIDE):
        return
    logs = _log_pmf(law, mean + max(1, math.ulp(mean)) * np.arange(256))
    round_off = np.diff(logs, 3).std() / math.sqrt(20)  # 1 + 9 + 9 + 1 times the variance
    if round_off > MAX_ROUND_OFF:
        raise TooLargeError(
            f"{label(law)} is too wide: near its mean of {mean:.3g}, SciPy's log masses are "
            f"off by about {round_off:.1g}, and the limit is {MAX_ROUND_OFF:g}. "
            "Use a normal law in its place."
        )


def _on_integers(laws: list[Continued], fine: bool) -> list[Piece]:
    """Sum over cells that widen away from each law's centre and the ends of its support."""
    supports = np.array([law.support for law in laws]) + np.array([0, 1])  # as [low, high)
    landmarks = np.append(supports[abs(supports) < EXACT], [law.centre for law in laws])
    near = np.add.outer(landmarks, [-NEAR_EDGES, NEAR_EDGES])
    edges = np.concatenate([near.ravel(), -FAR_EDGES, FAR_EDGES])
    edges = np.unique(edges.clip(supports.min(), supports.max()))
    rule = refine(partial(both, laws), edges[:-1], edges[1:], integers=True, fine=fine)

    count = (rule.right - rule.left).sum()
    if count > MAX_ATOMS:
        raise TooLargeError(
            f"these discrete laws are too uneven: {count:.2g} atoms would have to be listed, "
            f"and the limit is {MAX_ATOMS:,}. Group their outcomes."
        )
    listed = [np.arange(*cell) for cell in zip(rule.left, rule.right, strict=True)]
    points = np.concatenate([rule.nodes, *listed])
    log_weights = np.append(rule.log_weights, np.zeros(int(count)))
    best, rival = (both(laws, points, fit) + log_weights for fit in (BEST, RIVAL))
    ends = [End.at_infinity(side) for side in (-1, 1) if side * math.inf in supports]
    return [
        Piece(best, rival, _UNDERFLOW, points),
        *(piece for end in ends for piece in end.pieces(laws, fine)),
    ]
