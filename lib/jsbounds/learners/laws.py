"""The joint laws of (W, Z_i): all that the paper's results see of a learner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arguments import Array, is_number


@dataclass(frozen=True, eq=False)
class Laws:
    """The laws of (W, Z_i) in Eqs. (17) and (18), as read-only arrays.

    The tables have a row for each hypothesis and a column for each outcome.

    Attributes
    ----------
    hypotheses
        The values of W.
    outcomes
        The values of Z that either domain lists.
    loss
        The table l(w, z).
    source
        P(W = w, Z_i = z) for a source sample.
    target
        The same for a target sample. With none, it is the product of P_W and P′.

    Examples
    --------
    >>> from jsbounds import TransferProblem, analyze
    >>> laws = analyze(TransferProblem({0: 0.5, 1: 0.5}, {1: 1}, n_source=2)).laws
    >>> laws.hypotheses
    array([0. , 0.5, 1. ])
    >>> laws.source
    array([[0.25, 0.  ],
           [0.25, 0.25],
           [0.  , 0.25]])
    """

    hypotheses: NDArray[Any]
    outcomes: NDArray[Any]
    loss: Array
    source: Array
    target: Array

    def __post_init__(self) -> None:
        for array in vars(self).values():
            array.flags.writeable = False


def labels(items: Sequence[Any]) -> NDArray[Any]:
    """Return a flat array of any items: numeric if they are numbers, tuples left whole."""
    if all(map(is_number, items)):
        return np.array(items)
    return np.fromiter(items, dtype=object, count=len(items))
