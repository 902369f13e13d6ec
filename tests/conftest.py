import fcntl
import gc
import os

import pytest

import jsbounds as jb
from commands import ODD_COLUMN, ODD_LABEL, PROJECT, jsbounds, pip_install, python
from jsbounds.book.printing import find_chromium

SOURCE, TARGET = {0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}

gc.set_threshold(50_000)  # by default, collecting takes a twelfth of the time


def pytest_collection_modifyitems(items):
    def uses(item, *fixtures):
        return bool(set(fixtures) & set(getattr(item, "fixturenames", ())))

    for item in items:
        if uses(item, "installed", "own_run", "chromium", "firefox"):
            item.add_marker(pytest.mark.slow)
    # One worker starts with the build and the tests that need it. The other starts half-way
    # down the list, and steals from the first one's end, so it does not wait for the build.
    # The PDF leads, since it is too long to be left to one worker at the end.
    items.sort(key=lambda item: (not uses(item, "built"), "the_pdf" not in item.name))


@pytest.fixture
def mixed():
    """Figure 2's setting."""
    return jb.analyze(jb.TransferProblem(SOURCE, TARGET, 20, n_target=10, gamma=0.3))


@pytest.fixture
def source_only():
    """One of Figure 1's settings."""
    return jb.analyze(jb.TransferProblem(SOURCE, TARGET, 30))


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """Fill a folder once, however many processes share the tests."""
    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent

    def once(name, fill):
        folder, done = base / name, base / f"{name}.done"
        with (base / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                folder.mkdir()
                fill(folder)
                done.touch()
        return folder

    return once


@pytest.fixture(scope="session")
def installed(once):
    """The package as pip installs it from a wheel, built through the sdist."""

    def install(folder):
        python("-m", "build", "--no-isolation", "--outdir", folder, PROJECT)
        pip_install(next(folder.glob("*.whl")), folder / "packages")

    return once("wheel", install) / "packages"


@pytest.fixture(scope="session")
def built(installed, once):
    """A folder in which the installed command has built the whole book."""

    def build(folder):
        result = jsbounds("build", cwd=folder, packages=installed)
        assert (result.returncode, result.stderr) == (0, "")

    return once("book", build)


@pytest.fixture(scope="session")
def example_run(once):
    """A folder in which the example has run, for a user with their own Matplotlib settings."""

    def run(folder):
        settings = "axes.grid: True\nsavefig.bbox: tight\nfont.size: 20"
        (folder / "matplotlibrc").write_text(settings)
        assert jsbounds("run", "example", "--out", ".", cwd=folder).returncode == 0

    return once("example-run", run)


@pytest.fixture(scope="session")
def own_run(once):
    """A folder in which the own-data chapter has run on a file with awkward names."""

    def run(folder):
        rows = [f"{site};{x}" for site in ("2007", ODD_LABEL) for x in ("1,1", "1,4", "2,2")]
        lines = ["Title", f"Year;{ODD_COLUMN}", *rows, "2007;"]
        (folder / "mes données.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        given = {"file": "mes données.csv", "value": ODD_COLUMN, "domain": "year"}
        given |= {"source": "2007", "target": ODD_LABEL, "round_to": "0.5"}
        options = [word for pair in given.items() for word in ("-p", *pair)]
        result = jsbounds("run", "own-data", *options, "--out", "out", cwd=folder)
        assert result.returncode == 0, result.stderr
        for name in ("stdout", "stderr"):
            (folder / name).write_text(getattr(result, name), encoding="utf-8")

    return once("own-run", run)


@pytest.fixture(scope="session")
def chromium():
    if not (path := find_chromium()):
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("no Chromium on PATH, so the browser tests did not run")
    return path
