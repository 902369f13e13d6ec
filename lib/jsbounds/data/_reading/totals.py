"""The sums and means that a spreadsheet adds, found by their arithmetic.

A name only says how much of a coincidence a match takes. So a total is found in any language,
and a rating that is called Average is left alone.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._numerics.arguments import Array
from .cells import text

WORDS = ["total", "sum", "mean", "average", "avg"]
SUMMARY = re.compile(rf"(?i)(?<![a-z])(?:sub|grand)?({'|'.join(WORDS)})s?(?![a-z])")
LAST_ROWS = 8  # of a domain, among which a lone total may stand
CHECKED = 30  # of the rows that share a word, and of those that show a column's pattern
ROUNDING = 0.005  # of a sum or mean whose terms are shown with fewer digits than they have
# The chance below which a match is no coincidence: in any row, and in one that stands out.
# Larger ones drop ordinary rows (test_ordinary), and smaller ones miss means (test_totals).
RARE, UNUSUAL = 2e-4, 0.05
NO_TOTAL = "is named as a total or mean, but does not add up"


class Sheet:
    """The rows that have a label, and which of them are data.

    `keep` and `drop` hold the user's words. A row is known by its position.
    """

    def __init__(self, table: Any, labels: Any, numbers: Any, keep: Any, drop: Any) -> None:
        self.index, self.labels = labels.index, labels.to_numpy()
        self.keep, self.drop = keep, drop
        self.numbers = numbers.reindex(self.index).to_numpy(float)
        self.has_number = ~np.isnan(self.numbers).all(axis=1)
        words = table.loc[self.index].select_dtypes(["object", "string", "category"])
        self.cells = words.to_numpy(object, na_value="")
        self.domains = labels.factorize()[0]
        self.rows_of = labels.groupby(self.domains).indices
        self.is_data = np.ones(len(labels), dtype=bool)
        self.header = set(re.findall(r"[^\W_]+", " ".join(map(str, table)).lower()))

    def word(self, cell: Any) -> str:
        """Return a name without what it is of: "mean" for "Mean weight (kg):"."""
        parts = re.findall(r"[^\W_]+", re.sub(r"\(.*\)", "", str(cell).lower()))
        return "".join(parts[:1] + [part for part in parts[1:] if part not in self.header])

    def show(self, k: int) -> str:
        """Show a row by its words, or else by its label, and say where it is."""
        words = [c for c in map(text, self.cells[k]) if any(map(str.isalpha, c))]
        name = ", ".join(word for word in words if word != self.labels[k]) or self.labels[k]
        return f"{name[:60]!r} on {self.index.name} {self.index[k]}"

    def ask(self, rows: Any, doubt: str) -> None:
        """Leave out rows that the user has listed in `drop`, and refuse any other."""
        for k in rows:
            if self.drop.isdisjoint(text(cell).casefold() for cell in self.cells[k]):
                advice = "List its name in missing to drop it, or in keep if it is data"
                raise ValueError(f"{self.show(k)} {doubt}. {advice}")
        self.is_data[rows] = False

    def chance(self, k: int, end: int, anywhere: bool = True) -> float:
        """Return the chance that row k matches the rows above `end`, or inf if it does not."""
        for rows in self._scopes(end, anywhere):
            pairs = zip(self.numbers[k], self.numbers[rows].T, strict=True)
            found = [_coincidence(x, z[~np.isnan(z)]) for x, z in pairs if x == x]
            if found and max(found) <= 1:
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


def take_totals(sheet: Sheet) -> None:
    """Take the rows that share a word if most of them add up, and then each lone total."""
    families, names = sorted(_families(sheet), key=len, reverse=True), dict[int, str]()
    sheet.is_data[[k for family in families for k in family]] = False
    for family in families:
        checked = np.array(list(family)[-CHECKED:])
        chances = np.array([sheet.chance(k, k) for k in checked])
        are_totals = np.mean(chances < 1) > 0.5 and chances[chances <= 1].prod() < RARE
        sheet.is_data[list(family)] = not are_totals
        sheet.ask(checked[(chances > 1) & are_totals], NO_TOTAL)
        # A word that also stands elsewhere is a level of its column, and names no lone total.
        end_domains = all(k in sheet.rows_of[sheet.domains[k]][-LAST_ROWS:] for k in family)
        if end_domains and np.bincount(sheet.domains[list(family)]).max() == 1:
            names |= family
    for rows in sheet.rows_of.values():
        _take_lone_total(sheet, rows[sheet.has_number[rows]], names)


def _families(sheet: Sheet) -> Iterator[dict[int, str]]:
    """Yield the names by row, for each column and each of `WORDS` that it has."""
    for column in sheet.cells.T:
        joined = "\0".join(map(str, column)).lower()
        if any(word in joined for word in WORDS):  # much quicker than the search
            # A name that a domain has twice in a row is a level too.
            levels = column[1:][(column[1:] == column[:-1]) & (np.diff(sheet.domains) == 0)]
            data, families = {*map(text, levels), *sheet.keep}, dict[str, dict[int, str]]()
            for k in np.flatnonzero(sheet.is_data & sheet.has_number).tolist():
                if (match := SUMMARY.search(str(column[k]))) and text(column[k]) not in data:
                    families.setdefault(match[1].lower(), {})[k] = sheet.word(column[k])
            yield from families.values()


def _take_lone_total(sheet: Sheet, rows: Any, names: dict[int, str]) -> None:
    """Take a total among a domain's last rows, and ask about the rows under it."""
    last = [k for k in rows[-LAST_ROWS:] if sheet.keep.isdisjoint(map(text, sheet.cells[k]))]
    for k in (left := [k for k in last if sheet.is_data[k]]):
        chance = sheet.chance(k, k, k in names or k >= len(sheet.index) - LAST_ROWS)
        limit = 1 if k in names else UNUSUAL if _is_odd(sheet, k) else RARE
        if chance < limit * (1 if k == left[-1] else UNUSUAL):
            sheet.is_data[k] = False
        elif k in names and _looks_like_one(sheet, k, names, k == left[-1] or chance < 1):
            sheet.ask([k], NO_TOTAL)
    totals = [k for k in last if not sheet.is_data[k] and k != rows[0]]
    sheet.ask([k for k in last if totals and k > totals[-1]], "stands under a total or mean")


