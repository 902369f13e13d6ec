"""Numbers and other people's text, set into Markdown."""

import math
import re
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Markup(str):
    """Markdown of our own. Any other string is shown as plain text."""


def number(value: Any, digits: int = 3) -> str:
    """Format a number to some significant digits, or in full if it is short.

    Examples
    --------
    >>> [number(x) for x in (0.3, 2.0001, -0.08838, 5.001e-10, 12000, math.inf, -0.0)]
    ['0.3', '2.00', '−0.0884', '5.00×10⁻¹⁰', '12,000', '∞', '0']
    """
    whole = value == 0 or 10 ** (digits - 1) - 0.5 <= abs(value) < 10 ** max(digits, 6)
    if isinstance(value, Integral) or whole:
        text = f"{round(value):,}"
    else:
        short = f"{value:.{digits}g}"
        exact = math.isclose(float(short), value, rel_tol=1e-14)
        text, _, power = (short if exact else f"{value:#.{digits}g}").partition("e")
        text += f"×10{str(int(power)).translate(_SUPERSCRIPTS)}" if power else ""
    return text.replace("-", "−").replace("inf", "∞")


def counted(count: int, noun: str) -> str:
    """Put a noun after its count.

    Examples
    --------
    >>> counted(1, "feature"), counted(1200, "source sample")
    ('1 feature', '1,200 source samples')
    """
    return f"{int(count):,} {noun}" if count == 1 else f"{int(count):,} {noun}s"


def escape(text: str) -> str:
    r"""Keep text from being read as Markdown, TeX or HTML.

    Examples
    --------
    >>> print(escape("<b>$5 | *a*"))
    \<b\><span>\$</span>5 \| \*a\*
    """
    text = re.sub(r"([\\`*_\[\]<>|$&{}~#])", r"\\\1", " ".join(text.split()))
    # JupyterLab looks for TeX after Markdown has removed the escapes, but not across tags.
    return re.sub(r"\\.", lambda m: f"<span>{m[0]}</span>" if m[0][1] in "$\\" else m[0], text)


def plain(value: Any, digits: int = 3) -> str:
    """Return a string or a number as text, and an array as its range.

    Examples
    --------
    >>> plain(np.array([3, 1, 2])), plain(np.ones(2))
    ('1 to 3', '1')
    """
    if isinstance(value, np.ndarray):
        return " to ".join(dict.fromkeys(number(x, digits) for x in (value.min(), value.max())))
    return value if isinstance(value, str) else number(value, digits)


def markdown(value: Any, digits: int = 3) -> str:
    """Return a number or a string as Markdown."""
    return value if isinstance(value, Markup) else escape(plain(value, digits))


def fill(template: str, values: Mapping[str, Any]) -> dict[str, str]:
    """Put a value in the place of each ``<name>``, as Markdown and for a terminal.

    Examples
    --------
    >>> fill("**<x>** is <y>", {"x": "a_b", "y": 1 / 3})["text/plain"]
    'a_b is 0.333'
    """
    bare = re.sub(r"\*\*|`", "", template)
    return {
        "text/markdown": re.sub(r"<(\w+)>", lambda name: markdown(values[name[1]]), template),
        "text/plain": re.sub(r"<(\w+)>", lambda name: plain(values[name[1]]), bare),
    }
