"""Tables of observations, read as one empirical distribution for each domain."""

import math
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from .._measures.distributions import Distribution
from .._numerics.arguments import real
from .._numerics.exact import fraction
from .cells import MISSING, find, first, in_words, key, outcomes, text, texts, to_python
from .loading import load

SUMMARIES = {"total", "totals", "grandtotal", "sum", "mean", "average"}


class Sample(Distribution):
    """The empirical distribution of `n_rows` observations."""

    def __init__(self, rows: Any, tuples: bool) -> None:
        rows = rows.sort_values(list(rows))  # groupby would turn large integers into floats
        starts = np.flatnonzero(rows.ne(rows.shift()).any(axis=1))
        masses = (np.diff(starts, append=len(rows)) / len(rows)).tolist()
        columns = [to_python(rows[name].to_numpy()[starts]) for name in rows]
        distinct = zip(*columns, strict=True) if tuples else columns[0]
        # Counts need none of the checks that Distribution makes on each mass.
        self._masses, self._total = dict(zip(distinct, masses, strict=True)), math.fsum(masses)
        self.n_rows = len(rows)


class UnknownLabelError(KeyError, ValueError):
    """A domain label that the table does not have."""

    __str__ = ValueError.__str__  # KeyError would print the message in quotes


class Domains(dict[str, Sample]):
    """Samples by label. An unknown label is refused with the ones that exist."""

    def __missing__(self, label: Any) -> Sample:
        if text(label) in self:
            return self[text(label)]
        raise UnknownLabelError(f"no domain is labelled {label!r}. There are {in_words(self)}")


def read_domains(
    path: Any,
    value: Any,
    domain: str | int | None = None,
    *,
    missing: Any = None,
    keep: Any = None,
    round_to: float | Mapping[Any, float] | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
) -> Domains:
    """Read tables with one observation a row, to serve as the domains of Eq. (2).

    Parameters
    ----------
    path : path, DataFrame or mapping
        A text file of at most 100 MB, a DataFrame, or a mapping from label to either.
    value : str or list
        The column of the outcomes. With a list of columns, outcomes are tuples.
    domain : str, optional
        The column of the labels, which become text. Leave it out with a mapping.
    missing : list or mapping, optional
        Codes for no value, such as -200. Those rows are dropped, as with NA, and counted. A
        mapping has a list for each column.
    keep : list or mapping, optional
        Words that are values although they look missing, such as "NA" for North America.
    round_to : float or mapping, optional
        Round to multiples of this, and halves to the even one. A mapping is by column.
    encoding : str, optional
        The files' encoding, such as "cp1252" or "utf-16".
    decimal : "." or ",", optional
        The decimal mark. It is needed only where a table leaves it open, as 1,234 can.

    Returns
    -------
    dict
        From label to distribution. Each distribution also has ``n_rows``.

    Examples
    --------
    >>> import jsbounds as jb
    >>> import pandas as pd
    >>> table = pd.DataFrame({"Year": [2007, 2007, 2008], "Height": [1.52, 1.68, 1.71]})
    >>> jb.read_domains(table, value="height", domain="year", round_to=0.1)
    {'2007': {1.5: 0.5, 1.7: 0.5}, '2008': {1.7: 1.0}}
    """
    import pandas as pd

    if isinstance(path, Mapping) == (domain is not None):
        raise TypeError("give one table with `domain`, or a mapping of tables without it")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', got {decimal!r}")
    is_list = pd.api.types.is_list_like
    tables = path if domain is None else {None: path}
    columns = list(value) if is_list(value) else [value]
    steps = {name: _step(step) for name, step in _by_column(round_to, columns).items()}
    codes, kept = (_by_column(words, columns) for words in (missing, keep))
    names = [*steps] if domain is None else [*steps, domain]
    if not (tables and steps):
        raise ValueError("at least one table and one column of values are needed")

    def observations(label: Any, source: Any, notes: list[str]) -> Any:
        """Return a table's complete rows, with the label in column 0 and then the values."""
        table, separator = load(source, names, encoding, notes)
        cells = [table.iloc[:, find(table.columns, name)] for name in names]
        labels = pd.Series(text(label), table.index) if domain is None else texts(cells.pop())
        values = [
            outcomes(
                column.loc[labels.index],
                _list(codes[name]),
                _list(kept[name]),
                steps[name],
                decimal,
                separator,
                notes,
            )
            for column, name in zip(cells, steps, strict=True)
        ]
        rows = pd.concat([labels, *values], axis=1, join="inner", ignore_index=True)
        if rows.empty:
            raise ValueError(f"no row has both a label and a value in {in_words(steps)}")
        notes.extend(_doubts_about_rows(table, rows, names))
        return rows

    parts: dict[Any, Any] = {}
    spellings: dict[tuple[int, str], str] = {}
    for label, source in tables.items():
        where = f"in the table {label!r}, " if domain is None else ""
        notes: list[str] = []
        try:
            parts[label] = observations(label, source, notes)
        except ValueError as error:
            raise ValueError(f"{where}{error}") from None
        for note in [*notes, *_lookalikes(parts[label], spellings)]:
            warnings.warn(where + note, stacklevel=2)
    for k, name in enumerate(steps, 1):
        is_text = {isinstance(rows[k].iloc[0], str): label for label, rows in parts.items()}
        if len(is_text) == 2:
            raise ValueError(
                f"{name!r} is text in {is_text[True]!r}, but not in {is_text[False]!r}"
            )
    rows = pd.concat(parts.values(), ignore_index=True)
    groups = rows.groupby(rows.pop(0))
    return Domains({label: Sample(group, is_list(value)) for label, group in groups})


