"""What the bounds mean where a formula gives 0 × ∞."""

import numpy as np
from numpy.typing import ArrayLike

from .arguments import Array

# For a formula that may divide by 0 or give NaN, which the functions below then settle.
quietly = np.errstate(all="ignore")


def weigh(weight: ArrayLike, term: ArrayLike) -> Array:
    """Return weight × term, with 0 × ∞ = 0."""
    return np.asarray(np.multiply(weight, np.where(np.equal(weight, 0), 0.0, term)))


def weighted(gamma: float, source: ArrayLike, target: ArrayLike) -> Array:
    """Return γ × source + (1 − γ) × target, where a term without weight is absent.

    A NaN is σ = 0 times an infinite divergence. That bounds nothing, since σ describes the
    loss under R and says nothing of outcomes outside R.
    """
    source, target = (np.where(np.isnan(term), np.inf, term) for term in (source, target))
    return np.asarray(weigh(gamma, source) + weigh(1 - gamma, target))
