"""Claims of Appendices A to C: the steps of the proofs, and their slips."""

from collections.abc import Iterable

import numpy as np
from scipy.special import rel_entr

from .._numerics.arguments import Array
from ..analysis import analyze
from ..example import SIGMA, example_problem
from ..learners import Gibbs
from ..problem import TransferProblem
from ..proof import Trial, jensen_sides, lambda_choices, lemma_sides
from . import verdicts as v
from .trials import chosen, listed, trials
from .verdicts import Finding, bounded, claim, conditional, confirmed, corrected, same

POSITIVE = np.geomspace(0.01, 20, 100)
LAMBDAS = np.concatenate([-POSITIVE, POSITIVE])  # in units of 1/σ. At 0 any σ would pass.


@claim(
    "Eqs. (7), (17), (18)",
    "The average gap is a weighted sum of one term for each sample.",
    v.PROOF,
)
def gap_by_sample() -> Finding:
    """Add up the left sides of (19), (20) and (36), and compare with the closed form (16)."""
    errors = []
    for t in trials()[::3]:
        left = {n: side for n, (side, _) in jensen_sides(t, POSITIVE, t.sigma).items()}
        gamma = t.analysis.problem.gamma
        errors.append(gamma * (left[19] + left[20]) + (1 - gamma) * left[36] - t.analysis.gap)
    return confirmed(
        same(errors, 0),
        f"For {len(errors)} random weighted means, the single-sample terms add up to (16) "
        f"within {np.abs(errors).max():.0e}.",
    )


def _share_of_parabola(sides: Iterable[Array]) -> float:
    """Return the largest share of λ²σ²/2 that exponential inequalities need to stay below 1."""
    return float(np.max(1 + np.log(list(sides)) / (LAMBDAS**2 / 2)))


@claim(
    "Lemma A.1, Eqs. (21) to (27)",
    "The exponential inequalities hold for every λ.",
    v.PROOF,
)
def lemma_a_1() -> Finding:
    """Evaluate the left sides. Their density ratios cancel for any law, so test those apart."""
    cases = trials() + chosen()
    sides = [lemma_sides(t, LAMBDAS / t.sigma, t.sigma).values() for t in cases]
    share = np.max([_share_of_parabola(side) for side in sides])
    agrees = True
    for t, joints in listed():
        laws, info = t.analysis.laws, t.analysis.information
        means = rel_entr(joints, t.product).sum(axis=(1, 2))
        agrees &= same(joints, [laws.source, laws.target])
        agrees &= same(means, [t.b + info.source, t.a + info.target])
    return bounded(
        share,
        f"On {len(cases)} problems and {len(LAMBDAS)} values of λ other than 0, (21) to (24) "
        f"and (26) need up to {share:.3%} of λ²σ²/2. On {len(listed())} of them, the joint "
        f"laws and the mean log density ratios {'match' if agrees else 'DIFFER FROM'} sums "
        "over all training sets.",
        agrees=agrees,
    )


@claim(
    "Eqs. (19), (20), (36)",
    "Each shift in the mean loss is bounded for every λ > 0.",
    v.PROOF,
)
def jensen_steps() -> Finding:
    """Compare both sides across λ."""
    cases = trials() + chosen()
    sides = [pair for t in cases for pair in jensen_sides(t, POSITIVE, t.sigma).values()]
    share = np.max([left / right.min() for left, right in sides])
    return bounded(
        share, f"On {len(cases)} problems a left side reaches {share:.1%} of its right."
    )


@claim(
    "Eqs. (28) to (31)",
    "The divergence bounds the shift in the best hypothesis's loss.",
    v.PROOF,
)
def best_hypothesis_steps() -> Finding:
    """Evaluate (28) to (31) for the best hypothesis."""
    moments, shares = [], []
    for t in trials() + chosen():
        (p, q), table = t.analysis.masses, t.analysis.laws.loss
        loss = table[(table @ q).argmin()]
        factor = np.exp(np.outer(loss - t.r @ loss, LAMBDAS / t.sigma) - LAMBDAS**2 / 2)
        # Dividing by the density ratio leaves R on the support of each law.
        moments += [t.r * (law > 0) @ factor for law in (t.r, q, p)]
        right = POSITIVE * t.sigma**2 * t.alpha_hat / 2 + t.js / POSITIVE
        shares.append((p - q) @ loss / right.min())
    return bounded(
        np.max(shares),
        f"On {len(shares)} problems (28) to (30) need up to {_share_of_parabola(moments):.3%} "
        f"of λ²σ²/2, and the left side of (31) reaches {max(shares):.1%} of the right.",
        agrees=_share_of_parabola(moments) <= 1 + 1e-8,
    )


