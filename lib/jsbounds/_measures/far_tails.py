"""A law's log density, continued to where SciPy or floating point cannot evaluate it.

A point's *depth* in a tail is ln(distance) on the way out to infinity, and −ln(distance) on
the way in to an end of the support. The log of the mass per unit of depth is a straight line
for a power law, and has an exponential or quadratic bend for the gamma, normal, Weibull and
lognormal kinds. Four points determine such a curve. It is fitted twice, to the last points and
to earlier ones, and a result is in doubt if the two fits disagree on it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._numerics.arguments import Array

OUTWARDS, INWARDS = 1, -1
BEST, RIVAL = 0, 1  # the two fits
OVERFLOWING = -1e100  # a log that is about to overflow, and so needs no curve
FLOOR = (-1e300, -1e305)  # each fit's value where even the logarithm overflows
UNDERFLOW = (-750.0, -1e6)  # each fit's guess where no curve could be fitted
GAP = (-math.inf, -750.0)  # and amid the mass, where a 0 is more likely to be real
SUBNORMAL = (-800, -650)  # logs that SciPy may have taken of a number that had lost its digits
IMPOSSIBLE = 100  # a log mass per unit of depth that only a breakdown in SciPy gives
MARGIN = 50  # nats to keep from such a log
FADED = 30  # nats below its peak. A density that vanishes from higher up is really 0
LEAST_BEND = 1e-5  # a smaller bend is believed only if it dies out
STEEPENING = 1.2  # a power's bends grow by a steady factor, and these by a growing one
STRIDES = 4  # between the five points of the two fits
MAX_STRIDE = 32  # rungs between the points of a fit

LogDensity = Callable[[Array], Array]


@dataclass(frozen=True)
class Path:
    """The points on one side of an origin, on the way out from it or in to it."""

    origin: float
    side: int  # 1 for the right, and −1 for the left
    direction: int  # OUTWARDS or INWARDS

    def joins(self, other: "Path") -> bool:
        """Tell whether both lead to one infinity, or to one side of one point."""
        alike = (self.side, self.direction) == (other.side, other.direction)
        return alike and (self.direction == OUTWARDS or self.origin == other.origin)

    def depth(self, x: Array) -> Array:
        """Return the depths of points, or NaN on the other side."""
        return np.asarray(self.direction * np.log(self.side * (x - self.origin)))

    def point(self, depth: Array) -> Array:
        """Return the points at these depths."""
        return np.asarray(self.origin + self.side * np.exp(self.direction * depth))


@dataclass(frozen=True)
class FarTail:
    """The log mass per unit of depth at five evenly spaced depths, of which `start` is last."""

    path: Path
    start: float
    spacing: float
    values: Array
    failure: float  # the depth from which SciPy's own values are no use

    def __call__(self, depth: Array, fit: int) -> Array:
        """Continue the curve, whose second differences form a geometric sequence."""
        if self.values[-1] < OVERFLOWING:
            return np.full_like(depth, FLOOR[fit])
        if fit == RIVAL and self._is_steepening:
            return self._plunge(depth)
        values = self.values[1 - fit : 5 - fit]
        steps = (depth - self.start) / self.spacing + fit
        slope, (earlier_bend, bend) = values[-1] - values[-2], np.diff(values, 2)
        growth = bend / earlier_bend
        if math.isclose(growth, 1, rel_tol=1e-6) and bend < -LEAST_BEND:
            bends = steps * (steps + 1) / 2  # a parabola
        elif 0 < growth < 1 - 1e-6 or (1 < growth < math.inf and bend < -LEAST_BEND):
            factor = growth / (growth - 1)  # an exponential
            bends = factor * (factor * np.expm1(steps * math.log(growth)) - steps)
        else:
            bends = np.zeros_like(steps)  # a straight line
        return np.asarray(np.maximum(values[-1] + slope * steps + bend * bends, FLOOR[fit]))

    @property
    def _is_steepening(self) -> bool:
        """Whether the log falls faster than any power, as far as SciPy can follow it."""
        bends = np.diff(self.values, 2)
        if not (self.failure < math.inf and (bends < -LEAST_BEND).all()):
            return False
        earlier_growth, growth = bends[1:] / bends[:-1]
        return bool(growth > STEEPENING * max(earlier_growth, 1))

    def _plunge(self, depth: Array) -> Array:
        """Continue the log as an exponential of the distance, as in a Gumbel law."""
        fall = self.values[-2] - self.values[-1]
        earlier_fall = self.values[-3] - self.values[-2]
        distances = np.expm1(depth - self.start) / -np.expm1(-self.spacing)  # in last steps
        plunged = self.values[-1] - fall * ((fall / earlier_fall) ** distances - 1)
        return np.asarray(np.maximum(plunged, FLOOR[RIVAL]))


def _fit_tail(path: Path, distances: Array, logs: Array) -> FarTail | None:
    """Fit a tail to the log density on a geometric ladder, as deep as it can be trusted."""
    finite = np.flatnonzero(np.isfinite(logs))
    stops_short = logs.size and logs[-1] == -np.inf and not _fades(logs)
    if not finite.size or stops_short:
        return None
    depths, per_depth = path.direction * np.log(distances), logs + np.log(distances)
    last, peak = _last_trusted(logs, finite), finite[np.argmax(per_depth[finite])]

    # Evenly spaced rungs that end at the last, and keep to the deeper half of the tail.
    stride = np.clip((last - peak) // (2 * STRIDES), 1, MAX_STRIDE)
    rungs = last - stride * np.arange(STRIDES, -1, -1)
    if rungs[0] < 0 or not np.isfinite(logs[rungs]).all():
        return None
    spacing = (depths[last] - depths[rungs[0]]) / STRIDES
    failure = np.append(depths, math.inf)[finite[-1] + 1]  # where SciPy first gives out
    return FarTail(path, depths[last], spacing, per_depth[rungs], failure)


def _last_trusted(logs: Array, finite: Any) -> int:
    """Return the last finite rung, or an earlier one if that may have lost its digits."""
    deepest = logs[finite[-1]]
    fails_next = finite[-1] + 1 < len(logs)
    # Below the subnormal range, SciPy must have worked in logarithms, which lose nothing.
    if deepest > SUBNORMAL[0] and (fails_next or deepest < SUBNORMAL[1]):
        return int(finite[abs(logs[finite] - deepest) > MARGIN].max(initial=0))
    return int(finite[-1])


def _fades(logs: Array) -> bool:
    """Tell whether a density dies away along a ladder, rather than stopping short."""
    finite = logs[np.isfinite(logs)]
    return bool(finite.size and finite[-1] < finite.max() - FADED)


class Continued:
    """A log density or log mass function, with a tail on each side where it needs one.

    A ladder is a geometric sequence of distances. `outward` leads away from the centre, and
    `inward` has one for each finite end of the support that may be a pole.
    """

    def __init__(
        self,
        log_density: LogDensity,
        support: tuple[float, float],
        centre: float,
        outward: Array,
        inward: dict[Path, Array],
    ) -> None:
        self._log_density, self.support, self.centre = log_density, support, centre
        self.tails: dict[int, FarTail] = {}  # by side of the centre
        self._faded: dict[int, float] = {}  # by side, the last rung of a density that dies away
        for path, ladder in inward.items():
            self._follow(path, ladder, needs_tail=True)
        for side, end in zip((-1, 1), support, strict=True):
            if side not in self.tails:
                ladder = outward[
                    (math.ulp(centre) <= outward) & (outward < side * (end - centre))
                ]
                self._follow(Path(centre, side, OUTWARDS), ladder, needs_tail=math.isinf(end))

    def _follow(self, path: Path, ladder: Array, *, needs_tail: bool) -> None:
        """Fit a tail along a path, if one is asked for or SciPy fails on the way."""
        logs = np.array(self._log_density(path.origin + path.side * ladder))
        logs[logs + np.log(ladder) > IMPOSSIBLE] = np.nan
        fails = logs.size and not np.isfinite(logs[-1])
        side = path.side * path.direction
        if (needs_tail or fails) and (tail := _fit_tail(path, ladder, logs)):
            self.tails[side] = tail
        if _fades(logs) and (fails or path.direction == OUTWARDS):
            self._faded[side] = path.origin + path.side * ladder[np.isfinite(logs)][-1]

    def __call__(self, x: Array, fit: int = BEST) -> Array:
        """Return the log density, which both fits put at −∞ only where it is really 0."""
        logs = np.nan_to_num(self._log_density(x), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)
        inside = (self.support[0] <= x) & (x <= self.support[1])
        lost = np.isneginf(logs) | ((SUBNORMAL[0] < logs) & (logs < SUBNORMAL[1]))
        for tail in self.tails.values():
            depth = tail.path.depth(x)
            beyond = inside & (depth > np.where(lost, tail.start, tail.failure))
            logs[beyond] = tail(depth[beyond], fit) - tail.path.direction * depth[beyond]
        for side, last in self._faded.items():
            zero = inside & (side * (x - self.centre) > 0) & np.isneginf(logs)
            logs[zero] = np.where(side * (x[zero] - last) > 0, UNDERFLOW[fit], GAP[fit])
        return logs


def both(laws: list[Continued], x: Array, fit: int = BEST) -> Array:
    """Return a row of log densities for each law."""
    return np.array([law(x, fit) for law in laws])
