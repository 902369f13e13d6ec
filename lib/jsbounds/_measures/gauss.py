"""Adaptive Gauss quadrature of two laws at once, on the line or on the integers.

`scipy.integrate.tanhsinh` does not fit: it fails a third of the tests of KL between densities.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._numerics.arguments import Array

NODES, WEIGHTS = np.polynomial.legendre.leggauss(8)
ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE = 1e-11, 1e-9  # of each cell
MASS_TOLERANCE = 1e-9  # between a cell's nodes and the CDF
KINK_TOLERANCE = 1e-6  # a cell's overlap times the change in ln(P/P′) across it
ABSURD_MASS = 1000  # a law with this in one cell will be refused, so it needs no more work
MIN_WIDTH = 64  # floats or integers. In a narrower cell, the nodes of the halves collide
MAX_CELLS = 50_000  # that are being halved at one time
MAX_CELLS_BY_CDF = 12_500  # with more, it is the CDF that is inexact
SMALLEST, LARGEST = 2.0**-900, 2.0**900  # leaves SciPy room to divide by a scale

LogDensities = Callable[[Array], Array]  # from points to a row for each law
Masses = Callable[[Array, Array], Array]  # from the cells' edges to a row for each law


class Piece(NamedTuple):
    """Two rows of log masses on a part of the line.

    Where they are in doubt, `rival` is a second estimate and `cause` says why.
    """

    logs: Array
    rival: Array | None = None
    cause: str = ""
    points: Array | None = None  # where the masses are, if they are anywhere


class Rule(NamedTuple):
    """Nodes and log weights, and the edges of the cells on which halving did not settle."""

    nodes: Array
    log_weights: Array
    left: Array
    right: Array


def refine(
    log_densities: LogDensities,
    left: Array,
    right: Array,
    *,
    integers: bool = False,
    masses: Masses | None = None,
    fine: bool = False,
) -> Rule:
    """Halve each cell [left, right) until halving it changes no divergence.

    A `fine` rule also serves a function of P/P′ that has a kink, wherever that may lie.
    """

    def logs(left: Array, right: Array) -> Array:
        nodes, log_weights = _gauss(left, right, integers)
        return np.asarray(log_densities(nodes) + log_weights)

    settled, stuck = [np.empty((2, 0))], [np.empty((2, 0))]
    while left.size:
        can_halve = _wide(left, right, integers) & (left.size <= MAX_CELLS)
        stuck.append(np.array([left[~can_halve], right[~can_halve]]))
        left, right = left[can_halve], right[can_halve]
        middle = left + ((right - left) // 2 if integers else (right - left) / 2)

        whole = _integrals(on_nodes := logs(left, right))
        halves = _integrals(logs(left, middle)) + _integrals(logs(middle, right))
        done = np.isclose(whole, halves, RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE).all(axis=0)
        if fine:
            done &= ~(whole[-1] * np.ptp(on_nodes[0] - on_nodes[1], axis=-1) > KINK_TOLERANCE)
        if masses and left.size <= MAX_CELLS_BY_CDF:
            # Only the CDF sees a jump that lies between a cell's edge and its first node.
            done &= ~(abs(whole[:2] - masses(left, right)) > MASS_TOLERANCE).any(axis=0)
        done |= np.minimum(whole, halves)[:2].max(axis=0) > ABSURD_MASS

        settled.append(np.reshape(_gauss(left[done], right[done], integers), (2, -1)))
        left, right = (
            np.append(left[~done], middle[~done]),
            np.append(middle[~done], right[~done]),
        )
    return Rule(*np.hstack(settled), *np.hstack(stuck))


def _wide(left: Array, right: Array, integers: bool) -> NDArray[np.bool_]:
    grain = np.spacing(np.maximum(abs(left), abs(right)).clip(SMALLEST))
    return np.asarray(right - left >= MIN_WIDTH * np.maximum(grain, 1 if integers else 0))


def _gauss(left: Array, right: Array, integers: bool) -> tuple[Array, Array]:
    """Return each cell's nodes and log weights.

    The Gauss-Legendre nodes get rounded, to floats or to integers. The weights are those
    that are exact for polynomials on the nodes as rounded.
    """
    left, width = left[:, None], (right - left)[:, None]
    nodes = left + width * (1 + NODES) / 2
    if integers:
        nodes = np.floor(nodes)
    step = 1 / width if integers else np.zeros_like(width)
    positions = 2 * (nodes - left) / width + step - 1  # in [−1, 1]

    # The mean of each power over the cell's evenly spaced points, or over all of [−1, 1].
    moments = np.zeros_like(nodes)
    moments[:, :1] = 1
    moments[:, 2:3] = (1 - step**2) / 3
    moments[:, 4:5] = (1 - step**2) * (3 - 7 * step**2) / 15
    moments[:, 6:7] = (1 - step**2) * (3 - 18 * step**2 + 31 * step**4) / 21
    powers = np.polynomial.polynomial.polyvander(positions, len(NODES) - 1)
    weights = np.linalg.solve(powers.swapaxes(1, 2), moments[..., None])[..., 0]
    return nodes, np.log(weights * width)


def _integrals(logs: Array) -> Array:
    """Integrate, over each cell, the functions that the divergences are made of."""
    masses = np.exp(logs)
    log_ratio = np.nan_to_num(logs[0] - logs[1], posinf=0, neginf=0)
    overlap = np.exp(logs.sum(axis=0) / 2)
    return np.asarray(np.sum([*masses, *(masses * log_ratio), overlap], axis=-1))
