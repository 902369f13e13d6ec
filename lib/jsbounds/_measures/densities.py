"""Two densities as log masses on shared quadrature nodes."""

import math
from functools import partial
from typing import Any

import numpy as np

from .._numerics.arguments import Array
from .ends import End
from .far_tails import INWARDS, RIVAL, Continued, Path, both
from .gauss import LARGEST, NODES, SMALLEST, WEIGHTS, Piece, refine

LEVELS = np.append(np.geomspace(1e-12, 0.05, 22), np.arange(0.1, 0.51, 0.05))  # of quantiles
OUTWARD_LADDER = 2.0 ** np.arange(-900, 900.1, 0.5)
FAR_EDGES = 16.0 ** np.arange(226)
# An end is a small part of the room beside it, and as narrow as the floats there allow.
END_SHARE_OF_ROOM, END_SHARE_OF_POSITION = 2.0**-20, 2.0**-30
SAME_POINT = 8  # floats. Ends this close are one, as 0.1 + 0.2 and 0.3 are
MAX_CENTRE = 1e100  # leaves room for a tail beyond it
MIN_CDF_MASS = 1e-12  # a smaller difference of CDFs is mostly round-off


def on_densities(p: Any, q: Any, fine: bool) -> list[Piece]:
    """Split the line into its ends and the body between them, and integrate each."""
    laws, supports = [p, q], _supports(p, q)
    quantiles = [_quantiles(law) for law in laws]
    ends = _ends(supports, quantiles)
    densities = [
        _continued(*given, ends) for given in zip(laws, supports, quantiles, strict=True)
    ]
    left, right = _first_cells(supports, quantiles, ends)

    def masses(left: Array, right: Array) -> Array:
        return np.array(
            [_masses(*law, left, right) for law in zip(laws, quantiles, strict=True)]
        )

    rule = refine(partial(both, densities), left, right, masses=masses, fine=fine)
    body = Piece(
        both(densities, rule.nodes) + rule.log_weights,
        both(densities, rule.nodes, RIVAL) + rule.log_weights,
        "SciPy's log density of one may underflow or overflow where the other has mass",
        rule.nodes,
    )
    rough = _rough(densities, rule.left, rule.right, masses(rule.left, rule.right))
    return [body, rough, *(piece for end in ends for piece in end.pieces(densities, fine))]


def _supports(p: Any, q: Any) -> Array:
    """Return a row (low, high) for each law, with ends that differ by round-off made equal."""
    supports = np.array([p.support(), q.support()], dtype=float)
    for point in supports[0]:
        supports[1, abs(supports[1] - point) <= SAME_POINT * abs(np.spacing(point))] = point
    return supports


def _quantiles(law: Any) -> Array:
    """Return sorted quantiles, which find the mass wherever it is."""
    points = np.append(law.ppf(LEVELS), law.isf(LEVELS))
    return np.sort(points[~np.isnan(points)].clip(*law.support()).clip(-LARGEST, LARGEST))


def _ends(supports: Array, quantiles: list[Array]) -> list[End]:
    """Return the ends of both supports, each once."""
    lows, highs = supports.T
    firsts, lasts = np.array([points[[0, -1]] for points in quantiles]).T
    return [
        *(_end(low, 1, np.append(supports, lasts)) for low in np.unique(lows)),
        *(_end(high, -1, np.append(supports, firsts)) for high in np.unique(highs)),
    ]


def _end(point: float, side: int, landmarks: Array) -> End:
    """Return the end of a support that lies on this side of a point, short of any landmark."""
    if math.isinf(point):
        return End.at_infinity(-side)
    ahead = side * (landmarks - point)
    room = ahead[ahead > 0].min(initial=LARGEST)
    width = min(END_SHARE_OF_ROOM * room, END_SHARE_OF_POSITION * abs(point))
    width = max(width, SAME_POINT * math.ulp(point), SMALLEST)
    return End(Path(point, side, INWARDS), 2.0 ** math.floor(math.log2(width)))


def _continued(law: Any, support: Array, quantiles: Array, ends: list[End]) -> Continued:
    """Fit a law's tails: inwards to each finite end of its support, and else outwards."""
    inward = {}
    for end in ends:
        path = end.path
        if path.direction == INWARDS and path.origin == support[0 if path.side == 1 else 1]:
            reach = max(abs(quantiles - path.origin).max(), end.distance)
            # Powers of 2, which the floats beside the end hold exactly.
            exponents = np.arange(math.log2(end.distance), math.log2(reach) - 1)
            inward[path] = 2.0 ** exponents[::-1]
    median = float(np.median(quantiles))  # their levels are symmetric
    centre = median if abs(median) < MAX_CENTRE else 0
    return Continued(law.logpdf, tuple(support), centre, OUTWARD_LADDER, inward)


def _first_cells(
    supports: Array, quantiles: list[Array], ends: list[End]
) -> tuple[Array, Array]:
    """Cut the body at the quantiles, and into ever wider cells away from them and each end."""
    edges = [*quantiles, supports.ravel()]
    for points in quantiles:
        reach = np.ptp(np.quantile(points, [0.4, 0.6])) * FAR_EDGES  # from the law's own scale
        edges += [points[0] - reach, points[-1] + reach]
    for end in ends:
        distances = end.distance * FAR_EDGES**-end.path.direction
        edges.append(end.path.origin + end.path.side * distances)
    low, high = np.clip([supports.min(), supports.max()], -LARGEST, LARGEST)
    cuts = np.unique(np.concatenate(edges).clip(low, high))
    left, right = cuts[:-1], cuts[1:]
    in_body = np.ones(len(left), dtype=bool)
    for end in ends:
        if end.path.direction == INWARDS:
            low, high = sorted([end.path.origin, end.edge])
            in_body &= (right <= low) | (high <= left)
    return left[in_body], right[in_body]


def _masses(law: Any, quantiles: Array, left: Array, right: Array) -> Array:
    """Return the cells' masses by the CDF, which can be slow, or NaN outside the bulk."""
    masses = np.full(len(left), np.nan)
    bulk = (quantiles[0] <= left) & (right <= quantiles[-1])
    if bulk.any():
        masses[bulk] = law.cdf(right[bulk]) - law.cdf(left[bulk])
    return masses


def _rough(densities: list[Continued], left: Array, right: Array, masses: Array) -> Piece:
    """Scale the nodes of the cells that did not settle to the masses that the CDFs give."""
    half = (right - left)[:, None] / 2
    points = left[:, None] + half * (1 + NODES)
    logs = both(densities, points) + np.log(half * WEIGHTS)
    correction = np.log(masses) - np.logaddexp.reduce(logs, axis=-1)
    correction[~(np.isfinite(correction) & (masses > MIN_CDF_MASS))] = 0
    heaviest = left[np.argmax(np.nan_to_num(masses).max(axis=0))] if left.size else 0
    return Piece(
        (logs + correction[..., None]).reshape(2, -1),
        logs.reshape(2, -1),
        f"a density has a pole or is too rough for floating point near {heaviest:.6g}",
        points.ravel(),
    )
