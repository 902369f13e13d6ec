"""The paper's bound beside the baselines and the tighter bounds."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from . import tilting
from .analysis import Analysis
from .arguments import Array, instance
from .bounds import best_alphas, gap_bound
from .divergences import kl_divergence, weigh
from .limits import TooLargeError


def _range(analysis: Analysis) -> float:
    low, high = analysis.loss_bounds
    return high - low


def _over_domains(analysis: Analysis, term: Callable[[Array], float]) -> float:
    """Weigh a term of each domain's joint law, as in (7)."""
    laws, gamma = analysis.laws, analysis.problem.gamma
    domains = [(gamma, laws.source), (1 - gamma, laws.target)]
    return float(sum(weight * term(joint) for weight, joint in domains if weight))


def _from_product(joint: Array, masses: Array) -> float:
    """Return the L1 distance from a joint law to the product of P_W and these masses."""
    return float(abs(joint - np.outer(joint.sum(axis=1), masses)).sum())


def _kl(analysis: Analysis) -> float:
    problem, info = analysis.problem, analysis.information
    budgets = [info.source + kl_divergence(problem.source, problem.target), info.target]
    terms = weigh([problem.gamma, 1 - problem.gamma], np.sqrt(2 * np.array(budgets)))
    return float(weigh(_range(analysis) / 2, terms.sum()))


def _phi(analysis: Analysis) -> float:
    def distance(joint: Array) -> float:
        own = joint.sum(axis=0)
        return _from_product(joint, own) + float(abs(own - analysis.masses[1]).sum())

    return max(map(abs, analysis.loss_bounds)) * _over_domains(analysis, distance)


def _total_variation(analysis: Analysis) -> float:
    distance = _over_domains(analysis, lambda joint: _from_product(joint, analysis.masses[1]))
    return _range(analysis) * distance / 2


def _js(analysis: Analysis, *, best: bool = False) -> float:
    problem, info = analysis.problem, analysis.information
    alpha1, alpha2 = best_alphas(problem, info) if best else (0.5, 0.5)
    return float(gap_bound(problem, info, _range(analysis) / 2, alpha1=alpha1, alpha2=alpha2))


def _tilted(term: tilting.Term, analysis: Analysis) -> float:
    loss, masses = analysis.laws.loss, analysis.masses
    return _over_domains(
        analysis, lambda joint: tilting.at_best_mixture(term, joint, loss, masses)
    )


_BOUNDS: dict[str, Callable[[Analysis], float]] = {
    "trivial": _range,
    "kl": _kl,
    "phi": _phi,
    "total_variation": _total_variation,
    "js": _js,
    "js_best": partial(_js, best=True),
    "exact_cgf": partial(_tilted, tilting.exact_cgf),
    "per_hypothesis": partial(_tilted, tilting.per_hypothesis),
}


def _digits(value: float) -> str:
    return f"{value:#.4g}".removesuffix(".")


class Comparison(Mapping[str, float]):
    """Bounds on the gap by name, each computed on first access."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._values: dict[str, float] = {}

    def __getitem__(self, name: str) -> float:
        if name not in _BOUNDS:
            raise KeyError(f"no bound is named {name!r}. The names are {', '.join(_BOUNDS)}")
        if name not in self._values:
            self._values[name] = _BOUNDS[name](self._analysis)
        return self._values[name]

    def __contains__(self, name: object) -> bool:
        return name in _BOUNDS

    def __iter__(self) -> Iterator[str]:
        return iter(_BOUNDS)

    def __len__(self) -> int:
        return len(_BOUNDS)

    def _rows(self) -> Iterator[tuple[str, str, str]]:
        for name in self:
            try:
                useless = name != "trivial" and self[name] >= self["trivial"]
                yield (
                    name,
                    _digits(self[name]),
                    "no better than trivial" if useless else "",
                )
            except TooLargeError:
                yield name, "", "too large to compute"
        yield "true gap", _digits(self._analysis.gap), "exact"

    def __repr__(self) -> str:
        return "\n".join(f"{n:<16}{v:>10}  {note}".rstrip() for n, v, note in self._rows())

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th scope="row">{name}</th><td>{value.replace("inf", "∞")}</td>'
            f"<td>{note}</td></tr>"
            for name, value, note in self._rows()
        )
        head = "<tr><th>Bound</th><th>Value</th><th>Remark</th></tr>"
        return f'<table class="table"><thead>{head}</thead><tbody>{rows}</tbody></table>'


def compare_bounds(analysis: Analysis) -> Comparison:
    """Set Eq. (8) beside other bounds on the same average gap.

    Parameters
    ----------
    analysis : Analysis
        The result of `analyze`. σ is taken as half the loss's range.

    Returns
    -------
    mapping from str to float
        Each bound is computed on first access. A notebook shows them as a table with the
        true gap.

        - ``trivial``: the loss's range.
        - ``kl``, ``phi``, ``total_variation``: our reconstructions of the baselines.
        - ``js``, ``js_best``: Eq. (8) at (0.5, 0.5) and at `best_alphas`.
        - ``exact_cgf``, ``per_hypothesis``: the paper's proof with the true CGF, applied
          once and applied to each hypothesis.

    Examples
    --------
    >>> from jsbounds import TransferProblem, analyze
    >>> problem = TransferProblem({0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}, n_source=30)
    >>> compare_bounds(analyze(problem))
    trivial              4.000
    kl                     inf  no better than trivial
    phi                  4.587  no better than trivial
    total_variation      2.108
    js                   3.338
    js_best              3.337
    exact_cgf            1.156
    per_hypothesis       1.013
    true gap            0.9774  exact
    """
    instance("analysis", analysis, Analysis)
    return Comparison(analysis)
