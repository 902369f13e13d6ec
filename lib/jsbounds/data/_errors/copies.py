"""Rows that are one observation written twice, as against rows that are equal by chance."""

from typing import Any

import numpy as np

from ..._numerics.arguments import Array

RARE = 0.2  # a row that expects fewer twins than this, by chance, has only copies


def as_numbers(column: Any) -> Array:
    """Return a number for each cell. Single precision counts, so that it hides no copy."""
    if column.dtype.kind not in "biuf":
        return np.asarray(column.astype(str).factorize()[0], dtype=float)
    values = column.to_numpy(float, na_value=np.inf)
    with np.errstate(over="ignore"):
        return np.asarray(np.where(values == values.round(), values, values.astype(np.float32)))


def originals(columns: list[Array], n_source: int) -> Any:
    """Return an id for each row, which copies share. The label is the last column."""
    kinds = _kinds(columns)
    own = len(kinds) + np.arange(len(kinds))
    if kinds.max() + 1 == len(kinds):
        return own
    is_rare = len(kinds) * _chance(columns, kinds) < RARE
    if _is_cut_from(kinds[:n_source], kinds[n_source:]):
        # The k-th row of a kind in the target is the k-th in the source. The rest are chance.
        places = np.concatenate([_places(part) for part in np.split(kinds, [n_source])])
        own = len(kinds) + _kinds([kinds, places])
    return np.where(is_rare, kinds, own)


def _kinds(columns: list[Any]) -> Any:
    """Number the distinct rows."""
    import pandas as pd

    hashes = pd.util.hash_pandas_object(pd.DataFrame(np.transpose(columns)), index=False)
    return pd.factorize(hashes)[0]


def _places(kinds: Any) -> Any:
    import pandas as pd

    return pd.Series(kinds).groupby(kinds).cumcount().to_numpy()


def _alike(columns: list[Any]) -> Any:
    """Count, for each row, the rows that agree with it in these columns."""
    kinds = _kinds(columns)
    return np.bincount(kinds)[kinds]


def _chance(columns: list[Array], kinds: Any) -> Array:
    """Return the chance that an independent row equals each row."""
    twins = np.bincount(kinds)[kinds]
    others = np.maximum(len(kinds) - twins, 1)
    *features, label = (
        np.maximum((_alike([column]) - twins) / others, _one_step(column)) for column in columns
    )
    # Features may go together. How often they meet with another label shows how much.
    together = np.mean((_alike(columns[:-1]) - twins) / others)
    return np.asarray(np.maximum(np.prod(features, axis=0), together) * label)


def _one_step(column: Array) -> float:
    """Return the chance of a value, if all on the column's finest grid were as likely."""
    steps = np.diff(np.unique(column[np.isfinite(column)]))
    return float(1 / (1 + steps.sum() / steps.min())) if steps.size else 1.0


def _is_cut_from(source: Any, target: Any) -> bool:
    """Tell whether the target's rows are in the source far more often than fresh ones."""
    counts = np.bincount(source, minlength=target.max() + 1)
    # A fresh row has k twins in the source about as often as a source row has.
    fresh_unseen, fresh_single = (
        len(target) * np.mean(counts[source] == k + 1) for k in (0, 1)
    )
    unseen = np.sum(counts[target] == 0)
    single = np.sum(counts[np.unique(target)] == 1)
    return bool(
        unseen < fresh_unseen / 2 - np.sqrt(fresh_unseen)
        or single > 2 * fresh_single + 3 * np.sqrt(fresh_single)
    )
