"""The source term of Eq. (8) at its best α2, and at an α2 of 0 or 1."""

import numpy as np

from .._numerics.arguments import Array
from .._numerics.edges import quietly, weigh
from .._numerics.grouping import Groups, blocks, require_terms

FIXED_POINT_STEPS = 20


@quietly
def least_mean_root(a: Array, b: Array, info: Groups) -> Array:
    """Minimise the mean over I of √(2a/(1 − x) + 2(b + I)/x). Return the rows x and value.

    For one I the best x is √(b + I) / (√a + √(b + I)). For several, their mean weighted by
    the inverse of their terms takes its place, and is iterated to a fixed point.
    """
    steps = FIXED_POINT_STEPS if np.any(info.values != info.values[0]) else 1
    require_terms(len(info.values), a.size, steps)
    found = np.empty((2, a.size))
    for block in blocks(a.size, len(info.values)):
        upper, lower = a.reshape(-1, 1)[block], b.reshape(-1, 1)[block] + info.values
        weights = info.shares
        for _ in range(steps):
            root = np.sqrt((weights * lower).sum(axis=-1) / weights.sum(axis=-1))[:, None]
            x = root / (np.sqrt(upper) + root)
            x[np.isnan(x)] = 0.5  # 0/0 and ∞/∞ arise only where x makes no difference
            terms = np.sqrt(2 * (weigh(upper, 1 / (1 - x)) + weigh(lower, 1 / x)))
            weights = info.shares / terms.clip(1e-150, 1e150)
        found[:, block] = x[:, 0], terms @ info.shares
    return found.reshape(2, *a.shape)


def limit_at_edge(term: Array, sigma: float, budget: Array, informations: list[Array]) -> Array:
    """Give the source term of (8) its limit where it is NaN, which needs α2 = 0 or 1.

    There α̂2 is infinite, and the limit is σ√(2(a + b + I)). `budget` is a + b.
    """
    if not np.isnan(term).any():
        return term
    total = sum(np.sqrt(2 * (budget + block)).sum(axis=0) for block in informations)
    return np.where(np.isnan(term), sigma * total / sum(map(len, informations)), term)
