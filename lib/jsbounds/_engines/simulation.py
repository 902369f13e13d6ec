"""A whole simulation: the estimated laws of (W, Z_i), with their errors."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from .._numerics.arguments import labels
from .._numerics.limits import require, require_countable
from ..learners import Laws, Model
from ..problem import Information
from . import jackknife, probes, tallies, trainers
from .counts import sample_sizes
from .rule import checked_learner
from .trainers import Plan

ERRORS = ["gap", "risk", "excess_risk", "source_information", "target_information"]
VISIBLE_BIAS = 0.05  # as a share of the information
NO_INFORMATION = 1e-9  # in a whole domain's samples: below this, a bias is round-off
REPEAT_COST = 10  # operations, at the very least
PROGRESS_DELAY = 2  # seconds before a bar appears


class Simulation(NamedTuple):
    """What the repeats gave, and what the trainer knew without them."""

    laws: Laws
    errors: dict[str, float]
    biases: list[float]  # of the informations, by domain
    loss_limits: tuple[float, ...]
    least_risk: float


def progress_bar(total: int, shown: bool = True) -> Any:
    """Return a bar that appears if the work is long. It is text, so it needs no widgets."""
    from tqdm import tqdm

    return tqdm(total=total, delay=PROGRESS_DELAY, leave=False, disable=not shown)


def simulated(plan: Plan, learner: Any, seed: int, progress: bool) -> Simulation:
    """Train on the plan's training sets."""
    (problem, outcomes, masses, repeats), sizes = plan, sample_sizes(plan.problem)
    require_countable(max(sizes))
    require("so many repeats", "Use fewer repeats.", operations=REPEAT_COST * repeats)
    draws, fits, strays = np.random.default_rng(seed).spawn(3)
    trainer = _trainer(plan, learner, fits)
    with progress_bar(repeats, progress) as bar:
        batches = tallies.batches(plan, trainer, draws, bar.update)

    total, loss = tallies.Tally.of(batches), np.array(trainer.losses)
    hypotheses, least_risk = labels(trainer.hypotheses), trainer.least_risk
    rows = np.argsort(hypotheses) if learner is None else total.rows
    laws = Laws(hypotheses[rows], labels(outcomes), loss[rows], *total.sums[:, rows] / repeats)

    errors = jackknife.linear_errors(batches, loss, masses[1], problem.gamma, least_risk)
    biases = []
    for domain, n in enumerate(sizes):
        error, bias = jackknife.information_errors(batches, total, domain) if n else (0, 0)
        errors.append(np.hypot(error, bias))
        biases.append(bias if bias * n > NO_INFORMATION else 0)
    floored = np.maximum(errors, probes.floors(plan, trainer, total, strays)).tolist()
    by_name = dict(zip(ERRORS, floored, strict=True))
    return Simulation(laws, by_name, biases, trainer.loss_limits, least_risk)


def _trainer(plan: Plan, learner: Any, rng: np.random.Generator) -> trainers.Trainer:
    if learner is not None and not isinstance(learner, Model):
        return trainers.by_rule(plan, checked_learner(learner))
    trainers.require_tables(trainers.MIN_BLOCK, trainers.MIN_BLOCK, len(plan.outcomes))
    if learner is None:
        return trainers.by_mean(plan)
    from .fits import by_model  # loads scikit-learn

    return by_model(plan, learner, rng)


def warn_of_bias(run: Simulation, information: Information, repeats: int) -> None:
    """Say so if either information is visibly too high."""
    both = zip(run.biases, (information.source, information.target), strict=True)
    shares = [bias / nats for bias, nats in both if bias]
    if (share := max(shares, default=0)) > VISIBLE_BIAS:
        warnings.warn(
            f"the estimated information is biased upwards, by up to about {share:.0%} of "
            f"its value, because hypotheses seldom repeat: {len(run.laws.hypotheses):,} "
            f"in {repeats:,} repeats. Use more repeats, or fewer outcomes (round_to in "
            "read_domains) or hypotheses.",
            stacklevel=4,
        )
