"""Closed forms for the weighted mean (15): moments, and the information of normal samples."""

import math
from typing import Any

import numpy as np

from .._measures.distributions import Distribution, is_normal
from .._measures.scipy_laws import label
from .._numerics.arguments import Array, real
from .._numerics.exact import fraction, widened
from .._numerics.limits import NotApplicableError
from ..problem import Information, TransferProblem
from .counts import sample_sizes, sample_weights

MAX_OUTCOME = 1e100  # so that a squared loss can be squared again
CANCELLATION = 1e-2  # a difference below this share of its terms is taken in fractions


def numbers(outcomes: Any) -> Array:
    """Return outcomes as floats, or refuse those that the weighted mean cannot take."""
    name = "each outcome of the weighted mean"
    for z in outcomes:
        real(name, z, -MAX_OUTCOME, MAX_OUTCOME)
    return np.array([widened(z) for z in outcomes])


def from_mode(masses: Array, outcomes: list[Any]) -> Array:
    """Measure the outcomes from the likeliest one, which keeps their digits far from 0."""
    values, mode = numbers(outcomes), np.argmax(masses)
    z = values - values[mode]
    for near in np.flatnonzero(abs(z) < abs(values[mode]) * CANCELLATION):
        z[near] = fraction(outcomes[near]) - fraction(outcomes[mode])
    return np.asarray(z)


def on_outcomes(z: Array, p: Array, q: Array) -> tuple[float, float, float]:
    """Return μs − μt, νs and νt."""
    return float((p - q) @ z), variance_of(z, p), variance_of(z, q)


def of_laws(problem: TransferProblem) -> tuple[float, float, float]:
    """Return μs − μt, νs and νt where the outcomes cannot be listed."""
    mu_s, nu_s = _moments("source", problem.source)
    mu_t, nu_t = _moments("target", problem.target)
    return mu_s - mu_t, nu_s, nu_t


def of_estimate(problem: TransferProblem) -> tuple[float, float]:
    """Return the mean and the variance of W."""
    means, variances = np.transpose(
        [_moments(k, getattr(problem, k)) for k in ("source", "target")]
    )
    shares = np.array([problem.gamma, 1 - problem.gamma])
    weights = np.array(sample_weights(problem), float)
    return float(shares @ means), float(shares * weights @ variances)


def variance_of(z: Array, masses: Array) -> float:
    """Return the variance of these values."""
    return float(masses @ (z - masses @ z) ** 2)


def _moments(name: str, domain: Any) -> tuple[float, float]:
    """Return a domain's mean μ and variance ν."""
    if isinstance(domain, Distribution):
        z, masses = numbers(domain), domain.on(domain)
        return float(masses @ z), variance_of(z, masses)
    with np.errstate(all="ignore"):
        mu, nu = float(domain.mean()), float(domain.var())
    if not 0 <= nu < math.inf:
        raise ValueError(
            f"the squared loss needs a finite variance, and that of the {name}, "
            f"{label(domain)}, is {nu}"
        )
    return mu, nu


def width(problem: TransferProblem) -> float:
    """Return the length of the shortest interval that holds both domains."""
    domains = (problem.source, problem.target)
    ends = [z for d in domains for z in (d if isinstance(d, Distribution) else d.support())]
    low, high = min(ends), max(ends)
    return (
        float(fraction(high) - fraction(low))
        if math.isfinite(float(high) - float(low))
        else math.inf
    )


def normal_information(problem: TransferProblem, *variances: float) -> Information:
    """Return I(W;Z_i) = ½ ln(1 + the variance that Z_i gives W / that of the other samples)."""
    sizes, domains = sample_sizes(problem), (problem.source, problem.target)
    if not all(is_normal(domain) for domain, n in zip(domains, sizes, strict=True) if n):
        raise NotApplicableError("needs two finite domains, or normal samples")
    source, target = (
        float(weight) ** 2 * nu
        for weight, nu in zip(sample_weights(problem), variances, strict=True)
    )
    n_source, n_target = sizes
    return Information(
        _channel(source, noise=(n_source - 1) * source + n_target * target),
        target=_channel(target, noise=n_source * source + (n_target - 1) * target),
    )


def _channel(signal: float, noise: float) -> float:
    if not noise:  # W is the one sample that has weight
        return math.inf if signal else 0.0
    return math.log1p(signal / noise) / 2
