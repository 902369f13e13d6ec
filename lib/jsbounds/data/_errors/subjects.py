"""A column that nobody asked for, and that names subjects who are in both tables."""

from typing import Any

import numpy as np

from .._reading.cells import key
from .copies import as_numbers

LEAST_SUBJECTS = 20  # fewer values are more likely months or levels
# A correlation between the tables, over the subjects. A weaker likeness leaks little, and
# asking about it would stop ordinary tables (test_ordinary).
ALIKE = 0.6
CLEAR = 4  # standard errors of that correlation


def shared_subjects(used: list[Any], cells: list[Any]) -> Any:
    """Return a column of `cells` whose values tie rows of one table to rows of the other.

    Rows with the same ID are alike in both tables, and rows with the next ID are not. An age or
    a row number differs there: the next one is just as alike, or just as unlike.
    """
    import pandas as pd

    numbers = pd.concat(used, keys=[0, 1]).apply(as_numbers).rank()
    unread = [dict(zip(map(key, t), t.to_numpy().T, strict=True)) for t in cells]
    for name in cells[0]:
        if key(name) in unread[1] and key(name) not in map(key, used[0]):
            means = [numbers.loc[k].groupby(unread[k][key(name)]).mean() for k in (0, 1)]
            theirs, ours = means[0].align(means[1], "inner", axis=0)
            if len(ours) >= max(LEAST_SUBJECTS, len(means[1]) / 2) and _are_tied(theirs, ours):
                return name
    return None


@np.errstate(all="ignore")  # a column may be constant
def _are_tied(theirs: Any, ours: Any) -> bool:
    before, same, after = (ours.corrwith(theirs.shift(k)) for k in (-1, 0, 1))
    is_clear = same > max(ALIKE, np.tanh(CLEAR / np.sqrt(len(ours) - 3)))
    return bool((is_clear & (before + after < same)).any())
