"""The ledger of claims, as the report shows it."""

import inspect
import re

from .. import provenance
from ..claims import CLAIMS, verification
from ..claims.equations import RESULTS
from . import sources
from .text import Markup, escape


class Ledger:
    """Every claim, judged now, and what judged it."""

    labels = verification.LABELS

    def __init__(self) -> None:
        self.rows = [verification.judged(claim) for claim in CLAIMS]
        self.counts = verification.counts(self.rows)
        self.record = sources.record()
        self.stamp = provenance.stamp(self.record)
        self.bibtex = provenance.bibtex(self.record)

    def verdicts(self, *labels: str) -> list[tuple[str, ...]]:
        """Return a table's rows for the claims with these labels, linked to their evidence."""
        return [
            (
                row["where"],
                _typeset(row["statement"]),
                Markup(f'<a href="#claim-{row["name"]}">{label}</a>'),
                row["method"],
                "" if row["closest"] is None else f"{row['closest']:.1%}",
            )
            for label in labels
            for row in self.rows
            if row["label"] == label
        ]

    def evidence(self, *labels: str) -> Markup:
        """Return a list of those claims, each with its evidence, its method and its check."""
        items = [
            f'- <span id="claim-{row["name"]}"></span>**{row["where"]}.** '
            f"*{_typeset(row['statement'])}* {_typeset(row['evidence'])} "
            f"({row['method'].capitalize()}: `{row['name']}`)"
            for row in self.rows
            if row["label"] in labels
        ]
        return Markup("\n".join(items))

    def equations(self) -> list[tuple[str, Markup]]:
        """Return a row for each check that covers numbered equations."""
        numbers: dict[str, list[str]] = {}
        for number, name in sorted(RESULTS.items()):
            numbers.setdefault(name, []).append(f"({number})")
        return [(", ".join(covered), Markup(f"`{name}`")) for name, covered in numbers.items()]

    def source(self, name: str) -> Markup:
        """Return the code of a check, as a block of Markdown."""
        check = next(claim.check for claim in CLAIMS if claim.name == name)
        return Markup(f"~~~python\n{inspect.getsource(check)}~~~")


def _typeset(text: str) -> Markup:
    """Dress the ledger's plain text for the page."""
    text = re.sub(r"\bp([st])\b", r"$p_\1$", escape(text))
    return Markup(re.sub(r"\binf\b", "∞", text))
