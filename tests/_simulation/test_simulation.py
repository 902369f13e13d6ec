import dataclasses
import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import jsbounds as jb
from jsbounds.example import example_problem
from populations import KEYS, covered, padding, results, simulations

SOURCE, TARGET = {0: 0.5, 1: 0.3, 2: 0.2}, {1: 0.3, 2: 0.3, 3: 0.4}
PROBLEM = jb.TransferProblem(SOURCE, TARGET, 8, n_target=4, gamma=0.5)


def distance(w, z):
    return abs(w - z)


EWRM, GIBBS = jb.EWRM(range(4), distance), jb.Gibbs(np.linspace(0, 3, 7), distance, 4)


def errors(run):
    return np.array([run.standard_errors[key] for key in KEYS])


@pytest.mark.slow
@pytest.mark.parametrize(("learner", "repeats"), [(EWRM, 1000), (GIBBS, 1000), (None, 200)])
def test_standard_errors_are_honest(learner, repeats):
    exact = results(jb.analyze(PROBLEM, learner))
    runs = [jb.simulate(PROBLEM, learner, repeats=repeats, seed=seed) for seed in range(60)]
    scores = np.array([(results(run) - exact) / errors(run) for run in runs])
    spread = np.sqrt(np.mean(scores**2, axis=0))
    assert spread == pytest.approx(np.ones(5), abs=0.3)


@pytest.mark.parametrize("learner", [EWRM, GIBBS, None])
def test_the_laws_are_those_of_analyze(learner):
    problem = dataclasses.replace(PROBLEM, n_source=2, n_target=1)
    run, exact = jb.simulate(problem, learner), jb.analyze(problem, learner)
    assert run.estimated and not exact.estimated
    assert (list(run.standard_errors), exact.standard_errors) == (KEYS, {})
    assert run.loss_bounds == exact.loss_bounds
    for name, table in vars(exact.laws).items():
        np.testing.assert_allclose(getattr(run.laws, name), table, atol=0.012)
    assert dict(jb.compare_bounds(run)) == pytest.approx(
        dict(jb.compare_bounds(exact)), rel=0.05
    )


@pytest.mark.parametrize("n", [10**8, 10**15])
def test_huge_samples_reach_the_normal_limit(n):
    """W is the sign of a sum of n signs, whose information tends to 1 / (π n)."""
    coin = {0: 0.5, 1: 0.5}
    run = jb.simulate(jb.TransferProblem(coin, coin, n), jb.EWRM([0, 1], distance))
    error = run.standard_errors["source_information"]
    assert abs(run.information.source - 1 / (np.pi * n)) < 3 * error < 0.03 / n
    assert run.information.target == run.standard_errors["target_information"] == 0


def test_samples_without_weight_have_no_information():
    problem = dataclasses.replace(PROBLEM, gamma=0)
    run, exact = jb.simulate(problem, GIBBS), jb.analyze(problem, GIBBS)
    assert (abs(results(run) - results(exact)) <= 4 * errors(run)).all()
    assert run.information.source == 0


def test_a_learner_that_ignores_the_data_is_not_refused():
    run = jb.simulate(PROBLEM, jb.Gibbs(range(4), distance, 0), repeats=100)
    assert run.information.source == pytest.approx(0, abs=1e-20)


def test_round_off_breaks_no_tie():
    coin, tenths = {4: 0.5, 5: 0.5}, np.linspace(4, 5, 11)
    run = jb.simulate(
        jb.TransferProblem(coin, coin, 4), jb.EWRM(tenths, lambda w, z: (w - z) ** 2)
    )
    p_w = run.laws.source.sum(axis=1)
    assert p_w[2] == pytest.approx(p_w[3]) == pytest.approx(1 / 8, abs=0.01)


def test_the_seed_fixes_the_run():
    first, again, other = (results(jb.simulate(PROBLEM, GIBBS, seed=s)) for s in (1, 1, 2))
    assert (first == again).all() and (first != other).all()


def uniform(outcomes, n):
    masses = dict.fromkeys(range(outcomes), 1 / outcomes)
    return jb.TransferProblem(masses, masses, n)


PARITY = jb.EWRM([0, 1], lambda w, z: w != z % 2)


@pytest.mark.parametrize(
    ("problem", "learner", "repeats", "gap"),
    [
        (uniform(10, 1000), None, 2, 0.0165),
        (uniform(10, 1000), None, 400, 0.0165),
        (uniform(10_000, 5), PARITY, 1000, 3 / 16),
        (uniform(300, 10), None, 1000, (300**2 - 1) / 60),
    ],
)
def test_an_information_that_is_mostly_noise_is_refused_and_the_gap_is_not(
    problem, learner, repeats, gap
):
    run = jb.simulate(problem, learner, repeats=repeats)
    with pytest.raises(jb.NotApplicableError, match=r"cannot resolve.* Use more"):
        _ = run.information
    assert abs(run.gap - gap) < 3 * run.standard_errors["gap"]
    table = repr(jb.compare_bounds(run, extra=jb.rivals.ALL))
    given = {row.split()[0] for row in table.splitlines() if "cannot resolve" not in row}
    assert given == {"trivial", "estimated"} | ({"loss_difference"} if learner else set())


@pytest.mark.parametrize("outcomes", [20, 100, 200])
def test_the_error_spans_the_bias_of_an_information_that_is_given(outcomes):
    exact = jb.analyze(uniform(2, 5), PARITY).information.source  # only the parity counts
    runs = [jb.simulate(uniform(outcomes, 5), PARITY, repeats=500, seed=k) for k in range(10)]
    misses = np.array([run.information.source - exact for run in runs])
    found = misses, np.array([run.standard_errors["source_information"] for run in runs])
    assert covered(*found) >= 0.9 and padding(*found) < 1.6


