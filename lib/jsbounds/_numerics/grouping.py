"""Many samples or outcomes at a bounded cost: in blocks, or in groups of nearly equal ones."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arguments import Array
from .limits import require

FEW = 1000  # values or points, which are never grouped
WIDTH = 0.003  # of a group, relative. The mean of a root then rises by at most 3e-7 of itself
BLOCK = 2**15  # entries at a time, few enough to stay in the cache
TERM_COST = 50  # operations for one sample at one pair of alphas


def blocks(rows: int, width: int, entries: int = BLOCK) -> Iterator[slice]:
    """Cut rows of this width into slices of about so many entries, to bound the temporaries."""
    step = max(1, entries // max(width, 1))
    return (slice(start, start + step) for start in range(0, rows, step))


def against(values: Array, *grids: Array) -> list[Array]:
    """Return the samples' values in blocks, on a first axis that the grids do not have."""
    grid = np.broadcast(*grids)
    require_terms(len(values), grid.size)
    column = values.reshape(-1, *[1] * grid.ndim)
    return [column[block] for block in blocks(len(values), grid.size or 1)]


def mean(terms: Iterable[Array]) -> Array:
    """Average over the samples, given a term for each block from `against`."""
    total, samples = np.zeros(()), 0
    for block in terms:
        total, samples = total + block.sum(axis=0), samples + len(block)
    return np.asarray(total / samples)


def require_terms(samples: int, points: int, passes: int = 1) -> None:
    """Refuse too many informations on too fine a grid."""
    what = f"{samples:,} informations at {points:,} values of the alphas"
    require(what, "Use a coarser grid.", operations=TERM_COST * passes * samples * points)


class Groups(NamedTuple):
    """The values that a domain's samples have, and the share of the samples that has each."""

    values: Array
    shares: Array


def grouped(values: Array) -> Groups:
    """Replace nearly equal values by their mean, if there are many.

    Every bound is concave in a sample's information, so it stays valid.
    """
    if len(values) <= FEW:
        return Groups(values, np.full(len(values), 1 / len(values)))
    _, group, counts = np.unique(_bin(values), return_inverse=True, return_counts=True)
    return Groups(np.bincount(group, values) / counts, counts / len(values))


def merged_points(logs: Array) -> Array:
    """Merge points whose ratios P/P′ are nearly equal, since divergences see only the ratio."""
    if logs.shape[1] <= FEW:
        return logs
    logs = logs[:, logs.max(axis=0) > -np.inf]
    logs = logs[:, np.argsort(logs[0] - logs[1])]
    log_ratio = logs[0] - logs[1]
    keys = np.array([np.sign(log_ratio), _bin(abs(log_ratio))])
    starts = np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0))
    return np.asarray(np.logaddexp.reduceat(logs, np.flatnonzero(starts), axis=1))


def clusters(values: Array, width: Array) -> NDArray[np.intp]:
    """Return where each run of nearly equal values starts, among values that are sorted.

    A run is no wider than about `width`, so that close values cannot chain into one.
    """
    is_start = np.diff(values, prepend=-np.inf) > width
    starts = np.flatnonzero(is_start)
    lengths = np.diff(starts, append=len(values))
    for k in np.flatnonzero(values[starts + lengths - 1] - values[starts] > width[starts]):
        run = slice(starts[k], starts[k] + lengths[k])
        steps = (values[run] - values[starts[k]]) // width[run].max()
        is_start[run] = np.diff(steps, prepend=-1) != 0
    return np.flatnonzero(is_start)


def _bin(values: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.floor(np.log(values) / WIDTH))
