"""The record's four files, checked against what the code computes and draws."""

import csv
import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from .. import plots
from ..example import Table, example_problem, figure1_data, figure2_data

TOLERANCE = 1e-8
DRAWN_WITH = "3.11.2"  # the Matplotlib of the lock. The files name none, to keep their bytes


def checked_files(folder: Path) -> Iterator[dict[str, Any]]:
    """Yield the outcome for each file that codecheck.yml lists."""
    first, second = cache(figure1_data), cache(lambda: figure2_data(example_problem()))
    checks: dict[str, Callable[[Path], str]] = {
        "figure1.csv": lambda path: _same_numbers(path, first()),
        "figure2.csv": lambda path: _same_numbers(path, second()),
        "figure1.svg": lambda path: _same_drawing(path, plots.figure1(first())),
        "figure2.svg": lambda path: _same_drawing(
            path, plots.figure2(example_problem(), second())
        ),
    }
    for name, check in checks.items():
        path, digest = folder / name, None
        try:
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
            ok, detail = True, check(path)
        except Exception as error:
            ok, detail = False, getattr(error, "strerror", None) or str(error)
        yield {"file": path.as_posix(), "ok": ok, "detail": detail, "sha256": digest}


def _same_drawing(path: Path, axes: Any) -> str:
    """Describe the agreement, or raise an error that says what may explain a difference."""
    recorded = path.read_text(encoding="utf-8")
    if recorded.splitlines() == plots.render(axes, "svg").decode().splitlines():
        return "the code draws the same file"
    message = "it is not what the code draws"
    if (ours := version("matplotlib")) != DRAWN_WITH:
        message += f". Matplotlib {ours} may explain that, since the record's is {DRAWN_WITH}"
    raise ValueError(message)


def _same_numbers(path: Path, table: Table) -> str:
    """Describe the agreement, or raise an error that says where it ends."""
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    header, *rows = [row for row in csv.reader(lines) if row] or [[]]
    computed = np.column_stack(list(table.values()))
    if header != list(table):
        raise ValueError(f"the header must be {','.join(table)}")
    if len(rows) != len(computed) or any(len(row) != len(header) for row in rows):
        raise ValueError(f"expected {len(computed)} rows of {len(header)} numbers")
    recorded = np.array(rows, dtype=float)
    for row, column in np.argwhere(~np.isclose(recorded, computed, rtol=TOLERANCE, atol=0)):
        raise ValueError(
            f"{header[column]} in data row {row + 1} is {recorded[row, column]:.10g}, "
            f"and recomputing gives {computed[row, column]:.10g}"
        )
    return f"{recorded.size} numbers agree to {TOLERANCE:g}"