@claim("Appendices A, C and D", "Minimising over λ gives the closed forms.", v.SYMBOLIC)
def choices_of_lambda() -> Finding:
    """Differentiate each objective at its minimiser."""
    exact = [choice.residuals() == (0, 0) for choice in lambda_choices().values()]
    return confirmed(
        all(exact),
        f"For {sum(exact)} of {len(exact)} choices the slope simplifies to 0 and the value to "
        "the stated term. Appendix A's λ₁ and Eq. (37) are taken as corrected.",
    )


@claim(
    "Appendix A",
    "The λ₁ that gives (8) has the factor 1 − α₁.",
    v.COUNTEREXAMPLE,
    v.FALSE,
    slip=True,
)
def slip_in_lambda_1() -> Finding:
    """Put the printed λ1 into the sum of (19) and (20)."""
    t = Trial(analyze(example_problem(n_source=1, n_target=0, gamma=1)), 0.1, 0.9)
    budgets = t.js + (1 - np.array([t.alpha1, t.alpha2])) * t.analysis.information.source
    sides = jensen_sides(t, np.sqrt(2 * budgets / t.alpha_hat) / SIGMA, SIGMA)
    printed, ours = sides[19][1] + sides[20][1]
    return corrected(
        f"1 − α₂ is meant. On the example with M = 1 at (0.1, 0.9), the printed λ₁ gives "
        f"{printed:.3f} and the corrected one {ours:.3f}, whereas (9) is {t.eq_8(SIGMA):.3f}.",
        printed=same(printed, t.eq_8(SIGMA)),
        ours=same(ours, t.eq_8(SIGMA)),
    )


@claim(
    "Appendix C",
    "λ = λ₁/α₂ in (30) and −λ₁/(1 − α₂) in (29) give (31).",
    v.COUNTEREXAMPLE,
    v.FALSE,
    slip=True,
)
def slip_in_appendix_c() -> Finding:
    """Apply Jensen's inequality to (29) and (30) at each pair of λ, and compare with (31)."""
    t = Trial(analyze(example_problem()), 0.1, 0.8)
    (p, q), table = t.analysis.masses, t.analysis.laws.loss
    loss = table[(table @ q).argmin()]

    def slack(law: Array, lam: float) -> float:
        """Return how far the exponent's mean is below 0, divided by abs(λ)."""
        mean = lam * (law - t.r) @ loss - rel_entr(law, t.r).sum() - (lam * SIGMA) ** 2 / 2
        return float(-mean / abs(lam))

    # At λ1 = 1, each pair bounds the left side of (31) by itself plus the two slacks.
    printed = (p - q) @ loss + slack(p, 1 / t.alpha2) + slack(q, -1 / (1 - t.alpha2))
    ours = (p - q) @ loss + slack(p, 1 / (1 - t.alpha2)) + slack(q, -1 / t.alpha2)
    eq_31 = SIGMA**2 * t.alpha_hat / 2 + t.js
    return corrected(
        "The denominators are swapped, as Nielsen's weights would have them. On the example at "
        f"(0.1, 0.8) and λ₁ = 1, the right side of (31) is {eq_31:.3f}. They give "
        f"{printed:.3f}, and the corrected ones give {ours:.3f}.",
        printed=same(printed, eq_31),
        ours=same(ours, eq_31),
    )


@claim(
    "After Assumption III.2",
    "The steps of Lemma A.1 also work under Assumption III.2.",
    v.COUNTEREXAMPLE,
    v.CONDITION,
    slip=True,
)
def slip_in_centring() -> Finding:
    """Take a loss that depends only on w, so that Assumption III.2 holds with σ = 0."""
    learner = Gibbs([0, 1], lambda w, z: w, inverse_temperature=0)
    t = Trial(analyze(TransferProblem({0: 1}, {1: 1}, 1), learner), 0.5, 0.5)
    loss = t.analysis.laws.loss
    overall = lemma_sides(t, np.ones(1), sigma=0)[24].item()
    for_each_w = np.sum(t.product * np.exp(loss - (loss @ t.r)[:, None]))
    return conditional(
        "The lemma must then centre the loss for each w, which the paper leaves "
        "implicit. With l(w, z) = w, a fair coin for W, σ = 0 and "
        f"λ = 1, (24) is {overall:.3f} with one centre and "
        f"{for_each_w:.3f} with one for each w.",
        with_it=for_each_w <= 1,
        without=overall <= 1,
    )