def test_the_error_spans_the_shortfall_where_the_hypothesis_is_the_sample():
    misses, errors = simulations(uniform(50, 1), None, repeats=1000, seeds=10)
    found = (
        misses[:, KEYS.index("source_information")],
        errors[:, KEYS.index("source_information")],
    )
    assert found[0].max() < 0 and covered(*found) >= 0.9 and padding(*found) < 1.6


@pytest.mark.parametrize(
    ("masses", "n"),
    [([0.45, 0.45, 0.1], 40), ([0.499, 0.499, 0.002], 3), ([0.8, 0.1, 0.1], 30)],
)
def test_a_choice_with_a_chance_in_a_million_leaves_no_error_at_0(masses, n):
    classes = dict(enumerate(masses))
    given = jb.TransferProblem(classes, classes, n), jb.EWRM(range(3), lambda w, z: w != z)
    misses, errors = simulations(*given, repeats=300, seeds=5)
    assert errors[:, :4].min() > 1e-7 and covered(misses, errors).min() >= 0.8


def test_memory_does_not_grow_with_the_repeats(monkeypatch):
    monkeypatch.setattr("jsbounds._simulation.trainers.BLOCK", 2**11)

    def peak(repeats):
        tracemalloc.start()
        jb.simulate(PROBLEM, GIBBS, repeats=repeats, progress=False)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    few = min(peak(20_000), peak(20_000))  # the first run also imports
    assert peak(200_000) < 1.5 * few


@pytest.mark.parametrize(
    ("delay", "options", "shown"),
    [(0, {}, True), (0, {"progress": False}, False), (60, {}, False)],
)
def test_only_a_long_run_shows_progress(monkeypatch, capsys, delay, options, shown):
    monkeypatch.setattr("jsbounds._numerics.progress.DELAY", delay)
    jb.simulate(PROBLEM, GIBBS, **options)
    out, err = capsys.readouterr()
    assert (out, "/10000" in err, bool(err)) == ("", shown, shown)


def test_a_run_pickles():
    run = jb.simulate(PROBLEM, GIBBS)
    assert pickle.loads(pickle.dumps(run)).standard_errors == run.standard_errors


MANY = dict.fromkeys(range(10_000), 1e-4)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"repeats": 1}, ValueError, "repeats must be a whole number of at least 2"),
        ({"repeats": 10**30}, ValueError, "limit is.*fewer repeats"),
        ({"seed": -1}, ValueError, "seed"),
        ({"learner": "gibbs"}, TypeError, "learner must be"),
        ({"problem": SOURCE}, TypeError, "problem must be"),
        ({"problem": jb.TransferProblem(stats.norm(), TARGET, 3)}, TypeError, "simulate.*bins"),
        ({"problem": jb.TransferProblem(SOURCE, TARGET, 10**19)}, ValueError, "limit is"),
        (
            {"problem": jb.TransferProblem(MANY, MANY, 9), "learner": jb.EWRM(range(999), max)},
            ValueError,
            "limit is",
        ),
        (
            {"problem": jb.TransferProblem(MANY, MANY, 9), "learner": None, "repeats": 10**9},
            ValueError,
            "limit is.*fewer repeats",
        ),
    ],
)
def test_bad_arguments_are_named(change, error, message):
    with pytest.raises(error, match=message):
        jb.simulate(**{"problem": PROBLEM, "learner": GIBBS} | change)


@pytest.mark.parametrize(
    ("masses", "n", "learner", "repeats"),
    [([0.4, 0.6], 151, jb.EWRM([0, 1], distance), 150), ([0.999, 0.001], 1, None, 100)],
)
def test_the_errors_cover_a_hypothesis_that_was_never_drawn(masses, n, learner, repeats):
    coin = dict(enumerate(masses))
    found = simulations(jb.TransferProblem(coin, coin, n), learner, repeats, seeds=50)
    assert covered(*found).min() >= 0.85


@pytest.mark.slow
def test_the_weighted_means_errors_are_not_padded():
    found = simulations(example_problem(), None, 600, seeds=30)
    assert covered(*found).min() >= 0.85 and padding(*found).max() < 2


def test_no_true_bound_is_marked_when_a_rare_outcome_was_missed():
    coin = {0: 0.999, 1: 0.001}
    run = jb.simulate(jb.TransferProblem(coin, coin, 1), repeats=100)
    assert run.information.source == 0 < run.gap
    assert "below" not in repr(jb.compare_bounds(run))


@pytest.mark.parametrize("common", [1, 200])
@pytest.mark.parametrize("hypotheses", [[0, 1], [-1, 1], [1]])
def test_an_outcome_that_was_never_drawn_is_in_the_errors(common, hypotheses):
    def given(k):
        masses = dict.fromkeys(range(-k, 0), (1 - 1e-5) / k) | {1: 1e-5}
        learner = jb.EWRM(hypotheses, lambda w, z: w * max(z, 0))
        return jb.TransferProblem(masses, masses, 3, n_target=3), learner

    run, exact = jb.simulate(*given(common), repeats=1000), jb.analyze(*given(1))
    assert not run.laws.source[:, -1].any() and not run.laws.target[:, -1].any()
    assert (abs(results(run) - results(exact)) <= errors(run) + 1e-15).all()
    assert "below" not in repr(jb.compare_bounds(run))


def test_a_tiny_gap_of_a_huge_sample_has_an_error_of_its_own_size():
    run = jb.simulate(uniform(2, 10**12), repeats=500)
    assert abs(run.gap - 0.5e-12) < 3 * run.standard_errors["gap"] < 0.3e-12
