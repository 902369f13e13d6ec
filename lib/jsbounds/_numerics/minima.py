"""One-dimensional minimisation that tolerates infinite values and optima at an edge."""

from collections.abc import Callable

import numpy as np

from .arguments import Array

VALLEYS = 3


def minimize(f: Callable[[Array], Array], grid: Array, rounds: int) -> tuple[float, float]:
    """Return (x, f(x)) at the least of f on a grid that closes in eightfold each round."""
    values = f(grid)
    for _ in range(rounds):
        best = int(np.argmin(values))
        left, right = max(best - 1, 0), min(best + 1, len(grid) - 1)
        if max(values[left], values[right]) <= values[best] + 1e-13 * abs(values[best]):
            break
        grid = np.union1d(*(np.linspace(grid[end], grid[best], 9) for end in (left, right)))
        values = f(grid)
    return float(grid[np.argmin(values)]), float(values.min())


def least_over_alpha(
    f: Callable[[Array], Array], *, points: int = 201, rounds: int = 7
) -> tuple[float, float]:
    """Return the α in [0, 1] at which a bound such as Eq. (8) is least, and its value there.

    It scans a grid that crowds towards both ends, and closes in on each of its three lowest
    valleys, so a local minimum does not stop it.

    Parameters
    ----------
    f : callable
        From an array of α to an array of values, which may be infinite.
    points, rounds : int, optional
        The size of the grid, and how often to close in, eightfold each time.

    Examples
    --------
    >>> from jsbounds.bounds import least_over_alpha
    >>> round(least_over_alpha(lambda x: abs(x - 0.2) * abs(x - 0.9) - x / 10)[0], 6)
    0.9
    """
    logits = np.sinh(np.linspace(-4, 4, points))
    grid = np.concatenate([[0], 1 / (1 + np.exp(-logits)), [1]])
    values = f(grid)
    padded = np.pad(values, 1, constant_values=np.inf)
    is_valley = (values < padded[:-2]) & (values <= padded[2:])
    valleys = np.flatnonzero(is_valley).tolist() or [0]  # none, if all values are infinite
    lowest = sorted(valleys, key=lambda k: values[k])[:VALLEYS]
    found = [minimize(f, grid[max(k - 1, 0) : k + 2], rounds) for k in lowest]
    return min(found, key=lambda pair: pair[1])
