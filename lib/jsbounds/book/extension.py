"""A Sphinx extension: what the search should find, and links to the source and to Binder."""

import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from docutils.nodes import Element, make_id, strong
from sphinx.addnodes import desc, index
from sphinx.util.nodes import traverse_parent

# Such as eq-16, lemma-a-1, section-iv or term-alpha2.
INDEXED = re.compile(
    r"(eq|assumption|theorem|corollary|lemma|figure)-([a-z]+-)?\d+(-corrected)?"
    r"|(section|appendix)-([iv]+(-a)?|[a-d])|term-.+"
)


def _index(app: Any, doctree: Any) -> None:
    """Give the search the paper's numbered items, and the terms that the page defines.

    A term is a few words in bold that are no sentence, or else it has a label.
    """
    page, entries = app.env.docname, {}
    for label in (label for node in doctree.findall(Element) for label in node["ids"]):
        if INDEXED.fullmatch(label):
            entries[label] = label.removeprefix("term-").replace("-", " ")
            # sphinx-proof keeps its labels to itself, where a Markdown link cannot find them.
            app.env.get_domain("std").note_hyperlink_target(label, page, label, label)
    for bold in doctree.findall(strong):
        term = " ".join(bold.astext().split())
        label = make_id(f"defines {term}")
        is_argument = any(traverse_parent(bold, desc))  # in a docstring
        if re.fullmatch(r"(\S+ ){0,4}\S*\w", term) and not is_argument and label not in entries:
            bold["ids"], entries[label] = [label], term
    doctree += index(entries=[("single", n, at, "main", None) for at, n in entries.items()])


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


def setup(app: Any) -> dict[str, bool]:
    """Register these with Sphinx."""
    app.add_config_value("jsbounds_repository", "", "html")
    app.connect("doctree-read", _index)
    app.connect("html-page-context", _link_to_repository, priority=900)  # after the theme
    return {"parallel_read_safe": True}
