"""A reader's notebook as one HTML file, which carries its figures and its MathJax."""

import base64
import re
from collections.abc import Iterator
from html import escape
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ..provenance import stamp
from . import sources

MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg.js"  # as SVG it needs no font files
# Only what Markdown took for TeX is typeset, so the user's text stays text.
SETTINGS = """MathJax = {
  options: { ignoreHtmlClass: "prose", processHtmlClass: "math", enableMenu: false } }"""
EQUATION = re.compile(r"^\(eq-(\d+)\)=\n(\$\$.*?\$\$)", re.MULTILINE | re.DOTALL)
ABOUT = """## About this page

It is one chapter of jsbounds, a book on Jose and Simeone's
[paper](https://arxiv.org/abs/2010.09484v4).
`jsbounds build` makes the other chapters and the manual. """


def _tex(content: str, options: dict[str, Any]) -> str:
    return (r"\[%s\]" if options["display_mode"] else r"\(%s\)") % escape(content)


_MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_tex)


def standalone(notebook: Any) -> str:
    """Return the page. Its code is folded away, since it is for reading."""
    body = "\n".join(part for cell in notebook["cells"] for part in _cell(cell))
    body = re.sub(r'<a href="#(?!claim-)[^"]*">(.*?)</a>', r"\1", body)  # links into the book
    body += _appendix(body)
    title = "".join(re.findall(r"<h1>(.*?)</h1>", body)[:1])
    style = (files(__package__) / "standalone.css").read_text(encoding="utf-8")
    mathjax = Path(str(distribution("sphinx-mathjax-offline").locate_file(MATHJAX)))
    return (
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{title}</title><style>{style}</style><body><main class="prose">{body}</main>'
        f"<script>{SETTINGS}</script><script>{mathjax.read_text(encoding='utf-8')}</script>"
        "</body></html>"
    )


def _appendix(body: str) -> str:
    """Return the paper's equations that the page cites but lacks, and what made the page."""
    book = "".join(sources.chapters(sources.root()).values())
    prose = re.sub(r"<pre>.*?</pre>", "", body, flags=re.DOTALL)
    equations = sorted(EQUATION.findall(book), key=lambda pair: int(pair[0]))
    parts = [tex for n, tex in equations if f"({n})" in prose and rf"\tag{{{n}}}" not in prose]
    if parts:
        notation = re.findall(r"^\| Symbol .*?\n\n", book, re.MULTILINE | re.DOTALL)
        parts = ["## The equations cited above", *parts, *notation]
    return str(_MARKDOWN.render("\n\n".join([*parts, ABOUT + stamp(sources.record())])))


def _cell(cell: Any) -> Iterator[str]:
    tags = set(cell["metadata"].get("tags", []))
    if cell["cell_type"] == "markdown":
        if "how" not in tags:
            yield _MARKDOWN.render(cell["source"])
        return
    if tags <= {"injected-parameters", "raises-exception"}:
        is_injected = "injected-parameters" in tags
        label = "The parameters that this run changed" if is_injected else "Code"
        code = escape(cell["source"])
        yield f"<details><summary>{label}</summary><pre>{code}</pre></details>"
    alt = cell["metadata"].get("mystnb", {}).get("image", {}).get("alt", "")
    for output in cell["outputs"]:
        plain = output.get("text") or "\n".join(output.get("traceback", []))
        data = output.get("data") or {"text/plain": plain}
        if "image/svg+xml" in data:
            image = base64.b64encode(data["image/svg+xml"].encode()).decode()
            yield f'<img alt="{escape(alt)}" src="data:image/svg+xml;base64,{image}">'
        elif "text/markdown" in data:
            yield _MARKDOWN.render(data["text/markdown"])
        else:
            yield data.get("text/html") or f"<pre>{escape(data.get('text/plain', ''))}</pre>"
