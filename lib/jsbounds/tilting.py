"""The paper's proof with the true CGF in place of an envelope. Not in the paper.

Both bounds need the whole law of (W, Z_i), so they diagnose the proof and no more.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._measures.distributions import log
from ._numerics.arguments import Array, reals
from ._numerics.grouping import blocks
from ._numerics.limits import require
from ._numerics.minima import least_over_alpha
from .divergences import log_mixture, relative_entropy

SEARCH_ENTRIES = 3000  # α1 is chosen on a table of at most this size
BLOCK = 2**17  # entries at a time, which bounds the temporaries
ENTRY_BYTES, ENTRY_COST = 100, 1000  # for each pair of hypothesis and outcome, at one α1
SEARCH_POINTS = 80  # the values of α1 that are tried, with one valley
SIGMA_COST = 10**4  # operations for one value, at every λ that is tried
MASS_TOLERANCE = 1e-6
GAIN_ERROR = 2e-15  # of the range: added, so that round-off is upwards
LEAST_TILT = 1e-6  # below it, round-off would outgrow the change in 2ψ/λ²
FINEST_STEP = 1e-4  # then σ is too large by at most 1e-9 of itself
MOST_CELLS = 250  # a flatter peak ends the search sooner, with σ too large by at most 2e-4

Term = Callable[[Array, Array, Array, Array, Array], Array]


def smallest_sigma(masses: ArrayLike, values: ArrayLike) -> float:
    r"""Return the least σ for which a finite random variable is σ²-sub-Gaussian.

    .. math:: \sigma^2 = \sup_{\lambda \ne 0} \frac{2}{\lambda^2}
        \ln \mathbb{E}\, e^{\lambda (X - \mathbb{E} X)}

    Assumption III.1, and so Eq. (8), asks this of the loss under the product of P_W and R.

    Parameters
    ----------
    masses : array
        Probabilities that sum to 1 within 1e-6.
    values : array
        The value of X that goes with each mass, in the same shape.

    Returns
    -------
    float
        In the units of `values`. It lies between the standard deviation and half the range.
        It errs upwards: by 1e-9 of itself, or by up to 2e-4 for a nearly normal law.

    Examples
    --------
    >>> from jsbounds.tilting import smallest_sigma
    >>> round(smallest_sigma([0.5, 0.5], [0, 4]), 6)
    2.0
    >>> round(smallest_sigma([0.99, 0.01], [0, 4]), 3)
    1.306
    """
    masses, values = reals("masses", masses), reals("values", values, -np.inf)
    if masses.shape != values.shape:
        raise ValueError(
            f"masses and values must have the same shape, got {masses.shape} and {values.shape}"
        )
    if not abs(masses.sum() - 1) <= MASS_TOLERANCE:
        raise ValueError(f"masses must sum to 1, got {masses.sum():.12g}")
    q, f = masses[masses > 0] / masses.sum(), values[masses > 0]
    if np.isinf(f).any():
        raise ValueError("values must be finite where they have mass")
    require("the smallest σ", "Group the values.", operations=SIGMA_COST * f.size)
    span = float(np.ptp(f))
    if span == 0:
        return 0.0
    f = (f - f[q.argmax()]) / span
    highest = _highest(_in_blocks(partial(_cgf_ratio, q, f - q @ f), f.size))
    return span * float(np.sqrt(min(highest, 1 / 4)))  # by Hoeffding's lemma


def _cgf_ratio(q: Array, f: Array, u: Array) -> Array:
    """Return 2ψ(λ)/λ² at λ = sinh u, for values with mean 0 and range 1."""
    tilt = np.sinh(u)
    tilt[abs(tilt) < LEAST_TILT] = LEAST_TILT
    cgf, is_small = np.empty_like(tilt), abs(tilt) < 1
    small, large = np.outer(tilt[is_small], f), np.outer(tilt[~is_small], f)
    cgf[is_small] = np.log1p((np.expm1(small) - small) @ q)
    top = large.max(axis=1)
    cgf[~is_small] = top + np.log(np.exp(large - top[:, None]) @ q)
    return np.asarray(2 * cgf / tilt**2)


def _highest(ratio: Callable[[Array], Array]) -> float:
    """Return a ceiling just above the highest peak of `_cgf_ratio`, which may have several.

    As ψ is convex, no peak is narrow: on a grid in u, the nearest point falls short of it by a
    share of at most step²/2. So only the points that close to the best need a closer look.
    """
    u, step = np.arange(-40, 41) / 4, 1 / 4
    while True:
        values = ratio(u)
        best, share = values.max(), 1 - step**2 / 2
        u = u[values >= best * share]
        if step < FINEST_STEP or len(u) > MOST_CELLS:
            return float(best / share)
        step /= 8
        u = (u[:, None] + step * np.arange(-3.5, 4)).ravel()


def _in_blocks(function: Callable[[Array], Array], entries: int) -> Callable[[Array], Array]:
    """Evaluate a few points at a time, if each needs this many entries."""
    return lambda x: np.hstack([function(x[k]) for k in blocks(len(x), entries, BLOCK)])


def worst_mean(q: Array, f: Array, k: Array) -> Array:
    """Return U(q, f, k), the infimum over λ > 0 of (ln E_q exp(λf) + k) / λ.

    No law within KL divergence k of q gives f a larger mean. The first axis of `q` and
    `f` runs over outcomes, and the second over separate problems, like that of `k`.
    """
    top = np.where(q > 0, f, -np.inf).max(axis=0)
    f = np.where(q > 0, f - top, 0)
    span = -f.min(axis=0)
    f = f / np.where(span > 0, span, 1)  # now in [-1, 0]
    # A budget that can move all the mass to the maximum has its infimum at λ = ∞.
    gain = np.where(k > 0, 0, (q * f).sum(axis=0))
    todo = (span > 0) & (k > 0) & (k < -log((q * (f == 0)).sum(axis=0)))
    q, f = np.compress(todo, q, axis=1), np.compress(todo, f, axis=1)
    tilt = _best_tilt(q, f, k[todo])
    total, excess = ((q * g(tilt * f)).sum(axis=0) for g in (np.exp, np.expm1))
    cgf = np.where(total < 0.5, np.log(total), np.log1p(excess.clip(-0.9)))
    gain[todo] = np.minimum((cgf + k[todo]) / tilt, 0)  # any λ gives a valid bound
    return np.where(np.isinf(k), np.inf, top + span * (gain + GAIN_ERROR))


def _best_tilt(q: Array, f: Array, k: Array) -> Array:
    """Solve KL(q tilted by λf ‖ q) = k by Newton's method in ln λ, inside a bracket.

    `scipy.optimize.elementwise.find_root` does the same, but is ten times slower.
    """
    low = np.log(8 * k) / 2  # by Hoeffding's lemma the divergence is at most λ²/8
    high, x = np.full_like(k, 45), low.copy()
    solved, index = np.empty_like(k), np.arange(len(k))
    for _ in range(60):
        solved[index] = tilt = np.exp(x)
        weights = q * np.exp(tilt * f)
        total = weights.sum(axis=0)
        mean = (weights * f).sum(axis=0) / total
        divergence = tilt * mean - np.log(total)
        slope = tilt**2 * (weights * (f - mean) ** 2).sum(axis=0) / total
        low, high = np.where(divergence < k, x, low), np.where(divergence < k, high, x)
        with np.errstate(all="ignore"):
            step = x + (np.log(k / divergence) * divergence / slope).clip(-2, 2)
        x = np.where((low < step) & (step < high), step, np.minimum((low + high) / 2, low + 2))
        live = abs(divergence - k) > 1e-6 * k + 1e-14
        if not live.any():
            break
        q, f, k, x, low, high = (np.compress(live, v, axis=-1) for v in (q, f, k, x, low, high))
        index = index[live]
    return solved


def _both_tails(q: Array, loss: Array, a: Array, budget: Array) -> Array:
    """Return U(q, l, a) + U(q, −l, budget), with outcomes on the last axis of q and l."""
    q, loss = np.broadcast_arrays(q, loss)
    columns = [np.ascontiguousarray(x.reshape(-1, x.shape[-1]).T) for x in (q, loss)]
    upper = worst_mean(columns[0], columns[1], np.broadcast_to(a, budget.shape).ravel())
    lower = worst_mean(columns[0], -columns[1], budget.ravel())
    return np.asarray((upper + lower).reshape(budget.shape))


def exact_cgf(p_w: Array, loss: Array, r: Array, a: Array, budgets: Array) -> Array:
    """Change measure once, from the product of P_W and R. Rows of `r` are values of α1."""
    product = (p_w[:, None] * r[:, None, :]).reshape(len(r), -1)
    return _both_tails(product, loss.ravel(), a, budgets @ p_w)


def per_hypothesis(p_w: Array, loss: Array, r: Array, a: Array, budgets: Array) -> Array:
    """Change measure from R for each w, and average over W."""
    return _both_tails(r[:, None, :], loss, a[:, None], budgets) @ p_w


def at_best_mixture(term: Term, joint: Array, loss: Array, masses: Array) -> float:
    """Minimise one domain's term over α1. The rows of `masses` are P and P′."""
    seen = joint.sum(axis=1) > 1e-300
    p_w = joint.sum(axis=1)[seen]
    outcomes = loss.shape[1]
    rows, weights = _thinned(p_w, max(SEARCH_ENTRIES // outcomes, 30))
    require(
        f"the true CGF of {len(p_w):,} hypotheses on {outcomes:,} outcomes",
        "Use fewer hypotheses, or group the outcomes.",
        memory=ENTRY_BYTES * len(p_w) * outcomes,
        operations=ENTRY_COST * (SEARCH_POINTS * len(rows) + len(p_w)) * outcomes,
    )
    joint, loss = joint[seen], loss[seen] - loss.flat[joint.argmax()]  # less any offset
    logs = log(masses)
    log_given = log(joint / p_w[:, None])

    def bound(alpha1: Array, rows: NDArray[np.intp] | slice, weights: Array) -> Array:
        log_r = log_mixture(logs, alpha1)
        a = relative_entropy(logs[1], log_r)
        budgets = relative_entropy(log_given[rows], log_r[:, None, :])
        return term(weights, loss[rows], np.exp(log_r), a, budgets)

    thinned = _in_blocks(lambda x: bound(x, rows, weights), len(rows) * outcomes)
    alpha1, _ = least_over_alpha(thinned, points=25, rounds=3)
    return float(bound(np.array([alpha1]), slice(None), p_w / p_w.sum())[0])


def _thinned(p_w: Array, count: int) -> tuple[NDArray[np.intp], Array]:
    """Return at most `count` hypotheses, at even quantiles of W, and their weights."""
    if len(p_w) <= count:
        return np.arange(len(p_w)), p_w / p_w.sum()
    picks = np.cumsum(p_w).searchsorted((np.arange(count) + 0.5) / count)
    rows, repeats = np.unique(picks, return_counts=True)
    return rows, repeats / count
