"""The gap (4) of each training set that a simulation draws, for its estimated law."""

import numpy as np

from .._numerics.arguments import Array
from ..draws import GAP_ERROR
from ..learners import centred
from .trainers import Plan, Rows, Trainer


class GapRecord:
    """For each repeat: a gap and its round-off, for a hypothesis drawn and on average."""

    def __init__(self, plan: Plan, trainer: Trainer, rng: np.random.Generator) -> None:
        self.plan, self.trainer, self.rng = plan, trainer, rng
        self.blocks: list[Array] = []

    def add(self, rows: Rows, chosen: Array, samples: list[Array]) -> None:
        """Score training sets, given P(W | set) and the law of each domain's samples."""
        gamma, target = self.plan.problem.gamma, self.plan.masses[1]
        loss = centred(np.array([self.trainer.losses[row] for row in rows]), target)
        seen = gamma * samples[0] + (1 - gamma) * samples[1]
        scores = np.array([loss @ (target - seen).T, GAP_ERROR * abs(loss) @ (target + seen).T])
        totals, sets = chosen.cumsum(axis=0), np.arange(chosen.shape[1])
        drawn = (totals > totals[-1] * self.rng.random(len(sets))).argmax(axis=0)
        self.blocks.append(np.array([scores[:, drawn, sets], (chosen * scores).sum(axis=1)]))
