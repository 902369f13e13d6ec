"""Building the book and running one chapter. Results are moved into place only on success."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from . import BookError, sources
from .execution import execute
from .plain import plain

SITE = Path("_build", "html")
FIGURES = Path("figures")


def build() -> Path:
    """Execute every chapter, write the site and `figures/`, and return the front page."""
    book = sources.root()
    SITE.parent.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix="staging-", dir=SITE.parent) as folder:
        stage = Path(folder).resolve()
        copy, outputs = stage / "book", stage / "outputs"
        _copy_sources(book, copy)
        outputs.mkdir()
        executed = execute(sources.chapters(book), {}, outputs)
        for name, notebook in executed.items():
            (copy / "chapters" / f"{name}.md").unlink()
            _write(notebook, copy / "chapters" / f"{name}.ipynb")
        _run_sphinx(copy)
        for name, notebook in executed.items():  # what the download button serves
            _write(plain(notebook), copy / SITE / "_sources/chapters" / f"{name}.ipynb")
        _move_files(outputs.glob("example/figure[12].*"), FIGURES)
        if SITE.exists():
            SITE.rename(stage / "previous")
        (copy / SITE).rename(SITE)
    return SITE / "index.html"


def run(name: str, assignments: Sequence[Sequence[str]], out: Path | None) -> Path:
    """Execute one chapter with other parameters, and return the notebook written to `out`."""
    chapters = sources.chapters(sources.root())
    sources.require_known("chapter", name, chapters)
    known = sources.parameters(chapters[name])
    known.pop("output_dir", None)  # --out sets it
    values = {}
    for key, text in assignments:
        sources.require_known("parameter", key, known)
        values[key] = sources.parse(key, text, known[key].default)
    out = out or Path("_build", "runs", name)
    if out.resolve().is_relative_to(FIGURES.resolve()):
        raise BookError(
            "--out must not be figures/, which holds the record of the paper's figures"
        )
    if out.is_file():
        raise BookError(f"--out must be a folder, and {out} is a file")
    with TemporaryDirectory() as folder:
        notebook = execute({name: chapters[name]}, values, Path(folder))[name]
        _move_files(Path(folder).glob(f"{name}/*"), out)
    _write(plain(notebook), out / f"{name}.ipynb")
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            if output.get("metadata", {}).get("note"):
                print(output["data"]["text/plain"], file=sys.stderr)
    return out / f"{name}.ipynb"


def _copy_sources(book: Path, copy: Path) -> None:
    """Copy the book, with Sphinx told to leave the execution to papermill."""
    skipped = shutil.ignore_patterns(".*", "*.ipynb")
    shutil.copytree(
        book / "chapters", copy / "chapters", ignore=skipped, copy_function=shutil.copyfile
    )
    shutil.copyfile(book / "_toc.yml", copy / "_toc.yml")
    config = yaml.safe_load((book / "_config.yml").read_text(encoding="utf-8"))
    config["execute"] = {"execute_notebooks": "off"}
    (copy / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def _run_sphinx(copy: Path) -> None:
    print("Building the site", flush=True)
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    result = subprocess.run(
        [*command, "build", ".", "-W", "-n", "--keep-going", "-q"],
        cwd=copy,
        env={**os.environ, "NO_COLOR": "1", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    if result.returncode:
        log = re.sub(r"\x1b\[[\d;]*m", "", result.stderr).replace(f"{copy}{os.sep}", "")
        lines = [line for line in log.splitlines() if re.search("WARNING|ERROR|Error", line)]
        raise BookError("\n".join(["the site did not build:", *lines[:20]]))


def _write(notebook: Any, path: Path) -> None:
    path.write_text(json.dumps(notebook, indent=1, ensure_ascii=False), encoding="utf-8")


def _move_files(files: Iterable[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.move(file, folder / file.name)
