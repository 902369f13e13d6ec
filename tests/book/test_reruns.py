"""Every chapter's download, run again with other parameters, says what that run found."""

import json
import math
import re

import numpy as np
import pandas as pd
import pytest

from jsbounds.book import page, sources
from jsbounds.book.driver import DOWNLOADS
from jsbounds.book.text import number

APART = {"p_s": 0, "p_t": 1, "n_source": 1}  # both domains are always 1
OTHER = {"p_s": 0.2, "p_t": 0.9, "n_source": 9, "n_target": 7, "gamma": 0.9}
VARIANCE = 0.81 * 0.16 / 9 + 0.01 * 0.09 / 7  # of W, for OTHER
GAP = number(2 * VARIANCE + 0.9 * 0.8 * 0.3**2 + 0.9 * (0.09 - 0.16))
LARGE = {"p_s": 0.2, "gamma": 0.9, "n_source": 200, "n_target": 20}

RERUNS = [
    ("index", {"p_s": 0, "p_t": 0}, ["gap is 1 with one sample and 1 with a hundred"]),
    ("setup", OTHER, [f"the gap is {GAP}. Overfitting contributes {number(2 * VARIANCE)}"]),
    ("divergence", {"p_s": 0}, [f"from the target is {number(math.log(2))}."]),
    ("gap-bound", APART, ["(8) is 0 at", "the source's term is 0"]),
    ("excess-risk", {"p_s": 0, "p_t": 0.9}, ["least at γ = 0.45", "Here that is 0.474"]),
    (
        "example",
        LARGE | {"p_t_values": [0.7, 0.9, 0.99], "sizes": [100, 1], "alpha1_values": [0.5] * 2},
        ["does for 2 of 3, with a limit of −0.106 to 0.3.", "Figure 2, for other values"],
    ),
    (
        "example",
        APART | {"p_t_values": [1], "sizes": [1]},
        ["does for 0 of 1 targets", "gap is never positive", "least at $\\alpha_2$ = 0.826"],
    ),
    ("explorer", {"p_s": 0.9, "sizes": [4]}, ["all 891 curves"]),
    ("proofs", OTHER, [f"which here is {GAP} against"]),
    ("general-losses", {"p_s": 0, "p_t": 1, "c": 2}, ["the corrected (37′) gives 0,"]),
    ("report", {"p_t": 0.9}, ["pₜ = 0.9.", "Every verdict agrees"]),
    (
        "sharp",
        {"p_s": 0, "p_t": 0.75, "nats": 0},
        ["plain ones: 0.25", "the sharp bound is 1.00"],
    ),
    ("slack", OTHER, [f"the true gap is {GAP}.", "itself leaves room too"]),
    ("rivals", APART, ["0 of the other 7"]),
    (
        "improve",
        {"factor": 1.5, "effort": 0.05},
        ["mine is not refuted, with a ratio of 0.66"],
    ),
    ("own-data", {"source": "Biscoe"}, ["divergence is 0.355", "shift can be told", "no help"]),
    (
        "classifier",
        {"features": ["island", "body_mass_g"], "label": "sex", "model": "tree", "repeats": 20},
        ["with a decision tree", "Estimates from 20 training sets", "below the trivial 1"],
    ),
    ("learners", {"gamma": 0, "n_target": 1}, ["the KL bound ends at 0."]),
    (
        "unbounded",
        {"n_source": 20, "width": 3},
        ["the gap is 0.075, and the two informations are 0.00840 and 0.0345", "gap is 2.1."],
    ),
    ("scale", {"p_s": 0.001, "largest_power": 1}, ["At M = 10 the"]),
]


