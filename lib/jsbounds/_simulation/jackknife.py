"""The errors of a simulation, from what changes when one batch is left out."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._measures.distributions import log
from .._numerics.arguments import Array
from ..divergences import relative_entropy
from .tallies import Tally

SHRINKAGES = (1e-3, 0.3, 3, 30)  # in repeats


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


class Bracket(NamedTuple):
    """Two estimates of I(W;Z_i), between which it lies but for the noise."""

    high: float  # that of the estimated laws, which have fitted their own noise
    low: float  # each batch scored by the laws of the others, which miss some of the truth
    noise: float  # the standard error of `high`
    shortfall: float  # what `high` may lack because the draws' marginal is not the domain


def bracket(batches: Sequence[Tally], total: Tally, domain: int, masses: Array) -> Bracket:
    """Bracket the information of a domain with these masses."""
    sums = total.sums[domain]
    by_outcome = sums.sum(axis=0)
    marginal = by_outcome / total.repeats
    by_hypothesis = _divergences(sums, marginal)
    high = by_hypothesis.sum() / total.repeats

    high_of_rest, gains = [], np.zeros(len(SHRINKAGES))
    for batch in batches:  # only the rows that a batch has met change without it
        own, repeats = batch.sums[domain], total.repeats - batch.repeats
        rest = (sums[batch.rows] - own).clip(0)
        rest_by_outcome = (by_outcome - own.sum(axis=0)).clip(0)
        change = _divergences(rest, marginal).sum() - by_hypothesis[batch.rows].sum()
        moved_marginal = _divergences(rest_by_outcome, marginal)
        high_of_rest.append((by_hypothesis.sum() + change - moved_marginal) / repeats)
        gains += _gains(own, rest, blind=(rest_by_outcome + masses) / (repeats + 1))
    low = np.clip(gains.max() / total.repeats, 0, high)
    noise = _standard_error(np.array(high_of_rest))
    shortfall = min(high, _divergences(marginal, masses))
    return Bracket(float(high), float(low), noise, float(shortfall))


def _divergences(rows: Array, laws: Array) -> Array:
    """Return each row's mass times its divergence from a law of Z_i."""
    return relative_entropy(log(rows), log(rows.sum(axis=-1, keepdims=True) * laws))


def _gains(own: Array, rest: Array, blind: Array) -> Array:
    """Return the nats that the other batches' laws of Z_i given W gain on a blind guess.

    Any such guess gives a lower bound, so each is also tried with a few blind repeats added.
    """
    mass = rest.sum(axis=1, keepdims=True)
    guesses = ((rest + extra * blind) / (mass + extra) for extra in SHRINKAGES)
    misses = np.array([_divergences(own, guess).sum() for guess in guesses])
    return np.asarray(_divergences(own, blind).sum() - misses)


def _mean_of_rest(sums: Array, batches: Sequence[Tally]) -> Array:
    repeats = np.array([batch.repeats for batch in batches])
    return np.asarray((sums.sum() - sums) / (repeats.sum() - repeats))


def _standard_error(leaving_one_out: Array) -> float:
    unit = float(np.ptp(leaving_one_out)) or 1.0  # huge losses would overflow when squared
    return math.sqrt(len(leaving_one_out) - 1) * float(np.std(leaving_one_out / unit)) * unit
