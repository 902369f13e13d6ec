"""A whole simulation: the estimated laws of (W, Z_i), with their errors."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from .._numerics.arguments import Array, labels
from .._numerics.limits import require, require_countable
from ..learners import Laws, Model
from ..problem import Information, TransferProblem
from . import jackknife, probes, tallies, trainers
from .counts import sample_sizes
from .rule import checked_learner

VISIBLE_BIAS = 0.05  # as a share of the information
NO_INFORMATION = 1e-9  # in a whole domain's samples: below this, a bias is round-off
REPEAT_COST = 10  # operations, at the very least
PROGRESS_DELAY = 2  # seconds before a bar appears


class Simulation(NamedTuple):
    """What the repeats gave, and what the trainer knew without them."""

    laws: Laws
    errors: dict[str, float]
    biases: dict[str, float]  # of the informations, by domain
    loss_limits: tuple[float, ...]
    least_risk: float


def progress_bar(total: int, shown: bool = True) -> Any:
    """Return a bar that appears if the work is long. It is text, so it needs no widgets."""
    from tqdm import tqdm

    return tqdm(total=total, delay=PROGRESS_DELAY, leave=False, disable=not shown)


def simulated(
    problem: TransferProblem,
    learner: Any,
    listed: tuple[list[Any], Array, Array],
    repeats: int,
    seed: int,
    progress: bool,
) -> Simulation:
    """Train on so many training sets. `listed` has the outcomes, P and P′."""
    outcomes, masses, sizes = listed[0], np.array(listed[1:]), sample_sizes(problem)
    require_countable(max(sizes))
    require("so many repeats", "Use fewer repeats.", operations=REPEAT_COST * repeats)
    draws, fits, far_draws = np.random.default_rng(seed).spawn(3)
    trainer = _trainer(problem, learner, outcomes, masses, repeats, fits)
    with progress_bar(repeats, progress) as bar:
        batches = tallies.batches(trainer, sizes, masses, repeats, draws, bar.update)

    total, loss = tallies.Tally.of(batches), np.array(trainer.losses)
    hypotheses = labels(trainer.hypotheses)
    rows = np.argsort(hypotheses) if learner is None else total.rows
    laws = Laws(hypotheses[rows], labels(outcomes), loss[rows], *total.sums[:, rows] / repeats)
    errors = jackknife.linear_errors(
        batches, loss, masses[1], problem.gamma, trainer.least_risk
    )
    biases = {}
    for domain, (name, n) in enumerate(zip(("source", "target"), sizes, strict=True)):
        error, bias = jackknife.information_errors(batches, total, domain) if n else (0, 0)
        errors[f"{name}_information"] = float(np.hypot(error, bias))
        biases[name] = bias if bias * n > NO_INFORMATION else 0
    floors = probes.floors(problem, trainer, total, masses, far_draws)
    errors = {name: max(error, floors[name]) for name, error in errors.items()}
    return Simulation(laws, errors, biases, trainer.loss_limits, trainer.least_risk)


def _trainer(
    problem: TransferProblem,
    learner: Any,
    outcomes: list[Any],
    masses: Array,
    repeats: int,
    rng: Any,
) -> trainers.Trainer:
    if learner is not None and not isinstance(learner, Model):
        return trainers.by_rule(problem, checked_learner(learner), outcomes)
    trainers.require_tables(trainers.MIN_BLOCK, trainers.MIN_BLOCK, len(outcomes))
    if learner is None:
        return trainers.by_mean(problem, outcomes, masses, repeats)
    from .fits import by_model  # loads scikit-learn

    return by_model(problem, learner, outcomes, repeats, rng)


def warn_of_bias(run: Simulation, information: Information, repeats: int) -> None:
    """Say so if either information is visibly too high."""
    shares = [bias / getattr(information, name) for name, bias in run.biases.items() if bias]
    if (share := max(shares, default=0)) > VISIBLE_BIAS:
        warnings.warn(
            f"the estimated information is biased upwards, by up to about {share:.0%} of "
            f"its value, because hypotheses seldom repeat: {len(run.laws.hypotheses):,} "
            f"in {repeats:,} repeats. Use more repeats, or fewer outcomes (round_to in "
            "read_domains) or hypotheses.",
            stacklevel=4,
        )
