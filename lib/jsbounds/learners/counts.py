"""How often each outcome occurs in a sample: all that a symmetric learner can use."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from ..arguments import Array


def n_count_vectors(n: int, n_outcomes: int) -> int:
    """Return the number of ways to split n samples among the outcomes."""
    return math.comb(n + n_outcomes - 1, n_outcomes - 1)


def count_vectors(n: int, masses: Array) -> tuple[NDArray[np.int64], Array]:
    """Return every vector of counts of n samples, one a row, and its probability.

    Examples
    --------
    >>> counts, probabilities = count_vectors(2, np.array([0.5, 0.5]))
    >>> counts.tolist(), probabilities.round(9).tolist()
    ([[0, 2], [1, 1], [2, 0]], [0.25, 0.5, 0.25])
    """
    support = np.flatnonzero(masses)
    left, levels = np.array([n]), []
    for _ in support[:-1]:  # a tree: each outcome takes any share of what is left
        parent = np.repeat(np.arange(len(left)), left + 1)
        taken = np.arange(len(parent)) - (np.cumsum(left + 1) - left - 1)[parent]
        left = left[parent] - taken
        levels.append((parent, taken))
    counts = np.zeros((len(left), len(masses)), dtype=np.int64)
    counts[:, support[-1]], node = left, np.arange(len(left))
    for z, (parent, taken) in zip(support[-2::-1], levels[::-1], strict=True):
        counts[:, z], node = taken[node], parent[node]
    logs = sum(counts[:, z] * np.log(masses[z]) - gammaln(counts[:, z] + 1) for z in support)
    weights = np.exp(logs - np.max(logs))
    return counts, weights / weights.sum()
