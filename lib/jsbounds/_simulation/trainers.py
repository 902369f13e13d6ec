"""Learners as a simulation sees them: from count vectors to hypotheses and their losses."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._exact import mean, moments
from .._exact.answers import Answers
from .._exact.counts import Counts, sample_sizes
from .._exact.rule import LOSS_COST, Chooser
from .._numerics.arguments import Array, checked_hypotheses
from .._numerics.exact import fraction
from .._numerics.limits import require
from ..learners import Algorithm, Learner
from ..problem import TransferProblem

BATCHES = 32  # independent parts of a run, whose spread gives the standard errors
BLOCK = 2**17  # counts or training losses held at once
MIN_BLOCK = 8  # training sets handled at once
SLOW_BLOCK = 256  # at most, where each takes a call of its own

Rows = NDArray[np.intp]
# From a training set to a key that equal hypotheses share, the hypothesis, and its losses.
Fit = Callable[[Counts, Counts], tuple[Hashable, Any, Array]]


class Plan(NamedTuple):
    """What a simulation draws, and how often."""

    problem: TransferProblem
    outcomes: list[Any]
    masses: Array  # the rows P and P′
    repeats: int


class Known(NamedTuple):
    """What a trainer knows of its whole class, which the hypotheses met may not show."""

    n_hypotheses: float | None  # the weighted mean counts its values only when asked
    loss_limits: tuple[float, ...] = ()
    least_risk: float = np.inf


class Trainer(NamedTuple):
    """A learner as the simulation sees it. Hypotheses may be added as they are met."""

    # From training sets to increasing rows of hypotheses, and their probability on each set.
    train: Callable[[Counts, Counts], tuple[Rows, Array]]
    hypotheses: Sequence[Any]
    losses: Sequence[Array] | Array  # l(w, z), with a row for each hypothesis
    sizes: list[int]  # the samples of each domain that it sees
    block: int  # training sets to be handed over at once
    known: Known


def by_rule(plan: Plan, learner: Learner | Algorithm) -> Trainer:
    """Train over a finite set of hypotheses, whose probabilities are used and not drawn."""
    problem, outcomes, masses, repeats = plan
    hypotheses = checked_hypotheses(learner.hypotheses)
    h, k = len(hypotheses), len(outcomes)
    require_tables(h, h, k, operations=h * k * LOSS_COST)
    block = max(MIN_BLOCK, BLOCK // max(h, k))
    if isinstance(learner, Algorithm):
        chooser: Chooser = Answers(problem, learner, outcomes, masses, at_most=repeats)
        block = min(block, SLOW_BLOCK)
    else:
        chooser = Chooser(problem, learner, hypotheses, outcomes)

    def train(source: Counts, target: Counts) -> tuple[Rows, Array]:
        return np.arange(h), chooser.paired(source, target)

    sizes = sample_sizes(problem, learner)
    return Trainer(train, chooser.hypotheses, chooser.training.table, sizes, block, Known(h))


def by_fits(fit: Fit, plan: Plan, known: Known, block: int = MIN_BLOCK) -> Trainer:
    """Fit one hypothesis to each training set."""
    hypotheses, losses = [], []
    row_of: dict[Hashable, int] = {}
    fits = 0

    def train(source: Counts, target: Counts) -> tuple[Rows, Array]:
        nonlocal fits
        chosen, fits = [], fits + len(source)
        for key, hypothesis, row in map(fit, source, target):
            if key not in row_of:
                row_of[key] = len(row_of)
                hypotheses.append(hypothesis)
                losses.append(row)
            chosen.append(row_of[key])
        # Few repeats among the first fits mean many hypotheses, as in the birthday problem.
        kinds = fits**2 / (2 * (fits - len(row_of) + 3))
        to_come = int(-kinds * np.expm1(-plan.repeats / kinds))
        require_tables(to_come, to_come // BATCHES, source.shape[1])
        rows = np.unique(chosen)
        return rows, np.equal.outer(rows, chosen).astype(float)

    return Trainer(train, hypotheses, losses, sample_sizes(plan.problem), block, known)


def by_mean(plan: Plan) -> Trainer:
    """Train the weighted mean (15). W is a fraction, so equal means are one hypothesis."""
    problem, outcomes, masses, _ = plan
    moments.numbers(outcomes)
    domains = mean.domains(problem, outcomes, masses)
    steps = [np.array(domain.steps, dtype=object) for domain in domains]
    # Measuring from the offset keeps the loss's digits when the outcomes are far from 0.
    offset = sum(domain.offset for domain in domains)
    z = np.array([float(fraction(outcome) - offset) for outcome in outcomes])

    def fit(*counts: Counts) -> tuple[Hashable, Any, Array]:
        parts = zip(domains, steps, counts, strict=True)
        w = sum(domain.unit * (step @ count[domain.support]) for domain, step, count in parts)
        return w, float(offset + w), (float(w) - z) ** 2

    block = min(SLOW_BLOCK, max(MIN_BLOCK, BLOCK // len(outcomes)))
    limits, least = (0, moments.width(problem) ** 2), moments.variance_of(z, masses[1])
    return by_fits(fit, plan, Known(None, limits, least), block)


def require_tables(hypotheses: int, per_batch: int, outcomes: int, operations: int = 0) -> None:
    """Refuse a run whose tallies would not fit. The first batch already shows their size."""
    require(
        f"the tables of a simulation on {outcomes:,} outcomes",
        "Use fewer outcomes (round_to in read_domains) or hypotheses. Where each repeat "
        "gives a new hypothesis, use fewer repeats.",
        memory=BATCHES * per_batch * outcomes * 16 + hypotheses * (outcomes * 100 + 400),
        operations=operations,
    )
