"""The book's own theorems, checked as the paper's are."""

from .. import rivals
from ..bench.table import compare_bounds
from ..example import source_only
from ..proof import attaining
from .trials import chosen, trials
from .verdicts import PROOF, Finding, bounded, claim


@claim(
    "The sharp bound",
    "B* bounds the average gap for a bounded loss, and learners come arbitrarily close to it.",
    PROOF,
    ours=True,
)
def sharp_bound_is_attained() -> Finding:
    """Set B* between the gap and (8), and against the learner that is built to reach it."""
    cases = [(t, rivals.sharp(t.analysis)) for t in trials()[:30] + chosen()]
    share = max(t.analysis.gap / bound for t, bound in cases)
    worst = attaining(source_only(1), nats=0.2, copies=20)
    reached = worst.gap / rivals.sharp(worst)
    return bounded(
        max(share, reached),
        f"On {len(cases)} random and chosen problems the gap reaches at most {share:.1%} of "
        f"it, and it stays below (8). On 20 copies of the example's outcomes, a Gibbs "
        f"learner reaches {reached:.2%}.",
        agrees=reached > 0.999 and all(b <= t.eq_8(t.sigma) + 1e-8 for t, b in cases),
    )


@claim(
    "The sharp bound",
    "B* plus γ times the total variation bounds the excess risk of EWRM.",
    PROOF,
    ours=True,
)
def sharp_bound_on_excess_risk() -> Finding:
    """Set it between the excess risk and (14)."""
    cases = [t for t in trials()[:30] + chosen() if t.is_ewrm]
    found = [compare_bounds(t.analysis, quantity="excess_risk")["sharp"] for t in cases]
    share = max(t.analysis.excess_risk / bound for t, bound in zip(cases, found, strict=True))
    return bounded(
        share,
        f"On {len(cases)} random and chosen problems the excess risk reaches at most "
        f"{share:.1%} of it, and it stays below (14).",
        agrees=all(b <= t.eq_14(t.sigma) + 1e-8 for t, b in zip(cases, found, strict=True)),
    )
