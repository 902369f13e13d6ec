"""The small problems that `worst_case` tries, as points of a unit cube and as code."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from .._numerics.arguments import Array
from ..learners import EWRM, Gibbs
from ..problem import TransferProblem

DECIMALS = 6  # of a coordinate, since `analyze` is quick to read short decimals as fractions
TILT = 8  # a mass is proportional to exp(TILT × its coordinate)
COLDEST, HOTTEST = 1000, 0.03  # the range of the inverse temperature
MANY = 100_000  # samples, at which a bound that falls too fast shows
SPREADS = (0.03, 0.1, 0.4)  # of random starts around the centre of the cube


class Specimen(NamedTuple):
    """A problem and its learner, in plain numbers. Outcomes count from 0."""

    source: list[float]
    target: list[float]
    n_source: int
    n_target: int
    gamma: float
    table: list[list[float]]
    inverse_temperature: float  # of a Gibbs learner, or infinite for EWRM

    def problem(self) -> TransferProblem:
        """Build the problem."""
        domains = dict(enumerate(self.source)), dict(enumerate(self.target))
        return TransferProblem(
            *domains, self.n_source, n_target=self.n_target, gamma=self.gamma
        )

    def learner(self) -> EWRM | Gibbs:
        """Build the learner."""
        given, tau = (range(len(self.table)), self.loss), self.inverse_temperature
        return Gibbs(*given, tau) if tau < math.inf else EWRM(*given)

    def loss(self, w: int, z: int) -> float:
        """Look up l(w, z)."""
        return self.table[w][z]

    def code(self, printed: str) -> str:
        """Return Python that builds both, analyses them and prints an expression."""
        tau = self.inverse_temperature
        given = f"range({len(self.table)}), lambda w, z: table[w][z]"
        return CODE.format(
            self,
            source=dict(enumerate(self.source)),
            target=dict(enumerate(self.target)),
            learner=f"Gibbs({given}, {tau})" if tau < math.inf else f"EWRM({given})",
            printed=printed,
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
learner = jb.{learner}
analysis = jb.analyze(problem, learner)
print({printed})"""


def _rounded_masses(masses: list[float], decimals: int) -> list[float]:
    """Round the masses, keep their support, and let the largest make up the sum."""
    short = [max(round(mass, decimals), 10**-decimals) if mass else 0.0 for mass in masses]
    short[np.argmax(masses)] += 1 - sum(short)
    has_room = round(short[np.argmax(masses)], decimals) > 0  # many outcomes need more decimals
    return [round(mass, decimals) for mass in short] if has_room else masses


