"""The errors of a simulation, from what changes when one batch is left out."""

import math
from collections.abc import Sequence

import numpy as np

from .._measures.distributions import log
from .._numerics.arguments import Array
from ..divergences import relative_entropy
from .tallies import Tally


def linear_errors(
    batches: Sequence[Tally], loss: Array, target: Array, gamma: float, least_risk: float
) -> list[float]:
    """Return the standard errors of the gap (4), the risk (1) and the excess risk (11)."""
    risks = loss @ target
    population = np.array([batch.sums[0].sum(axis=1) @ risks[batch.rows] for batch in batches])
    training = np.array(
        [np.tensordot(batch.sums, loss[batch.rows]) @ [gamma, 1 - gamma] for batch in batches]
    )
    best = np.array([min(risks[batch.rows].min(), least_risk) for batch in batches])
    best_of_rest = np.array([np.delete(best, k).min() for k in range(len(best))])
    risk = _mean_of_rest(population, batches)
    gap = risk - _mean_of_rest(training, batches)
    return [_standard_error(values) for values in (gap, risk, risk - best_of_rest)]


def information_errors(
    batches: Sequence[Tally], total: Tally, domain: int
) -> tuple[float, float]:
    """Return the standard error of one domain's I(W;Z_i), and its upward bias.

    The bias is the noise in each hypothesis's law of Z_i. It shows in how that law differs
    between the batches that met the hypothesis, as in an analysis of variance.
    """
    sums = total.sums[domain]
    by_outcome = sums.sum(axis=0)
    log_marginal = log(by_outcome / by_outcome.sum())

    def terms(rows: Array) -> Array:
        """Return each row's mass times its divergence from the marginal of Z_i."""
        return relative_entropy(log(rows), log(rows.sum(axis=-1, keepdims=True)) + log_marginal)

    whole = terms(sums)
    without, between, met, between_marginals = [], -whole, np.zeros(len(sums)), 0.0
    for batch in batches:  # only the rows that a batch has met change without it
        own, rows = batch.sums[domain], batch.rows
        change = terms((sums[rows] - own).clip(0)).sum() - whole[rows].sum()
        moved_marginal = terms((by_outcome - own.sum(axis=0)).clip(0))
        without.append(
            (whole.sum() + change - moved_marginal) / (total.repeats - batch.repeats)
        )
        between[rows] += terms(own)
        met[rows] += own.any(axis=1)
        between_marginals += float(terms(own.sum(axis=0)))

    # A hypothesis that one batch met is taken to be as noisy as the others, if there are any.
    again, once = met > 1, met == 1
    noise = between[again] / (met[again] - 1)
    usual = np.average(noise, weights=1 / met[again]) if again.any() else np.inf
    bias = (
        noise.sum() + whole[once].clip(max=usual).sum() - between_marginals / (len(batches) - 1)
    )
    bias = whole.sum() if not again.any() else np.clip(bias, 0, whole.sum())
    return _standard_error(np.array(without)), float(bias / total.repeats)


def _mean_of_rest(sums: Array, batches: Sequence[Tally]) -> Array:
    repeats = np.array([batch.repeats for batch in batches])
    return np.asarray((sums.sum() - sums) / (repeats.sum() - repeats))


def _standard_error(leaving_one_out: Array) -> float:
    unit = float(np.ptp(leaving_one_out)) or 1.0  # huge losses would overflow when squared
    return math.sqrt(len(leaving_one_out) - 1) * float(np.std(leaving_one_out / unit)) * unit
