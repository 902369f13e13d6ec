"""Which code gave a result: its version, its commit and what it ran on."""

import datetime
import platform
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

from . import __version__

PACKAGES = ["numpy", "scipy", "sympy", "pandas", "scikit-learn", "matplotlib", "papermill"]
BIBTEX = """@misc{jose2021transfer,
  author = {Jose, Sharu Theresa and Simeone, Osvaldo},
  title = {Information-Theoretic Bounds on Transfer Generalization Gap
           Based on {Jensen-Shannon} Divergence},
  year = 2021, eprint = {2010.09484v4}, archiveprefix = {arXiv}}
@misc{jsbounds,
  author = {{The jsbounds developers}}, title = {jsbounds %s}, year = %s,
  note = {%s}}"""


def environment() -> dict[str, Any]:
    """Return the record. `modified` says whether the checkout differs from its commit."""
    # A package that is merely installed inside someone's repository is not tracked by it.
    commit = _git("rev-parse", "HEAD") if _git("ls-files", Path(__file__).name) else None
    return {
        "version": __version__,
        "commit": commit,
        "modified": bool(commit and _git("status", "--porcelain", "--untracked-files=no")),
        "date": datetime.datetime.now(datetime.UTC).date().isoformat(),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "packages": {name: version(name) for name in PACKAGES},
    }


def stamp(record: dict[str, Any]) -> str:
    """Say in a sentence which code made something, and when."""
    commit = f"at commit {record['commit'][:12]}" if record["commit"] else "with no commit"
    changes = ", with uncommitted changes" * record["modified"]
    return f"Made by jsbounds {record['version']} {commit}{changes}, on {record['date']}."


def bibtex(record: dict[str, Any]) -> str:
    """Return entries for the paper, and for the book as it was when the record was made."""
    return BIBTEX % (record["version"], record["date"][:4], stamp(record))


def _git(*arguments: str) -> str | None:
    command = ["git", "--no-optional-locks", "-C", str(Path(__file__).parent), *arguments]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    except FileNotFoundError:  # no git on this machine
        return None
