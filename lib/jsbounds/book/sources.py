"""Finding the chapters, and reading their parameters."""

import ast
import difflib
import re
from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from . import BookError


class Parameter(NamedTuple):
    """One line of a chapter's parameters cell."""

    default: Any
    meaning: str


def root() -> Path:
    """Return the book in the current folder, or else the one that came with the package."""
    package = Path(__file__).parents[1]
    for folder in (Path.cwd(), package / "_book", package.parents[1]):
        if (folder / "_toc.yml").is_file() and (folder / "chapters" / "index.md").is_file():
            return folder
    raise BookError("this installation has no chapters. Install jsbounds again.")


def pages(book: Path) -> list[Path]:
    """Return the source of every page, in reading order."""
    toc = yaml.safe_load((book / "_toc.yml").read_text(encoding="utf-8"))
    listed = [chapter["file"] for part in toc["parts"] for chapter in part["chapters"]]
    return [book / f"{name}.md" for name in [toc["root"], *listed]]


def chapters(book: Path) -> dict[str, str]:
    """Return the text of the pages that have code, by the stems of their files."""
    texts = {path.stem: path.read_text(encoding="utf-8") for path in pages(book)}
    return {name: text for name, text in texts.items() if "{code-cell}" in text}


def parameters(chapter: str) -> dict[str, Parameter]:
    """Read lines of the form ``name = literal  # meaning`` from the parameters cell."""
    cell = re.search(r"tags: \[parameters\b(.*?)^```", chapter, re.DOTALL | re.MULTILINE)
    lines = re.findall(r"^(\w+) = (.+?)(?:  # (.*))?$", cell[1] if cell else "", re.MULTILINE)
    return {name: Parameter(ast.literal_eval(value), meaning) for name, value, meaning in lines}


def require_known(kind: str, name: str, known: Collection[str]) -> None:
    """Refuse a misspelt name, with the valid ones."""
    if name not in known:
        guess = "".join(
            f" Did you mean {x!r}?" for x in difflib.get_close_matches(name, known, 1)
        )
        raise BookError(
            f"unknown {kind} {name!r}.{guess} Valid names: {', '.join(known) or 'none'}"
        )


def parse(name: str, text: str, default: Any) -> Any:
    """Read a value from the command line as the kind of thing that its default is."""
    if isinstance(default, str):
        return text
    with suppress(ValueError, ZeroDivisionError, OverflowError):
        if isinstance(default, list):
            return [_number(item, default[0]) for item in text.strip("[]() ,").split(",")]
        return _number(text, default)
    kind = (
        "whole number"
        if type(default[0] if isinstance(default, list) else default) is int
        else "number"
    )
    wanted = f"a list of {kind}s" if isinstance(default, list) else f"a {kind}"
    raise BookError(f"{name} must be {wanted}, such as {default}, got {text!r}")


def _number(text: str, like: float) -> float:
    value = Fraction(text)
    if isinstance(like, float):
        return float(value)
    if value.denominator != 1:
        raise ValueError(text)
    return int(value)
