"""Claims of Appendix D, and the abstract's claim about unbounded losses."""

import numpy as np

from .. import bounds
from ..analysis import analyze
from ..bench.table import compare_bounds
from ..divergences import kl_divergence
from ..learners import EWRM
from ..problem import TransferProblem
from ..proof import Trial, jensen_sides, sub_gamma_counterexamples, true_cgf, with_true_cgf
from . import verdicts as v
from .trials import chosen, trials
from .verdicts import Finding, bounded, claim, confirmed, corrected, same


@claim(
    "Theorem D.1, Eqs. (32) to (34)",
    "Eq. (32) bounds the average gap when the loss's CGF has an envelope.",
    v.PROOF,
)
def theorem_d_1() -> Finding:
    """Test Eq. (32) with the tightest envelope there is."""
    random, sharp = (
        np.max([t.analysis.gap / t.call(bounds.cgf_bound, true_cgf(t)) for t in cases])
        for cases in (trials()[:30], chosen())
    )
    return bounded(
        np.max([random, sharp]),
        f"With the true CGF, the gap reaches {random:.0%} of (32) on 30 random problems, and "
        f"{sharp:.1%} on chosen ones.",
    )


def _sub_gaussian(t: Trial) -> float:
    return t.call(bounds.cgf_bound, lambda x: (x * t.sigma) ** 2 / 2)


@claim("Before Section III-A", "Sub-Gaussian losses are a special case of Theorem D.1.")
def envelope_includes_sub_gaussian() -> Finding:
    """Compare cgf_bound with Eq. (8)."""
    error = max(abs(_sub_gaussian(t) / t.eq_8(t.sigma) - 1) for t in trials()[:30])
    return confirmed(
        error < 1e-8,
        f"With Ψ = λ²σ²/2 on the whole line, cgf_bound is within {error:.0e} of (8), relative. "
        "The paper's b₋ = ∞ is read as −∞.",
    )


def _is_least_of_eq_32(t: Trial, c: float = 0.7) -> bool:
    """Compare sub_gamma_bound with the numerical infimum in (32)."""
    problem, info = t.analysis.problem, t.analysis.information
    general = bounds.cgf_bound(
        problem,
        info,
        lambda x: (x * t.sigma) ** 2 / (2 * (1 - c * abs(x))),
        interval=(-1 / c, 1 / c),
        alpha1=t.alpha1,
    )
    return same(bounds.sub_gamma_bound(problem, info, t.sigma, c, alpha1=t.alpha1), general)


def _corrected_37(t: Trial) -> float:
    """Evaluate it with Bernstein's constants: the variance, and a third of the deviation."""
    problem, info, loss = t.analysis.problem, t.analysis.information, t.analysis.laws.loss
    centred = loss - np.sum(t.product * loss)
    sigma, c = np.sqrt(np.sum(t.product * centred**2)), abs(centred).max() / 3
    return bounds.sub_gamma_bound(problem, info, sigma, c, alpha1=t.alpha1)


@claim(
    "Corollary D.2, Eq. (37)",
    "Eq. (37) bounds the average gap for a sub-gamma loss.",
    v.COUNTEREXAMPLE,
    v.FALSE,
)
def corollary_d_2() -> Finding:
    """Test Eq. (37) as printed and as corrected."""
    cases = sub_gamma_counterexamples()
    first = cases[0]
    agrees = all(map(_is_least_of_eq_32, trials()[:20]))
    share = np.max([t.analysis.gap / _corrected_37(t) for t in trials() + chosen()])
    return corrected(
        f"A problem that meets the assumption has gap {first.gap:.3f}, whereas (37) gives "
        f"{first.printed:.3f}. The corrected form gives {first.corrected:.3f}, and "
        f"{'equals' if agrees else 'DIFFERS FROM'} the infimum in (32). With Bernstein's σ and "
        f"c, the gap reaches {share:.1%} of the corrected form on other problems.",
        printed=all(case.gap <= case.printed or case.cgf_share > 1 for case in cases),
        ours=agrees and share <= 1 and all(case.gap <= case.corrected for case in cases),
    )._replace(closest=float(max(case.gap / case.printed for case in cases)))


@claim(
    "Abstract, Section I-A",
    "The bounds cover unbounded losses with mismatched supports, unlike the KL and φ bounds.",
)
def unbounded_loss() -> Finding:
    """Take a normal source, with a target that is uniform on [0, 2] and one on its ends."""
    from scipy import stats  # slow to load

    normal, uniform, ends = stats.norm(), stats.uniform(0, 2), {0: 0.5, 2: 0.5}
    flat, apart = (analyze(TransferProblem(normal, target, 30)) for target in (uniform, ends))
    gap, half, unmixed = flat.gap, compare_bounds(flat)["js"], with_true_cgf(flat, alpha1=1)
    end_gap, end_bound = apart.gap, compare_bounds(apart)["js"]
    kl = [kl_divergence(*pair) for pair in [(normal, uniform), (normal, ends), (ends, normal)]]
    return bounded(
        np.max([gap / half, gap / unmixed, end_gap / end_bound]),
        f"For a normal source, a uniform target and squared loss, the gap is {gap:.3f} and "
        f"(32) at (0.5, 0.5) is {half:.3f}. KL(P‖P′) is {kl[0]}, and so is the φ bound. "
        f"This needs no mixture: KL(P′‖P) is {kl_divergence(uniform, normal):.3f}, and (32) at "
        f"α₁ = 1 is {unmixed:.3f}. A target on just 0 and 2 needs one: KL is {min(kl[1:])} "
        f"both ways, the gap is {end_gap:.3f} and (32) at (0.5, 0.5) is {end_bound:.3f}.",
        agrees=max(half, unmixed, end_bound) < np.inf == min(kl),
    )


@claim(
    "Eq. (35)",
    "The divergence in (35) is KL(P′‖R).",
    v.COUNTEREXAMPLE,
    v.FALSE,
    slip=True,
)
def slip_in_eq_35() -> Finding:
    """Evaluate (35) with either divergence, under the sub-Gaussian envelope."""
    problem = TransferProblem({0: 1}, {1: 1}, 1)
    t = Trial(analyze(problem, EWRM([0], lambda w, z: z)), 0.01, 0.5)
    left, _ = jensen_sides(t, np.ones(1), t.sigma)[20]
    printed, ours = (t.sigma * np.sqrt(2 * k) for k in (t.a, t.b))  # at the best λ
    return corrected(
        "KL(P‖R) is meant, as in (20). With P on 0, P′ on 1, l = z and α₁ = 0.01, the left "
        f"side is {left:.3f}. The right is {printed:.3f} as printed and {ours:.3f} corrected.",
        printed=left <= printed,
        ours=left <= ours,
    )
