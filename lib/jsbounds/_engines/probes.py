"""A floor under a simulation's errors, for the hypotheses that it drew seldom or never.

An event that a run has not met may still have a chance of about 2 in its repeats. Training sets
that stray twice as far as real ones show what such an event would do.
"""

import math
from collections import defaultdict
from contextlib import suppress

import numpy as np

from .._measures.distributions import log
from .._numerics.arguments import Array
from .._numerics.grouping import blocks
from ..divergences import relative_entropy
from ..problem import TransferProblem
from .counts import Counts, law_of_one_sample, sample_sizes
from .tallies import Tally, draw
from .trainers import BATCHES, Trainer

PROBES = 16  # and one more batch's worth
EVENTS = 1.5  # the standard error of a count that came out near 0
SELDOM = 3  # a hypothesis with fewer draws than this is rare


def floors(
    problem: TransferProblem,
    trainer: Trainer,
    total: Tally,
    masses: Array,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Return the least standard error that the run can claim, by name."""
    sizes, weights, repeats = (
        sample_sizes(problem),
        [problem.gamma, 1 - problem.gamma],
        total.repeats,
    )
    loss, draws = np.array(trainer.losses)[total.rows], total.sums[0].sum(axis=1)
    risk = draws @ loss @ masses[1] / repeats
    training = np.tensordot(total.sums, loss) @ weights / repeats
    common = total.rows[draws >= SELDOM]

    largest: dict[str, float] = defaultdict(float)
    for block in blocks(PROBES + repeats // BATCHES, 1, trainer.block):
        size = len(range(PROBES + repeats // BATCHES)[block])
        counts = [_stray(n, p, size, rng) for n, p in zip(sizes, masses, strict=True)]
        with suppress(ValueError):  # a model may fail on a set that the run never met
            rows, chosen = trainer.train(*counts)
            laws = np.array(list(map(law_of_one_sample, counts, sizes, masses)))
            losses = chosen.T @ np.array([trainer.losses[row] for row in rows])
            more_risk = losses @ masses[1] - risk
            more_training = weights @ (laws * losses).sum(axis=2) - training
            effects = {
                "gap": more_risk - more_training,
                "risk": more_risk,
                "excess_risk": more_risk,
            }
            rare = ~np.isin(rows, common) @ chosen
            for name, n, law, p in zip(("source", "target"), sizes, laws, masses, strict=True):
                # All n samples together learn at most ln(repeats) from so rare an event.
                nats = relative_entropy(log(law), log(p)).clip(
                    max=math.log(repeats) / max(n, 1)
                )
                effects[f"{name}_information"] = rare * nats
            for name, effect in effects.items():
                largest[name] = max(largest[name], EVENTS * float(abs(effect).max()) / repeats)
    return largest


def _stray(n: int, masses: Array, size: int, rng: np.random.Generator) -> Counts:
    """Draw counts with about four times their variance, and rare outcomes more often."""
    support = masses > 0
    return draw(n, rng.dirichlet(n * masses / 3 + support / support.sum(), size), support, rng)
