"""Search small problems for one on which a bound is below the gap.

Gibbs learners are the adversary: they run from ignoring the data to fitting it exactly.
"""

import itertools
import math
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # its parts load on first use

from .._numerics.arguments import Array, function, real, whole
from .._numerics.limits import NotApplicableError, TooLargeError
from ..analysis import analyze
from ..learners import Gibbs
from ..problem import TransferProblem
from .baselines import Bound
from .specimens import DECIMALS, SHAPES, Shape, Specimen
from .table import BoundError, checked

MARGIN = 1e-6  # by which the gap must exceed the bound, far above round-off
CLEAR = 1.01  # a ratio that ends the search
STARTS, CALLS = 30, 110  # random starts of a climb, and about how many calls refine the best
SKIPPED = -10  # the optimiser needs a finite score for a problem that the bound skips
STEP = 1e-4  # of the finite differences, a hundred times the last decimal of a parameter


@dataclass(frozen=True, repr=False)
class WorstCase:
    """What `worst_case` found. It prints as a verdict and the code that reproduces it.

    Attributes
    ----------
    gap, bound : float
        The exact average gap (4), and the value of the bound.
    """

    specimen: Specimen
    gap: float
    bound: float

    @property
    def problem(self) -> TransferProblem:
        """The problem, for `analyze`."""
        return self.specimen.problem()

    @property
    def learner(self) -> Gibbs:
        """The learner, for `analyze`."""
        return self.specimen.learner()

    @property
    def refuted(self) -> bool:
        """Whether the gap exceeds the bound by more than 1e-6."""
        return self.gap > self.bound + MARGIN

    @property
    def ratio(self) -> float:
        """Gap / bound. For a negative bound it is 1 + (gap − bound) / abs(bound)."""
        if self.bound == 0 or self.bound == -math.inf:
            return math.inf if self.refuted else 0.0
        return self._share(abs(self.bound))

    @property
    def _score(self) -> float:
        """The ratio, damped where both sides are tiny. Above 1 exactly when refuted."""
        return CLEAR if self.bound == -math.inf else self._share(abs(self.bound) + MARGIN)

    def _share(self, scale: float) -> float:
        return (self.gap - 2 * min(self.bound, 0)) / scale

    def __repr__(self) -> str:
        numbers = f"the gap is {self.gap:.6g} and the bound is {self.bound:.6g}"
        if self.bound > 0:
            numbers += f", a ratio of {self.ratio:#.5g}"
        verdict = (
            f"Refuted. On the problem below, {numbers}."
            if self.refuted
            else "Not refuted, which proves nothing: the search tries only some small "
            f"problems. On the closest, {numbers}."
        )
        return f"{textwrap.fill(verdict, 80)}\n\n{self.specimen.code()}"


def worst_case(bound: Bound, *, seed: int = 0, effort: float = 1) -> WorstCase:
    """Search small problems and learners for the largest ratio of the gap (4) to a bound.

    It tries Gibbs learners with up to 3 hypotheses and losses in [0, 1], on the outcomes 0, 1
    and 2 with up to 30 samples. For each kind of problem it draws random starts and refines
    the best with L-BFGS-B. It stops after the first such climb that reaches a ratio of 1.01,
    so larger ratios may exist. A search that refutes nothing proves nothing.

    Parameters
    ----------
    bound : function
        It takes an `Analysis` and returns a number. To skip a problem outside its
        assumptions, it returns ``inf`` or raises `NotApplicableError`.
    seed : int, optional
        The same seed gives the same result.
    effort : float in [0, 1000], optional
        The length of the search. At 1 it makes two climbs on each of eleven kinds of problem,
        and calls the bound about 3,000 times. Below 0.5 it leaves out the later kinds.

    Returns
    -------
    WorstCase
        With ``refuted``, ``ratio``, ``gap``, ``bound``, ``problem`` and ``learner``. Its
        numbers are rounded to short decimals where that costs the ratio little.

    Raises
    ------
    ValueError
        If the bound raises an error or returns NaN. The message has the problem, as code.
        Also if the bound skips every problem.

    Examples
    --------
    Eq. (8) cannot be lowered by 3%.

    >>> import jsbounds as jb
    >>> found = jb.worst_case(lambda analysis: 0.97 * jb.compare_bounds(analysis)["js"])
    >>> found.refuted, round(found.ratio, 2)
    (True, 1.03)
    >>> jb.analyze(found.problem, found.learner).gap == found.gap
    True
    """
    function("bound", bound)
    rng, bound = np.random.default_rng(whole("seed", seed, 0)), checked(bound)
    climbs = max(1, round(2 * len(SHAPES) * real("effort", effort, 0, 1000)))
    best = None
    for shape in itertools.islice(itertools.cycle(SHAPES), climbs):
        best = max(best, _climb(bound, shape, rng), key=_rank)
        if _rank(best) >= CLEAR:
            break
    if best is None:
        raise NotApplicableError("on every problem tried, the bound was inf or did not apply")
    return _shortened(bound, best)


def _rank(case: WorstCase | None) -> float:
    return -math.inf if case is None else case._score


def _attempt(bound: Bound, specimen: Specimen) -> WorstCase | None:
    """Evaluate the bound on one problem. Return None where it says nothing."""
    analysis = analyze(specimen.problem(), specimen.learner())
    try:
        value = bound(analysis)
    except (NotApplicableError, TooLargeError):
        return None
    except BoundError as error:
        message = f"{error}. The problem that caused it:\n\n{specimen.code()}"
        raise BoundError(message) from error.__cause__
    return WorstCase(specimen, analysis.gap, value) if value < math.inf else None


def _climb(bound: Bound, shape: Shape, rng: np.random.Generator) -> WorstCase | None:
    """Refine the best of some random starts, and return the best case seen on the way."""
    seen: list[WorstCase | None] = []

    def cost(point: Array) -> float:
        seen.append(_attempt(bound, shape.specimen(point)))
        return -math.asinh(max(_rank(seen[-1]), SKIPPED))  # tames ratios in the thousands

    start = min((shape.random_point(rng) for _ in range(STARTS)), key=cost)
    if any(seen):
        box = [(0, 1)] * len(start)
        options: Any = {"eps": STEP, "maxfun": CALLS, "maxls": 6, "ftol": 1e-5}
        scipy.optimize.minimize(cost, start, method="L-BFGS-B", bounds=box, options=options)
    return max(seen, key=_rank)


def _shortened(bound: Bound, best: WorstCase) -> WorstCase:
    """Take the fewest decimals that cost little, and losses from 0 to 1 if those do too."""
    allowance = (best._score - 1) / 10 if best.refuted else 1e-4
    for decimals in range(1, DECIMALS + 1):
        for specimen in (best.specimen.stretched(), best.specimen):
            case = _attempt(bound, specimen.rounded(decimals))
            if case and case._score >= best._score - allowance:
                return case
    return best
