"""Sums over count vectors that are drawn, where enumeration would list them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .._exact.counts import draw_sets, law_of_one_sample
from .._numerics.arguments import Array
from .trainers import BATCHES, Plan, Rows, Trainer, require_tables

# It is told the hypotheses of some training sets, their chances, and the law of each Z_i.
Watcher = Callable[[Rows, Array, list[Array]], None]


@dataclass(frozen=True)
class Tally:
    """Sums over training sets of P(W = w, Z_i = z | counts), on the rows of hypotheses met."""

    repeats: int
    rows: Rows
    sums: Array  # indexed by domain, place in `rows` and outcome

    @classmethod
    def of(cls, parts: Sequence["Tally"]) -> "Tally":
        """Add tallies up."""
        rows = np.unique(np.concatenate([part.rows for part in parts]))
        sums = np.zeros((2, len(rows), parts[0].sums.shape[2]))
        for part in parts:
            sums[:, rows.searchsorted(part.rows)] += part.sums
        return cls(sum(part.repeats for part in parts), rows, sums)


def batches(
    plan: Plan, trainer: Trainer, rng: np.random.Generator, watch: Watcher
) -> list[Tally]:
    """Train on so many training sets, in batches of nearly equal size. Report each block."""
    sizes, masses = trainer.sizes, plan.masses

    def block(size: int) -> Tally:
        counts = draw_sets(sizes, masses, size, rng)
        rows, chosen = trainer.train(*counts)
        given = list(map(law_of_one_sample, counts, sizes, masses))
        watch(rows, chosen, given)
        return Tally(size, rows, np.array([chosen @ law for law in given]))

    def batch(size: int) -> Tally:
        tally = block(min(size, trainer.block))
        while True:
            require_tables(len(trainer.hypotheses), len(tally.rows), masses.shape[1])
            if tally.repeats == size:
                return tally
            tally = Tally.of([tally, block(min(size - tally.repeats, trainer.block))])

    return [batch(len(range(k, plan.repeats, BATCHES))) for k in range(BATCHES)[: plan.repeats]]
