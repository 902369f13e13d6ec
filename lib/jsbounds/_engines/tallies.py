"""Sums over count vectors that are drawn, where enumeration would list them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._numerics.arguments import Array
from .counts import Counts, law_of_one_sample
from .trainers import BATCHES, Rows, Trainer, require_tables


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
    trainer: Trainer,
    sizes: list[int],
    masses: Array,
    repeats: int,
    rng: np.random.Generator,
    advance: Callable[[int], object],
) -> list[Tally]:
    """Train on so many training sets, in batches of nearly equal size. Report each advance."""

    def block(size: int) -> Tally:
        counts = [
            draw(n, np.broadcast_to(p, (size, len(p))), p > 0, rng)
            for n, p in zip(sizes, masses, strict=True)
        ]
        rows, chosen = trainer.train(*counts)
        advance(size)
        given = map(law_of_one_sample, counts, sizes, masses)
        return Tally(size, rows, np.array([chosen @ law for law in given]))

    def batch(size: int) -> Tally:
        tally = block(min(size, trainer.block))
        while True:
            require_tables(len(trainer.hypotheses), len(tally.rows), masses.shape[1])
            if tally.repeats == size:
                return tally
            tally = Tally.of([tally, block(min(size - tally.repeats, trainer.block))])

    return [
        batch(len(range(first, repeats, BATCHES))) for first in range(min(BATCHES, repeats))
    ]


def draw(n: int, masses: Array, support: Any, rng: np.random.Generator) -> Counts:
    """Draw for each row of masses, on the support: the last outcome gets their round-off."""
    counts = np.zeros(masses.shape, dtype=np.int64)
    counts[:, support] = rng.multinomial(n, masses[:, support])
    return counts
