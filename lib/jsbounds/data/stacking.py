"""Two DataFrames as one table of features and labels, or the reason why they cannot be."""

import warnings
from typing import Any

import numpy as np

from .._numerics.arguments import instance, is_number
from .cells import in_words, key

MIN_TARGET_ROWS = 10  # two for each fold


def stacked(source: Any, target: Any, label: Any, classifies: bool) -> tuple[Any, Any]:
    """Return the features and labels of the source and then the target."""
    import pandas as pd

    for name, table, least in [("source", source, 1), ("target", target, MIN_TARGET_ROWS)]:
        instance(name, table, pd.DataFrame)
        if label not in table or not table.columns.is_unique or table.shape[1] < 2:
            raise ValueError(
                f"{name} must have the label {label!r} and a feature, and no column twice. "
                f"Its columns are {in_words(table.columns)}"
            )
        if len(table) < least:
            raise ValueError(f"{name} must have at least {least} rows, got {len(table)}")
        if lacking := table[label].isna().sum():
            raise ValueError(f"the label is missing in {lacking:,} rows of {name}. Drop them.")
    if odd := [c for c in (*source, *target) if c not in source or c not in target]:
        raise ValueError(f"the tables must have the same columns. Only one has {in_words(odd)}")
    for column in source:
        firsts = [cell for table in (source, target) for cell in table[column].dropna().head(1)]
        if len(set(map(is_number, firsts))) == 2:
            raise TypeError(f"{column!r} holds numbers in one table, but not in the other")
    if not classifies and not is_number(first := target[label].iloc[0]):
        raise TypeError(f"the labels of a regressor must be numbers, got {first!r}")

    x = pd.concat([source, target[source.columns]], ignore_index=True)
    for column, kind in target.select_dtypes("category").dtypes.items():
        # The model will be given the target's categories, so they keep their codes.
        levels = dict.fromkeys([*kind.categories, *x[column].dropna().unique()])
        x[column] = pd.Categorical(x[column], list(levels), kind.ordered)
    rows = pd.util.hash_pandas_object(x, index=False, categorize=False)
    _warn_of_shared(rows[: len(source)], rows[len(source) :])
    y = x.pop(label)
    if classifies and not target[label].isin(source[label]).any():
        theirs, ours = (in_words(table[label].unique()) for table in (source, target))
        warnings.warn(f"the tables share no class: {theirs} against {ours}", stacklevel=3)
    if twins := [c for c in x if key(c) == key(label) and x[c].equals(y)]:
        raise ValueError(f"the feature {twins[0]!r} is a copy of the label. Drop it.")
    return x, np.array(y.tolist(), dtype=None if classifies else float)


def _warn_of_shared(source: Any, target: Any) -> None:
    """Warn if more of the target's rows are in the source than chance would put there."""
    shared, by_chance = target.isin(source), source.duplicated(keep=False).mean()
    if target.is_unique and shared.mean() > min(0.1 + 2 * by_chance, 0.9):
        leak = f"the source holds {shared.sum():,} of the target's {len(target):,} rows too"
        warnings.warn(f"{leak}, so they are not held out. Take them out of it.", stacklevel=4)
