"""The built site as one PDF, printed by the system's Chromium."""

import os
import posixpath
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bs4 import BeautifulSoup
from pypdf import PdfReader

from . import BookError, sources
from .driver import SITE, STAMP
from .files import write

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pdf-header-footer",
    "--virtual-time-budget=120000",  # lets the math finish first
]
# The hidden copy of each formula, which is for the web, would take a third of the time.
NO_MATHML = "<script>MathJax.options.menuOptions.settings.assistiveMml = false</script>"
OUTLINE, QUICK = "--generate-pdf-document-outline", "--disable-pdf-tagging"


def find_chromium() -> str | None:
    """Return the browser that CHROMIUM names, or else the first one on PATH."""
    names = [os.environ["CHROMIUM"]] if os.environ.get("CHROMIUM") else BROWSERS
    return next(filter(None, map(shutil.which, names)), None)


def print_book() -> Path:
    """Write `_build/jsbounds.pdf` from the built site."""
    if not (browser := find_chromium()):
        raise BookError("printing needs Chromium. Put it on PATH, or set CHROMIUM to its path.")
    if not (SITE / STAMP).is_file():
        raise BookError("there is no site that names its maker. Run `jsbounds build` first.")
    with TemporaryDirectory(prefix="staging-", dir=SITE.parent) as folder:
        stage = Path(folder).resolve()
        page, pdf = stage / "html/chapters/whole-book.html", stage / "jsbounds.pdf"
        shutil.copytree(SITE, stage / "html")
        names = [path.stem for path in sources.pages(sources.root())]
        book = _whole_book(page.parent, names)
        # Chromium cannot look up a link's page, so a first print finds the numbers.
        _print(browser, book, page, pdf, QUICK)
        _print(browser, _with_page_numbers(book, PdfReader(pdf)), page, pdf, OUTLINE)
        return pdf.replace(SITE.parent / pdf.name)


def _print(browser: str, html: str, page: Path, pdf: Path, flag: str) -> None:
    write(page, html)
    pdf.unlink(missing_ok=True)
    command = [
        browser,
        *FLAGS,
        flag,
        f"--user-data-dir={pdf.parent}/profile",
        f"--print-to-pdf={pdf}",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")  # Chromium will not start as root without it
    result = subprocess.run([*command, page.as_uri()], capture_output=True, text=True)
    if not pdf.is_file():
        raise BookError(f"Chromium printed nothing: {result.stderr.strip()[-300:]}")


def _with_page_numbers(html: str, printed: PdfReader) -> str:
    for name, place in printed.named_destinations.items():
        number = (printed.get_destination_page_number(place) or 0) + 1
        html = html.replace(f'<span data-page="#{name.lstrip("/")}">', f"<span>{number}")
    return html


def _whole_book(folder: Path, names: list[str]) -> str:
    """Join the pages' articles under the front page's styles, after a list of contents."""
    files = {name: (folder / f"{name}.html").read_text(encoding="utf-8") for name in names}
    soups: Any = {name: BeautifulSoup(html, "html.parser") for name, html in files.items()}
    front = soups[names[0]]
    styles = front.select("head link[rel=stylesheet]")
    math = [s for s in front.select("head script") if "mathjax" in str(s).lower()]
    articles = [_article(soup.article, name) for name, soup in soups.items()]
    stamp = (folder.parent / STAMP).read_text(encoding="utf-8")
    articles[0] = articles[0].replace("</h1>", f"</h1><p>{stamp}</p>", 1)
    contents = front.select_one("nav.bd-links")
    _point_inside(contents, names[0])
    for link in contents.select("a"):
        link.append(front.new_tag("span", attrs={"data-page": link["href"]}))
    return (
        f'<!DOCTYPE html><html lang="en" data-theme="light"><meta charset="utf-8">{front.title}'
        f'{"".join(map(str, styles + math))}{NO_MATHML}<body class="whole-book">'
        f'<div class="bd-content">{articles[0]}<article class="bd-article"><h1>Contents</h1>'
        f"{contents.decode_contents()}</article>{''.join(articles[1:])}</div></body></html>"
    )


def _article(article: Any, name: str) -> str:
    """Open the solutions, drop the folded code, and make the anchors unique."""
    folded = ".tag_hide-input details, .tag_hide-cell .cell_input"
    for element in article.select(f"script, .headerlink, .toctree-wrapper, {folded}"):
        element.extract()
    for fold in article.select("details"):
        fold.name, fold.summary.name = "div", "strong"
        if fold.find_parent(class_="tag_hide-cell"):
            fold["class"], fold.strong.string = "solution", "Solution"
    for element in article.select("[id]"):
        element["id"] = f"{name}--{element['id']}"
    article["id"] = f"{name}--"
    _point_inside(article, name)
    return str(article)


def _point_inside(element: Any, name: str) -> None:
    for link in element.select("a.internal[href], a[href^='#']"):
        path, _, anchor = link["href"].partition("#")
        link["href"] = f"#{posixpath.basename(path).removesuffix('.html') or name}--{anchor}"
