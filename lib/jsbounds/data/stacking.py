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
    x = x.astype(dict.fromkeys(source.select_dtypes("category"), "category"))
    rows = pd.util.hash_pandas_object(x, index=False, categorize=False)
    own = rows[len(source) :]
    if own.is_unique and own.isin(rows[: len(source)]).mean() > 0.9:
        leak = "the source holds the target's rows too, so none is really held out"
        warnings.warn(f"{leak}. Take them out of the source.", stacklevel=3)
    y = x.pop(label)
    if twins := [c for c in x if key(c) == key(label) and x[c].equals(y)]:
        raise ValueError(f"the feature {twins[0]!r} is a copy of the label. Drop it.")
    return x, np.array(y.tolist(), dtype=None if classifies else float)
