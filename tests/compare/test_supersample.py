"""The supersample bounds against a sum over whole supersamples, and their properties."""

import itertools
import math
import tracemalloc
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest

import jsbounds as jb
import reference
from jsbounds import rivals
from jsbounds._numerics.limits import TooLargeError
from jsbounds.compare import supersample
from jsbounds.example import gallery


def over_whole_supersamples(source, target, n_source, n_target, gamma, rule, loss, among):
    """List every pair of every sample and every coin, and take informations about a coin."""
    weights = [gamma / n_source] * n_source + [(1 - gamma) / max(n_target, 1)] * n_target
    domains = [source] * n_source + [target] * n_target
    triples, differences = ([defaultdict(int) for _ in weights] for _ in range(2))
    for pairs in itertools.product(*(itertools.product(d, target) for d in domains)):
        chance = math.prod(d[z] * target[g] for d, (z, g) in zip(domains, pairs, strict=True))
        training = [
            sum(c * loss(w, z) for c, (z, _) in zip(weights, pairs, strict=True)) for w in among
        ]
        for w, share in zip(among, rule(training), strict=True):
            for (i, pair), coin in itertools.product(enumerate(pairs), (1, -1)):
                first, second = pair[::coin]
                triples[i][(w, first, second), coin] += chance * share / 2
                differences[i][loss(w, second) - loss(w, first), coin] += chance * share / 2
    losses = [loss(w, z) for w in among for z in {*source, *target}]
    cmi = by_difference = 0
    for weight, triple, delta in zip(weights, triples, differences, strict=True):
        square = sum(float(x) ** 2 * mass for (x, _), mass in delta.items())
        nats = [max(reference.mutual_information(law), 0) for law in (triple, delta)]
        cmi += weight * (max(losses) - min(losses)) * math.sqrt(2 * nats[0])
        by_difference += weight * math.sqrt(2 * square * nats[1])
    return cmi, by_difference


def random_case(seed, largest):
    rng = np.random.default_rng(seed)
    setting = reference.random_setting(rng, [0, 1, 2], largest)
    tenths = rng.integers(0, 8, (3, 3)).tolist()  # as floats, 0.3 − 0.2 is not 0.2 − 0.1
    given = range(3), lambda w, z: tenths[w][z] / 10
    learner = jb.Gibbs(*given, 3) if seed % 2 else jb.EWRM(*given)
    return setting, tenths, jb.analyze(jb.TransferProblem(**setting), learner)


@pytest.mark.parametrize("seed", range(12))
def test_against_whole_supersamples(seed):
    setting, tenths, analysis = random_case(seed, largest=2)
    expected = over_whole_supersamples(
        **setting,
        rule=reference.softmax(3) if seed % 2 else reference.least,
        loss=lambda w, z: Fraction(tenths[w][z], 10),
        among=range(3),
    )
    found = rivals.cmi(analysis), rivals.loss_difference(analysis)
    assert found == pytest.approx(expected, abs=1e-7)


def test_the_loss_difference_lies_between_the_gap_and_cmi():
    for *_, analysis in (random_case(seed, largest=6) for seed in range(100)):
        low, high = rivals.loss_difference(analysis), rivals.cmi(analysis)
        assert abs(analysis.gap) - 1e-12 <= low <= high + 1e-12
        assert high <= np.ptp(analysis.loss_bounds) * math.sqrt(2 * math.log(2)) + 1e-12


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e200, 0), (1, 10**12), (0.1, 7.7)])
def test_the_loss_difference_follows_the_unit_of_the_loss(scale, offset):
    run = gallery()["harmless shift"]
    learner = jb.EWRM([0, 1], lambda w, z: scale * (w != z % 2) + offset)
    found = rivals.loss_difference(jb.analyze(run.problem, learner))
    assert found == pytest.approx(scale * rivals.loss_difference(run))


@pytest.mark.slow
@pytest.mark.parametrize("bound", [rivals.cmi, rivals.loss_difference])
def test_the_search_refutes_neither_but_either_when_it_is_lowered(bound):
    assert not jb.worst_case(bound, effort=0.5).refuted
    factor = 0.98 if bound is rivals.loss_difference else 0.8
    assert jb.worst_case(lambda analysis: factor * bound(analysis)).refuted


@pytest.mark.parametrize("bound", [rivals.cmi, rivals.loss_difference])
def test_a_simulation_must_resolve_the_law_and_a_large_one_is_refused(bound):
    exact = gallery()["moved threshold"]
    assert bound(jb.simulate(exact.problem, exact.learner)) == pytest.approx(bound(exact), 0.05)
    many = dict.fromkeys(range(4000), 1 / 4000)
    problem, learner = (
        jb.TransferProblem(many, many, 1),
        jb.EWRM([0, 1], lambda w, z: w != z % 2),
    )
    with pytest.raises(TooLargeError, match="4,000"):
        bound(jb.analyze(problem, jb.EWRM([0], max)))
    with pytest.raises(jb.NotApplicableError, match="cannot resolve"):
        bound(jb.simulate(problem, learner, repeats=50))


@pytest.mark.parametrize("bound", [rivals.cmi, rivals.loss_difference])
def test_the_memory_is_within_what_the_limit_was_checked_for(bound, monkeypatch):
    many, table = dict.fromkeys(range(300), 1 / 300), np.random.default_rng(0).random((5, 300))
    run = jb.analyze(jb.TransferProblem(many, many, 1), jb.Gibbs(range(5), table.item, 1))
    expected, claimed = bound(run), []
    monkeypatch.setattr(supersample, "require", lambda *_, memory, **k: claimed.append(memory))
    tracemalloc.start()
    assert bound(run) == expected
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert max(claimed) / 3 < peak <= max(claimed)
