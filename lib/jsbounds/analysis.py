"""A learner on a problem: its gap (4), risk (1), excess risk (11) and information."""

import math
from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from ._exact import mean, moments
from ._exact.counts import sample_sizes
from ._exact.enumeration import Enumeration
from ._exact.lattice import Integers
from ._exact.mean_sets import MeanSets
from ._exact.rule import checked_learner
from ._measures.distributions import align, can_be_listed, finite
from ._numerics.arguments import Array, instance, whole
from ._numerics.limits import NotApplicableError, UnresolvedError
from ._simulation.simulation import simulated
from ._simulation.trainers import Plan
from .divergences import entropy, mutual_information
from .draws import Draws, GapLaw
from .learners import Algorithm, Laws, Learner, Model, centred
from .problem import Information, TransferProblem

LAWS_ERROR = 1e-12  # the round-off of a mean under the laws, as a share of its terms
VARIANCE_ERROR = 1e-15  # and that of a domain's variance


class Analysis:
    """What `analyze` and `simulate` return. Results are read-only, and computed when used."""

    #: Whether the results come from `simulate`, and so are not exact.
    estimated = False
    #: The number of training sets that `simulate` drew, or None.
    repeats: int | None = None
    _problem: TransferProblem
    _learner: Any
    _progress: bool

    def __init__(
        self, problem: TransferProblem, learner: Any = None, progress: bool = False
    ) -> None:
        instance("problem", problem, TransferProblem)
        instance("progress", progress, bool)
        vars(self).update(_problem=problem, _learner=learner, _progress=progress)

    def __repr__(self) -> str:
        return f"<{'Estimated analysis' if self.estimated else 'Analysis'} of {self.problem}>"

    def __setattr__(self, name: str, value: Any) -> None:
        if hasattr(Analysis, name):
            raise AttributeError(f"{name} is read-only, since other results are built on it")
        vars(self)[name] = value

    @property
    def problem(self) -> TransferProblem:
        """The problem that was analysed."""
        return self._problem

    @property
    def learner(self) -> Any:
        """The learner that was analysed, or None for the weighted mean (15)."""
        return self._learner

    @cached_property
    def _listed(self) -> tuple[list[Any], Array, Array]:
        """The outcomes, P and P′."""
        return align(
            finite("source", self.problem.source), finite("target", self.problem.target)
        )

    @cached_property
    def _engine(self) -> Any:
        given = self.problem, self.learner, self._listed[0], self.masses
        return Enumeration(*given, self._progress)

    @property
    def masses(self) -> Array:
        """The rows P and P′, on the outcomes in the order of `laws`."""
        return np.array(self._listed[1:])

    @cached_property
    def laws(self) -> Laws:
        """The joint laws of (W, Z_i) for a source and a target sample, as `Laws`."""
        laws: Laws = self._engine.laws()
        return laws

    @cached_property
    def loss_bounds(self) -> tuple[float, float]:
        """The least and the greatest loss. A listed outcome counts even at mass 0."""
        return float(self.laws.loss.min()), float(self.laws.loss.max())

    @cached_property
    def _centred(self) -> Array:
        return centred(self.laws.loss, self.masses[1])

    @property
    def _regrets(self) -> Array:
        """The losses less those of a typical hypothesis."""
        return centred(self.laws.loss.T, self.laws.p_w).T

    @property
    def _scored_laws(self) -> tuple[Array, Array]:
        """The laws of W with a new sample, as in (1), and with its own, as in (2)."""
        laws, gamma = self.laws, self.problem.gamma
        training = gamma * laws.source + (1 - gamma) * laws.target
        return np.outer(laws.p_w, self.masses[1]), training

    @cached_property
    def gap(self) -> float:
        """The average of the transfer generalization gap (4)."""
        fresh, training = self._scored_laws
        return float(np.sum((fresh - training) * self._centred))

    @cached_property
    def round_off(self) -> Mapping[str, float]:
        """How far round-off may move ``gap`` and ``excess_risk``, by name."""
        p_w, sizes = self.laws.p_w, abs(self._regrets) @ self.masses[1]
        best = (self._regrets @ self.masses[1]).argmin()
        return {  # a loss counts as often as it occurs
            "gap": LAWS_ERROR * float(np.sum(np.add(*self._scored_laws) * abs(self._centred))),
            "excess_risk": LAWS_ERROR * float(p_w @ sizes + sizes[best]),
        }

    @cached_property
    def risk(self) -> float:
        """The average population loss (1) on the target."""
        return float(self.laws.p_w @ self.laws.loss @ self.masses[1])

    @cached_property
    def excess_risk(self) -> float:
        """The average transfer excess risk (11)."""
        risks = self._regrets @ self.masses[1]
        return float(self.laws.p_w @ (risks - risks.min()))

    @cached_property
    def largest_shift(self) -> float:
        """The most that a hypothesis's mean loss rises from the source to the target.

        It runs over the whole class, or over all values that the weighted mean can take. A
        `Model`'s class is unknown, so the loss's range times the total variation stands in.
        """
        source, target = self.masses
        return float((self._centred @ (target - source)).max())

    @cached_property
    def n_hypotheses(self) -> float:
        """The size of that class.

        For a `Model`, the ways to predict a class for each outcome stand in. A regressor has
        infinitely many.
        """
        return len(self.laws.hypotheses)

    @cached_property
    def information(self) -> Information:
        """I(W;Z_i) in nats. It is 0 for samples that the learner does not see."""
        n_source, n_target = sample_sizes(self.problem, self.learner)
        return Information(
            _information(self.laws.source) if n_source else 0,
            target=_information(self.laws.target) if n_target else 0,
        )

    @cached_property
    def total_information(self) -> float:
        """I(W; Z^M) in nats, for the whole training set. An estimate has none."""
        return float(self._engine.total_information(self.laws.p_w))

    @cached_property
    def draws(self) -> Draws:
        """The law of (training set, W), as `Draws`. An estimate has none."""
        draws: Draws = self._engine.draws()
        return draws

    @cached_property
    def gap_law(self) -> GapLaw:
        """The law of the gap (4), as a `GapLaw`."""
        return GapLaw.of(self.draws.gap, self.draws.mass, self.draws.round_off)

    @cached_property
    def averaged_gap_law(self) -> GapLaw:
        """That of the gap averaged over each training set's posterior, as in PAC-Bayes."""
        gaps, round_off = map(self.draws.averaged, (self.draws.gap, self.draws.round_off))
        return GapLaw.of(gaps, self.draws.mass, round_off)

    @cached_property
    def caps(self) -> Array:
        """The largest P(w | training set), for each row of `laws`. An estimate has none."""
        caps: Array = self._engine.caps()
        return np.broadcast_to(caps, caps.shape)

    @cached_property
    def maximal_leakage(self) -> float:
        """The logarithm of the sum of all caps. For an estimate, a cap of 1 stands in."""
        return math.log(self.caps.sum())

    @property
    def standard_errors(self) -> Mapping[str, float]:
        """The errors of estimated results, by name. An exact analysis has none.

        The keys are ``gap``, ``risk``, ``excess_risk``, ``source_information`` and
        ``target_information``. The last two include the information's bias, and one is
        infinite where `information` is refused.
        """
        return {}


