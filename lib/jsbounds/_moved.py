"""Every released import path that has moved, so that old programs and pickles keep working."""

import pkgutil
import sys
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# From the released path to its place, both under jsbounds. A colon comes before a class.
MOVED = {
    "adversary": "compare.search",
    "analysis._FiniteAnalysis": "analysis:Analysis",
    "analysis._UnlistedMeanAnalysis": "analysis:_MeanAnalysis",
    "arguments": "_numerics.arguments",
    "baselines": "compare.baselines",
    "book.plain": "book.notebooks",
    "claims.divergence": "claims.section_i",
    "claims.steps": "proof",
    "claims.theorems": "claims.section_iii",
    "comparison": "compare.table",
    "distributions": "_measures.distributions",
    "distributions.Table": "_measures.distributions:ListedLaw",
    "envelope": "_numerics.envelope",
    "estimation": "analysis",
    "exact": "_numerics.exact",
    "learners.choice": "_engines.rule",
    "learners.choice.Choice": "_engines.rule:Chooser",
    "learners.counts": "_engines.counts",
    "learners.enumeration": "_engines.enumeration",
    "learners.fits": "_engines.fits",
    "learners.jackknife": "_engines.jackknife",
    "learners.lattice": "_engines.lattice",
    "learners.laws": "learners",
    "learners.mean": "_engines.mean",
    "learners.model": "learners",
    "learners.normal": "_engines.moments",
    "learners.rules": "learners",
    "learners.simulation": "_engines.tallies",
    "learners.ties": "_engines.ties",
    "learners.trainers": "_engines.trainers",
    "limits": "_numerics.limits",
    "numerics": "_numerics",
    "numerics.atoms": "_measures.atoms",
    "numerics.cells": "_measures.gauss",
    "numerics.densities": "_measures.densities",
    "numerics.ends": "_measures.ends",
    "numerics.envelope": "_numerics.envelope",
    "numerics.grouping": "_numerics.grouping",
    "numerics.quadrature": "_measures.quadrature",
    "numerics.search": "_numerics.minima",
    "numerics.tails": "_measures.tails",
    "quadrature": "_measures.quadrature",
    "reading": "data.domains",
    "reading.cells": "data.cells",
    "reading.tables": "data.loading",
    "rivals": "compare.rivals",
    "scipy_laws": "_measures.scipy_laws",
    "search": "_numerics.minima",
    "specimens": "compare.specimens",
    "tilting": "compare.tilting",
    "verification": "claims.verification",
}
_PLACES = {f"jsbounds.{old}": f"jsbounds.{new}" for old, new in MOVED.items()}


class _Importer:
    """Answers an import of an old path with the very module that took its place."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        is_module = ":" not in _PLACES.get(name, ":")
        return ModuleSpec(name, self) if is_module else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Let Python make the blank module that `exec_module` replaces."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = pkgutil.resolve_name(_PLACES[module.__name__])


def _attribute(parent: str, name: str) -> Any:
    if f"{parent}.{name}" not in _PLACES:
        raise AttributeError(f"module {parent!r} has no attribute {name!r}")
    return pkgutil.resolve_name(_PLACES[f"{parent}.{name}"])


def install() -> None:
    """Make the old paths work, both in imports and as attributes."""
    sys.meta_path.insert(0, _Importer())  # first, or Python would load a file a second time
    for parent in {path.rpartition(".")[0] for path in _PLACES}:
        if module := sys.modules.get(_PLACES.get(parent, parent)):
            vars(module)["__getattr__"] = partial(_attribute, parent)
            vars(module).setdefault("__path__", [])  # only a package may have parts
