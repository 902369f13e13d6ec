"""What a chapter shows: numbers for its prose, tables and figures."""

import base64
import io
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from IPython.display import publish_display_data
from matplotlib.axes import Axes

from ..plots import render
from . import GLUE_PREFIX

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Markup(str):
    """Markdown of our own. Any other string in a table is shown as plain text."""


def number(value: Any, digits: int = 3) -> str:
    """Format a number to some significant digits, or in full if it is short.

    Examples
    --------
    >>> [number(x) for x in (0.3, 2.0001, -0.08838, 5.001e-10, 12000, math.inf)]
    ['0.3', '2.00', '−0.0884', '5.00×10⁻¹⁰', '12,000', '∞']
    """
    if isinstance(value, Integral) or 10 ** (digits - 1) <= abs(value) < 1e6:
        text = f"{round(value):,}"
    else:
        short = f"{value:.{digits}g}"
        exact = math.isclose(float(short), value, rel_tol=1e-14)
        text, _, power = (short if exact else f"{value:#.{digits}g}").partition("e")
        text += f"×10{str(int(power)).translate(_SUPERSCRIPTS)}" if power else ""
    return text.replace("-", "−").replace("inf", "∞")


def escape(text: str) -> str:
    r"""Keep text from being read as Markdown, TeX or HTML.

    Examples
    --------
    >>> print(escape("<b>$5 | *a*"))
    \<b\>\$5 \| \*a\*
    """
    return re.sub(r"([\\`*_\[\]<>|$&{}~#])", r"\\\1", " ".join(text.split()))


class Page:
    """A chapter's output. It writes files only if `output_dir` is set.

    Examples
    --------
    >>> Page(None).data("unsaved", {"x": [1, 2]})
    """

    def __init__(self, output_dir: str | None) -> None:
        self._folder = Path(output_dir) if output_dir else None

    def quote(self, **values: Any) -> None:
        """Record values for the prose, where ``{glue:text}`name``` shows them."""
        for name, value in values.items():
            text = value if isinstance(value, str) else number(value)
            # The record that myst_nb.glue writes. Importing that would load all of Sphinx.
            scrap = {"scrapbook": {"name": name, "mime_prefix": GLUE_PREFIX}}
            _publish({GLUE_PREFIX + "text/plain": repr(text)}, scrap)

    def say(self, markdown: str, **values: Any) -> None:
        """Show a paragraph. Each ``<name>`` in it stands for one of the values."""
        text = re.sub(r"<(\w+)>", lambda match: _cell(values[match[1]], 3), markdown)
        _publish({"text/markdown": text, "text/plain": text})

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[Any]], *, digits: int = 4
    ) -> None:
        """Show a table under a header of Markdown. Columns of numbers align right."""
        listed = [list(row) for row in rows]
        rule = [
            ":--" if any(isinstance(x, str) for x in c) else "--:"
            for c in zip(*listed, strict=True)
        ]
        lines = [header, rule, *([_cell(value, digits) for value in row] for row in listed)]
        text = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        _publish({"text/markdown": text, "text/plain": text})

    def figure(self, name: str, axes: Axes) -> None:
        """Show the figure that holds these axes, and save it as SVG."""
        svg = render(axes, "svg").decode()
        # The site shows the SVG, but JupyterLab hides it in a notebook that it did not run.
        png = base64.b64encode(render(axes, "png")).decode()
        _publish({"image/svg+xml": svg, "image/png": png, "text/plain": f"<figure: {name}>"})
        self._write(f"{name}.svg", svg)

    def data(self, name: str, columns: Mapping[str, Any]) -> None:
        """Save columns of numbers as CSV, to 10 significant digits."""
        text = io.StringIO()
        numbers = np.column_stack(list(columns.values()))
        np.savetxt(
            text, numbers, fmt="%.10g", delimiter=",", header=",".join(columns), comments=""
        )
        self._write(f"{name}.csv", text.getvalue())

    @contextmanager
    def notes(self) -> Iterator[None]:
        """Show warnings as notes, without the file paths that Python would add."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            yield
        for warning in caught:
            self.note(str(warning.message))

    def note(self, message: str) -> None:
        """Show a remark about the input, which `jsbounds run` repeats in the terminal."""
        text = f"Note: {message}."
        _publish({"text/markdown": escape(text), "text/plain": text}, {"note": True})

    def _write(self, name: str, text: str) -> None:
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_text(text, encoding="utf-8", newline="\n")


def _cell(value: Any, digits: int) -> str:
    if isinstance(value, str):
        return value if isinstance(value, Markup) else escape(value)
    return number(value, digits)


def _publish(data: dict[str, str], metadata: dict[str, Any] | None = None) -> None:
    publish_display_data(data, metadata)  # type: ignore[no-untyped-call]
