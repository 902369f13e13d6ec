"""The cells of a table: names, missing values, and numbers as people write them."""

import re
import unicodedata
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

EXACT_FLOATS = 2**53  # floats hold every whole number below this
MISSING = ["na", "n/a", "#n/a", "nan", "null"]
PLACEHOLDERS = ["?", "."]  # missing among numbers, and outcomes among words
GROUPING = {".": ", '\xa0\u202f", ",": ". '\xa0\u202f"}  # by decimal mark
NUMBER = {  # pandas' own `thousands` would take 1,5 for 15
    mark: rf"[-+−]?(?:(?=[{mark}]?\d)(?:\d*|[1-9]\d?\d?(?:[{grouping}]\d{{3}})+)"
    rf"(?:[{mark}]\d*)?(?:[eE][-+−]?\d+)?|[iI]nf(?:inity)?)"
    for mark, grouping in GROUPING.items()
}
PLAIN = {mark: str.maketrans(mark + "−", ".-", grouping) for mark, grouping in GROUPING.items()}
QUANTITY = re.compile(
    r"([A-Z]{3} |[A-Z]*\$)?\W*\d([.,'\s]?\d)*([eE][-+]?\d+|\D{0,8})"
)  # $9, 5 g


def text(cell: Any, mark: str | None = None) -> str:
    """Write a cell as a file would: 2007.0 as 2007 and, given a decimal mark, True as 1."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell).strip()
    written = str(int(cell) if mark and isinstance(cell, bool | np.bool_) else cell)
    if "00:00:00" in written:  # a date
        return re.sub(r"[T ]00:00:00(\.0+)?$", "", written)
    return written.removesuffix(".0").replace(".", mark or ".")


def texts(column: Any, mark: str | None = None) -> Any:
    """Return the cells of a column that are not empty, as text."""
    import pandas as pd

    known = column.dropna()
    if known.dtype.kind in "mM":  # as objects, times print alike whatever their unit
        known = known.astype(object)
    if pd.api.types.infer_dtype(known) == "string":  # as `text` does, without the calls
        cells = [unicodedata.normalize("NFC", cell).strip() for cell in known.tolist()]
    else:
        cells = [text(cell, mark) for cell in np.asarray(known)]
    return pd.Series(cells, known.index, object).loc[lambda cells: cells.astype(bool)]


def key(name: Any) -> str:
    """Return a name without its case, spaces and underscores."""
    return re.sub(r"[\s_]", "", text(name).casefold())


def in_words(names: Any) -> str:
    """List names for a message."""
    shown = ", ".join(repr(text(name)[:60]) for name in islice(names, 40))
    return shown + (f" and {len(names) - 40} more" if len(names) > 40 else "")


def find(header: Any, name: Any) -> int:
    """Return the position of the column with this name."""
    exact = [k for k, cell in enumerate(header) if text(cell) == name]
    found = exact or [k for k, cell in enumerate(header) if key(cell) == key(name)]
    if len(found) != 1:
        problem = "several columns are" if found else "no column is"
        raise ValueError(f"{problem} named {name!r}. The columns are {in_words(header)}")
    return found[0]


def outcomes(
    column: Any,
    codes: list[Any],
    keep: list[Any],
    step: Fraction | None,
    decimal: str | None,
    separator: str,
    notes: list[str],
) -> Any:
    """Return the values that are not missing, as numbers if all are. Add doubts to `notes`."""
    cells = texts(column, decimal or ".")
    absent = set(MISSING) - {text(word).casefold() for word in keep}
    absent |= {text(code, decimal or ".").casefold() for code in codes}
    cells = cells[np.array([cell.casefold() not in absent for cell in cells.tolist()], bool)]
    known = cells[~cells.isin(PLACEHOLDERS)]
    if known.empty:
        return known if step else cells

    joined = "\0".join(["", *known.tolist(), ""])  # one long text is quicker than many short
    if joined.count("\0") > len(known) + 1:
        damaged = known[["\0" in cell for cell in known]]
        raise ValueError(f"{first(damaged)} holds a NUL character")
    marks = [mark for mark in decimal or ".," if _are_numbers(joined, mark)]
    if not marks:  # a column of words
        _check_words(known, step, decimal, notes)
        return cells
    mark = marks[0] if len(marks) == 1 else _settle(known, separator, notes)
    plain = known.copy()  # as Python writes numbers
    plain[:] = joined.translate(PLAIN[mark]).split("\0")[1:-1]

    numbers = _without_codes(plain.astype(float), codes, mark)
    if len(infinite := known.loc[numbers.index[np.isinf(numbers)]]):
        raise ValueError(f"{first(infinite)} is infinite. To drop it, add it to missing")
    floats_will_do = not step and not numbers.abs().max() >= EXACT_FLOATS
    return numbers if floats_will_do else _exactly(plain.loc[numbers.index], step)


def _without_codes(numbers: Any, codes: list[Any], mark: str) -> Any:
    """Drop the numbers that equal a code, however the two are written: -200 and -200,0."""
    for code in (text(code, mark) for code in codes):
        if readings := [m for m in (mark, *NUMBER) if re.fullmatch(NUMBER[m], code)]:
            numbers = numbers[numbers != float(code.translate(PLAIN[readings[0]]))]
    return numbers


def _exactly(cells: Any, step: Fraction | None) -> Any:
    import pandas as pd

    return pd.Series([_exact(cell, step) for cell in cells.tolist()], cells.index, object)


def to_python(values: Any) -> list[Any]:
    """Return an array of outcomes as Python's own values, with whole numbers as int."""
    return [
        int(z) if type(z) is float and z.is_integer() and abs(z) < EXACT_FLOATS else z
        for z in values.tolist()
    ]


