"""The infimum over λ in Eq. (32), for any envelope Ψ."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._numerics.arguments import Array, function, reals
from .._numerics.limits import require
from .._numerics.minima import minimize

LOG_RANGE = 70.0  # λ is sought within e^±70
SEARCH_COST = 5 * 10**6  # operations for one infimum, which calls Ψ about 700 times
_ADVICE = "Set interval to the range where the envelope holds."

Side = Callable[[float], float]


class Envelope:
    """An upper bound Ψ on a cumulant generating function, and the open interval it holds on."""

    def __init__(self, cgf: Callable[[float], float], interval: Any) -> None:
        function("cgf", cgf)
        ends = reals("interval", interval, -math.inf)
        if ends.shape != (2,) or not ends[0] <= 0 <= ends[1] or not ends.any():
            raise ValueError(
                f"interval must be (b_minus, b_plus) on either side of 0, got {interval}"
            )
        self.cgf = cgf
        self.reach = {1: float(ends[1]), -1: -float(ends[0])}
        self.is_one_sided = not ends.all()

    def __call__(self, x: float) -> float:
        """Return Ψ(x). Where it overflows or is undefined it bounds nothing."""
        try:
            value = float(self.cgf(x))
        except (OverflowError, ZeroDivisionError):
            return math.inf
        except ValueError as error:
            raise ValueError(f"cgf({x:.6g}) failed with '{error}'. {_ADVICE}") from error
        return value if math.isfinite(value) else math.inf

    def infima(
        self, psi_hat: Side, costs: Array, shares: tuple[float, float] = (1, 1)
    ) -> Array:
        """Return inf (psi_hat(λ) + cost) / λ for each cost.

        λ stays below these shares of the interval's upper and lower reach.
        """
        top = min(shares[0] * self.reach[1], shares[1] * self.reach[-1])
        return _each(lambda cost: self._minimum(psi_hat, cost, top), costs)

    def limits(self, a: float, budgets: Array, alpha2: float) -> Array:
        """Return the source's infimum in the limit α2 = 0 or 1, for each budget b + I."""

        def limit(budget: float) -> float:
            # The tail without weight has an infinite λ, unless the other one costs nothing.
            sign, cost, other = (1, a, budget) if alpha2 == 1 else (-1, budget, a)
            if cost == 0 or other == math.inf:
                return self._one_tail(-sign, other)
            return self._one_tail(sign, cost) + self._slope(-sign)

        return _each(limit, budgets)

    def one_sided(self, a: float, budgets: Array) -> Array:
        """Return a sample's term for each budget, if the tail that Ψ lacks is not needed."""
        nats = {1: np.full_like(budgets, a), -1: budgets}  # that each tail must pay for
        sign = -1 if self.reach[-1] else 1
        if nats[-sign].any():
            raise ValueError(
                "this bound needs both tails, and so an interval with b_minus < 0 < b_plus. "
                "The lower tail alone is enough at alpha1 = 0."
            )
        return _each(lambda cost: self._one_tail(sign, cost), nats[sign])

    def _one_tail(self, sign: int, cost: float) -> float:
        return self._minimum(lambda x: self(sign * x), cost, self.reach[sign])

    def _minimum(self, psi_hat: Side, cost: float, reach: float) -> float:
        """Minimise (psi_hat(λ) + cost) / λ over λ in (0, reach)."""

        def objective(log_lambda: Array) -> Array:
            lambdas = np.exp(log_lambda)
            values = np.array([psi_hat(x) for x in lambdas])
            # Ψ̂ ≥ 0 by Jensen's inequality. Slightly less is round-off, and more is an error.
            for x, value in zip(lambdas[values < 0], values[values < 0], strict=True):
                size = sum(abs(self(sign * x)) for sign in (1, -1) if x < self.reach[sign])
                if value < -1e-11 * (1 + x + size):
                    raise ValueError(
                        f"cgf is negative near λ = ±{x:.3g}, which no CGF is. {_ADVICE}"
                    )
            return np.asarray((np.maximum(values, 0) + cost) / lambdas)

        if not cost < math.inf:
            return math.inf
        top = min(LOG_RANGE, math.log(reach) - 1e-12)
        return minimize(objective, np.linspace(top - 2 * LOG_RANGE, top, 141), rounds=12)[1]

    def _slope(self, sign: int) -> float:
        """Return the limit of Ψ(sign·λ) / λ as λ → ∞."""
        if self.reach[sign] < math.inf:
            return math.inf
        near, far = (self(sign * x) / x for x in np.array([1e20, 1e30]))
        return far if math.isclose(near, far, rel_tol=1e-9, abs_tol=1e-12) else math.inf


def _each(search: Side, costs: Array) -> Array:
    distinct, index = np.unique(costs, return_inverse=True)
    advice = "Round the informations up, so that fewer of them differ."
    require("the infima", advice, operations=SEARCH_COST * len(distinct))
    return np.array([search(cost) for cost in distinct.tolist()])[index]