def _is_odd(sheet: Sheet, k: int) -> bool:
    """Tell whether a cell is blank, or has no digit, where those above it are not so."""
    shape = np.frompyfunc(lambda cell: (cell == "", bool(re.search(r"\d", str(cell)))), 1, 1)
    shapes = shape(sheet.cells[max(k - CHECKED, 0) : k + 1])
    return bool((shapes[:-1] != shapes[-1]).all(axis=0).any())


def _looks_like_one(sheet: Sheet, k: int, names: dict[int, str], is_placed: bool) -> bool:
    """Tell whether a named row is far above the others, or has nothing else for a name."""
    largest = np.fmax.reduce(abs(np.delete(sheet.numbers, list(names), 0)), initial=0)
    # Average is also a rating, so it must stand where a mean would.
    is_bare = SUMMARY.fullmatch(names[k]) and (is_placed or names[k] != "average")
    return bool(is_bare) or any(abs(sheet.numbers[k]) > 2 * largest)


def _coincidence(value: float, terms: Array) -> float:
    """Return the chance that a value is this near the sum or mean, or inf if it is not near."""
    if not terms.size:
        return np.inf
    miss = min(abs(value - terms.sum()), abs(value - terms.mean()))
    step = next((10.0**-digits for digits in range(9) if round(value, digits) == value), 0)
    spread = min(max(terms.std(), abs(value - terms.mean())), abs(value))
    is_count = step == 1 and abs(value) < 10  # and so no rounded mean
    if miss > max(ROUNDING * spread, 0 if is_count else step / 2) * (1 + 1e-9):
        return np.inf
    if abs(value) > 3 * abs(terms).max() > 0:  # only a sum is so far out
        return RARE**2
    return float(min(max(max(step, miss) / (spread or step or 1), np.mean(terms == value)), 1))
