"""A league's numbers and names, for a figure or for a paper."""

import math
import re
from typing import Any

import numpy as np

from .marks import marks_of

# As in Markdown, so that "$5 or $6" stays text.
MATHS = re.compile(r"(\$[^\s$](?:[^$]*[^\s$])?\$)(?!\d)")
_WORDS = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater"}
_ESCAPES = str.maketrans(
    {sign: rf"\{sign}" for sign in "&%$#_{}"}
    | {sign: rf"\text{word}{{}}" for sign, word in _WORDS.items()}
    | {"|": r"\textbar{}", "δ": r"$\delta$", "γ": r"$\gamma$"}
)


def three_digits(value: float) -> str:
    """Write a cell, with a power of ten if that is shorter.

    Examples
    --------
    >>> [three_digits(x) for x in (0.05, 123, -1.5e-4, 2e9, 0, math.inf, math.nan)]
    ['0.0500', '123', '-1.50e-4', '2.00e9', '0', 'inf', '']
    """
    if math.isnan(value) or value == 0:
        return "0" * int(value == 0)
    digits, _, power = f"{value:{'#.3g' if abs(value) >= 1e-3 else '.2e'}}".partition("e")
    return digits.removesuffix(".") + (f"e{int(power)}" if power else "")


def league_latex(table: Any) -> str:
    r"""Return a `league_table` as LaTeX, for a paper that loads ``booktabs``.

    The winners of `standings` are bold, and a false bound has a dagger. The truth, such as the
    gap (4), stands under a rule. Names stay text, but for any maths between dollar signs.

    Examples
    --------
    >>> import jsbounds as jb
    >>> import pandas as pd
    >>> column = {"kl": float("inf"), r"$\tau$_1": 0.3, "half": 0.1, "true gap": 0.2}
    >>> print(jb.league_latex(pd.DataFrame({"coin": column})))
    \begin{tabular}{lr}
    \toprule
    {} & coin \\
    \midrule
    {kl} & $\infty$ \\
    {$\tau$\_1} & $\mathbf{0.300}$ \\
    {half} & ${}^\dagger 0.100$ \\
    \midrule
    {true gap} & $0.200$ \\
    \bottomrule
    \end{tabular}
    """
    marks = marks_of(table)
    forms = np.select([marks.wins, marks.is_false], [r"\mathbf{%s}", r"{}^\dagger %s"], "%s")
    lines = [
        rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}",
        r"\toprule",
        " & ".join(["{}", *map(_name, table.columns)]) + r" \\",
        r"\midrule",
        *_lines(marks.bounds, forms),
        r"\midrule",
        *_lines(marks.truths, np.full(marks.truths.shape, "%s")),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def _lines(rows: Any, forms: Any) -> list[str]:
    """Write rows of the table. The braces keep a name such as "[1]" from being an option."""
    cells = np.vectorize(_cell, [object])(rows.to_numpy(float, na_value=np.nan), forms)
    return [
        " & ".join([f"{{{_name(name)}}}", *own]) + r" \\"
        for name, own in zip(rows.index, cells, strict=True)
    ]


def _cell(value: float, form: str) -> str:
    text = re.sub("e(.*)", r"\\cdot 10^{\1}", three_digits(value)).replace("inf", r"\infty")
    return f"${form % text}$" if text else "--"


def _name(label: Any) -> str:
    parts = MATHS.split(" ".join(str(label).split()))
    parts[::2] = (text.translate(_ESCAPES) for text in parts[::2])
    return "".join(parts)
