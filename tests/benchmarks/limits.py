"""Run each size that the manual says will fit, with its time and memory: `make bench`."""

import math
import time
import tracemalloc

import jsbounds as jb
from benchmarks.timing import ms
from jsbounds._numerics.limits import MAX_BYTES
from jsbounds.example import example_problem, source_only


def uniform(outcomes, n, **options):
    masses = dict.fromkeys(outcomes, 1 / len(outcomes))
    return jb.TransferProblem(masses, masses, n, **options)


def squared(w, z):
    return (w - z) ** 2


TEN = [k / 3 for k in range(10)]
FOUR = uniform(range(4), 60, n_target=20)
CASES = [
    ("The mean's gap, 10¹⁸ samples", "gap", source_only(10**18), None),
    ("Information, 2 outcomes, 10¹¹ samples", "information", source_only(10**11), None),
    ("Information, 20 outcomes, 10⁶ samples", "information", uniform(range(20), 10**6), None),
    (
        "Information, Figure 2's problem, 2·10⁸ + 10⁸ samples",
        "information",
        example_problem(n_source=2 * 10**8, n_target=10**8),
        None,
    ),
    (
        "Information, 4 outcomes on no grid, 100 samples",
        "information",
        uniform([0, math.pi, math.e, math.sqrt(2)], 100),
        None,
    ),
    (
        "Laws, Figure 2's problem, 6,667 + 3,333 samples",
        "laws",
        example_problem(n_source=6667, n_target=3333),
        None,
    ),
    ("EWRM, 4 outcomes, 10 hypotheses, 60 + 20 samples", "laws", FOUR, jb.EWRM(TEN, squared)),
    (
        "Gibbs, 4 outcomes, 10 hypotheses, 60 + 20 samples",
        "laws",
        FOUR,
        jb.Gibbs(TEN, squared, 5),
    ),
]


def measured(result, problem, learner):
    """Return the seconds and the peak bytes of one run. Tracing is included in the time."""
    tracemalloc.start()
    start = time.perf_counter()
    getattr(jb.analyze(problem, learner), result)
    seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def rows():
    for name, *case in CASES:
        seconds, peak = measured(*case)
        yield (
            name,
            f"{ms(seconds)}, {peak / 1e6:,.1f} MB at the peak",
            f"the limit: {MAX_BYTES / 1e6:,.0f} MB",
            "fits" if peak <= MAX_BYTES else "does not fit",
        )
