"""A Sphinx extension: search by the paper's numbers, and links to the source and to Binder."""

import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from docutils.nodes import Element
from sphinx.addnodes import index

NUMBERED = re.compile(
    r"(eq|assumption|theorem|corollary|lemma|figure)-((?:[a-z]+-)?\d+)(-corrected)?"
)
PART = re.compile(r"(section|appendix)-([iv]+(?:-a)?|[a-d])")


def _name(label: str) -> str | None:
    """Return the paper's name for a label such as eq-16, lemma-a-1 or section-iv."""
    if match := PART.fullmatch(label):
        return f"{match[1].title()} {match[2].upper()}"
    if not (match := NUMBERED.fullmatch(label)):
        return None
    kind, digits, is_corrected = match.groups()
    number = digits.replace("-", ".").upper() + ("′" if is_corrected else "")
    return f"Eq. ({number})" if kind == "eq" else f"{kind.title()} {number}"


def _index_numbers(app: Any, doctree: Any) -> None:
    """Give each label that the paper has a name for a main entry in the search index.

    book.js turns the other ways to write a number into this one.
    """
    page = app.env.docname
    labels = [label for node in doctree.findall(Element) for label in node["ids"]]
    for label in labels:
        if name := _name(label):
            doctree += index(entries=[("single", name, label, "main", None)])
            # sphinx-proof keeps its labels to itself, where a Markdown link cannot find them.
            app.env.get_domain("std").note_hyperlink_target(label, page, label, name)


def _link_to_repository(app: Any, page: str, _: str, context: Any, doctree: Any) -> None:
    """Add the buttons. The theme's own would point to notebooks that are in no repository."""
    address, name = app.config.jsbounds_repository, PurePosixPath(page).name
    if not address or not doctree or "header_buttons" not in context:
        return
    links = {"Source of this page": ("code", f"{address}/blob/HEAD/{page}.md")}
    if context["page_source_suffix"] == ".ipynb":
        path = address.removeprefix("https://github.com/")
        spec = f"gh/{path}" if path != address else f"git/{quote(address, safe='')}"
        binder = f"https://mybinder.org/v2/{spec}/HEAD?labpath=notebooks%2F{name}.ipynb"
        links["Run on Binder"] = ("rocket", binder)
    for tooltip, (icon, url) in links.items():
        button = {"type": "link", "url": url, "tooltip": tooltip, "icon": f"fas fa-{icon}"}
        context["header_buttons"].insert(0, button)


def _drop_thebe(app: Any, page: str, _: str, context: Any, doctree: Any) -> None:
    """Leave out Jupyter Book's live-code scripts, which are unused and declare a name twice."""
    scripts = context["script_files"]
    scripts[:] = [script for script in scripts if "thebe" not in str(vars(script)).lower()]


def setup(app: Any) -> dict[str, bool]:
    """Register these with Sphinx."""
    app.add_config_value("jsbounds_repository", "", "html")
    app.connect("doctree-read", _index_numbers)
    app.connect("html-page-context", _link_to_repository, priority=900)  # after the theme
    app.connect("html-page-context", _drop_thebe, priority=900)
    return {"parallel_read_safe": True}
