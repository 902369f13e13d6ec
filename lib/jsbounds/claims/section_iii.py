"""Claims of Section III: the assumptions, Theorem III.1, Corollary III.2, Theorem III.3."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import rel_entr

from .. import bounds
from ..analysis import analyze
from ..example import example_problem
from ..proof import Trial
from ..tilting import smallest_sigma
from .trials import chosen, listed, trials
from .verdicts import PROOF, Finding, bounded, claim, confirmed, same

CONVENTION = "With β = 1 we take γ = 1, since (2) is undefined otherwise."


@cache
def _joint_sigma(t: Trial) -> float:
    """Return the least σ of Assumption III.1."""
    return smallest_sigma(t.product, t.analysis.laws.loss)


@cache
def _uniform_sigma(t: Trial) -> float:
    """Return the least σ of Assumption III.2."""
    return max(smallest_sigma(t.r, row) for row in t.analysis.laws.loss)


def _finite_learners() -> list[Trial]:
    """Return the trials with four hypotheses, where σ for each w is quick to find."""
    return [t for t in trials() if len(t.analysis.laws.hypotheses) <= 4]


def _hoeffding(least_sigma: Callable[[Trial], float], cases: list[Trial]) -> Finding:
    share = np.max([least_sigma(t) / t.sigma for t in cases + chosen()])
    return bounded(
        share,
        f"This is Hoeffding's lemma. On {len(cases)} random problems and {len(chosen())} "
        f"chosen ones, the least valid σ reaches {share:.1%} of half the range.",
    )


@claim(
    "Assumption III.1", "A bounded loss meets Assumption III.1 with σ equal to half its range."
)
def assumption_iii_1() -> Finding:
    """Compute the least σ, with W random."""
    return _hoeffding(_joint_sigma, trials())


@claim("Assumption III.2", "A bounded loss meets Assumption III.2 with the same σ.")
def assumption_iii_2() -> Finding:
    """Compute the least σ, for the worst w."""
    return _hoeffding(_uniform_sigma, _finite_learners())


@claim("After Assumption III.2", "For a given σ, neither assumption implies the other.")
def assumptions_differ() -> Finding:
    """Find problems on which each assumption allows the smaller σ."""
    ratios = [_joint_sigma(t) / _uniform_sigma(t) for t in _finite_learners()]
    return confirmed(
        min(ratios) < 0.99 and max(ratios) > 1.01,
        f"The ratio of their least σ runs from {min(ratios):.2f} to {max(ratios):.2f} on "
        f"{len(ratios)} random problems, so either can hold "
        "with a σ for which the other fails.",
    )


def _information_agrees() -> bool:
    """Compute each I(W;Z_i) again, from a list of all training sets."""
    for t, joints in listed():
        products = joints.sum(axis=2, keepdims=True) * joints.sum(axis=1, keepdims=True)
        info = t.analysis.information
        if not same(rel_entr(joints, products).sum(axis=(1, 2)), [info.source, info.target]):
            return False
    return True


def _theorem(
    cases: list[Trial], sigma: Callable[[Trial], float], note: str, *, excess: bool = False
) -> Finding:
    """Set (8) against the gap, or (14) against the excess risk, on random and chosen cases."""
    sharp = chosen(with_target=cases[0].analysis.problem.n_target > 0)
    both = cases + [t for t in sharp if t.is_ewrm or not excess]
    code = bounds.excess_risk_bound if excess else bounds.gap_bound
    ours = np.array([t.call(code, sigma(t)) for t in both])
    agrees = same(ours, [t.eq_14(sigma(t)) if excess else t.eq_8(sigma(t)) for t in both])
    shares = [t.analysis.excess_risk if excess else t.analysis.gap for t in both] / ours
    informed = _information_agrees()
    setting = "σ as half the range, the excess risk" if excess else "the least valid σ, the gap"
    if not agrees:
        note += " The library DISAGREES with the formula as printed."
    if not informed:
        note += " I(W;Zᵢ) DISAGREES with a sum over all training sets."
    return bounded(
        shares.max(),
        f"With {setting} reaches {shares[: len(cases)].max():.0%} of the bound on {len(cases)} "
        f"random problems, and {shares[len(cases) :].max():.1%} on chosen ones. {note}",
        agrees=agrees and informed,
    )


@claim("Theorem III.1, Eq. (8)", "Eq. (8) bounds the average gap of any learner.", PROOF)
def theorem_iii_1() -> Finding:
    """Test Eq. (8) under Assumption III.1."""
    sourceless = [t for t in chosen() if t.analysis.problem.gamma == 0]
    share = max(t.analysis.gap / t.eq_8(_joint_sigma(t)) for t in sourceless)
    note = (
        f"Those with γ = 0 reach {share:.1%} of the target term. On {len(listed())} small "
        "problems, I(W;Zᵢ) is also summed over all training sets."
    )
    return _theorem(trials(), _joint_sigma, note)


@claim("After Theorem III.1", "For γ = 0 and a fixed σ, the best α₁ is 0.")
def best_alpha1_without_source() -> Finding:
    """Minimise (8) at γ = 0, with σ fixed and with the least σ for each α1."""
    analysis = analyze(example_problem(p_s=0, p_t=0.8, n_target=1, gamma=0))
    fixed, _ = bounds.best_alphas(analysis.problem, analysis.information)
    cases = [Trial(analysis, alpha1, 0.5) for alpha1 in np.arange(50) / 50]
    free = min(cases, key=lambda t: t.call(bounds.gap_bound, _uniform_sigma(t))).alpha1
    return confirmed(
        fixed == 0,
        f"With 0·∞ read as 0, the best α₁ is {fixed:g} on the example with ps = 0, pt = 0.8 "
        "and one target sample. This does not generalise: with the least σ that each mixture "
        f"allows, it is {free:g}.",
    )


@claim("Before Corollary III.2", "With target samples alone, the problem is ordinary learning.")
def target_samples_alone() -> Finding:
    """Compare a problem whose source has no weight with one that has a single domain."""
    problem = example_problem(gamma=0)
    single = replace(
        problem, source=problem.target, n_source=problem.n_target, n_target=0, gamma=1
    )
    ignored, usual = analyze(problem), analyze(single)
    return confirmed(
        same([ignored.gap, ignored.information.target], [usual.gap, usual.information.source]),
        f"On the example, ignoring the source gives the gap {ignored.gap:.4f}, and learning "
        f"with P = P′ gives {usual.gap:.4f}.",
    )


@claim("Corollary III.2, Eq. (9)", "Eq. (9) bounds the average gap when β = 1.", PROOF)
def corollary_iii_2() -> Finding:
    """Test Eq. (9)."""
    return _theorem(trials(with_target=False), _joint_sigma, CONVENTION)


@claim("After Assumption III.2", "Eq. (8) also holds under Assumption III.2.", PROOF)
def theorem_iii_1_for_each_w() -> Finding:
    """Test Eq. (8) under Assumption III.2."""
    return _theorem(_finite_learners(), _uniform_sigma, "That σ holds for every w.")


@claim(
    "Eqs. (12), (13)",
    "EWRM's excess risk is at most its gap plus γ times the shift in the best loss.",
    PROOF,
)
def excess_risk_decomposition() -> Finding:
    """Compute term B of (12) from the laws, and compare it with (13)."""
    cases = [t for t in trials()[1::3] if t.is_ewrm]
    slack = []
    agree = True
    for t in cases:
        laws, gamma = t.analysis.laws, t.analysis.problem.gamma
        source_risks, risks = t.analysis.masses @ laws.loss.T
        b = np.sum((gamma * laws.source + (1 - gamma) * laws.target) * laws.loss) - risks.min()
        agree &= same(t.analysis.gap + b, t.analysis.excess_risk)
        slack.append(gamma * (source_risks - risks)[risks.argmin()] - b)
    return confirmed(
        agree and min(slack) > -1e-12,
        f"On {len(cases)} random EWRM problems A + B is the excess risk, and (13) exceeds B by "
        f"{abs(min(slack)):.3f} to {max(slack):.3f}.",
    )


@claim("Theorem III.3, Eq. (14)", "Eq. (14) bounds the excess risk of EWRM.", PROOF)
def theorem_iii_3() -> Finding:
    """Test Eq. (14) with and without target samples."""
    cases = [t for t in trials() + trials(with_target=False) if t.is_ewrm]
    return _theorem(cases, lambda t: t.sigma, CONVENTION, excess=True)
