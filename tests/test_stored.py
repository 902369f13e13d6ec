"""Problems that each release pickled open whole.

Each file in `released/` is a dict of problems, pickled by the commit that it is named after.
Each problem was used first, so that the pickle holds what it had cached.
"""

import pickle
import re

import pandas as pd
import pytest
from scipy import stats

import jsbounds as jb
from commands import PROJECT


def recipe():
    changelog = (PROJECT / "CHANGELOG.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", changelog, re.DOTALL)[1], names := {})
    return names["load"]


def todays():
    table = pd.DataFrame({"site": list("aabb"), "x": [1, 2, 2, 3]})
    domains = {
        "mappings": ({0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}),
        "read": tuple(jb.read_domains(table, "x", "site").values()),
        "listed": (stats.rv_discrete(values=([0, 1], [0.3, 0.7])), stats.binom(2, 0.5)),
        "frozen": (stats.norm(1, 2), stats.t(5)),
        "newer": (stats.Normal(mu=1, sigma=2), stats.Normal()),
    }
    return {
        k: jb.TransferProblem(*pair, 4, n_target=2, gamma=0.3) for k, pair in domains.items()
    }


@pytest.mark.parametrize(
    ("commit", "load", "kinds"),
    [
        ("22cc996", recipe(), 4),
        ("7f0837f", recipe(), 5),
        ("22d9966", pickle.load, 5),
        ("6e0988a", pickle.load, 5),
    ],
)
def test_released_problems_open_whole(commit, load, kinds):
    with (PROJECT / f"tests/released/{commit}.pickle").open("rb") as file:
        stored = load(file)
    assert len(stored) == kinds
    now, info = todays(), jb.Information(0.1, target=0.2)
    for name, problem in pickle.loads(pickle.dumps(stored)).items():
        assert (problem.n_source, problem.n_target, problem.gamma) == (4, 2, 0.3)
        assert jb.analyze(problem).gap == pytest.approx(jb.analyze(now[name]).gap)
        assert jb.gap_bound(problem, info, 1) == pytest.approx(jb.gap_bound(now[name], info, 1))
    assert (stored["mappings"], stored["read"]) == (now["mappings"], now["read"])
    assert stored["read"].source.n_rows == 2