def _by_column(option: Any, names: list[Any]) -> dict[Any, Any]:
    """Return an option's value for each column, whether it was given once or by column."""
    if not isinstance(option, Mapping):
        return dict.fromkeys(names, option)
    return dict.fromkeys(names) | {names[find(names, name)]: x for name, x in option.items()}


def _step(round_to: Any) -> Fraction | None:
    if round_to is not None and real("round_to", round_to) == 0:
        raise ValueError("round_to must be positive, got 0")
    return None if round_to is None else fraction(round_to)


def _list(words: Any) -> list[Any]:
    is_many = isinstance(words, Iterable) and not isinstance(words, str)
    return list(words) if is_many else [] if words is None else [words]


def _doubts_about_rows(table: Any, rows: Any, names: list[Any]) -> Iterator[str]:
    """Point out the rows that were dropped, and a last one that perhaps should be."""
    kept, values = rows.index, rows.iloc[0, 1:]
    if len(kept) < len(table):
        dropped = table.index[~table.index.isin(kept)]
        of_words = [n for n, value in zip(names, values, strict=False) if type(value) is str]
        cells = table.loc[dropped].iloc[:, [find(table.columns, name) for name in of_words]]
        words = (c for c in cells.to_numpy().flat if isinstance(c, str) and key(c) in MISSING)
        hint = "".join(
            f". If {word!r} is a value, list it in keep" for word in islice(words, 1)
        )
        yield (
            f"dropped {len(dropped)} of {len(table)} rows with a missing "
            f"{' or '.join(map(repr, names))}, first on {table.index.name} {dropped[0]}{hint}"
        )
    for k, cell in enumerate(table.iloc[table.index.get_loc(kept[-1])]):
        if key(cell).rstrip(":") in SUMMARIES and table.iloc[:, k].eq(cell).sum() == 1:
            yield f"{table.index.name} {kept[-1]} is kept, but may be a total: it has {cell!r}"


def _lookalikes(rows: Any, seen: dict[tuple[int, str], str]) -> Iterator[str]:
    """Point out, for each column of text, a word that was seen before in another spelling."""
    for k in (k for k in rows if isinstance(rows[k].iloc[0], str)):
        for word in rows[k].unique():
            stem = key(unicodedata.normalize("NFKC", word)).removesuffix(".0").rstrip(".")
            if (other := seen.setdefault((k, stem), word)) != word:
                twin = first(rows[k][rows[k] == word])
                yield f"{other!r} and {twin} look alike, but are kept apart"
                break
