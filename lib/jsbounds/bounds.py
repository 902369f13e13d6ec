"""The paper's bounds: Eqs. (8), (9), (14), (32) and the corrected (37).

The bodies use the paper's symbols. Throughout, a = KL(P′‖R) and b = KL(P‖R), and I_s and I_t
hold I(W;Z_i) for the source and the target samples.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import sqrt
from numpy.typing import ArrayLike

from ._numerics.arguments import Array, alphas, one_of, real, unwrap
from ._numerics.edges import quietly, weighted
from ._numerics.grouping import Groups, against, grouped, mean, merged_points
from ._numerics.minima import least_over_alpha as least_over_alpha
from ._tuning.alpha2 import least_mean_root, limit_at_edge
from ._tuning.envelope import Envelope
from .divergences import from_mixture
from .problem import Information, TransferProblem, per_sample


@quietly
def gap_bound(
    problem: TransferProblem,
    info: Information,
    sigma: float,
    *,
    alpha1: ArrayLike = 0.5,
    alpha2: ArrayLike = 0.5,
) -> Any:
    r"""Bound the average gap of any learner: Eq. (8), or (9) with no target samples.

    .. math::
        &\gamma\,\sigma\sqrt{2\hat\alpha_2\,(D_{\mathrm{JS}} + (1-\alpha_2) I_s)} \\
        &+ 2(1-\gamma)\,\sigma\sqrt{2a + I_t}

    Here :math:`\hat\alpha_2 = 1/\alpha_2 + 1/(1-\alpha_2)` and
    :math:`a = D_{\mathrm{KL}}(P' \| R)`. Each root is averaged over its domain's samples.

    Parameters
    ----------
    problem : TransferProblem
        The domains, the sample sizes and γ.
    info : Information
        The learner's I(W;Z_i).
    sigma : float
        The loss must be σ²-sub-Gaussian under the mixture R. Half its range always works.
    alpha1, alpha2 : float or array, in [0, 1]
        They broadcast against each other. At 0 or 1 the bound is its limit.

    Returns
    -------
    float or array
        In units of the loss. A bound that says nothing is ``inf``.

    Examples
    --------
    >>> import jsbounds as jb
    >>> problem = jb.TransferProblem({0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}, n_source=30)
    >>> round(jb.gap_bound(problem, jb.Information(0.01696), sigma=2), 3)
    3.338
    """
    sigma, (alpha1, alpha2) = real("sigma", sigma), alphas(alpha1, alpha2)
    I_s, I_t = (against(values, alpha1, alpha2) for values in per_sample(problem, info))
    a, b = checked_from_mixture(problem, alpha1)

    D_js = alpha2 * a + (1 - alpha2) * b
    alpha_hat = 1 / alpha2 + 1 / (1 - alpha2)
    source = sigma * sqrt(2 * alpha_hat) * mean(sqrt(D_js + (1 - alpha2) * I_i) for I_i in I_s)
    target = 2 * sigma * mean(sqrt(2 * a + I_i) for I_i in I_t)
    return unwrap(weighted(problem.gamma, limit_at_edge(source, sigma, a + b, I_s), target))


@quietly
def excess_risk_bound(
    problem: TransferProblem,
    info: Information,
    sigma: float,
    *,
    alpha1: ArrayLike = 0.5,
    alpha2: ArrayLike = 0.5,
) -> Any:
    r"""Bound the average excess risk of EWRM, Eq. (14).

    .. math::
        \text{Eq. (8)} + \gamma\sqrt{2\sigma^2\hat\alpha_2 D_{\mathrm{JS}}^{\alpha_1,\alpha_2}}

    .. warning::
        This holds for EWRM only, which includes the weighted mean. Another learner, such
        as `Gibbs`, can exceed it.

    Parameters
    ----------
    problem, info, sigma, alpha1, alpha2
        As for `gap_bound`, but σ must hold for every hypothesis (Assumption III.2).

    Returns
    -------
    float or array
        In units of the loss.

    Examples
    --------
    >>> import jsbounds as jb
    >>> problem = jb.TransferProblem({0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}, n_source=30)
    >>> round(jb.excess_risk_bound(problem, jb.Information(0.01696), sigma=2), 3)
    6.635
    """
    eq_8 = gap_bound(problem, info, sigma, alpha1=alpha1, alpha2=alpha2)
    sigma, (alpha1, alpha2) = real("sigma", sigma), alphas(alpha1, alpha2)
    a, b = checked_from_mixture(problem, alpha1)

    D_js = alpha2 * a + (1 - alpha2) * b
    alpha_hat = 1 / alpha2 + 1 / (1 - alpha2)
    shift = limit_at_edge(sigma * sqrt(2 * alpha_hat * D_js), sigma, a + b, [np.zeros(1)])
    return unwrap(eq_8 + weighted(problem.gamma, shift, 0))


@quietly
def cgf_bound(
    problem: TransferProblem,
    info: Information,
    cgf: Callable[[float], float],
    *,
    interval: tuple[float, float] = (-np.inf, np.inf),
    alpha1: float = 0.5,
    alpha2: float = 0.5,
) -> float:
    r"""Bound the average gap from an envelope of the loss's CGF, Eq. (32).

    .. math::
        &\gamma \inf_{\lambda} (\hat\Psi(\lambda) + K_s) / \lambda \\
        &+ (1-\gamma) \inf_{\lambda} (\Psi(\lambda) + \Psi(-\lambda) + K_t) / \lambda

    Here :math:`K_s = D_{\mathrm{JS}} + (1-\alpha_2) I_s`, :math:`K_t = 2a + I_t`, and

    .. math::
        \hat\Psi(\lambda) &= \alpha_2\Psi(\lambda/\alpha_2) \\
        &\quad + (1-\alpha_2)\Psi(-\lambda/(1-\alpha_2)).

    Parameters
    ----------
    problem, info
        As for `gap_bound`.
    cgf : callable
        Ψ, an upper bound on the cumulant generating function of the centred loss, with W
        independent of Z ~ R. It is called with one float at a time, inside `interval`.
    interval : (float, float), optional
        The open interval (b₋, b₊) around 0 where Ψ holds. Either end may be infinite. It may
        end at 0 if only one tail is needed, as (−∞, 0) at α1 = 0. Then α2 plays no part,
        and the target's term pays for that tail alone, so it can be below (32).
    alpha1, alpha2 : float in [0, 1]
        The parameters of the divergence (6).

    Returns
    -------
    float
        In units of the loss.

    Examples
    --------
    The sub-Gaussian envelope gives Eq. (8).

    >>> import jsbounds as jb
    >>> problem = jb.TransferProblem({0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}, n_source=30)
    >>> info = jb.Information(0.01696)
    >>> round(jb.cgf_bound(problem, info, cgf=lambda x: 4 * x**2 / 2), 3)
    3.338
    """
    psi = Envelope(cgf, interval)
    alpha1, alpha2 = real("alpha1", alpha1, 0, 1), real("alpha2", alpha2, 0, 1)
    I_s, I_t = map(grouped, per_sample(problem, info))
    a, b = checked_from_mixture(problem, alpha1)

    if psi.is_one_sided:
        terms = [(problem.gamma, b, I_s), (1 - problem.gamma, a, I_t)]
        return sum(
            weight * float(psi.one_sided(float(a), shift + own.values) @ own.shares)
            for weight, shift, own in terms
            if weight
        )

    def psi_hat(lam: float) -> float:
        return alpha2 * psi(lam / alpha2) + (1 - alpha2) * psi(-lam / (1 - alpha2))

    def both_tails(lam: float) -> float:
        return psi(lam) + psi(-lam)

    if 0 < alpha2 < 1:
        D_js = alpha2 * a + (1 - alpha2) * b
        source = psi.infima(psi_hat, D_js + (1 - alpha2) * I_s.values, (alpha2, 1 - alpha2))
    else:
        source = psi.limits(float(a), b + I_s.values, alpha2)
    # A term without weight needs no search.
    target = psi.infima(both_tails, 2 * a + I_t.values) @ I_t.shares if problem.gamma < 1 else 0
    return float(weighted(problem.gamma, source @ I_s.shares, target))


@quietly
def sub_gamma_bound(
    problem: TransferProblem,
    info: Information,
    sigma: float,
    c: float,
    *,
    alpha1: float = 0.5,
) -> float:
    r"""Bound the average gap for a sub-gamma loss: Eq. (37), corrected.

    .. math:: \gamma\,(2\sigma\sqrt{2A} + 2cA) + (1-\gamma)\,(2\sigma\sqrt{B} + cB)

    Here :math:`A = D_{\mathrm{JS}}^{\alpha_1,1/2} + I_s/2` and :math:`B = 2a + I_t`. The paper
    prints :math:`2c\sigma\sqrt{2A}` for :math:`2cA`, which can fall below the true gap.

    Parameters
    ----------
    problem, info
        As for `gap_bound`.
    sigma, c : float
        The centred loss's CGF must be at most λ²σ² / (2(1 − c·abs(λ))) for abs(λ) < 1/c.
    alpha1 : float in [0, 1]
        The source's share of the mixture. α2 is 1/2.

    Returns
    -------
    float
        In units of the loss.

    Examples
    --------
    >>> import jsbounds as jb
    >>> problem = jb.TransferProblem({0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}, n_source=30)
    >>> info = jb.Information(0.01696)
    >>> round(jb.sub_gamma_bound(problem, info, sigma=2, c=0.5, alpha1=0.1), 3)
    4.961
    """
    sigma, c, alpha1 = real("sigma", sigma), real("c", c), real("alpha1", alpha1, 0, 1)
    I_s, I_t = per_sample(problem, info)
    a, b = checked_from_mixture(problem, alpha1)

    A, B = (a + b) / 2 + I_s / 2, 2 * a + I_t
    source = np.mean(2 * sigma * sqrt(2 * A) + 2 * c * A)
    target = np.mean(2 * sigma * sqrt(B) + c * B)
    return float(weighted(problem.gamma, source, target))


def best_alphas(
    problem: TransferProblem, info: Information, *, quantity: str = "gap"
) -> tuple[float, float]:
    """Return the (α1, α2) that minimise Eq. (8), for a σ that does not depend on α1.

    Parameters
    ----------
    problem, info
        As for `gap_bound`.
    quantity : "gap" or "excess_risk", optional
        With the second, they minimise Eq. (14).

    Returns
    -------
    (float, float)
        Both in [0, 1]. The optimum may lie on an edge.

    Examples
    --------
    >>> import jsbounds as jb
    >>> problem = jb.TransferProblem({0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}, n_source=30)
    >>> [round(alpha, 3) for alpha in jb.best_alphas(problem, jb.Information(0.01696))]
    [0.472, 0.528]
    """
    one_of("quantity", quantity, ("gap", "excess_risk"))
    I_s, I_t = map(grouped, per_sample(problem, info))
    if quantity == "excess_risk":  # its further term is a source sample's with no information
        I_s = Groups(np.append(I_s.values, 0), np.append(I_s.shares, 1))
    logs = merged_points(problem.log_masses)

    def least_over_alpha2(alpha1: Array) -> Array:
        a, b = from_mixture(logs, alpha1)
        _, source = least_mean_root(a, b, I_s)
        target = 2 * sqrt(2 * a[:, None] + I_t.values) @ I_t.shares
        return weighted(problem.gamma, source, target)

    alpha1, _ = least_over_alpha(least_over_alpha2)
    return alpha1, float(least_mean_root(*checked_from_mixture(problem, alpha1), I_s)[0])


def best_alpha2(problem: TransferProblem, info: Information, alpha1: ArrayLike) -> Any:
    r"""Return the α2 that minimises Eq. (8) at a given α1.

    .. math:: \alpha_2 = \frac{\sqrt{b + I_s}}{\sqrt{a} + \sqrt{b + I_s}}

    Here :math:`a = D_{\mathrm{KL}}(P' \| R)` and :math:`b = D_{\mathrm{KL}}(P \| R)`. Where the
    samples differ in :math:`I_s`, their mean weighted by the inverse of their terms takes its
    place, and is iterated to a fixed point.

    Parameters
    ----------
    problem, info
        As for `gap_bound`.
    alpha1 : float or array, in [0, 1]
        The source's share of the mixture.

    Returns
    -------
    float or array
        In [0, 1], and shaped like `alpha1`. It does not depend on σ.

    Examples
    --------
    >>> import jsbounds as jb
    >>> from jsbounds.bounds import best_alpha2
    >>> problem = jb.TransferProblem({0: 1}, {1: 1}, n_source=5)
    >>> best_alpha2(problem, jb.Information(0), [0.1, 0.5]).round(3)
    array([0.824, 0.5  ])
    """
    I_s, _ = per_sample(problem, info)
    a, b = checked_from_mixture(problem, alphas(alpha1, 0)[0])
    return unwrap(least_mean_root(a, b, grouped(I_s))[0])


def checked_from_mixture(problem: TransferProblem, alpha1: ArrayLike) -> tuple[Array, Array]:
    """Return a and b, or refuse if a pole or a tail puts them in doubt."""
    both = problem.quadrature.sum(lambda logs: np.array(from_mixture(logs, alpha1)))
    return both[0, ...], both[1, ...]