def _information(joint: Array) -> float:
    masses = joint.sum(axis=0)
    seen = masses > 0
    return mutual_information((joint[:, seen] / masses[seen]).T, masses[seen])


class _MeanAnalysis(Analysis):
    """The weighted mean (15). Its gap and risks need only two moments of each domain."""

    @cached_property
    def _is_finite(self) -> bool:
        return can_be_listed(self.problem.source) and can_be_listed(self.problem.target)

    @cached_property
    def _points(self) -> Array:
        """The outcomes, measured from the source's mode."""
        return moments.from_mode(self.masses[0], self._listed[0])

    @cached_property
    def _moments(self) -> tuple[float, float, float]:
        """μs − μt, νs and νt."""
        if self._is_finite:
            return moments.on_outcomes(self._points, *self.masses)
        return moments.of_laws(self.problem)

    @cached_property
    def _engine(self) -> list[mean.Domain]:
        mean.require_few_outcomes(self.problem, self.masses)
        return mean.domains(self.problem, self._listed[0], self.masses)

    @property
    def masses(self) -> Array:
        if not self._is_finite:
            raise NotApplicableError("needs finite domains")
        return super().masses

    @cached_property
    def _lattice(self) -> tuple[Integers, Laws]:
        source, target = self._engine
        return mean.laws(source, target, self._listed[0])

    @cached_property
    def laws(self) -> Laws:
        return self._lattice[1]

    @cached_property
    def _sets(self) -> MeanSets:
        return MeanSets(self.problem, self._points, self.masses)

    @cached_property
    def draws(self) -> Draws:
        return self._sets.draws(self._engine, self._lattice[0])

    @cached_property
    def gap_law(self) -> GapLaw:
        return GapLaw.of(self._sets.gap, self._sets.mass, self._sets.round_off)

    # The training set decides W, which settles the next four.
    @cached_property
    def averaged_gap_law(self) -> GapLaw:
        return self.gap_law

    @cached_property
    def total_information(self) -> float:
        return entropy(self.laws.p_w)

    @cached_property
    def caps(self) -> Array:
        return np.broadcast_to(1.0, len(self.laws.loss))

    @cached_property
    def maximal_leakage(self) -> float:
        return math.log(self.n_hypotheses)

    @cached_property
    def loss_bounds(self) -> tuple[float, float]:
        return 0.0, moments.width(self.problem) ** 2

    @property
    def _variance_of_w(self) -> float:
        problem, (_, nu_s, nu_t) = self.problem, self._moments
        gamma, n_s, n_t = problem.gamma, problem.n_source, max(problem.n_target, 1)
        return gamma**2 * nu_s / n_s + (1 - gamma) ** 2 * nu_t / n_t

    @cached_property
    def gap(self) -> float:
        """Eq. (16), with its terms collected so that large means do not cancel."""
        gamma, (shift, nu_s, nu_t) = self.problem.gamma, self._moments
        bias = gamma * (2 * gamma - 1) * shift**2
        return 2 * self._variance_of_w + bias + gamma * (nu_t - nu_s)

    @cached_property
    def risk(self) -> float:
        return self.excess_risk + self._moments[2]

    @cached_property
    def excess_risk(self) -> float:
        return self._variance_of_w + self.problem.gamma**2 * self._moments[0] ** 2

    @cached_property
    def round_off(self) -> Mapping[str, float]:
        gamma, (shift, nu_s, nu_t) = self.problem.gamma, self._moments
        terms = self._variance_of_w + gamma * shift**2
        in_gap = LAWS_ERROR * terms + VARIANCE_ERROR * gamma * (nu_s + nu_t)
        return {"gap": in_gap, "excess_risk": LAWS_ERROR * self.excess_risk}

    @cached_property
    def largest_shift(self) -> float:
        """The rise is linear in w, so it is largest at an end."""
        z, (source, target), gamma = self._points, self.masses, self.problem.gamma
        ends = [gamma * f(z[source > 0]) + (1 - gamma) * f(z[target > 0]) for f in (min, max)]
        return max(float((w - z) ** 2 @ (target - source)) for w in ends)

    @cached_property
    def n_hypotheses(self) -> float:
        return mean.n_values(*self._engine)

    @cached_property
    def information(self) -> Information:
        if not self._is_finite:
            return moments.normal_information(self.problem, *self._moments[1:])
        source, target = self._engine
        mean.require_information(source, target)
        mean.require_information(target, source)
        return Information(
            mean.information(source, target), target=mean.information(target, source)
        )


