"""Time `simulate` beside bare loops of NumPy and of scikit-learn: `make bench`."""

import numpy as np
from scipy import special
from sklearn.linear_model import LogisticRegression

import jsbounds as jb
import populations
from benchmarks.advice import coverage
from benchmarks.timing import ms, timed

REPEATS, FITS = 100_000, 300


def problem(outcomes, masses, sizes):
    source, target = (dict(zip(outcomes, p, strict=True)) for p in masses)
    return jb.TransferProblem(source, target, sizes[0], n_target=sizes[1])


def ours(problem, learner, repeats):
    return timed(lambda: jb.simulate(problem, learner, repeats=repeats, progress=False))


def bare_gibbs(table, masses, sizes, inverse_temperature):
    """Draws, softmax and products, with no checks and no standard errors."""
    rng, joint, block = np.random.default_rng(1), np.zeros((2, *table.shape)), 1000
    for _ in range(REPEATS // block):
        counts = [rng.multinomial(n, p, block) for n, p in zip(sizes, masses, strict=True)]
        losses = sum(counts) / sum(sizes) @ table.T
        chosen = special.softmax(-inverse_temperature * losses, axis=1)
        joint += [chosen.T @ (c / n) for c, n in zip(counts, sizes, strict=True)]
    return joint / REPEATS


def bare_fits(features, labels, masses, sizes):
    rng = np.random.default_rng(1)
    for _ in range(FITS):
        rows = np.concatenate(
            [rng.choice(len(p), n, p=p) for n, p in zip(sizes, masses, strict=True)]
        )
        LogisticRegression().fit(features[rows], labels[rows]).predict(features)


def row(name, own, rival, theirs):
    return name, ms(own), f"{rival}: {ms(theirs)}", f"{own / theirs:.2f} times the time"


def rows():
    rng = np.random.default_rng(0)
    table, masses, sizes = rng.random((200, 100)), rng.dirichlet([5] * 100, 2), (2000, 200)
    gibbs = jb.Gibbs(range(200), lambda w, z: table[w, z], inverse_temperature=50)
    run, own = ours(problem(range(100), masses, sizes), gibbs, REPEATS)
    joint, bare = timed(lambda: bare_gibbs(table, masses, sizes, 50))
    np.testing.assert_allclose(run.laws.source, joint[0], rtol=0.05)  # the same work was done
    name = f"`simulate`, Gibbs, 100 outcomes, 200 hypotheses, {REPEATS:,} repeats"
    yield row(f"{name}, 2,000 + 200 samples", own, "a bare NumPy loop", bare)
    huge = ours(problem(range(100), masses, (10**8, 10**7)), gibbs, REPEATS)[1]
    yield row(f"{name}, 10⁸ + 10⁷ samples", huge, "2,000 + 200 samples", own)

    features, masses, sizes = rng.normal(size=(200, 4)), rng.dirichlet([5] * 200, 2), (100, 10)
    labels = features.sum(axis=1) + rng.normal(size=200) > 0
    outcomes = [(*x, y) for x, y in zip(features.tolist(), labels.tolist(), strict=True)]
    own = ours(problem(outcomes, masses, sizes), jb.Model(LogisticRegression()), FITS)[1]
    bare = timed(lambda: bare_fits(features, labels, masses, sizes))[1]
    name = f"`simulate`, logistic regression, 200 outcomes, 100 + 10 samples, {FITS} repeats"
    yield row(name, own, "bare fits", bare)


def rates():
    """Count how often the exact values are covered, also with more outcomes than repeats."""
    parity = jb.EWRM([0, 1], lambda w, z: w != z % 2)
    for name, outcomes, learner in [
        ("EWRM", 10, parity),
        ("EWRM", 300, parity),
        ("EWRM", 10_000, parity),
        ("the mean", 4, None),
        ("the mean", 300, None),
    ]:
        masses = [np.full(outcomes, 1 / outcomes)] * 2
        given = problem(range(outcomes), masses, (5, 0)), learner
        # Only the parity counts for EWRM, so a coin has the same exact results.
        exact = problem(range(2), [[0.5, 0.5]] * 2, (5, 0)) if learner else given[0]
        misses, errors = populations.simulations(*given, 1000, seeds=50, exact=exact)
        refused = np.isinf(errors).any(axis=1).mean()
        varies = np.isfinite(errors).all(axis=0) & (abs(misses).max(axis=0) > 1e-12)
        yield coverage(
            f"`simulate`, {name} on {outcomes:,} outcomes, 5 samples, 1,000 repeats",
            [(misses[:, varies], errors[:, varies])],
            f"information refused in {refused:.0%}",
        )
