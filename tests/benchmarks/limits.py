"""Run a size that fits and one that is refused, for each result: `make bench`."""

import math
import time
import tracemalloc

import pytest

import jsbounds as jb
from benchmarks.timing import ms
from jsbounds._numerics.limits import MAX_BYTES
from jsbounds.example import example_problem, gallery, source_only


def uniform(outcomes, n, **options):
    masses = dict.fromkeys(outcomes, 1 / len(outcomes))
    return jb.TransferProblem(masses, masses, n, **options)


def squared(w, z):
    return (w - z) ** 2


def figure2(n_source, n_target):
    return example_problem(n_source=n_source, n_target=n_target)


TEN = [k / 3 for k in range(10)]
NO_GRID = [0, math.pi, math.e, math.sqrt(2)]
FOUR = {
    "60 + 20": uniform(range(4), 60, n_target=20),
    "100 + 50": uniform(range(4), 100, n_target=50),
}
CASES = [  # what is asked for, of which learner, and a size that fits and one that does not
    (
        "The mean's information, 2 outcomes",
        ("information", None),
        {"10¹¹": source_only(10**11), "10¹³": source_only(10**13)},
    ),
    (
        "The same, 20 evenly spaced outcomes",
        ("information", None),
        {"10⁶": uniform(range(20), 10**6), "10⁷": uniform(range(20), 10**7)},
    ),
    (
        "The same, Figure 2's problem",
        ("information", None),
        {"2·10⁸ + 10⁸": figure2(2 * 10**8, 10**8), "2·10⁹ + 10⁹": figure2(2 * 10**9, 10**9)},
    ),
    (
        "The same, 4 outcomes on no common grid",
        ("information", None),
        {"100": uniform(NO_GRID, 100), "1,000": uniform(NO_GRID, 1000)},
    ),
    (
        "The mean's `laws`, Figure 2's problem",
        ("laws", None),
        {"6,667 + 3,333": figure2(6667, 3333), "100,003 + 99,991": figure2(100_003, 99_991)},
    ),
    ("`EWRM`, 4 outcomes, 10 hypotheses", ("laws", jb.EWRM(TEN, squared)), FOUR),
    ("`Gibbs`, 4 outcomes, 10 hypotheses", ("laws", jb.Gibbs(TEN, squared, 5)), FOUR),
    (
        "The mean's `gap_law`, 2 outcomes",
        ("gap_law", None),
        {"10¹⁰": source_only(10**10), "10¹¹": source_only(10**11)},
    ),
    (
        "The same, Figure 2's problem",
        ("gap_law", None),
        {"4,000 + 2,000": figure2(4000, 2000), "10,000 + 5,000": figure2(10_000, 5000)},
    ),
    (
        "`gap_law` of `EWRM`, 4 outcomes, 10 hypotheses",
        ("gap_law", jb.EWRM(TEN, squared)),
        {"40 + 10": uniform(range(4), 40, n_target=10), "60 + 20": FOUR["60 + 20"]},
    ),
    (
        "The same of `Gibbs`",
        ("gap_law", jb.Gibbs(TEN, squared, 5)),
        {
            "20 + 10": uniform(range(4), 20, n_target=10),
            "30 + 10": uniform(range(4), 30, n_target=10),
        },
    ),
    (
        "`Algorithm`, the gallery's fine-tuner",
        ("laws", gallery()["fine-tuning"].learner),
        {
            "60 + 30": uniform(range(3), 60, n_target=30),
            "100 + 30": uniform(range(3), 100, n_target=30),
        },
    ),
]


def measured(result, problem, learner):
    """Return the seconds and the peak bytes of one run. Tracing is included in the time."""
    tracemalloc.start()
    start = time.perf_counter()
    getattr(jb.analyze(problem, learner, progress=False), result)
    seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def rows():
    for name, (result, learner), sizes in CASES:
        (fits, small), (refused, large) = sizes.items()
        seconds, peak = measured(result, small, learner)
        assert peak <= MAX_BYTES
        with pytest.raises(ValueError, match="too large"):
            getattr(jb.analyze(large, learner), result)
        yield name, f"{fits} samples", f"{ms(seconds)}, {peak / 1e6:,.0f} MB", refused