class _Estimate(Analysis):
    """Everything follows from the estimated laws, as it does from exact ones."""

    estimated = True

    def __init__(
        self, problem: TransferProblem, learner: Any, repeats: int, seed: int, progress: bool
    ) -> None:
        super().__init__(problem, learner, progress)
        plan = Plan(problem, self._listed[0], self.masses, repeats)
        vars(self).update(repeats=repeats)
        self._run = partial(simulated, plan, learner, seed, progress)
        # A quick learner is run again if its law is asked for. A slow one keeps its gaps.
        is_slow = not isinstance(learner, Learner)
        self._laws, self._errors, self._known, self._gaps = self._run(keep_gaps=is_slow)

    @cached_property
    def _engine(self) -> Any:
        raise UnresolvedError(
            "a simulation has no draws, caps or total information: use analyze"
        )

    def _law(self, *, averaged: bool) -> GapLaw:
        if self._gaps is None:
            self._gaps = self._run(keep_gaps=True).gaps
        assert self._gaps is not None
        gaps, round_off = self._gaps[int(averaged)]
        return GapLaw.of(gaps, np.full(len(gaps), 1 / len(gaps)), round_off, self.repeats)

    @cached_property
    def gap_law(self) -> GapLaw:
        return self._law(averaged=False)

    @cached_property
    def averaged_gap_law(self) -> GapLaw:
        if isinstance(self.learner, Model):
            raise NotApplicableError(
                "a Model is fitted once to a set, so it shows no posterior"
            )
        return self._law(averaged=True)

    @cached_property
    def maximal_leakage(self) -> float:
        return math.log(self.n_hypotheses)

    @cached_property
    def information(self) -> Information:
        if np.inf in self._errors.values():
            raise UnresolvedError(
                f"{self.repeats:,} repeats cannot resolve the information. Use more, or fewer "
                "outcomes (round_to in read_domains) or hypotheses"
            )
        return super().information

    @cached_property
    def laws(self) -> Laws:
        return self._laws

    @cached_property
    def loss_bounds(self) -> tuple[float, float]:
        ends = (*super().loss_bounds, *self._known.loss_limits)
        return float(min(ends)), float(max(ends))

    @cached_property
    def excess_risk(self) -> float:
        least_met = float((self.laws.loss @ self.masses[1]).min())
        return super().excess_risk + max(least_met - self._known.least_risk, 0)

    @cached_property
    def largest_shift(self) -> float:
        if isinstance(self.learner, Model):
            return float(np.ptp(self.loss_bounds) * abs(np.subtract(*self.masses)).sum() / 2)
        if self.learner is None:
            return _MeanAnalysis(self.problem).largest_shift
        return super().largest_shift

    @cached_property
    def n_hypotheses(self) -> float:
        return self._known.n_hypotheses or _MeanAnalysis(self.problem).n_hypotheses

    @property
    def standard_errors(self) -> Mapping[str, float]:
        return dict(self._errors)


