"""How often each outcome occurs in a sample: all that a symmetric learner can use."""

import math
from fractions import Fraction

import numpy as np
import scipy  # its parts load on first use
from numpy.typing import NDArray

from .._numerics.arguments import Array
from .._numerics.limits import COUNTLESS
from ..problem import TransferProblem

Counts = NDArray[np.int64]


def sample_sizes(problem: TransferProblem) -> list[int]:
    """Return how many samples of each domain reach the learner: none, without weight."""
    gamma = problem.exact_gamma
    return [problem.n_source if gamma > 0 else 0, problem.n_target if gamma < 1 else 0]


def sample_weights(problem: TransferProblem) -> list[Fraction]:
    """Return the weight in Eq. (2) of one sample of each domain."""
    gamma = problem.exact_gamma
    return [gamma / problem.n_source, (1 - gamma) / max(problem.n_target, 1)]


def law_of_one_sample(counts: Counts, n: int, masses: Array) -> Array:
    """Return the law of Z_i given each count vector. With no samples, Z_i is a fresh one."""
    return counts / n if n else np.broadcast_to(masses, counts.shape)


def n_count_vectors(n: int, n_outcomes: int) -> int:
    """Return the number of ways to split n samples among the outcomes, up to `COUNTLESS`."""
    if min(n, n_outcomes - 1) > COUNTLESS.bit_length():  # the number itself takes minutes
        return COUNTLESS
    return min(math.comb(n + n_outcomes - 1, n_outcomes - 1), COUNTLESS)


def count_vectors(n: int, masses: Array) -> tuple[Counts, Array]:
    """Return every vector of counts of n samples, one a row, and its probability.

    Examples
    --------
    >>> counts, probabilities = count_vectors(2, np.array([0.5, 0.5]))
    >>> counts.tolist(), probabilities.round(9).tolist()
    ([[0, 2], [1, 1], [2, 0]], [0.25, 0.5, 0.25])
    """
    support = np.flatnonzero(masses)
    columns = (
        _near_mean(n, masses[support[0]]) if len(support) == 2 else _splits(n, len(support))
    )
    counts = np.zeros((len(columns[0]), len(masses)), dtype=np.int64)
    log_multinomial = np.zeros(len(counts))  # less ln n!, which all vectors share
    for outcome, column in zip(support, columns, strict=True):
        counts[:, outcome] = column
        log_multinomial += column * np.log(masses[outcome]) - scipy.special.gammaln(column + 1)
    probabilities = np.exp(log_multinomial - log_multinomial.max())
    return counts, probabilities / probabilities.sum()


def _near_mean(n: int, mass: float) -> list[Counts]:
    """Return the splits between two outcomes, less those that Hoeffding puts below e^−800."""
    reach = 20 * math.sqrt(n)
    first = np.arange(max(int(n * mass - reach), 0), min(int(n * mass + reach), n) + 1)
    return [first, n - first]


def _splits(n: int, parts: int) -> list[Counts]:
    """Return the columns of a table of all ways to write n as a sum of so many parts.

    The ways are the leaves of a tree, in which each part takes any share of what is left.
    """
    left, levels = np.array([n]), []
    for _ in range(parts - 1):
        children = left + 1
        parent = np.repeat(np.arange(len(left)), children)
        first_child = np.cumsum(children) - children
        taken = np.arange(len(parent)) - first_child[parent]
        left = left[parent] - taken
        levels.append((parent, taken))
    columns, node = [left], np.arange(len(left))
    while levels:  # climb from the leaves back to the root
        parent, taken = levels.pop()
        columns.append(taken[node])
        node = parent[node]
    return columns[::-1]
