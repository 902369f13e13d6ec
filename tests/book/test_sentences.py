"""Every chapter's checks hold wherever its parameters may go, and a bad parameter is named.

`python tests/book/test_sentences.py 40` runs a wider sweep, of 40 settings for each chapter.
"""

import contextlib
import functools
import io
import re
import sys
from unittest import mock

import jupytext
import numpy as np
import pytest

from jsbounds.book import page, sources
from jsbounds.claims import verification

CHAPTERS = sources.chapters(sources.root())
JUDGED_ONCE = functools.cache(verification.judged)  # no verdict depends on a parameter
SETTINGS = 3  # for each chapter: one inside the ranges, and then more and more at their ends
UNIT, INSIDE = (0.0, 1.0), (0.001, 0.999)
# Floats run over a range, and so do whole numbers. A list has the choices.
RANGES = {
    "p_s": UNIT,
    "p_t": UNIT,
    "gamma": UNIT,
    "target_bias": UNIT,
    "n_source": (1, 40),
    "n_target": (0, 12),
    "seed": (0, 1000),
    "alpha1": INSIDE,
    "alpha2": INSIDE,
    "c": (0.0, 10.0),
    "nats": (0.0, 4.0),
    "copies": (1, 60),
    "factor": (0.0, 2.0),
    "effort": (0.0, 0.05),
    "inverse_temperature": (0.0, 300.0),
    "shift": (-5.0, 5.0),
    "width": (0.01, 20.0),
    "largest_power": (1, 8),
    "repeats": (2, 30),
    "p_t_values": [[0, 1], [0.35], [0.9, 0.1, 0.99]],
    "alpha1_values": [[0, 1], [0.02], [0.4, 0.6]],
    "sizes": [[3], [50, 4], [7]],
    "model": ["logistic", "tree"],
    "task": ["auto", "classes"],
    "value": ["body_mass_g", "bill_depth_mm", "year"],
    "features": [["island"], ["bill_depth_mm", "year"]],
}
OWN_RANGES = {
    "general-losses": {"alpha1": UNIT},
    "learners": {"n_source": (1, 12)},
    "scale": {"p_s": INSIDE},
    "unbounded": {"n_source": (2, 1000)},
    "own-data": {"source": ["Dream", "Biscoe"], "n_target": (1, 12)},
    "classifier": {"source": ["Adelie", "Gentoo"], "n_target": (1, 12)},
}


@functools.cache
def cells(name):
    return jupytext.reads(CHAPTERS[name], fmt="md:myst").cells


def parameters(name):
    (cell,) = (c for c in cells(name) if "parameters" in c.metadata.get("tags", []))
    exec(cell.source, {}, found := {})
    return found


def run(name, values):
    """Run a chapter's cells in this process, without drawing. Return all that it says."""
    said, scope = [], {"__name__": "__main__"}
    with (
        mock.patch.object(page, "_publish", lambda data, _=None: said.extend(data.values())),
        mock.patch.object(page, "render", lambda *_: b""),
        contextlib.redirect_stdout(io.StringIO()) as printed,
    ):
        for cell in cells(name):
            if cell.cell_type == "code":
                exec(cell.source, scope)
            if "parameters" in cell.metadata.get("tags", []):
                scope |= values
    return " ".join([*said, printed.getvalue()])


def drawn(name, k):
    """Return the k-th setting of a chapter."""
    rng, values = np.random.default_rng([k, *name.encode()]), {}
    for key, choices in (RANGES | OWN_RANGES.get(name, {})).items():
        if isinstance(choices, list) or rng.random() < 0.4 * (k % 3):
            values[key] = choices[rng.integers(len(choices))]
        else:
            values[key] = type(choices[0])(round(rng.uniform(*choices), 2)) or choices[0]
            values[key] = min(values[key], choices[1])
    return {key: value for key, value in values.items() if key in parameters(name)}


def holds(name, k):
    said = run(name, drawn(name, k))
    assert re.findall(r".{0,20}(?:\bnan\b|(?<![\d.,])1 (?:\w+ samples|features))", said) == []


@pytest.fixture(autouse=True)
def shared_ledger(monkeypatch):
    monkeypatch.setattr(verification, "judged", JUDGED_ONCE)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(CHAPTERS.keys() - {"parameters"}))
def test_every_check_holds_at_other_settings(name):
    for k in range(SETTINGS):
        holds(name, k)


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_check_names_words_of_its_chapter(name):
    def words(text):
        return " ".join(re.sub(r'["*$]|\]\(#[\w-]+\)|\[', "", text).split())

    checks = re.findall(r'page\.check\("(.*?)",', CHAPTERS[name])
    rest = words(re.sub(r'page\.check\(".*?",', "", CHAPTERS[name]))
    assert [sentence for sentence in checks if words(sentence) not in rest] == []
    assert not re.search(r"scipy.*optimize", CHAPTERS[name])


def test_a_false_sentence_stops_the_run_and_is_named(monkeypatch):
    monkeypatch.setattr("jsbounds.proof.with_true_cgf", lambda run: 1.3 if run.gap > 0 else 0.3)
    with pytest.raises(page.ContradictionError, match="the text: “the two steps agree”"):
        run("slack", {})


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("sharp", {"nats": 2}, "needs about"),
        ("sharp", {"p_s": 0.95}, "a variant of the paper's example"),
    ],
)
def test_the_attaining_learner_stays_near_the_bound_and_spends_something(name, values, words):
    said = run(name, values)
    spent, gap, bound = re.search(
        r"reveals (\S+) .* gap is (\S+), .* is (\S+)\. ", said
    ).groups()
    assert words in said and float(spent) > 0.1 and float(gap) > 0.97 * float(bound)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(CHAPTERS.keys() - {"parameters"}))
def test_a_bad_parameter_is_refused_by_name(name):
    quick = {"effort": 0, "repeats": 2, "features": ["year"], "model": "tree"}
    for key, default in parameters(name).items():
        if isinstance(RANGES.get(key), tuple) or key.endswith(("values", "sizes")):
            bad = [-200] if isinstance(default, list) else -200
            with pytest.raises(ValueError, match=rf"\b{key} must be"):
                run(name, quick | {key: bad})


if __name__ == "__main__":
    verification.judged = JUDGED_ONCE
    for chapter in sys.argv[2:] or sorted(CHAPTERS.keys() - {"parameters"}):
        for number in range(int(sys.argv[1])):
            try:
                holds(chapter, number)
            except Exception as error:
                print(chapter, drawn(chapter, number), repr(error)[:300], flush=True)
