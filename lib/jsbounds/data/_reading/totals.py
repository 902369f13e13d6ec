"""The rows that a spreadsheet adds: totals and means of other rows."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from ..._numerics.arguments import Array
from .cells import text

WORDS = ["total", "sum", "mean", "average", "avg"]
SUMMARY = re.compile(rf"(?i)(?<![a-z])(?:sub|grand)?(?:{'|'.join(WORDS)})s?(?![a-z])")
ROUNDING = 0.005  # of a sum whose terms are shown with fewer digits than they have
CHECKED = 50  # of the rows that share a name. An "average" rating shows in so many
MOST_BLANKS = 0.1  # a column with a larger share of them names no row


def summaries(
    table: Any, labels: Any, columns: list[Any], keep: set[str], codes: list[Any]
) -> list[Any]:
    """Return the rows that are named as a total or mean, or not at all, and are one."""
    table = table.loc[labels.index]
    names = [pair for pair in _names(table) if pair[0] not in keep] if columns else []
    if not names:
        return []
    is_data = np.ones(len(table), dtype=bool)
    is_data[[place for name, places in names if name for place in places]] = False
    numbers = np.transpose([column.reindex(table.index) for column in columns])
    domains = labels.factorize()[0]
    dropped = {text(code).casefold() for code in codes}

    found: set[int] = set()
    for name, places in names:
        others = is_data.copy()
        others[list(places)] = False
        wrong = [
            k for k in places[-CHECKED:] if not _sums_up(k, numbers, others, domains, name)
        ]
        ends_table = not others[places[-1] :].any()
        if name.casefold() in dropped or (not wrong and (name or ends_table)):
            found.update(places)
        elif name and (
            len(wrong) <= len(places[-CHECKED:]) / 2 or (len(places) == 1 and ends_table)
        ):
            raise ValueError(
                f"{name[:60]!r} on {table.index.name} {table.index[wrong[0]]} is named as a "
                "total or mean, but is none. List it in missing to drop such rows, or in keep "
                "if they are data"
            )
    return list(table.index[sorted(found)])


def _names(table: Any) -> list[tuple[str, tuple[int, ...]]]:
    """Return each cell that has a summary's word or is oddly blank, with its rows."""
    found = set()
    table = table.select_dtypes(exclude=["number", "bool", "datetime", "timedelta"])
    for column in table.to_numpy(object, na_value="").T:
        cells = list(map(str, column))
        joined = "\0".join(cells).lower()
        names = (
            set(filter(SUMMARY.search, set(cells)))
            if any(w in joined for w in WORDS)
            else set()
        )
        if cells[-1:] == [""] and cells.count("") <= max(MOST_BLANKS * len(cells), 1):
            names.add("")
        places = defaultdict(list)
        for k in (k for k, cell in enumerate(cells if names else []) if cell in names):
            places[text(cells[k])].append(k)
        found |= {(name, tuple(rows)) for name, rows in places.items()}
    return sorted(found)


def _sums_up(place: int, numbers: Array, others: Any, domains: Any, name: str) -> bool:
    """Tell whether a row's numbers are sums or means of the table, its domain or its run."""
    above = np.flatnonzero(others[:place])
    breaks = np.flatnonzero(np.diff(above) > 1)
    run = above[breaks[-1] + 1 :] if breaks.size else above
    own = np.flatnonzero(others & (domains == domains[place]))
    # A mean is near many a value by chance, so it must also stand below its domain's rows.
    may_be_mean = not (own > place).any()
    for rows in (others, above, run, own):
        pairs = zip(numbers[place], numbers[rows].T, strict=True)
        if all(
            _is_summary(x, terms[~np.isnan(terms)], name, may_be_mean) for x, terms in pairs
        ):
            return True
    return False


def _is_summary(value: float, terms: Array, name: str, may_be_mean: bool) -> bool:
    if np.isnan(value):
        return bool(name)
    is_small = value % 1 == 0 and abs(value) < 100  # so that it is often a sum by chance
    if not terms.size or (not name and (is_small or value in terms)):
        return False
    exact = [terms.sum(), terms.mean()] if may_be_mean else [terms.sum()]
    as_shown = [np.round(exact, decimals) for decimals in range(0 if name else 2, 4)]
    return bool(
        np.isclose(np.vstack([exact, *as_shown]), value, ROUNDING if name else 1e-6, 0).any()
    )