class Shape(NamedTuple):
    """What stays fixed during one climb. Masses, losses and the temperature are free."""

    outcomes: int
    hypotheses: int
    n_source: int = 1
    n_target: int = 1
    gamma: float | None = 1.0  # None leaves it free
    shift: str = "any"  # or "none", or "support": each domain lacks one outcome
    rare: bool = False  # start from learners that memorise a rare outcome
    copies: int = 1  # of each outcome. With several, the table is one of `_table`'s two kinds
    memory: int = 0  # how many outcomes a hypothesis names, if the learner memorises
    ewrm: bool = False  # in place of Gibbs learners

    @property
    def kind(self) -> str:
        """What a verdict calls this shape."""
        samples = max(self.n_source, self.n_target)
        if self.copies > 1:
            return "memorisers" if self.memory else "the learners that attain the sharp bound"
        return f"{samples:,} samples" if samples > 100 else "some small tables"

    def variants(self, with_ewrm: bool) -> list["Shape"]:
        """Return this shape, and then its like with EWRM, no target sample or no shift."""
        own = [self, self._replace(ewrm=True)] if with_ewrm else [self]
        own += [shape._replace(n_target=0, gamma=1.0) for shape in own if shape.gamma != 0]
        return list(dict.fromkeys([*own, *(shape._replace(shift="none") for shape in own)]))

    @property
    def _dimensions(self) -> dict[str, int]:
        """How many coordinates set each part of a specimen."""
        return {
            "table": self.outcomes * (self.hypotheses if self.copies == 1 else 1),
            "source": self.outcomes,
            "target": 0 if self.shift == "none" else self.outcomes,
            "gamma": 1 if self.gamma is None else 0,
            "cold": 0 if self.hypotheses == 1 or self.ewrm else 1,
        }

    @property
    def _zoom(self) -> float:
        """How far masses and losses may differ. With n samples, 1/√n is hard to tell."""
        samples = max(self.n_source, self.n_target)
        return samples**-0.5 if samples >= MANY else 1

    @property
    def _zero_one(self) -> Array:
        """The 0-1 loss, as coordinates."""
        losses = 1 - np.eye(self.hypotheses, self.outcomes)
        return losses.ravel()[: self._dimensions["table"]]

    def _parts(self, point: Array) -> dict[str, Array]:
        """Return views of a point's coordinates, by name."""
        cuts = np.cumsum(list(self._dimensions.values()))[:-1]
        return dict(zip(self._dimensions, np.split(point, cuts), strict=True))

    def random_point(self, rng: np.random.Generator) -> Array:
        """Draw a start. Most have losses of 0 or 1, which tend to attain a bound."""
        point = rng.normal(0.5, rng.choice(SPREADS), sum(self._dimensions.values()))
        parts = self._parts(point)
        table = rng.random(len(parts["table"]))
        parts["table"][:] = rng.choice([table, table.round(), self._zero_one])
        parts["cold"][:] = rng.random(len(parts["cold"]))
        if self.rare:
            # Hypothesis 1 is slightly worse on outcome 0, and has no loss on the rare one.
            parts["table"][:] = [1 - table[0] / 20, 1, 1, 0]
            parts["source"][:] = [1, table[1] / 2]
        return point.clip(0, 1)

    def specimen(self, point: Array) -> Specimen:
        """Read a point of the unit cube."""
        parts = self._parts(point.round(DECIMALS))
        source, target = self._masses(parts["source"], parts["target"]).tolist()
        gamma = parts["gamma"].item() if self.gamma is None else self.gamma
        tau = math.inf if self.ewrm else 0.0
        if parts["cold"].size:
            tau = HOTTEST * (COLDEST / HOTTEST) ** parts["cold"].item() / self._zoom
        table = self._table(parts["table"]).astype(float).tolist()
        return Specimen(source, target, self.n_source, self.n_target, gamma, table, tau)

    def _masses(self, source: Array, target: Array) -> Array:
        """Return the rows P and P′."""
        weights = np.exp(
            TILT * self._zoom * np.array([source, target if target.size else source])
        )
        if self.shift == "support":
            weights[0, -1] = weights[1, 0] = 0
        weights = weights.repeat(self.copies, axis=1)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def _table(self, coordinates: Array) -> Array:
        """Return l(w, z), with a row for each hypothesis."""
        u = np.arange(self.copies)
        if self.memory:  # a hypothesis has no loss on the outcomes that it names
            return np.array([~np.isin(u, w) for w in itertools.combinations(u, self.memory)])
        if self.copies > 1:  # the losses that attain the sharp bound, with these means f(z)
            turns = (u[:, None] - u) % self.copies
            return np.hstack([turns < round(self.copies * f) for f in coordinates])
        losses = self._zoom * coordinates + (1 - self._zoom) * self._zero_one
        return losses.round(DECIMALS).reshape(self.hypotheses, -1)


# One effect at a time comes first: a pure shift that attains a bound would hide a weak term
# for the information. The later shapes mix the effects, and vary sizes and supports. The last
# have many outcomes, much information, and many samples. A tail has few values, so each size of
# memoriser reaches past a bound only for some δ.
MIXED = Shape(2, 2, gamma=None)
SURE = Shape(2, 2, n_source=201, n_target=0)
SHAPES = [
    Shape(2, 1),
    Shape(2, 2, shift="none"),
    Shape(2, 2, gamma=0.0, shift="none"),
    Shape(2, 2, shift="none", rare=True),
    Shape(2, 2),
    MIXED,
    Shape(1, 10, n_source=5, shift="none", copies=5, memory=2),
    Shape(3, 1, n_source=30, n_target=0),
    Shape(2, 2, n_source=9, n_target=0, shift="none"),
    Shape(2, 2, n_source=3, n_target=5, gamma=None),
    Shape(3, 2, gamma=None, shift="support"),
    Shape(3, 3, n_target=0, shift="none"),
    Shape(6, 1),
    Shape(2, 8, copies=8),
    Shape(1, 16, shift="none", copies=16, memory=1),
    Shape(1, 28, n_source=2, shift="none", copies=8, memory=2),
    Shape(1, 28, n_target=2, gamma=0.0, shift="none", copies=8, memory=2),
    Shape(1, 84, n_source=3, shift="none", copies=9, memory=3),
    Shape(1, 21, n_source=4, shift="none", copies=7, memory=2),
    Shape(1, 15, n_source=6, shift="none", copies=6, memory=2),
    Shape(1, 21, n_source=7, shift="none", copies=7, memory=2),
    SURE,
    Shape(2, 2, n_source=MANY, n_target=0),
    Shape(2, 2, n_target=MANY, gamma=0.0, shift="none"),
]


def _as_ewrm(*shapes: Shape) -> list[Shape]:
    return [shape._replace(ewrm=True) for shape in dict.fromkeys(shapes)]


# EWRM goes wrong when many samples make it sure of the source's best, so that comes first.
LEARNERS = {
    "any": [*SHAPES, *_as_ewrm(SURE, MIXED)],
    "gibbs": SHAPES,
    "ewrm": _as_ewrm(SURE, *SHAPES),
}
