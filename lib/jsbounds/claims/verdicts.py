"""A claim of the paper, and the verdicts that a check of it can reach."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

CONFIRMED = "confirmed"
CONDITION = "holds with a condition"
NOT_REPRODUCED = "not reproduced"
FALSE = "false as printed"

# "proof" refers to a proof written out in the book. The check itself tests cases.
PROOF, SYMBOLIC, NUMERICAL = "proof and numerical test", "symbolic check", "numerical test"
COUNTEREXAMPLE = "counterexample"


class Finding(NamedTuple):
    """What a check found. `closest` is the largest share of a bound that a case attained."""

    verdict: str
    evidence: str
    closest: float | None = None


Check = Callable[[], Finding]


class Claim(NamedTuple):
    """A claim, its check, and the verdict that we recorded. A slip changes no result."""

    check: Check
    where: str
    statement: str
    method: str
    expected: str
    slip: bool = False
    ours: bool = False  # the book's claim, and not the paper's

    @property
    def name(self) -> str:
        """The name of the check, which identifies the claim."""
        return self.check.__name__


RECORD: list[Claim] = []


def claim(
    where: str,
    statement: str,
    method: str = NUMERICAL,
    expected: str = CONFIRMED,
    **kind: bool,
) -> Callable[[Check], Check]:
    """Record the claim that the function below checks. `kind` may set `slip` or `ours`."""

    def record(check: Check) -> Check:
        RECORD.append(Claim(check, where, statement, method, expected, **kind))
        return check

    return record


def confirmed(holds: object, evidence: str) -> Finding:
    """Judge a claim that is tested as it stands."""
    return Finding(CONFIRMED if holds else NOT_REPRODUCED, evidence)


def bounded(closest: float, evidence: str, *, agrees: object = True) -> Finding:
    """Judge a bound by the largest share of it that was attained, up to round-off."""
    holds = agrees and 0 < closest <= 1 + 1e-8
    return confirmed(holds, evidence)._replace(closest=float(closest))


def conditional(evidence: str, *, with_it: object, without: object) -> Finding:
    """Judge a claim that is tested with and without a condition."""
    needed = with_it and not without
    return Finding(CONDITION, evidence) if needed else confirmed(with_it, evidence)


def corrected(evidence: str, *, printed: object, ours: object) -> Finding:
    """Judge a statement that is tested as printed and as we correct it."""
    return Finding(FALSE, evidence) if ours and not printed else confirmed(ours, evidence)


def same(x: ArrayLike, y: ArrayLike) -> bool:
    """Tell whether two computations agree to eight digits."""
    return np.allclose(x, y, rtol=1e-8, atol=1e-12)
