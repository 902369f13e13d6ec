"""Recompute the verdicts and the figures, and compare them with the record."""

import textwrap
from collections import Counter
from pathlib import Path
from typing import Any

from ..provenance import environment, stamp
from . import CLAIMS
from .figures import checked_files
from .verdicts import CONDITION, CONFIRMED, FALSE, NOT_REPRODUCED, Claim, Finding

SLIP, OURS = "a slip that changes no result", "ours, and confirmed"
LABELS = [FALSE, NOT_REPRODUCED, CONDITION, CONFIRMED, SLIP, OURS]


def verify(figures: Path) -> dict[str, Any]:
    """Return the outcome for each claim and each file in `figures`. Nothing is written."""
    claims, files = list(map(judged, CLAIMS)), list(checked_files(figures))
    return {
        "ok": all(row["ok"] for row in claims + files),
        "environment": environment(),
        "counts": counts(claims),
        "claims": claims,
        "files": files,
    }


def judged(claim: Claim) -> dict[str, Any]:
    """Run a claim's check. Its `label` is the verdict, but sets slips and our claims apart."""
    try:
        finding = claim.check()
    except Exception as error:  # a broken check is a failure to report, like any other
        finding = Finding("check failed", f"{type(error).__name__}: {error}")
    fields = {key: value for key, value in claim._asdict().items() if key != "check"}
    ok = finding.verdict == claim.expected
    label = finding.verdict
    if ok and claim.slip:
        label = SLIP
    elif ok and claim.ours:
        label = OURS
    return {"name": claim.name, **fields, **finding._asdict(), "label": label, "ok": ok}


def counts(claims: list[dict[str, Any]]) -> dict[str, int]:
    """Count the claims by their labels."""
    return dict.fromkeys(LABELS, 0) | Counter(row["label"] for row in claims)


def as_text(report: dict[str, Any]) -> str:
    """Lay a report out for a terminal. Evidence is shown unless a claim is confirmed."""
    lines = [stamp(report["environment"]), "", f"{'':5}{'claim':32}{'where':32}verdict"]
    for row in report["claims"]:
        verdict = row["label"]
        if not row["ok"]:
            verdict += f", but the record says: {row['expected']}"
        lines.append(
            f"{_mark(row)}{row['name']:32}{row['where']:32}{verdict} ({row['method']})"
        )
        if not row["ok"] or row["verdict"] != CONFIRMED:
            text = textwrap.fill(f"Claim: {row['statement']} Found: {row['evidence']}", 88)
            lines.append(textwrap.indent(text, " " * 8))
    lines += [f"{_mark(row)}{row['file']:32}{row['detail']}" for row in report["files"]]
    lines += ["", *(f"{n:4} {label}" for label, n in report["counts"].items() if n), ""]
    rows = report["claims"] + report["files"]
    failed = ", ".join(row.get("name") or row["file"] for row in rows if not row["ok"])
    agreed = f"All {len(report['claims'])} verdicts and every file agree with the record."
    return "\n".join([*lines, f"Differs from the record: {failed}" if failed else agreed])


def _mark(row: dict[str, Any]) -> str:
    return "ok   " if row["ok"] else "FAIL "
