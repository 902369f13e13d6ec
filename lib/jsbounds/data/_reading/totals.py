"""The rows that a spreadsheet adds: subtotals, and a footer of statistics.

Arithmetic decides, and a name only says how much of a coincidence it takes. So a footer is
found in any language, and a rating that is called Average is left alone.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._numerics.arguments import Array
from .cells import text

WORDS = ["total", "sum", "mean", "average", "avg"]
SUMMARY = re.compile(rf"(?i)(?<![a-z])(?:sub|grand)?({'|'.join(WORDS)})s?(?![a-z])")
TOTALS = [np.sum, np.mean]
STATISTICS = [*TOTALS, len, np.min, np.max, np.median, np.std, lambda x: x.std(ddof=x.size > 1)]
FOOTER = 8  # rows, at most
CHECKED = 30  # of the rows that share a word, and of those that show a column's pattern
ROUNDING = 0.005  # of a sum or mean whose terms are shown with fewer digits than they have
# The chance below which a match is no coincidence: in any row, and in one that stands out.
# Larger ones drop ordinary rows (test_ordinary), and smaller ones miss means (test_totals).
RARE, UNUSUAL = 2e-4, 0.05


class Sheet:
    """The rows that have a label and a number. `keep` and `drop` hold the user's words."""

    def __init__(self, table: Any, labels: Any, columns: Any, keep: Any, drop: Any) -> None:
        import pandas as pd

        numbers = pd.concat(columns, axis=1).reindex(labels.index).dropna(how="all")
        self.index, self.numbers = numbers.index, numbers.to_numpy(float)
        self.cells = table.loc[self.index].select_dtypes(["object", "string", "category"])
        self.domains = labels.loc[self.index].factorize()[0]
        self.rows_of = numbers.groupby(self.domains).indices
        self.keep, self.drop = keep, drop
        self.is_data = np.ones(len(numbers), dtype=bool)
        self.names: dict[int, str] = {}  # of the rows that may be totals, by their word
        self.wrong: list[int] = []  # rows that stand where totals do, but are none

    def summaries(self) -> list[Any]:
        """Return the index of each total and of each statistic under one, or refuse."""
        families = sorted(self._families(), key=len, reverse=True)
        self.is_data[[k for names in families for k in names]] = False
        for names in families:
            self._take_subtotals(names)
        for rows in self.rows_of.values():
            self._take_footer([k for k in rows[-FOOTER:] if self.keep.isdisjoint(self._row(k))])
        for k in self.wrong:
            if self.drop.isdisjoint(map(str.casefold, self._row(k))):
                name = self.names.get(k) or ", ".join(self._row(k))
                fault = "is named as" if k in self.names else "stands under"
                raise ValueError(
                    f"{name[:60]!r} on {self.index.name} {self.index[k]} {fault} a total or "
                    "mean, but is none. List its name in missing to drop such rows, or in keep "
                    "if they are data"
                )
        return list(self.index[sorted({*np.flatnonzero(~self.is_data), *self.wrong})])

    def _row(self, k: int) -> list[str]:
        return [text(cell) for cell in self.cells.iloc[k].dropna()]

    def _families(self) -> Iterator[dict[int, str]]:
        """Yield the names by row, for each column and each of `WORDS` that it has."""
        for column in self.cells.to_numpy(object, na_value="").T:
            cells, families = list(map(str, column)), defaultdict[str, dict[int, str]](dict)
            joined = "\0".join(cells).lower()
            if not any(word in joined for word in WORDS):  # much quicker than the search
                continue
            # A name that a domain has twice in a row is a level of its column.
            levels = column[1:][(column[1:] == column[:-1]) & (np.diff(self.domains) == 0)]
            words = {cell: SUMMARY.search(cell) for cell in {*cells} - {*map(str, levels)}}
            for k, cell in enumerate(cells):
                if (match := words.get(cell)) and text(cell) not in self.keep:
                    families[match[1].lower()][k] = text(cell)
            yield from families.values()

    def _take_subtotals(self, names: dict[int, str]) -> None:
        """Take the rows that share a word if most of them add up, wherever they stand."""
        checked = np.array(list(names)[-CHECKED:])
        chances = np.array([self._chance(k, k, TOTALS, anywhere=True) for k in checked])
        holds = chances <= 1
        are_totals = np.mean(chances < 1) > 0.5 and chances[holds].prod() < RARE
        self.is_data[list(names)] = not are_totals
        self.wrong += list(checked[~holds]) if are_totals else []
        end_domains = all(k in self.rows_of[self.domains[k]][-FOOTER:] for k in names)
        are_unique = len({(name, self.domains[k]) for k, name in names.items()}) == len(names)
        self.names |= names if are_totals or (end_domains and are_unique) else {}

    def _take_footer(self, rows: list[int]) -> None:
        """Take a total among a domain's last rows, and the statistics under it."""
        strays: list[int] = []
        for place, k in enumerate(rows):
            is_named, under = k in self.names, rows[place + 1 :]
            anywhere = is_named or k >= len(self.index) - FOOTER
            own = self._chance(k, k, TOTALS, anywhere) if self.is_data[k] else 0
            is_inner = not self.is_data[k] and not self.is_data[under].all()  # a subtotal
            if is_inner or (own > 1 and not is_named):
                continue
            others = np.array([self._chance(j, k, STATISTICS, anywhere) for j in under])
            limit = 1 if is_named else UNUSUAL if self._is_odd(k) else RARE
            if (others <= (1 if is_named else UNUSUAL)).all() and own * others.prod() < limit:
                self.is_data[rows[place:]] = False
                return
            if own < UNUSUAL * limit:
                is_on_top = k == self.rows_of[self.domains[k]][0]
                strays = [] if is_on_top else list(np.compress(others > 1, under))
                self.is_data[k] = False
            elif own > 1 and self._looks_like_a_total(k, ends=(others < 1).all()):
                self.wrong.append(k)
        self.wrong += strays

    def _is_odd(self, k: int) -> bool:
        """Tell whether a cell is blank, or has no digit, where those above it are not so."""
        cells = self.cells.iloc[max(k - CHECKED, 0) : k + 1].astype(object).fillna("")
        shapes = cells.map(lambda cell: (cell == "", any(map(str.isdigit, str(cell)))))
        return bool((shapes[:-1] != shapes.iloc[-1]).all().any())

    def _looks_like_a_total(self, k: int, ends: Any) -> bool:
        """Tell whether a named row is far above the others, or ends them with a bare name."""
        largest = np.fmax.reduce(abs(np.delete(self.numbers, list(self.names), 0)), initial=0)
        is_bare = SUMMARY.fullmatch(re.sub(r"[\W\d]", "", self.names[k]))
        return bool(np.any(abs(self.numbers[k]) > 2 * largest) or (is_bare and ends))

    def _chance(self, k: int, total: int, statistics: list[Any], anywhere: bool) -> float:
        """Return the chance that row k matches the terms of `total`, or inf if it does not."""
        for rows in self._scopes(total, anywhere):
            pairs = zip(self.numbers[k], self.numbers[rows].T, strict=True)
            found = [_coincidence(x, z[~np.isnan(z)], statistics) for x, z in pairs if x == x]
            if max(found) <= 1:
                return float(np.prod(found))
        return np.inf

    def _scopes(self, k: int, anywhere: bool) -> Iterator[Any]:
        """Yield the rows of k's domain, table and run: those above it, or else those below."""

        def above(rows: Any) -> Any:
            rows = rows[self.is_data[rows]]
            return rows[rows < k] if self.is_data[k] or (rows < k).any() else rows

        yield above(self.rows_of[self.domains[k]])
        if anywhere:
            yield (rows := above(np.arange(len(self.index))))
            yield rows[np.flatnonzero(np.diff(rows, prepend=-2) > 1).max(initial=0) :]


def _coincidence(value: float, terms: Array, statistics: list[Any]) -> float:
    """Return the chance that a value comes this near a statistic, or inf if it is not near."""
    if not terms.size:
        return np.inf
    miss = min(abs(value - statistic(terms)) for statistic in statistics)
    step = next((10.0**-digits for digits in range(9) if round(value, digits) == value), 0)
    spread = min(max(terms.std(), abs(value - terms.mean())), abs(value))
    is_count = step == 1 and abs(value) < 10  # and so no rounded mean
    if miss > max(ROUNDING * spread, 0 if is_count else step / 2) * (1 + 1e-9):
        return np.inf
    if abs(value) > 3 * abs(terms).max() > 0:  # only a sum is so far out
        return RARE**2
    return float(min(max(max(step, miss) / (spread or step or 1), np.mean(terms == value)), 1))
