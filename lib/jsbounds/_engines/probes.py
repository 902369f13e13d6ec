"""A floor under a simulation's errors, for the hypotheses that it drew seldom or never.

An event that a run has not met may still have a chance of about 2 in its repeats. Training sets
that stray twice as far as real ones show what such an event would do.
"""

from contextlib import suppress

import numpy as np

from .._measures.distributions import log
from .._numerics.arguments import Array
from .._numerics.grouping import blocks
from ..divergences import relative_entropy
from .counts import Counts, law_of_one_sample, sample_sizes
from .tallies import Tally, draw
from .trainers import BATCHES, Plan, Trainer

PROBES = 16  # and one more batch's worth
EVENTS = 1.5  # the standard error of a count that came out near 0
SELDOM = 3  # a hypothesis with fewer draws than this is rare


def floors(plan: Plan, trainer: Trainer, total: Tally, rng: np.random.Generator) -> Array:
    """Return the least standard errors of the gap, both risks and both informations."""
    problem, _, masses, repeats = plan
    sizes, weights = sample_sizes(problem), [problem.gamma, 1 - problem.gamma]
    loss, draws = np.array(trainer.losses)[total.rows], total.sums[0].sum(axis=1)
    risk = draws @ loss @ masses[1] / repeats
    training = np.tensordot(total.sums, loss) @ weights / repeats
    # All n samples together learn at most ln(repeats) from so rare an event.
    most_nats = np.log(repeats) / np.maximum(sizes, 1)[:, None]

    def effects(size: int) -> Array:
        """Return what each of so many stray training sets would add to each sum."""
        counts = [_stray(n, p, size, rng) for n, p in zip(sizes, masses, strict=True)]
        rows, chosen = trainer.train(*counts)
        laws = np.array(list(map(law_of_one_sample, counts, sizes, masses)))
        losses = chosen.T @ np.array([trainer.losses[row] for row in rows])
        more_risk = losses @ masses[1] - risk
        more_training = weights @ (laws * losses).sum(axis=2) - training
        rare = ~np.isin(rows, total.rows[draws >= SELDOM]) @ chosen
        nats = np.minimum(relative_entropy(log(laws), log(masses)[:, None]), most_nats)
        return np.array([more_risk - more_training, more_risk, more_risk, *(rare * nats)])

    largest, probes = np.zeros(5), range(PROBES + repeats // BATCHES)
    for block in blocks(len(probes), 1, trainer.block):
        with suppress(ValueError):  # a model may fail on a set that the run never met
            largest = np.maximum(largest, abs(effects(len(probes[block]))).max(axis=1))
    return EVENTS * largest / repeats


def _stray(n: int, masses: Array, size: int, rng: np.random.Generator) -> Counts:
    """Draw counts with about four times their variance, and rare outcomes more often."""
    return draw(n, rng.dirichlet(n * masses / 3 + (masses > 0) / np.sum(masses > 0), size), rng)
