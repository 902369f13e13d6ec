"""A file or a DataFrame, as a DataFrame whose index tells the user where each row is."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from .cells import key, text

MAX_FILE_BYTES = 100 * 10**6
HEADER_LINES = 100  # the header must be among this many first rows
SEPARATORS = "\t,;"  # a single column counts as having the first


def load(source: Any, names: list[Any], encoding: str, notes: list[str]) -> tuple[Any, str]:
    """Return the table that has these columns, and its separator. A file's cells stay text."""
    import pandas as pd

    if isinstance(source, pd.DataFrame):
        index = source.index.to_flat_index()
        index = index if index.dtype.kind in "iu" else index.map(str)  # or it may be a mask
        index = index if index.is_unique else range(len(index))
        return source.set_axis(index).rename_axis("row"), ""
    content = _content(Path(source), encoding)
    separator, start, header = _header(content, names)
    body = "".join(content.split("\n", start)[start:])
    if separator != "," and _has_row_names(body, separator, len(header), notes):
        header = ["", *header]
    # pandas' reader counts no lines, lets a stray quote swallow rows, and drops extra fields.
    width, lines, cells = len(header), [], []
    for line, row in _rows(content, separator, strict=True):
        if line <= start or not any(row) or row == header:
            continue
        if len(row) != width:
            if any(map(text, row[width:])):
                raise ValueError(
                    f"line {line} has {len(row)} fields, but the header has {width}. Put "
                    f"quotes around values with {separator!r}, and give row names a header."
                )
            row = (row + [""] * width)[:width]
        lines.append(line)
        cells += row
    table = np.array(cells, object).reshape(-1, width)
    return pd.DataFrame(table, pd.Index(lines, name="line"), header, object), separator


def _content(path: Path, encoding: str) -> str:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise ValueError(f"{path} has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}")
    try:
        return path.read_text(encoding=encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise ValueError(
            f"{path} is not {encoding} text. Read Excel, Parquet and the like with pandas, and "
            "pass the DataFrame. For text, set encoding, for example to 'cp1252' or 'utf-16'."
        ) from None
    except LookupError:
        raise ValueError(f"encoding must name a text encoding, got {encoding!r}") from None


def _rows(content: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its last line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    lines = io.StringIO(content)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        yield from ((reader.line_num, row) for row in reader)
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} is not valid CSV: {error}") from None


def _head(content: str, separator: str) -> list[tuple[int, list[str]]]:
    """Return the first rows that are not empty."""
    rows = _rows(content, separator, strict=False)
    return list(islice(((n, row) for n, row in rows if any(map(text, row))), HEADER_LINES))


def _header(content: str, names: list[Any]) -> tuple[str, int, list[str]]:
    """Return the separator, line and cells of the row that names the most columns asked for."""
    # csv.Sniffer is misled by titles and by decimal commas.
    candidates = [(s, line, row) for s in SEPARATORS for line, row in _head(content, s)]
    if not candidates:
        raise ValueError("the file is empty")
    wanted = set(map(key, names))

    def rank(candidate: tuple[str, int, list[str]]) -> tuple[int, int, int]:
        _, line, row = candidate
        found = len(wanted & set(map(key, row)))
        words = sum(any(map(str.isalpha, cell)) for cell in row)
        # A title may name the one column asked for, but it stands alone.
        return found, min(words, 2) if found == len(wanted) else words, -line

    return max(candidates, key=rank)


def _has_row_names(body: str, separator: str, width: int, notes: list[str]) -> bool:
    """Tell whether the rows start with a name that has no header, as R writes them."""
    rows = [row for _, row in _head(body, separator)]
    names = {row[0] for row in rows if len(row) == width + 1}
    if not rows or len(names) < len(rows):
        return False
    # Otherwise the extra field may be no more than a separator at the end of each row.
    filled = any(text(row[-1]) for row in rows) or body.rstrip("\n").endswith('""')
    certain = body.startswith('"') if filled else not all(map(str.isdigit, names))
    if not certain:
        ignored = "first, as a row name" if filled else "last, which is empty"
        notes.append(f"the rows have one field more than the header. Ignored the {ignored}")
    return filled
