"""The example of Section IV, and the data of Figures 1 and 2.

The paper leaves p_t and the list of α1 unstated. The defaults here are our choices.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import bounds
from .analysis import analyze
from .arguments import Array, real, reals, whole
from .comparison import compare_bounds
from .divergences import js_divergence
from .problem import Information, TransferProblem

SIGMA = 2  # the loss lies in [0, 4]
FIGURE1_P_T = (0.2, 0.5, 0.8)
FIGURE1_SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100)
FIGURE2_ALPHA1 = (0.1, 0.3, 0.5, 0.7, 0.9)
ALPHA2_GRID = np.arange(1, 100) / 100

Table = dict[str, Array]


def example_problem(
    *,
    p_s: float = 0.48,
    p_t: float = 0.5,
    n_source: int = 20,
    n_target: int = 10,
    gamma: float = 0.3,
) -> TransferProblem:
    """Return the problem of Section IV, for the learner (15). The defaults are Figure 2's.

    Parameters
    ----------
    p_s : float in [0, 1]
        The source's mass on 0. The rest is on 1.
    p_t : float in [0, 1]
        The target's mass on 1. The rest is on 2.
    n_source, n_target, gamma
        As for `TransferProblem`.

    Examples
    --------
    >>> example_problem(p_t=0.75).target
    {1: 0.75, 2: 0.25}
    """
    p_s, p_t = real("p_s", p_s, 0, 1), real("p_t", p_t, 0, 1)
    source, target = {0: p_s, 1: 1 - p_s}, {1: p_t, 2: 1 - p_t}
    return TransferProblem(source, target, n_source, n_target=n_target, gamma=gamma)


def source_only(n_source: int, *, p_s: float = 0.48, p_t: float = 0.5) -> TransferProblem:
    """Return the example with β = 1, as in Eq. (9) and Figure 1.

    Examples
    --------
    >>> source_only(30).gamma
    1.0
    """
    return example_problem(p_s=p_s, p_t=p_t, n_source=n_source, n_target=0, gamma=1)


def figure1_data(
    *,
    p_s: float = 0.48,
    p_t_values: Sequence[float] = FIGURE1_P_T,
    sizes: Sequence[int] = FIGURE1_SIZES,
) -> Table:
    """Return the columns of Figure 1: the gap (16), the bound (9) and the φ bound.

    Examples
    --------
    >>> figure1_data(p_t_values=[0.5], sizes=[30])["js_bound"].round(3)
    array([3.338])
    """
    rows = []
    for p_t in reals("p_t_values", p_t_values, 0, 1):
        for size in (whole("each of sizes", size, 1) for size in sizes):
            problem = source_only(size, p_s=p_s, p_t=p_t)
            analysis, js = analyze(problem), js_divergence(problem.source, problem.target)
            bound = bounds.gap_bound(problem, analysis.information, SIGMA)
            rows.append((p_t, size, js, analysis.gap, bound, compare_bounds(analysis)["phi"]))
    names = ["p_t", "M", "js_divergence", "gap", "js_bound", "phi_bound"]
    return dict(zip(names, np.transpose(rows), strict=True))


def figure2_data(
    problem: TransferProblem, *, alpha1_values: ArrayLike = FIGURE2_ALPHA1
) -> Table:
    """Return the columns of Figure 2: Eq. (8) as printed, against α2 for each α1.

    Examples
    --------
    >>> float(figure2_data(example_problem())["bound"].min().round(3))
    2.2
    """
    values = reals("alpha1_values", alpha1_values, 0, 1)
    alpha1, alpha2 = (grid.ravel() for grid in np.meshgrid(values, ALPHA2_GRID, indexing="ij"))
    info = analyze(problem).information
    bound = bounds.gap_bound(problem, info, SIGMA, alpha1=alpha1, alpha2=alpha2)
    return {"alpha1": alpha1, "alpha2": alpha2, "bound": bound}


def swapped_formula(
    problem: TransferProblem, info: Information, alpha1: ArrayLike, alpha2: Array
) -> Any:
    """Return Eq. (8) with the two weights of (6) swapped. No theorem makes this a bound.

    Examples
    --------
    >>> problem = example_problem()
    >>> values = swapped_formula(problem, analyze(problem).information, 0.1, ALPHA2_GRID)
    >>> float(ALPHA2_GRID[values.argmin()])
    0.21
    """
    pair, gamma = (problem.source, problem.target), problem.gamma
    js, a = (js_divergence(*pair, alpha1=alpha1, alpha2=weight) for weight in (1 - alpha2, 1))
    source = np.sqrt(2 * (js + (1 - alpha2) * info.source) / (alpha2 * (1 - alpha2)))
    return SIGMA * (gamma * source + 2 * (1 - gamma) * np.sqrt(2 * a + info.target))
