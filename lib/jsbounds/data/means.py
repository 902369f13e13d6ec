"""The weight γ for the weighted mean (15), chosen from two samples, and its real error."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._numerics.arguments import Array, reals, whole
from .advice import HELPS, NO_HELP, UNCLEAR, Advice, with_error

MIN_VALUES, FEW_VALUES = 3, 10  # fewer are refused, and warned of
TABLES, MAX_DRAWN = 2000, 500  # simulated tables, and the values drawn for one of their means
SHIFTS = np.linspace(-6, 6, 61)  # true shifts to simulate, in standard errors of the shift
PLAUSIBLE = np.linspace(-2, 2, 11)  # around the table's own
LIKELIHOOD = np.exp(-(PLAUSIBLE**2) / 2)
# Standard errors to an error's far end there. Set by simulation, to cover nine tables in ten.
REACH = np.array([1.7, 2, 2.2])
CLEAR_SHIFT, LEAST_GAMMA = 3, 0.02  # beyond either, the source has nothing to give
MOST_TAIL = 3  # times the target's own kurtosis
LEVEL = 0.08  # the most often that a harmful source may be said to help


@dataclass(frozen=True, repr=False, eq=False)
class MeanAdvice(Advice):
    """The `Advice` for a mean. An error is a root mean squared error.

    Attributes
    ----------
    estimate : float
        The weighted mean (15) at γ.
    by_shift
        A DataFrame of the three errors as they would be at each true shift.
    plausible
        The source's mean less the target's, less and plus two standard errors.
    """

    estimate: float
    by_shift: Any
    plausible: tuple[float, float]

    @property
    def evidence(self) -> str:
        """The estimate and the errors, in words."""
        estimate = with_error(self.estimate, self.errors["error"]["chosen"]).partition(" ")[0]
        return f"The estimate is {estimate}. Its typical error {super().evidence}"


def transfer_mean(source: ArrayLike, target: ArrayLike, *, seed: int = 0) -> MeanAdvice:
    r"""Estimate the target's mean with help from the source, by Eq. (15) at a chosen γ.

    .. math:: \gamma = \frac{\nu_t / n_t}{\nu_s / n_s + d^2 + \nu_t / n_t}

    This minimises the excess risk (11), with the samples' variances ν and the difference d of
    their means. It is 0 if d exceeds three standard errors, or if it would be below 0.02.

    The error of that rule depends on the true shift, so it is simulated for many, on 2,000
    resampled tables. Its standard error covers the shifts that are plausible. The source
    "helps" if any shift that would do harm gives so small a d in at most 8% of tables.

    Parameters
    ----------
    source, target : Series, array or list of numbers
        Independent draws, at least 3 of each.
    seed : int, optional
        For the resampling. γ and the estimate do not depend on it.

    Returns
    -------
    MeanAdvice
        With ``estimate``, ``gamma``, ``verdict`` and ``errors``.

    Examples
    --------
    >>> import jsbounds as jb
    >>> found = jb.transfer_mean([900, 1100] * 50, [1, 2] * 20)
    >>> found.verdict, found.gamma, found.estimate
    ('no help', 0.0, 1.5)
    """
    import pandas as pd

    s, t = _values("source", source), _values("target", target)
    rng, pooled = np.random.default_rng(whole("seed", seed, 0)), len(s) / (len(s) + len(t))
    if min(len(s), len(t)) < FEW_VALUES or np.ptp(t) == 0:
        doubt = f"a domain has under {FEW_VALUES} values, or the target's are all equal"
        warnings.warn(f"{doubt}, so the errors may be much too small", stacklevel=2)
    shift, e_s, e_t = s.mean() - t.mean(), s.var(ddof=1) / len(s), t.var(ddof=1) / len(t)
    gamma, noise = float(_best_gamma(shift, e_s, e_t)), np.sqrt(e_s + e_t)
    (miss_s, new_e_s), (miss_t, new_e_t) = _resampled(s, rng), _resampled(t, rng)

    def errors_at(shifts: Array) -> Array:
        """Return a row for each way to choose γ, and a column for each true shift."""
        seen = shifts[:, None] + miss_s - miss_t
        chosen = np.mean((miss_t + _best_gamma(seen, new_e_s, new_e_t) * seen) ** 2, axis=1)
        fixed = [g**2 * (e_s + shifts**2) + (1 - g) ** 2 * e_t for g in (0, pooled)]
        return np.asarray(np.sqrt([chosen, *fixed]))

    plausible = shift + noise * PLAUSIBLE
    possible = errors_at(plausible)
    # Pooling's error grows with d², to which noise adds on average. The other two are bounded.
    pooled_error = errors_at(np.sqrt([max(shift**2 - noise**2, 0)]))[2]
    error = np.append(possible[:2] @ LIKELIHOOD / LIKELIHOOD.sum(), pooled_error)
    from_shift = abs(possible - error[:, None]).max(axis=1) / REACH
    from_spread = np.minimum(error, np.sqrt(e_t)) * _error_of_deviation(s, t)
    table = {"error": error, "standard_error": np.hypot(from_shift, from_spread)}

    shifts, ways = np.union1d(noise * SHIFTS, plausible), ["chosen", "target_only", "pooled"]
    curves = errors_at(shifts)
    harmful = shifts[curves[0] >= curves[1]]
    as_close = abs(harmful[:, None] + miss_s - miss_t) <= abs(shift)
    helps = as_close.mean(axis=1).max(initial=0) <= LEVEL
    verdict = NO_HELP if gamma == 0 else HELPS if helps else UNCLEAR
    return MeanAdvice(
        gamma,
        verdict if np.ptp(t) else UNCLEAR,  # equal values say nothing of their noise
        pd.DataFrame(table, ways),
        float(t.mean() + gamma * shift),
        pd.DataFrame(curves.T, shifts, ways),
        (float(plausible[0]), float(plausible[-1])),
    )


def _values(name: str, values: ArrayLike) -> Array:
    import pandas as pd

    array = np.asarray(values)
    if lacking := np.sum(pd.isna(array) | np.ma.getmask(values)):
        raise ValueError(f"{name} lacks {lacking:,} of its values. Drop those rows.")
    if array.dtype.kind == "m":  # NumPy counts these as integers, in a unit of its own
        raise TypeError(f"{name} holds durations. Divide them by a unit of time.")
    array = reals(f"each value of {name}", array, -1e100, 1e100)
    if array.ndim != 1 or len(array) < MIN_VALUES:
        raise ValueError(
            f"{name} must be a column of {MIN_VALUES} or more numbers, got shape {array.shape}"
        )
    return array


def _best_gamma(shift: Any, e_s: Any, e_t: Any) -> Array:
    """Apply the rule, given the squared standard errors of both means."""
    with np.errstate(invalid="ignore"):  # 0/0 where nothing varies, which the last line settles
        gamma = e_t / (e_s + shift**2 + e_t)
    return np.where(
        (gamma >= LEAST_GAMMA) & (shift**2 <= CLEAR_SHIFT**2 * (e_s + e_t)), gamma, 0
    )


def _resampled(x: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return by how much each new table's mean misses, and its squared standard error."""
    drawn = rng.choice(x - x.mean(), (TABLES, min(len(x), MAX_DRAWN)))
    misses = drawn.mean(axis=1) - drawn.mean()
    # Rescaled to their exact spread, which also makes up for drawing fewer values.
    scale = x.std(ddof=1) / np.sqrt(len(x)) / (misses.std() or 1)
    return scale * misses, drawn.var(axis=1, ddof=1) / (len(x) - 1)


def _error_of_deviation(s: Array, t: Array) -> float:
    """Return the standard error of the target's standard deviation, as a share of it."""
    # A small sample tends to lack its law's tail, so the source's kurtosis counts too.
    kurtoses = [np.mean(((x - x.mean()) / (x.std() or 1)) ** 4) for x in (s, t)]
    kurtosis, n = min(max(kurtoses), MOST_TAIL * kurtoses[1]), len(t)
    in_log = np.sqrt(max(kurtosis - (n - 3) / (n - 1), 0) / n) / 2
    return float(np.expm1(2 * in_log) / 2)  # two of these reach the interval's far end