def analyze(
    problem: TransferProblem,
    learner: Learner | Algorithm | None = None,
    *,
    progress: bool = True,
) -> Analysis:
    """Compute a learner's gap (4), excess risk (11) and I(W;Z_i), with no sampling.

    Parameters
    ----------
    problem : TransferProblem
        The weighted mean takes any SciPy distributions with a variance. Other learners
        need finite ones.
    learner : EWRM, Gibbs, Algorithm or any Learner, optional
        The default is the paper's weighted mean (15) under squared loss, for which the
        outcomes must be numbers.
    progress : bool, optional
        Whether an `Algorithm` that passes two seconds shows a progress bar.

    Returns
    -------
    Analysis
        With ``gap``, ``risk``, ``excess_risk``, ``information``, ``laws``, ``draws`` and
        ``gap_law``.

    Raises
    ------
    ValueError
        If a result is past the size limits. The weighted mean's gap and excess risk have
        no limit, so its other results are refused only when you ask for them.
    NotApplicableError
        When a domain is not finite and you ask for anything but the gap and the risks. The
        ``information`` works there too if every sample that has weight is normal.

    Examples
    --------
    >>> import jsbounds as jb
    >>> problem = jb.TransferProblem(
    ...     {0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}, n_source=20, n_target=10, gamma=0.3
    ... )
    >>> analysis = jb.analyze(problem)
    >>> round(analysis.gap, 4), round(analysis.information.source, 4)
    (-0.0884, 0.0251)
    """
    # What cannot be analysed at all is refused now, and not on first use.
    if learner is None:
        weighted_mean = _MeanAnalysis(problem)
        _ = weighted_mean._moments
        return weighted_mean
    analysis = Analysis(problem, checked_learner(learner), progress)
    _ = analysis.laws if isinstance(learner, Algorithm) else analysis._engine
    return analysis


def simulate(
    problem: TransferProblem,
    learner: Learner | Algorithm | Model | None = None,
    *,
    repeats: int = 10_000,
    seed: int = 0,
    progress: bool = True,
) -> Analysis:
    """Estimate a learner's gap (4), risk (1), excess risk (11) and I(W;Z_i).

    It draws how often each outcome occurs, so the cost does not grow with the sample sizes.

    The problem's two distributions are the population. For a model's error on rows beyond a
    table, use `transfer_model`.

    Parameters
    ----------
    problem : TransferProblem
        Both distributions must be finite.
    learner : EWRM, Gibbs, Algorithm, Model or any Learner, optional
        The default is the weighted mean (15). A `Model`'s excess risk is measured from its fit
        to the target's own law, or from a fit of the run if that is better.
    repeats : int, optional
        The number of training sets, at least 2.
    seed : int, optional
        It fixes the training sets, and the randomness of a `Model`.
    progress : bool, optional
        Whether a run that passes two seconds shows a progress bar.

    Returns
    -------
    Analysis
        As from `analyze`, with ``estimated`` true and with ``standard_errors``. It has an
        estimated ``gap_law``, and no ``draws``.

    Raises
    ------
    ValueError
        If a `Model` is given a table from `read_domains` in which most rows occur once.
    NotApplicableError
        When you ask for an ``information`` that the repeats cannot resolve, or for a bound that
        needs it or the joint laws. The gap and the risks still work.

    Examples
    --------
    >>> import jsbounds as jb
    >>> source, target = {0: 0.5, 1: 0.5}, {0: 0.2, 1: 0.8}
    >>> problem = jb.TransferProblem(source, target, n_source=10**8)
    >>> run = jb.simulate(problem, jb.EWRM([0, 1], lambda w, z: w != z))
    >>> abs(run.risk - 0.5) < 3 * run.standard_errors["risk"] < 0.02
    True
    """
    repeats, seed = whole("repeats", repeats, 2), whole("seed", seed, 0)
    return _Estimate(problem, learner, repeats, seed, progress)
