"""Time I(W;Z_i) beside SciPy and dit, with errors against high precision: `make bench`."""

import tracemalloc

import dit
import numpy as np
from scipy import special, stats

import jsbounds as jb
from benchmarks.timing import ms, timed
from reference import binomial_information

P, Q = {0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}


def ours(source, n, learner=None, target=Q, **options):
    def compute():
        problem = jb.TransferProblem(source, target, n, **options)
        return jb.analyze(problem, learner).information.source

    return timed(compute)


def with_scipy(n):
    return timed(lambda: stats.binom(n, P[1]).entropy() - stats.binom(n - 1, P[1]).entropy())


def with_dit(n):
    """Only dit's own work is timed: it is handed the joint table."""
    rest = stats.binom.pmf(np.arange(n), n - 1, P[1])
    outcomes = [(k + z, z) for z in P for k in range(n)]
    masses = np.concatenate([rest * mass for mass in P.values()])

    def compute():
        joint = dit.Distribution(outcomes, masses)
        return float(dit.shannon.mutual_information(joint, [0], [1])) * np.log(2)

    return timed(compute)


def error(value, n, p=P[1]):
    return abs(value / binomial_information(n, p) - 1)


def rows():
    rivals = {}
    for name, rival, n, power in [
        ("SciPy", with_scipy, 10**6, "⁶"),
        ("dit", with_dit, 10**4, "⁴"),
    ]:
        (value, own), (theirs, rivals[name]) = ours(P, n), rival(n)
        yield (
            f"2 outcomes, M = 10{power}",
            f"{ms(own)}, error {error(value, n):.0e}",
            f"{name}: {ms(rivals[name])}, error {error(theirs, n):.0e}",
            f"{rivals[name] / own:,.0f} times faster",
        )
    small, large = ours(P, 10**6)[1], ours(P, 10**8)[1]
    yield (
        "2 outcomes, M = 10⁸",
        ms(large),
        f"M = 10⁶: {ms(small)}",
        f"{large / small:.1f} times the time",
    )
    for p in (0.52, 1e-6):
        source = {0: 1 - p, 1: p}
        value, own = ours(source, 10**9)
        tracemalloc.start()
        _ = jb.analyze(jb.TransferProblem(source, Q, 10**9)).information
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        detail = f"{ms(own)}, error {error(value, 10**9, p):.0e}"
        yield f"2 outcomes, mass {p:g}, M = 10⁹", detail, "", f"{peak / 1e6:.1f} MB of arrays"
    for n, m in [(2 * 10**6, 10**6), (100_003, 99_991)]:
        own = ours(P, n, n_target=m, gamma=0.3)[1]
        beside = f"SciPy, one domain, M = 10⁶: {ms(rivals['SciPy'])}"
        yield (
            f"Figure 2's problem, {n:,} + {m:,} samples",
            ms(own),
            beside,
            f"{rivals['SciPy'] / own:,.0f} times faster",
        )
    small, large = (ours(dict.fromkeys(range(20), 0.05), n)[1] for n in (10**4, 10**5))
    yield (
        "20 outcomes, M = 10⁵",
        ms(large),
        f"M = 10⁴: {ms(small)}",
        f"{large / small:.1f} times the time",
    )
    rng, four = np.random.default_rng(0), dict.fromkeys(range(4), 0.25)
    array = rng.random((special.comb(33, 3, exact=True) * special.comb(13, 3, exact=True), 10))
    bare = timed(lambda: special.softmax(array, axis=1).shape)[1]
    table = rng.random((10, 4))
    gibbs = jb.Gibbs(range(10), lambda w, z: table[w, z], inverse_temperature=5)
    own = ours(four, 30, gibbs, four, n_target=10, gamma=0.3)[1]
    yield (
        "Gibbs, 4 outcomes, 30 + 10 samples, 10 hypotheses",
        ms(own),
        f"bare softmax: {ms(bare)}",
        f"{own / bare:.0%} of the time",
    )
    masses = [dict(enumerate(row)) for row in rng.dirichlet(np.ones(10**5), 2)]
    given = jb.TransferProblem(*masses, 9, n_target=9), jb.Information(0.05, target=0.1)

    def tuned():
        alpha1, alpha2 = jb.best_alphas(*given)
        return jb.gap_bound(*given, 0.5, alpha1=alpha1, alpha2=alpha2)

    theirs, own = timed(tuned)[1], timed(lambda: jb.sharp_bound(*given, (0, 1)))[1]
    yield (
        "`sharp_bound`, 100,000 outcomes",
        ms(own),
        f"`best_alphas` and `gap_bound`: {ms(theirs)}",
        f"{own / theirs:.0%} of the time",
    )
