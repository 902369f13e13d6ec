"""Both sides of the proofs' inequalities, for the ledger and the appendix chapters."""

from typing import Any, NamedTuple

import numpy as np

from ..arguments import Array
from .trials import Trial


def _independent(t: Trial) -> tuple[Array, Array]:
    """Return the products of P_W with P and with P′."""
    p_w, (p, q) = t.analysis.laws.source.sum(axis=1), t.analysis.masses
    return np.outer(p_w, p), np.outer(p_w, q)


def lemma_sides(t: Trial, lambdas: Array, sigma: float) -> dict[int, Array]:
    """Return the left sides of Eqs. (21) to (24) and (26), each claimed to be at most 1."""
    laws, product = t.analysis.laws, t.product
    centred = laws.loss - np.sum(product * laws.loss)

    def side(law: Array) -> Array:
        seen = law > 1e-250  # any less, and the product of its marginals can underflow
        log_ratio = np.log(law[seen] / product[seen])  # includes the information density
        exponent = np.outer(lambdas, centred[seen]) - (lambdas[:, None] * sigma) ** 2 / 2
        return np.asarray(np.exp(exponent - log_ratio) @ law[seen])

    with_source, with_target = _independent(t)
    measures = {21: with_target, 22: laws.source, 23: laws.target, 24: product, 26: with_source}
    return {number: side(law) for number, law in measures.items()}


def jensen_sides(t: Trial, lambdas: Array, sigma: float) -> dict[int, tuple[float, Array]]:
    """Return the left and right sides of Eqs. (19), (20) and (36) for each λ1."""
    laws, info = t.analysis.laws, t.analysis.information
    test, middle, source, target = (
        float(np.sum(law * laws.loss))
        for law in (_independent(t)[1], t.product, laws.source, laws.target)
    )

    def right(weight: float, budget: float) -> Array:
        return lambdas * sigma**2 / (2 * weight) + weight * budget / lambdas

    return {
        19: (test - middle, right(t.alpha2, t.a)),
        20: (middle - source, right(1 - t.alpha2, t.b + info.source)),
        36: (test - target, right(1, t.a) + right(1, t.a + info.target)),
    }


class Choice(NamedTuple):
    """A function of λ that a proof minimises, the λ that it takes, and the value it claims."""

    objective: Any
    minimiser: Any
    value: Any

    def residuals(self) -> tuple[Any, Any]:
        """Return the slope at the minimiser and the error in the value, simplified."""
        (lam,) = self.objective.free_symbols - self.value.free_symbols
        slope = self.objective.diff(lam).subs(lam, self.minimiser)
        return slope.simplify(), (
            self.objective.subs(lam, self.minimiser) - self.value
        ).simplify()

    def as_math(self) -> list[str]:
        """Return the minimiser, the value and both residuals as inline TeX."""
        from sympy import latex  # slow to load

        return [f"${latex(x)}$" for x in (self.minimiser, self.value, *self.residuals())]


def lambda_choices() -> dict[str, Choice]:
    """Return every choice of λ in the appendices, as SymPy expressions.

    K_s = D_JS + (1 − α2)·I for a source sample, and K_t = 2·KL(P′‖R) + I for a target sample.
    """
    from sympy import Symbol, sqrt, symbols  # slow to load

    lam, sigma, c, a, b, d = symbols("lambda sigma c K_s K_t D_JS", positive=True)
    hat = Symbol("alphahat_2", positive=True)

    def sub_gaussian(budget: Any) -> Choice:
        objective = lam * sigma**2 * hat / 2 + budget / lam
        return Choice(objective, sqrt(2 * budget / hat) / sigma, sigma * sqrt(2 * hat * budget))

    def psi(x: Any) -> Any:
        return x**2 * sigma**2 / (2 * (1 - c * x))

    return {
        "(8), source": sub_gaussian(a),
        "(8), target": Choice(lam * sigma**2 + b / lam, sqrt(b) / sigma, 2 * sigma * sqrt(b)),
        "(31)": sub_gaussian(d),
        "(37′), source": Choice(
            (psi(2 * lam) + a) / lam,
            sqrt(a) / (sqrt(2) * sigma + 2 * c * sqrt(a)),
            2 * sigma * sqrt(2 * a) + 2 * c * a,
        ),
        "(37′), target": Choice(
            (2 * psi(lam) + b) / lam,
            sqrt(b) / (sigma + c * sqrt(b)),
            2 * sigma * sqrt(b) + c * b,
        ),
    }
