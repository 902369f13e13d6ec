"""What a chapter shows: numbers for its prose, tables and figures."""

import base64
import io
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from IPython.display import publish_display_data
from matplotlib.axes import Axes

from .._numerics.arguments import real, whole
from ..plots import render
from . import BUILDING, GLUE_PREFIX
from .files import write
from .text import Markup, counted, escape, fill, markdown, number, plain

__all__ = ["Markup", "Page", "counted", "escape", "number", "plain", "real", "whole"]


class ContradictionError(Exception):
    """A sentence of the chapter is not true of this run."""


class Page:
    """A chapter's output. It writes files only if `output_dir` is set.

    Examples
    --------
    >>> Page(None).data("unsaved", {"x": [1, 2]})
    """

    def __init__(self, output_dir: str | None) -> None:
        self._folder = Path(output_dir) if output_dir else None
        self._quoted: dict[str, str] = {}

    def quote(self, **values: Any) -> None:
        """Record values for the prose, where ``{glue:text}`name``` shows them."""
        for name, value in values.items():
            text = self._quoted[name] = str(plain(value))
            # The record that myst_nb.glue writes, whose imports would slow every chapter.
            scrap = {"scrapbook": {"name": name, "mime_prefix": GLUE_PREFIX}}
            _publish({GLUE_PREFIX + "text/plain": repr(text)}, scrap)

    def say(self, markdown: str, **values: Any) -> None:
        """Show a paragraph. Each ``<name>`` in it is one of these values, or a quoted one."""
        _publish(fill(markdown, self._quoted | values))

    def check(self, sentence: str, holds: Any) -> None:
        """Stop the run if it contradicts these words of the chapter's text."""
        if not np.all(holds):
            raise ContradictionError(f"this run contradicts the text: “{sentence}”")

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[Any]], *, digits: int = 4
    ) -> None:
        """Show a table under a header of Markdown. Columns of numbers align right."""
        listed = [list(row) for row in rows]
        rule = [
            ":--" if any(isinstance(x, str) for x in c) else "--:"
            for c in zip(*listed, strict=True)
        ]
        lines = [header, rule, *([markdown(x, digits) for x in row] for row in listed)]
        text = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        _publish({"text/markdown": text, "text/plain": text})

    def figure(self, name: str, axes: Axes, **columns: Any) -> None:
        """Show the figure that holds these axes. Save it as SVG and PDF, with its data."""
        svg = render(axes, "svg").decode()
        # The site shows the SVG, but JupyterLab hides it in a notebook that it did not run.
        png = base64.b64encode(render(axes, "png")).decode()
        _publish({"image/svg+xml": svg, "image/png": png, "text/plain": f"<figure: {name}>"})
        if self._folder:
            write(self._folder / f"{name}.svg", svg)
        if self._folder and not os.environ.get(BUILDING):  # the site has no use for a PDF
            write(self._folder / f"{name}.pdf", render(axes, "pdf"))
        if columns:
            self.data(name, columns)

    def data(self, name: str, columns: Mapping[str, Any]) -> None:
        """Save columns of numbers as CSV, to 10 significant digits. They broadcast."""
        text = io.StringIO()
        numbers = np.column_stack([c.ravel() for c in np.broadcast_arrays(*columns.values())])
        np.savetxt(
            text, numbers, fmt="%.10g", delimiter=",", header=",".join(columns), comments=""
        )
        if self._folder:
            write(self._folder / f"{name}.csv", text.getvalue())

    def frame(self, name: str, table: Any) -> None:
        """Save a DataFrame as CSV, with the names of its rows and columns."""
        # A spreadsheet would take a name such as =x for a formula.
        as_text = partial(re.sub, r"^(?=[=+@-])", "'")
        named = table.rename(index=as_text, columns=as_text)
        if self._folder:
            write(self._folder / f"{name}.csv", named.to_csv(float_format="%.10g"))

    @contextmanager
    def notes(self) -> Iterator[None]:
        """Show warnings as notes, without the file paths that Python would add."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            yield
        for message in dict.fromkeys(str(warning.message) for warning in caught):
            self.note(message)

    def note(self, message: str) -> None:
        """Show a remark about the input, which `jsbounds run` repeats in the terminal."""
        text = f"Note: {message.removesuffix('.')}."
        _publish({"text/markdown": escape(text), "text/plain": text}, {"note": True})


def _publish(data: dict[str, str], metadata: dict[str, Any] | None = None) -> None:
    publish_display_data(data, metadata)  # type: ignore[no-untyped-call]