@pytest.fixture
def rerun(built, monkeypatch, tmp_path):
    """Run a download's cells in this process, which saves starting a kernel for each."""

    def rerun(name, **parameters):
        text, scope = [], {"__name__": "__main__"}
        monkeypatch.setattr(
            page, "_publish", lambda data, _=None: text.append(data.get("text/plain", ""))
        )
        monkeypatch.setattr(
            page, "render", lambda axes, kind: b""
        )  # drawing is most of the time
        notebook = json.loads((built / DOWNLOADS / f"{name}.ipynb").read_bytes())
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                exec(cell["source"], scope)
            if "parameters" in cell["metadata"]["tags"]:
                assert parameters.keys() <= scope.keys()
                scope |= {**parameters, "output_dir": str(tmp_path / "out")}
        said = " ".join(" ".join(text).split())
        assert not re.search(
            r"\b(nan|inf)\b|<\w+>", re.sub("</?(span|details|summary)>", "", said)
        )
        return said

    return rerun


@pytest.mark.parametrize(
    ("name", "parameters", "sentences"), RERUNS, ids=[r[0] for r in RERUNS]
)
def test_the_text_follows_the_run(rerun, tmp_path, name, parameters, sentences):
    said = rerun(name, **parameters)
    for sentence in sentences:
        assert sentence in said
    for figure in tmp_path.glob("out/*.svg"):
        assert figure.with_suffix(".pdf").exists() and figure.with_suffix(".csv").exists()


def test_every_chapter_is_rerun_and_has_a_result():
    chapters = sources.chapters(sources.root())
    del chapters["parameters"]  # it has none
    assert {name for name, *_ in RERUNS} == chapters.keys()
    assert all("\n% result\n" in text for text in chapters.values())


def exactly(rng, n, mean):
    """Return normal values with this very mean, and variance 1."""
    x = rng.normal(size=n)
    return (x - x.mean()) / x.std() + mean


def test_sizes_come_from_the_file_and_no_limit_blocks_the_answer(rerun, tmp_path):
    rng = np.random.default_rng(0)
    x = np.r_[exactly(rng, 400, 0.27), exactly(rng, 120, 0)]
    pd.DataFrame({"site": ["a"] * 400 + ["b"] * 120, "x": x}).to_csv(tmp_path / "t.csv")
    given = {"value": "x", "domain": "site", "source": "a", "target": "b", "round_to": 0}
    said = rerun("own-data", file=str(tmp_path / "t.csv"), **given)
    assert "γ = 0.10." in said  # (1/120) / (1/400 + 0.27² + 1/120)
    assert "for 400 source and 120 target samples" in said
    assert "too costly to compute" in said and "says nothing about (8) itself" in said
    assert "penguin" not in said


def test_a_column_of_zeros_and_ones_in_two_files_is_not_rounded(rerun, tmp_path):
    for name, values in [("a", [1] * 30 + [0] * 10 + [-200]), ("b", [1] * 5 + [0] * 15)]:
        pd.DataFrame({"won": values}).to_csv(tmp_path / f"{name}.csv")
    files = {"file": str(tmp_path / "a.csv"), "target_file": str(tmp_path / "b.csv")}
    said = rerun("own-data", value="won", missing=-200, **files)
    assert "The two domains, not rounded" in said
    assert "The target alone gives 0.25, and pooling all samples gives 0.5833" in said


def test_the_risk_of_choosing_gamma_agrees_with_a_plain_simulation(rerun, tmp_path):
    rng = np.random.default_rng(0)
    source, target = exactly(rng, 200, 0.6), exactly(rng, 15, 0)
    table = pd.DataFrame({"site": ["a"] * 200 + ["b"] * 15, "x": np.r_[source, target]})
    table.to_csv(tmp_path / "t.csv")
    given = {"value": "x", "domain": "site", "source": "a", "target": "b"}
    assert "starts to do worse" in rerun("own-data", file=str(tmp_path / "t.csv"), **given)
    s, t = rng.choice(source, (20_000, 200)), rng.choice(target, (20_000, 15))
    e_s, e_t = s.var(1) / 200 + (s.mean(1) - t.mean(1)) ** 2, t.var(1) / 15
    real = np.sqrt(np.mean(((e_t * s.mean(1) + e_s * t.mean(1)) / (e_s + e_t)) ** 2))
    curve = pd.read_csv(tmp_path / "out/bootstrap.csv")
    found, reported = (np.interp(0.6, curve["shift"], curve[c]) for c in ("real", "reported"))
    assert found == pytest.approx(real, rel=0.02)
    assert reported < 15**-0.5 < found
