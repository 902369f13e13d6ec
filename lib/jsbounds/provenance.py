"""Which code gave a result: its version, its commit and what it ran on."""

import datetime
import platform
import subprocess
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from . import __version__

PACKAGES = ["numpy", "scipy", "sympy", "pandas", "scikit-learn", "matplotlib", "papermill"]
BIBTEX = """@inproceedings{jose2021transfer,
  author = {Jose, Sharu Theresa and Simeone, Osvaldo},
  title = {Information-Theoretic Bounds on Transfer Generalization Gap
           Based on {Jensen-Shannon} Divergence},
  booktitle = {European Signal Processing Conference (EUSIPCO)},
  year = 2021, eprint = {2010.09484v4}, archiveprefix = {arXiv},
  url = {https://arxiv.org/abs/2010.09484v4}}
@misc{jsbounds,
  author = {{The jsbounds developers}},
  title = {jsbounds: an executable edition of the {Jensen-Shannon}
           transfer bounds},
  version = {%s}, year = %s,
  note = {%s}}"""


def environment() -> dict[str, Any]:
    """Return the record. `modified` says whether the checkout differs from its commit."""
    return {
        "version": __version__,
        **_checkout(),
        "date": datetime.datetime.now(datetime.UTC).date().isoformat(),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "packages": {name: version(name) for name in PACKAGES},
    }


def stamp(record: dict[str, Any]) -> str:
    """Say in a sentence which code made something, and when."""
    commit = f"at commit {record['commit'][:12]}" if record["commit"] else "with no commit"
    clauses = [commit, *record["remarks"], f"on {record['date']}"]
    return f"Made by jsbounds {record['version']} {', '.join(clauses)}."


def bibtex(record: dict[str, Any]) -> str:
    """Return entries for the paper, and for the book as it was when the record was made."""
    return BIBTEX % (record["version"], record["date"][:4], stamp(record))


def _checkout() -> dict[str, Any]:
    """Return the commit, whether files differ from it, and what a reader must know of that."""
    file = Path(__file__)
    git = ["git", "--no-optional-locks", "-C", str(file.parent)]
    ask = partial(subprocess.check_output, text=True, stderr=subprocess.DEVNULL)
    reason = "as it is installed outside its repository"
    try:
        # A package that is merely installed inside someone's repository is not tracked by it.
        if ask([*git, "ls-files", file.name]):
            commit = ask([*git, "rev-parse", "HEAD"]).strip()
            modified = bool(ask([*git, "status", "--porcelain", "--untracked-files=no"]))
            remarks = ["with uncommitted changes"] if modified else []
            return {"commit": commit, "modified": modified, "remarks": remarks}
    except FileNotFoundError:
        reason = "as git is not installed"
    except subprocess.CalledProcessError:
        if (file.parents[2] / ".git").exists():
            reason = "as git refuses to read its folder (git status there says why)"
    return {"commit": None, "modified": False, "remarks": [reason]}
