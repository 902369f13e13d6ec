"""The ends of a support: the part of a pole or a tail that no float reaches.

Half the mass of gamma(0.001) lies below 1e-300, and so ends are integrated in depth.
"""

import math
from dataclasses import dataclass

import numpy as np

from .._numerics.arguments import Array
from .far_tails import BEST, INWARDS, OUTWARDS, RIVAL, Continued, Path
from .gauss import LARGEST, Piece, refine

DEPTHS = np.append(0, 4.0 ** np.arange(-1, 18))  # the first cells, measured from an end's start
LADDER = np.arange(-math.log(LARGEST), math.log(LARGEST), math.log(2) / 2)  # of depths
LOWEST_LOG = -1e250  # divergence is judged before the logarithms overflow
THIN = 1.5  # from rung to rung, the fall of an exponential tail's log grows by only √2
AGREEMENT = 1e-3  # relative, between the two fits' logarithms
SLACK = 1e-9  # the round-off in the logarithm of an integrand


@dataclass(frozen=True)
class End:
    """All that lies on a path beyond a distance from its origin."""

    path: Path
    distance: float

    @classmethod
    def at_infinity(cls, side: int) -> "End":
        """Return the end beyond the largest floats in use."""
        return cls(Path(0, side, OUTWARDS), LARGEST)

    @property
    def start(self) -> float:
        """The depth at which the end begins."""
        return self.path.direction * math.log(self.distance)

    @property
    def edge(self) -> float:
        """The point at which the end begins."""
        return self.path.origin + self.path.side * self.distance

    def pieces(self, laws: list[Continued], fine: bool) -> list[Piece]:
        """Return the log masses in the end, and an atom for each KL that diverges there."""

        def logs(depth: Array, fit: int = BEST) -> Array:
            return np.array([self._per_depth(law, depth, fit) for law in laws])

        rule = refine(logs, self.start + DEPTHS[:-1], self.start + DEPTHS[1:], fine=fine)
        best, rival = (logs(rule.nodes, fit) + rule.log_weights for fit in (BEST, RIVAL))
        inwards = self.path.direction == INWARDS
        what = f"a pole at {self.path.origin:.6g}" if inwards else "a heavy tail"
        points = self.path.point(rule.nodes)
        pieces = [Piece(best, rival, f"{what} reaches beyond floating point", points)]

        ladders = np.array([logs(LADDER, fit) for fit in (BEST, RIVAL)])
        for order in ([0, 1], [1, 0]):
            if _diverges(*ladders.swapaxes(0, 1)[order]):
                # An atom without weight, where the other law has none, makes KL infinite.
                pieces.append(Piece(np.array([[LOWEST_LOG], [-np.inf]])[order]))
        return pieces

    def _per_depth(self, law: Continued, depth: Array, fit: int) -> Array:
        """Return the log of a law's mass per unit of depth."""
        path, in_body = self.path, depth < self.start
        logs = np.full_like(depth, -np.inf)
        if not law.support[0] <= self.edge <= law.support[1]:
            return logs
        logs[in_body] = law(path.point(depth[in_body]), fit) + path.direction * depth[in_body]
        if tails := [tail for tail in law.tails.values() if tail.path.joins(path)]:
            logs[~in_body] = tails[0](depth[~in_body], fit)
        elif path.direction == INWARDS:  # the other law's end, across which this one is flat
            logs[~in_body] = law(np.nextafter([path.origin], self.edge), fit) - depth[~in_body]
        return logs


def _diverges(log_p: Array, log_q: Array) -> bool:
    """Tell whether the integral of p ln(p/q) is infinite, from the three deepest rungs.

    Each argument has a row for each fit. Three rungs give two steps, and so a trend.
    """
    deepest = np.flatnonzero(((log_p > LOWEST_LOG) & (log_q > LOWEST_LOG)).all(axis=0))[-3:]
    p, q = log_p[:, deepest], log_q[:, deepest]
    fits_agree = all(np.allclose(fits[BEST], fits[RIVAL], AGREEMENT) for fits in (p, q))
    if len(deepest) < 3 or not fits_agree:
        return False

    earlier_fall, fall = -np.diff(p[BEST])
    tail_is_heavy = 0 < fall < THIN * earlier_fall
    log_integrand = p[BEST] + np.log(p[BEST] - q[BEST])
    earlier_rise, rise = np.diff(log_integrand)
    integrand_never_falls = rise >= max(earlier_rise, 0) - SLACK  # nor bends towards a fall
    return bool(tail_is_heavy and integrand_never_falls)
