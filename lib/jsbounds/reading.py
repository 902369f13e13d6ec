"""A table of observations, read as one empirical distribution for each domain."""

import csv
import io
import os
import re
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

from .arguments import instance, real
from .distributions import Distribution
from .exact import fraction

MAX_FILE_BYTES = 100 * 10**6
HEADER_LINES = 100  # the header must be among this many first rows
MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}


class Sample(Distribution):
    """The empirical distribution of `n_rows` observations."""

    def __init__(self, counts: Counter[Any]) -> None:
        self.n_rows = counts.total()
        super().__init__({value: counts[value] / self.n_rows for value in sorted(counts)})


class UnknownLabelError(KeyError, ValueError):
    """A domain label that the table does not have."""

    __str__ = ValueError.__str__  # KeyError would print the message in quotes


class Domains(dict[str, Sample]):
    """Samples by label. An unknown label is refused with the ones that exist."""

    def __missing__(self, label: Any) -> Sample:
        if isinstance(label, str) and _clean(label) in self:
            return self[_clean(label)]
        raise UnknownLabelError(f"no domain is labelled {label!r}. There are {_listed(self)}")


def read_domains(
    path: str | os.PathLike[str],
    value: str,
    domain: str,
    *,
    round_to: float | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
) -> Domains:
    r"""Read a table with one observation a row, to serve as the domains of Eq. (2).

    Commas, semicolons or tabs may separate the columns. Empty rows and a title above the
    header are skipped. Rows with no value (empty, NA, N/A, NaN or null) or an empty label
    are dropped, with a warning that counts them.

    Parameters
    ----------
    path : path
        A text file of at most 100 MB, with its header in the first 100 rows.
    value, domain : str
        The columns of the outcomes and of the domain labels. Case, spaces and underscores
        are ignored. Outcomes are numbers if the whole column is, and labels are text.
    round_to : float, optional
        Round the outcomes to multiples of this, and halves to the even multiple.
    encoding : str, optional
        The file's encoding, such as "cp1252" or "utf-16".
    decimal : "." or ",", optional
        The decimal mark. It is needed only where the file leaves it open, as 1,234 can.

    Returns
    -------
    dict
        From label to distribution. Each distribution also has ``n_rows``.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = Path(folder, "heights.csv")
    ...     _ = file.write_text("Year;Height\n2007;1,52\n2007;1,68\n2008;1,71")
    ...     domains = read_domains(file, value="height", domain="year", round_to=0.1)
    >>> domains, domains["2007"].n_rows
    ({'2007': {1.5: 0.5, 1.7: 0.5}, '2008': {1.7: 1.0}}, 2)
    """
    instance("value", value, str)
    instance("domain", domain, str)
    if round_to is not None and real("round_to", round_to) == 0:
        raise ValueError("round_to must be positive, got 0")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', got {decimal!r}")
    text = _text(Path(path), encoding)
    separator, start, header = _header(text, value, domain)
    columns = _column(header, value), _column(header, domain)
    cells: Counter[tuple[str, str]] = Counter()
    lines: dict[str, int] = {}
    dropped = 0
    for line, row in _rows(text, separator, strict=True):
        if line <= start or row == header:
            continue
        if any(row[len(header) :]):
            raise ValueError(
                f"line {line} has {len(row)} fields, but the header has {len(header)}. "
                f"Put quotes around values that contain {separator!r}."
            )
        cell, label = (row[k] if k < len(row) else "" for k in columns)
        if cell.casefold() in MISSING or not label:
            dropped += 1
        else:
            cells[label, cell] += 1
            lines.setdefault(cell, line)
    if not cells:
        raise ValueError(f"no row has both a {value!r} and a {domain!r}")
    outcomes = _outcomes(lines, separator, decimal, round_to)
    if dropped:
        total = dropped + cells.total()
        message = f"dropped {dropped} of {total} rows with a missing {value!r} or {domain!r}"
        warnings.warn(message, stacklevel=2)
    counts: dict[str, Counter[Any]] = defaultdict(Counter)
    for (label, cell), count in cells.items():
        counts[label][outcomes[cell]] += count
    return Domains({label: Sample(counts[label]) for label in sorted(counts)})


