"""Claims about the divergences: the abstract, Section I and Eq. (6)."""

import numpy as np
from scipy.special import entr, rel_entr

from ..divergences import js_divergence, kl_divergence
from ..example import example_problem
from . import verdicts as v
from .trials import trials
from .verdicts import Finding, bounded, claim, conditional, confirmed, same

MASSES = np.array([[0.48, 0.52, 0], [0, 0.5, 0.5]])  # the example's P and P′


@claim(
    "Abstract, Section I",
    "KL is infinite if features determine the labels, or if the source's support "
    "includes the target's.",
    v.NUMERICAL,
    v.CONDITION,
)
def kl_is_vacuous() -> Finding:
    """Move the label of one feature, and separately shrink the support."""
    labelled = {(0, 0): 0.5, (1, 1): 0.5}
    labels = kl_divergence(labelled, {(0, 0): 0.5, (1, 0): 0.5})
    support = kl_divergence({0: 0.01, 1: 0.99}, {1: 1})
    equal = kl_divergence(labelled, labelled)
    return conditional(
        "The labels must differ between the domains, or the inclusion be strict. KL is "
        f"{labels} in the first case and {support} in the second. For equal domains with "
        f"determined labels it is {equal:g}.",
        with_it=labels == support == np.inf,
        without=equal == np.inf,
    )


@claim(
    "Sections I-A and III, Eq. (6)",
    "For α₁ in (0, 1) the divergence, and KL(P′‖R) within it, are finite for any supports.",
    v.PROOF,
)
def js_is_bounded() -> Finding:
    """Compare (6) with its ceiling, which disjoint supports attain."""
    shares, disjoint = [], []
    agree = True
    for t in trials():
        alphas = {"alpha1": t.alpha1, "alpha2": t.alpha2}
        ceiling = -t.alpha2 * np.log(1 - t.alpha1) - (1 - t.alpha2) * np.log(t.alpha1)
        js = js_divergence(t.analysis.problem.source, t.analysis.problem.target, **alphas)
        agree &= same(js, t.js) and t.a <= -np.log(1 - t.alpha1)
        shares.append(js / ceiling)
        disjoint.append(js_divergence({0: 1}, {1: 1}, **alphas) / ceiling)
    return bounded(
        np.max(shares + disjoint),
        f"On {len(shares)} random pairs it reaches at most {max(shares):.0%} of "
        "−α₂ ln(1 − α₁) − (1 − α₂) ln α₁. Disjoint supports attain that ceiling.",
        agrees=agree and same(disjoint, 1),
    )


@claim("Section I-A", "α₁ = α₂ = ½ gives the usual JS divergence.")
def usual_js() -> Finding:
    """Compare with the definition by entropies."""
    problem = example_problem()
    js = js_divergence(problem.source, problem.target)
    usual = entr(MASSES.mean(axis=0)).sum() - entr(MASSES).sum() / 2
    return confirmed(
        same(js, usual), f"On the example, (6) is {js:.6f} and entropies give {usual:.6f}."
    )


@claim(
    "Section I-A",
    "α₂ = ½ gives Nielsen's symmetric skew JS divergence, and α₂ = α₁ his asymmetric one.",
    v.NUMERICAL,
    v.CONDITION,
)
def skew_js() -> Finding:
    """Compare (6) with the definitions in Nielsen's note of 2021, for p = P′ and q = P."""
    problem, (q, p), alpha = example_problem(), MASSES, np.array([[0.5], [0.1]])
    mixture, mirrored = (1 - alpha) * p + alpha * q, alpha * p + (1 - alpha) * q
    symmetric = (rel_entr(p, mixture) + rel_entr(q, mirrored)).sum(axis=1) / 2
    skew = ((1 - alpha) * rel_entr(p, mixture) + alpha * rel_entr(q, mixture)).sum(axis=1)
    half, equal, opposite = (
        js_divergence(problem.source, problem.target, alpha1=alpha.ravel(), alpha2=alpha2)
        for alpha2 in (0.5, alpha.ravel(), 1 - alpha.ravel())
    )
    return conditional(
        "Both need α₁ = ½. In Nielsen's note of 2021, the two-parameter divergence is (6) with "
        "its weights swapped, so the skew one is α₂ = 1 − α₁. On the example at α₁ = 0.1 it "
        f"is {skew[1]:.3f}, whereas α₂ = α₁ gives {equal[1]:.3f}. The symmetric one has two "
        f"mixtures: it is {symmetric[1]:.3f}, whereas α₂ = ½ gives {half[1]:.3f}.",
        with_it=same([half[0], equal[0], *opposite], [symmetric[0], skew[0], *skew]),
        without=same([half[1], equal[1]], [symmetric[1], skew[1]]),
    )
