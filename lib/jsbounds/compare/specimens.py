"""The small problems that `worst_case` tries, as points of a unit cube and as code."""

from typing import NamedTuple

import numpy as np

from .._numerics.arguments import Array
from ..learners import Gibbs
from ..problem import TransferProblem

DECIMALS = 6  # of a coordinate, since `analyze` is quick to read short decimals as fractions
TILT = 8  # a mass is proportional to exp(TILT × its coordinate)
COLDEST, HOTTEST = 1000, 0.03  # the range of the inverse temperature
SPREADS = (0.03, 0.1, 0.4)  # of random starts around the centre of the cube


class Specimen(NamedTuple):
    """A problem and a Gibbs learner, in plain numbers. Outcomes count from 0."""

    source: list[float]
    target: list[float]
    n_source: int
    n_target: int
    gamma: float
    table: list[list[float]]
    inverse_temperature: float

    def problem(self) -> TransferProblem:
        """Build the problem."""
        domains = dict(enumerate(self.source)), dict(enumerate(self.target))
        return TransferProblem(
            *domains, self.n_source, n_target=self.n_target, gamma=self.gamma
        )

    def learner(self) -> Gibbs:
        """Build the learner."""
        return Gibbs(range(len(self.table)), self.loss, self.inverse_temperature)

    def loss(self, w: int, z: int) -> float:
        """Look up l(w, z)."""
        return self.table[w][z]

    def code(self) -> str:
        """Return Python that builds both, and analyses them."""
        return CODE.format(
            self,
            source=dict(enumerate(self.source)),
            target=dict(enumerate(self.target)),
            hypotheses=len(self.table),
        )

    def stretched(self) -> "Specimen":
        """Return the same learner with losses that run from 0 to 1."""
        span = float(np.ptp(self.table)) or 1
        return self._replace(
            table=(np.subtract(self.table, np.min(self.table)) / span).tolist(),
            inverse_temperature=self.inverse_temperature * span,
        )

    def rounded(self, decimals: int) -> "Specimen":
        """Return a neighbour in short decimals."""
        return self._replace(
            source=_rounded_masses(self.source, decimals),
            target=_rounded_masses(self.target, decimals),
            gamma=round(self.gamma, decimals),
            table=np.round(self.table, decimals).tolist(),
            inverse_temperature=float(f"{self.inverse_temperature:.{decimals}g}"),
        )


CODE = """\
import jsbounds as jb

problem = jb.TransferProblem(
    source={source},
    target={target},
    n_source={0.n_source}, n_target={0.n_target}, gamma={0.gamma},
)
table = {0.table}  # l(w, z)
learner = jb.Gibbs(range({hypotheses}), lambda w, z: table[w][z], {0.inverse_temperature})
analysis = jb.analyze(problem, learner)
print(analysis.gap)"""


def _rounded_masses(masses: list[float], decimals: int) -> list[float]:
    """Round the masses, keep their support, and let the largest make up the sum."""
    short = [max(round(mass, decimals), 10**-decimals) if mass else 0.0 for mass in masses]
    short[np.argmax(masses)] += 1 - sum(short)
    return [round(mass, decimals) for mass in short]


class Shape(NamedTuple):
    """What stays fixed during one climb. Masses, losses and the temperature are free."""

    outcomes: int
    hypotheses: int
    n_source: int = 1
    n_target: int = 1
    gamma: float | None = 1.0  # None leaves it free
    shift: str = "any"  # or "none", or "support": each domain lacks one outcome
    rare: bool = False  # start from learners that memorise a rare outcome

    @property
    def _sizes(self) -> list[int]:
        """How many coordinates set the table, P, P′, γ and the temperature."""
        k, h = self.outcomes, self.hypotheses
        return [h * k, k, k * (self.shift != "none"), self.gamma is None, h > 1]

    def random_point(self, rng: np.random.Generator) -> Array:
        """Draw a start. Most have losses of 0 or 1, which tend to attain a bound."""
        point = rng.normal(0.5, rng.choice(SPREADS), sum(self._sizes))
        table = rng.random(self._sizes[0])
        zero_one = 1 - np.eye(self.hypotheses, self.outcomes).ravel()
        point[: table.size] = rng.choice([table, table.round(), zero_one])
        if self.hypotheses > 1:
            point[-1] = rng.random()
        if self.rare:
            # Hypothesis 1 is slightly worse on outcome 0, and has no loss on outcome 1.
            point[: table.size + 2] = [1 - table[0] / 20, 1, 1, 0, 1, table[1] / 2]
        return point.clip(0, 1)

    def specimen(self, point: Array) -> Specimen:
        """Read a point of the unit cube."""
        parts = np.split(point.round(DECIMALS), np.cumsum(self._sizes)[:-1])
        table, source, target, gamma, cold = parts
        weights = np.exp(TILT * np.array([source, target if target.size else source]))
        if self.shift == "support":
            weights[0, -1] = weights[1, 0] = 0
        p, q = (weights / weights.sum(axis=1, keepdims=True)).tolist()
        return Specimen(
            p,
            q,
            self.n_source,
            self.n_target,
            gamma.item() if self.gamma is None else self.gamma,
            table.reshape(self.hypotheses, -1).tolist(),
            HOTTEST * (COLDEST / HOTTEST) ** cold.item() if cold.size else 0.0,
        )


# One effect at a time comes first: a pure shift that attains a bound would hide a weak term
# for the information. The later shapes mix the effects, and vary sizes and supports.
SHAPES = [
    Shape(2, 1),
    Shape(2, 2, shift="none"),
    Shape(2, 2, gamma=0.0, shift="none"),
    Shape(2, 2, shift="none", rare=True),
    Shape(2, 2),
    Shape(2, 2, gamma=None),
    Shape(3, 1, n_source=30, n_target=0),
    Shape(2, 2, n_source=9, n_target=0, shift="none"),
    Shape(2, 2, n_source=3, n_target=5, gamma=None),
    Shape(3, 2, gamma=None, shift="support"),
    Shape(3, 3, n_target=0, shift="none"),
]