def _text(path: Path, encoding: str) -> str:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise ValueError(f"{path} has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}")
    try:
        return path.read_text(encoding=encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise ValueError(
            f"{path} is not {encoding} text. Save it as CSV in UTF-8, or set encoding, "
            "for example to 'cp1252' or 'utf-16'."
        ) from None
    except LookupError:
        raise ValueError(f"encoding must name a text encoding, got {encoding!r}") from None


def _clean(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).strip()


def _key(name: str) -> str:
    return re.sub(r"[\s_]", "", _clean(name).casefold())


def _listed(names: Any) -> str:
    shown = ", ".join(repr(name[:60]) for name in islice(names, 40))
    return shown + (f" and {len(names) - 40} more" if len(names) > 40 else "")


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that are not empty, with their line numbers.

    Unless `strict`, a quote that is never closed swallows the rest of the file.
    """
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    try:
        for row in reader:
            if any(cells := [_clean(cell) for cell in row]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} is not valid CSV: {error}") from None


def _header(text: str, *names: str) -> tuple[str, int, list[str]]:
    """Return the separator, line and cells of the row that names the most columns asked for."""
    candidates = [
        (separator, line, row)
        for separator in ",;\t"
        for line, row in islice(_rows(text, separator, strict=False), HEADER_LINES)
    ]
    if not candidates:
        raise ValueError("the file is empty")

    def rank(candidate: tuple[str, int, list[str]]) -> tuple[int, int, int]:
        _, line, row = candidate
        found = len(set(map(_key, names)) & set(map(_key, row)))
        words = sum(any(map(str.isalpha, cell)) for cell in row)
        return found, 0 if found == len(names) else words, -line

    return max(candidates, key=rank)


def _column(header: list[str], name: str) -> int:
    exact = [k for k, cell in enumerate(header) if cell == name]
    found = exact or [k for k, cell in enumerate(header) if _key(cell) == _key(name)]
    if len(found) != 1:
        problem = "several columns are" if found else "no column is"
        raise ValueError(f"{problem} named {name!r}. The columns are {_listed(header)}")
    return found[0]


def _number(cell: str, mark: str) -> Fraction | None:
    """Read a number with this decimal mark. The other mark, or a space, groups thousands."""
    group = f"[{',' if mark == '.' else '.'} '\u00a0\u202f]"
    digits = rf"(\d*|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    cell = cell.replace("−", "-")
    if not re.fullmatch(rf"[+-]?(?=[{mark}]?\d){digits}([{mark}]\d*)?([eE][+-]?\d\d?)?", cell):
        return None
    return Fraction(re.sub(group, "", cell).replace(",", "."))


def _outcomes(
    lines: dict[str, int], separator: str, decimal: str | None, round_to: float | None
) -> dict[str, Any]:
    """Map each distinct cell, given with its first line, to its outcome."""
    readings = {mark: {cell: _number(cell, mark) for cell in lines} for mark in decimal or ".,"}
    failures = {m: [c for c in lines if readings[m][c] is None] for m in readings}
    marks = [mark for mark in readings if not failures[mark]]
    if not marks:
        words = min(failures.values(), key=len)
        culprit = f"{words[0]!r} on line {lines[words[0]]} is not a number like the others"
        if round_to is not None:
            raise ValueError(f"round_to needs a column of numbers, but {culprit}")
        if len(words) <= len(lines) / 2:
            warnings.warn(f"the values are read as text: {culprit}", stacklevel=3)
        return {cell: cell for cell in lines}
    if len(marks) == 2 and readings["."] != readings[","]:
        # Such cells look like 1.234 or 1,234. The usual mark for the separator is a decimal.
        usual = "," if separator == ";" else "."
        cell = next(c for c in lines if readings["."][c] != readings[","][c])
        if usual not in cell:
            raise ValueError(
                f"{cell!r} on line {lines[cell]} could have a decimal mark or a thousands "
                "separator. Set decimal to '.' or ','."
            )
        marks = [usual]
    step = None if round_to is None else fraction(round_to)
    numbers = {cell: x for cell, x in readings[marks[0]].items() if x is not None}
    rounded = {cell: round(x / step) * step if step else x for cell, x in numbers.items()}
    return {cell: int(x) if x.denominator == 1 else float(x) for cell, x in rounded.items()}
