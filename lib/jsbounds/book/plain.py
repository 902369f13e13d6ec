"""An executed chapter, rewritten so that it reads well without MyST."""

import ast
import copy
import re
from typing import Any

from . import GLUE_PREFIX

NOTICE = (
    "*Numbers in the text come from the run that made this notebook, and the conclusions were "
    "written for the default parameters. Running it again updates the cells' outputs only.*"
)


def plain(executed: Any) -> Any:
    """Return a copy with the quoted values filled in, and directives as ordinary Markdown."""
    notebook, values, cells = copy.deepcopy(executed), {}, []
    for cell in notebook["cells"]:
        for output in list(cell.get("outputs", [])):
            if scrap := output.get("metadata", {}).get("scrapbook"):
                literal = output["data"][GLUE_PREFIX + "text/plain"]
                values[scrap["name"]] = ast.literal_eval(literal)
                cell["outputs"].remove(output)
    for cell in notebook["cells"]:
        metadata = cell["metadata"]
        tags = set(metadata["tags"])
        if cell["cell_type"] == "markdown":
            cell["source"] = _markdown(cell["source"], values)
        elif tags & {"hide-input", "hide-cell", "remove-input", "remove-cell"}:
            metadata["jupyter"] = {"source_hidden": True}
        if "parameters" in tags:
            cells.append(_text_cell(f"{cell['id']}-notice", NOTICE))
        if "hide-cell" in tags:
            cells.append(_text_cell(f"{cell['id']}-title", "**Solution**"))
        cells.append(cell)
        if figure := metadata.get("mystnb", {}).get("figure"):
            cells.append(_text_cell(f"{cell['id']}-caption", figure["caption"]))
    notebook["metadata"].pop("jupytext", None)
    return {**notebook, "cells": cells}


def _text_cell(identifier: str, text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "id": identifier, "metadata": {}, "source": text}


def _markdown(text: str, values: dict[str, str]) -> str:
    def title(match: re.Match[str]) -> str:
        kind = "" if match[1] == "admonition" else match[1].removeprefix("prf:").capitalize()
        return f"**{f'{kind} {match[2]}'.strip()}**\n\n"

    text = re.sub(r"\{glue:text\}`(\w+)`", lambda match: values[match[1]], text)
    text = re.sub(r"^:::\{([\w:]+)\} *(.*)\n(?::\w+:.*\n)*", title, text, flags=re.MULTILINE)
    text = re.sub(r"^(:::|\([\w-]+\)=)$\n?", "", text, flags=re.MULTILINE)
    return re.sub(r"\[([^\[\]]+)\]\(#[\w.-]+\)", r"\1", text)  # links into the book
