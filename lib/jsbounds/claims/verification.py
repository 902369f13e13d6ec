"""Recompute the verdicts and the figures' data, and compare them with the record."""

import csv
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..example import Table, example_problem, figure1_data, figure2_data
from . import CLAIMS
from .verdicts import CONDITION, CONFIRMED, FALSE, Claim, Finding

TOLERANCE = 1e-8


def verify(figures: Path) -> dict[str, Any]:
    """Return the outcome for each claim and each CSV in `figures`. Nothing is written."""
    claims = [_claim(claim) for claim in CLAIMS]
    files = [
        _file(figures / "figure1.csv", figure1_data),
        _file(figures / "figure2.csv", lambda: figure2_data(example_problem())),
    ]
    return {"ok": all(row["ok"] for row in claims + files), "claims": claims, "files": files}


def _claim(claim: Claim) -> dict[str, Any]:
    try:
        finding = claim.check()
    except Exception as error:  # a broken check is a failure to report, like any other
        finding = Finding("check failed", f"{type(error).__name__}: {error}")
    fields = {key: value for key, value in claim._asdict().items() if key != "check"}
    ok = finding.verdict == claim.expected
    return {"name": claim.name, **fields, **finding._asdict(), "ok": ok}


def _file(path: Path, compute: Callable[[], Table]) -> dict[str, Any]:
    try:
        ok, detail = True, _compare(path, compute())
    except Exception as error:
        ok, detail = False, getattr(error, "strerror", None) or str(error)
    return {"file": path.as_posix(), "ok": ok, "detail": detail}


def _compare(path: Path, table: Table) -> str:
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


def as_text(report: dict[str, Any]) -> str:
    """Lay a report out for a terminal. Evidence is shown unless a claim is confirmed."""
    lines = [f"{'':5}{'claim':32}{'where':32}verdict"]
    for row in report["claims"]:
        verdict = _label(row["verdict"], row["slip"])
        if not row["ok"]:
            verdict += f", but the record says: {_label(row['expected'], row['slip'])}"
        lines.append(f"{_mark(row)}{row['name']:32}{row['where']:32}{verdict}")
        if not row["ok"] or row["verdict"] != CONFIRMED:
            text = textwrap.fill(f"Claim: {row['statement']} Found: {row['evidence']}", 88)
            lines.append(textwrap.indent(text, " " * 8))
    lines += [f"{_mark(row)}{row['file']:32}{row['detail']}" for row in report["files"]]
    failed = [row["name"] for row in report["claims"] if not row["ok"]]
    failed += [row["file"] for row in report["files"] if not row["ok"]]
    agreed = f"All {len(report['claims'])} verdicts and both data files agree with the record."
    return "\n".join(
        [*lines, "", f"Differs from the record: {', '.join(failed)}" if failed else agreed]
    )


def _label(verdict: str, slip: bool) -> str:
    return (
        "a slip that changes no result" if slip and verdict in (FALSE, CONDITION) else verdict
    )


def _mark(row: dict[str, Any]) -> str:
    return "ok   " if row["ok"] else "FAIL "
