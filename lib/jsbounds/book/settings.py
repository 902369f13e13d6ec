"""The setting of the paper's example, in words for a chapter's results."""

from ..example import example_problem, is_papers_figure2
from ..problem import TransferProblem
from .text import counted, number


def named(problem: TransferProblem) -> str:
    """Call a problem the paper's only if it is that of one of its figures.

    Examples
    --------
    >>> named(example_problem(gamma=0))
    "a variant of the paper's example"
    """
    is_figure1 = not problem.n_target and problem.source == example_problem().source
    is_papers = is_figure1 or is_papers_figure2(problem)
    return "the paper's example" if is_papers else "a variant of the paper's example"


def setting(problem: TransferProblem) -> str:
    """List the example's sample sizes, γ and two masses.

    Examples
    --------
    >>> setting(example_problem())
    '20 source and 10 target samples, γ = 0.3, pₛ = 0.48 and pₜ = 0.5'
    """
    samples = counted(problem.n_source, "source sample")
    if problem.n_target:
        target = counted(problem.n_target, "target sample")
        samples = f"{problem.n_source:,} source and {target}, γ = {number(problem.gamma)}"
    return f"{samples}, pₛ = {number(problem.source[0])} and pₜ = {number(problem.target[1])}"
