"""The Kullback-Leibler divergence and the (α1, α2)-Jensen-Shannon divergence (6)."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._measures.distributions import distribution, log
from ._measures.quadrature import quadrature
from ._numerics.arguments import Array, alphas, unwrap
from ._numerics.edges import weigh
from ._numerics.grouping import blocks
from ._numerics.limits import require

# Taylor coefficients of (t e^t - e^t + 1) / t², highest power first.
_SERIES = [(k - 1) / math.factorial(k) for k in range(9, 1, -1)]
MIXTURE_COST = 400  # operations for one outcome at one α1


def kl_divergence(p: Any, q: Any) -> float:
    r"""Return the Kullback-Leibler divergence of `p` from `q`, the building block of (6).

    .. math:: D_{\mathrm{KL}}(p \,\|\, q) = \sum_z p(z) \ln \frac{p(z)}{q(z)}

    Parameters
    ----------
    p, q : mapping, pandas Series or scipy.stats distribution
        Mappings go from outcome to probability, and are matched by outcome.

    Returns
    -------
    float
        In nats. Infinite if `p` has mass where `q` has none.

    Raises
    ------
    NotApplicableError
        If a pole or a tail of a SciPy law may put the result off by more than 1e-6.

    Examples
    --------
    >>> import jsbounds as jb
    >>> round(jb.kl_divergence({"a": 1}, {"a": 0.5, "b": 0.5}), 4)
    0.6931
    >>> jb.kl_divergence({"a": 0.5, "b": 0.5}, {"a": 1})
    inf
    """
    points = quadrature(distribution("p", p), distribution("q", q))
    return float(points.sum(lambda logs: relative_entropy(*logs)))


def js_divergence(
    source: Any, target: Any, *, alpha1: ArrayLike = 0.5, alpha2: ArrayLike = 0.5
) -> Any:
    r"""Return the (α1, α2)-Jensen-Shannon divergence, Eq. (6).

    .. math::
        R &= \alpha_1 P + (1-\alpha_1) P' \\
        D_{\mathrm{JS}}^{\alpha_1,\alpha_2} &= \alpha_2 D_{\mathrm{KL}}(P' \,\|\, R) \\
        &\quad + (1-\alpha_2) D_{\mathrm{KL}}(P \,\|\, R)

    Parameters
    ----------
    source, target : mapping, pandas Series or scipy.stats distribution
        The distributions P and P′.
    alpha1, alpha2 : float or array, in [0, 1]
        The source's share of the mixture, and the weight of the target's term.
        They broadcast against each other.

    Returns
    -------
    float or array
        In nats. A term with weight 0 is 0, even where its divergence is infinite.

    Examples
    --------
    >>> import jsbounds as jb
    >>> round(jb.js_divergence({0: 1}, {1: 1}), 4)  # ln 2
    0.6931
    >>> jb.js_divergence({0: 1}, {1: 1}, alpha1=0.1, alpha2=[0, 1]).round(4)
    array([2.3026, 0.1054])
    """
    alpha1, alpha2 = alphas(alpha1, alpha2)
    points = quadrature(distribution("source", source), distribution("target", target))

    def divergence(logs: Array) -> Array:
        a, b = from_mixture(logs, alpha1)
        return weigh(alpha2, a) + weigh(1 - alpha2, b)

    return unwrap(points.sum(divergence))


def log_mixture(logs: Array, alpha1: Array) -> Array:
    """Return ln R of Eq. (5), with a row for each α1, from the rows ln P and ln P′."""
    log_p, log_q = logs
    share = alpha1[:, None]
    mixed = np.logaddexp(log(share) + log_p, log(1 - share) + log_q)
    return np.asarray(np.where(log_p == log_q, log_p, mixed))  # P = P′ then gives exactly 0


def from_mixture(logs: Array, alpha1: ArrayLike) -> tuple[Array, Array]:
    """Return a = KL(P′‖R) and b = KL(P‖R), shaped like `alpha1`."""
    shares = np.asarray(alpha1, dtype=float)
    advice = "Use fewer values of alpha1, or group the outcomes."
    require("the divergences", advice, operations=MIXTURE_COST * shares.size * logs.shape[1])
    flat, (b, a) = shares.ravel(), np.empty((2, shares.size))
    for block in blocks(shares.size, logs.shape[1]):
        b[block], a[block] = relative_entropy(logs[:, None], log_mixture(logs, flat[block]))
    return a.reshape(shares.shape), b.reshape(shares.shape)


def relative_entropy(log_p: Array, log_q: Array) -> Array:
    """Sum p ln(p/q) − p + q over the last axis.

    The extra terms add up to 0. They make every term non-negative, so nothing cancels.
    """
    p, q = np.exp(log_p), np.exp(log_q)
    with np.errstate(invalid="ignore", over="ignore"):
        t = log_p - log_q
        terms = np.where(abs(t) < 0.05, q * t * t * np.polyval(_SERIES, t), p * t - p + q)
    terms = np.where(np.isfinite(t), terms, np.where(t > 0, np.inf, q))
    return np.asarray(terms.sum(axis=-1))


def mutual_information(given: Array, masses: Array) -> float:
    """Return I(W;Z) from the rows P(W | Z = z) and the masses P(z), all positive."""
    # The floor matters only where a mass below 1e-308 would leave P(w) at 0.
    log_marginal = np.log(np.maximum(masses @ given, 5e-324))
    kl = [relative_entropy(log(given[rows]), log_marginal) for rows in blocks(*given.shape)]
    return float(masses @ np.hstack(kl))


def entropy(masses: Array) -> float:
    """Return H in nats. The masses are rescaled, since 1 + round-off would make it negative."""
    shares = masses[masses > 0] / masses.sum()
    return float(shares @ np.log(1 / shares.clip(1e-300)))
