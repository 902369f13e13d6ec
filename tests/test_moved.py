"""What earlier releases offered still works, and the layout stays plain."""

import ast
import importlib
import operator
import pickle
import pkgutil
import re
from collections import Counter

import pytest

import jsbounds as jb
from commands import PROJECT, python
from jsbounds._moved import MOVED

PACKAGE = PROJECT / "lib/jsbounds"
RELEASES = ["22cc996", "7f0837f"]


def released(commit):
    """Load objects that this commit's code pickled."""
    return pickle.loads((PROJECT / f"tests/released/{commit}.pickle").read_bytes())


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_an_old_path_gives_the_very_same_thing(old, new):
    place = pkgutil.resolve_name(f"jsbounds.{new}")
    parent, _, name = f"jsbounds.{old}".rpartition(".")
    if ":" not in new:
        assert importlib.import_module(f"jsbounds.{old}") is place
    assert getattr(importlib.import_module(parent), name) is place


def test_old_paths_work_in_a_fresh_python_without_a_warning():
    code = (
        "from jsbounds.learners.mean import TAIL; from jsbounds.reading import cells;"
        "from jsbounds.claims import steps; import jsbounds as jb; jb.tilting.smallest_sigma"
    )
    python("-W", "error", "-c", code)
    with pytest.raises(ModuleNotFoundError, match="nonesuch"):
        importlib.import_module("jsbounds.learners.nonesuch")


@pytest.mark.parametrize("commit", RELEASES)
def test_released_pickles_open_whole(commit):
    old = released(commit)
    problem = jb.TransferProblem({0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}, 4, n_target=2, gamma=0.3)
    learner = jb.Gibbs([0, 1, 2], operator.ne, 2)
    assert (old["problem"], old["learner"], old["finite"].learner) == (
        problem,
        learner,
        learner,
    )
    assert old["domains"] == {"a": {1: 0.5, 2: 0.5}, "b": {2: 0.5, 3: 0.5}}
    assert old["domains"]["a"].n_rows == 2
    for name, now in [("mean", jb.analyze(problem)), ("finite", jb.analyze(problem, learner))]:
        assert old[name].gap == pytest.approx(now.gap, rel=1e-12)
        assert dict(jb.compare_bounds(old[name])) == pytest.approx(dict(jb.compare_bounds(now)))
    for name in ("read", "listed"):
        assert jb.gap_bound(old[name], jb.Information(0.1, target=0.1), 1) > 0


def test_released_estimates_and_scipy_laws_open_whole():
    old = released("7f0837f")
    assert (old["normal"].source.mean(), old["normal"].source.std()) == (1, 2)
    assert old["unlisted"].information == jb.analyze(old["unlisted"].problem).information
    assert old["estimate"].gap == pytest.approx(0.07862015808011374)
    assert old["estimate"].standard_errors["gap"] == pytest.approx(0.008118219004758224)
    assert jb.analyze(old["found"].problem, old["found"].learner).gap == pytest.approx(0.98)
    assert old["found"].refuted


def test_no_two_things_share_a_name():
    files = [path for path in PACKAGE.rglob("*.py") if path.stem != "__init__"]
    kinds = ast.ClassDef | ast.FunctionDef
    things = [
        n.name for p in files for n in ast.parse(p.read_bytes()).body if isinstance(n, kinds)
    ]
    for names in ([path.stem for path in files], [n for n in things if n[0] != "_"]):
        assert [name for name, count in Counter(names).items() if count > 1] == []


@pytest.mark.parametrize("name", ["gap", "information", "laws", "problem", "loss_bounds"])
def test_results_are_read_only(mixed, name):
    with pytest.raises(AttributeError, match=f"{name} is read-only"):
        setattr(mixed, name, 0)


def test_the_index_by_equation_names_code_that_exists():
    index = (PROJECT / "chapters/by-number.md").read_text(encoding="utf-8")
    names = re.findall(r"\| `([\w.]+)` \|$", index, re.MULTILINE)
    assert len(names) > 20
    assert all(pkgutil.resolve_name(f"jsbounds.{name}") for name in names)