def _are_numbers(joined: str, mark: str) -> bool:
    usual = rf"-?[0-9]+[{mark}][0-9]*"  # tried first, for speed
    return not re.search(rf"\0(?!{usual}\0|{NUMBER[mark]}\0|\Z)", joined)


def _check_words(cells: Any, step: Any, decimal: str | None, notes: list[str]) -> None:
    """Point out the cell that makes text of a column, if it seems meant as numbers."""
    distinct = cells.drop_duplicates()
    words = min(
        (distinct[~distinct.str.fullmatch(NUMBER[m])] for m in decimal or ".,"), key=len
    )
    culprit = f"{first(words)} is not a number. If it means no value, add it to missing"
    if step:
        raise ValueError(f"round_to needs a column of numbers, but {culprit}")
    quantities = distinct[distinct.str.fullmatch(QUANTITY)]
    if max(len(quantities) / len(distinct), cells.isin(quantities).mean()) >= 0.5:
        notes.append(f"the values are read as text: {culprit}")


def first(cells: Any) -> str:
    """Show the first of these cells, and where it is."""
    return f"{cells.iloc[0][:60]!r} on {cells.index.name} {cells.index[0]}"


def _settle(cells: Any, separator: str, notes: list[str]) -> str:
    """Choose the decimal mark for cells such as 1.234 and 950, which either mark can read."""
    usual, other = ",." if separator == ";" else ".,"
    doubt = "could have a decimal mark or a thousands separator. Set decimal to '.' or ','."
    if len(unusual := cells[cells.str.contains(other, regex=False)]):
        raise ValueError(f"{first(unusual)} {doubt}")
    marked = cells[cells.str.contains(usual, regex=False)]
    # What writes 1.200 with its zeros does not write 950 without any.
    padded = len(marked) < len(cells) and marked.str.endswith("0").any()
    if len(marked) and (separator == "\t" or padded):
        notes.append(f"{first(marked)} is read as a decimal, but {doubt}")
    return usual


def _exact(cell: str, step: Fraction | None) -> int | float:
    """Read a number, in slow fractions only where a float could get it wrong."""
    if step is None:
        if abs(float(cell)) < EXACT_FLOATS:
            return float(cell)
        numerator, denominator = Fraction(cell).as_integer_ratio()
    else:
        steps = float(cell) * step.denominator / step.numerator
        clear_of_half = abs(steps % 1 - 0.5) > 1e-14 * abs(steps)
        multiple = round(steps if clear_of_half else Fraction(cell) / step)
        numerator, denominator = multiple * step.numerator, step.denominator
    return numerator / denominator if numerator % denominator else numerator // denominator
