"""Time the leagues, the law of the gap and a learner that is a plain function."""

import itertools
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special, stats

import jsbounds as jb
from benchmarks.timing import ms, timed
from jsbounds.example import example_problem, gallery


def against(name, ours, other, theirs):
    ours, theirs = timed(ours)[1], timed(theirs)[1]
    return name, ms(ours), f"{other}: {ms(theirs)}", f"{ours / theirs:.2g} times the time"


def count_vectors(n, outcomes=3):
    splits = np.indices([n + 1] * (outcomes - 1)).reshape(outcomes - 1, -1).T
    splits = splits[splits.sum(axis=1) <= n]
    return np.c_[splits, n - splits.sum(axis=1)]


def bare_law(problem, loss, tau):
    """List a Gibbs learner's gaps and sort them, with no checks and no merging."""
    sizes, domains = (problem.n_source, problem.n_target), (problem.source, problem.target)
    counts, masses = list(map(count_vectors, sizes)), [list(own.values()) for own in domains]
    chances = np.outer(*map(stats.multinomial.pmf, counts, sizes, masses))
    source, target = (own @ loss.T / n for own, n in zip(counts, sizes, strict=True))
    training = problem.gamma * source[:, None] + (1 - problem.gamma) * target
    mass = (chances[:, :, None] * special.softmax(-tau * training, axis=2)).ravel()
    gaps = (loss @ masses[1] - training).ravel()
    order = np.argsort(gaps)
    return gaps[order], mass[order]


def bare_calls(problem, rule):
    samples = [
        [{z: k for z, k in enumerate(row) if k} for row in count_vectors(n).tolist()]
        for n in (problem.n_source, problem.n_target)
    ]
    return [rule(Counter(s), Counter(t)) for s, t in itertools.product(*samples)]


def rows():
    league = partial(jb.league_table, progress=False)
    for name, quantity in [("the gap", "gap"), ("`Tail(0.05)`", jb.Tail(0.05))]:
        table, seconds = timed(partial(league, quantity=quantity))
        sizes = f"{len(table) - 1} bounds on {len(table.columns)} problems"
        yield f"The gallery's league for {name}", ms(seconds), "", sizes
    for n in (10, 300):
        problem = example_problem(n_source=2 * n, n_target=n)
        yield against(
            f"The league of Figure 2's problem, {2 * n} + {n} samples",
            lambda own=problem: league(problems={"one": jb.analyze(own)}),
            "`compare_bounds`",
            lambda own=problem: dict(jb.compare_bounds(jb.analyze(own))),
        )

    tuner, loss = gallery()["fine-tuning"], np.random.default_rng(0).random((5, 3))
    problem, gibbs = (
        replace(tuner.problem, n_source=40, n_target=20),
        jb.Gibbs(range(5), loss.item, 5),
    )
    yield against(
        f"`gap_law`, Gibbs, {len(jb.analyze(problem, gibbs).draws.gap):,} draws",
        lambda: jb.analyze(problem, gibbs).gap_law,
        "a bare NumPy enumeration and sort",
        lambda: bare_law(problem, loss, 5),
    )
    problem = replace(problem, n_target=10)
    sets = len(count_vectors(40)) * len(count_vectors(10))
    yield against(
        f"`analyze`, the fine-tuner, {sets:,} training sets",
        lambda: jb.analyze(problem, tuner.learner, progress=False),
        "bare calls of its rule",
        lambda: bare_calls(problem, tuner.learner.rule),
    )
