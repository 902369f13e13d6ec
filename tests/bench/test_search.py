import math
import pickle

import numpy as np
import pytest

import jsbounds as jb
import reference
from jsbounds import rivals, worst_case
from jsbounds._numerics.limits import NotApplicableError
from jsbounds.bench.specimens import SHAPES


def eq_8(analysis):
    return jb.compare_bounds(analysis)["js"]


def printed_37(analysis, alpha1):
    problem, info, laws = analysis.problem, analysis.information, analysis.laws
    product = np.outer(laws.source.sum(axis=1), [alpha1, 1 - alpha1] @ analysis.masses)
    centred = laws.loss - np.sum(product * laws.loss)
    sigma, c = np.sqrt(np.sum(product * centred**2)), abs(centred).max() / 3  # Bernstein
    js, a = jb.js_divergence(problem.source, problem.target, alpha1=alpha1, alpha2=[0.5, 1])
    k_s, k_t = js + info.source / 2, 2 * a + info.target
    source, target = 2 * (1 + c) * sigma * np.sqrt(2 * k_s), 2 * sigma * np.sqrt(k_t) + c * k_t
    return problem.gamma * source + (1 - problem.gamma) * target


def kl_bound(analysis, shift=1, source=1, target=1):
    """Each of its three terms is sharp."""
    problem, info = analysis.problem, analysis.information
    kl = jb.kl_divergence(problem.source, problem.target)
    if kl == math.inf:
        return kl
    roots = np.sqrt([shift * kl + source * info.source, target * info.target])
    return np.ptp(analysis.loss_bounds) * roots @ [problem.gamma, 1 - problem.gamma] / 2**0.5


@pytest.fixture(scope="module")
def lowered():
    return worst_case(lambda analysis: 0.97 * eq_8(analysis))


def test_eq_8_cannot_be_lowered_and_the_case_is_short(lowered):
    assert lowered.refuted
    assert 1.02 < lowered.ratio <= 1 / 0.97
    numbers = [*lowered.problem.source.values(), *lowered.problem.target.values()]
    assert numbers == [round(x, 2) for x in numbers]


def test_the_printed_code_and_a_pickle_reproduce_the_case(lowered, capsys):
    verdict, code = str(lowered).split("\n\n", 1)
    assert verdict.startswith("# Refuted, with a ratio of 1.03")
    assert code.endswith(f"the bound was {lowered.bound:.6g}")
    exec(str(lowered), names := {})
    assert float(capsys.readouterr().out) == lowered.gap
    assert 0.97 * eq_8(names["analysis"]) == lowered.bound
    copy = pickle.loads(pickle.dumps(lowered))
    assert jb.analyze(copy.problem, copy.learner).gap == lowered.gap


@pytest.mark.parametrize("alpha1", [0.5, 0.99])
def test_the_printed_eq_37_is_refuted_and_brute_force_agrees(alpha1):
    found = worst_case(lambda analysis: printed_37(analysis, alpha1))
    problem, learner = found.problem, found.learner
    truth = reference.brute_force(
        *(problem.source, problem.target, problem.n_source, problem.n_target, problem.gamma),
        reference.softmax(learner.inverse_temperature),
        learner.loss,
        learner.hypotheses,
    )
    assert found.gap == pytest.approx(truth.gap)
    assert found.ratio > 1.1
    assert problem.n_target > 0  # as the corollary asks


@pytest.mark.parametrize("term", ["shift", "source", "target"])
def test_any_sharp_term_a_tenth_too_small_is_refuted(term):
    assert worst_case(lambda analysis: kl_bound(analysis, **{term: 0.9})).refuted


def test_a_true_bound_is_approached_and_not_refuted():
    found = worst_case(rivals.discrepancy, effort=0.5)
    assert not found.refuted
    assert found.ratio == pytest.approx(1, abs=1e-3)
    assert "proves nothing" in repr(found) and "left out" not in found.verdict


def test_round_off_refutes_nothing():
    assert not worst_case(lambda analysis: analysis.gap - 9e-7, effort=0.1).refuted
    assert worst_case(lambda analysis: analysis.gap - 2e-6, effort=0).refuted


@pytest.mark.parametrize("value", [0, -0.5, -math.inf])
def test_a_bound_that_is_not_positive(value):
    found = worst_case(lambda analysis: value)
    assert (found.refuted, found.bound) == (True, value)
    assert found.ratio > 1


def test_the_seed_decides_the_result():
    def run(seed):
        return worst_case(lambda analysis: printed_37(analysis, 0.99), seed=seed).specimen

    assert run(1) == run(1) != run(2)


def test_problems_that_a_bound_declines_are_skipped():
    def source_only(analysis):
        if analysis.problem.n_target:
            raise NotApplicableError("it takes no target samples")
        return eq_8(analysis) / analysis.problem.n_source**0.5

    found = worst_case(source_only)
    assert (found.refuted, found.problem.n_target) == (True, 0)
    with pytest.raises(NotApplicableError, match="on every problem"):
        worst_case(lambda analysis: math.inf, effort=0.1)


@pytest.mark.parametrize(
    ("failure", "message"),
    [(lambda: {}["x"], "raised KeyError"), (lambda: "1", "must return a number")],
)
def test_a_broken_bound_is_shown_the_problem_that_broke_it(failure, message, capsys):
    gaps = []

    def bound(analysis):
        gaps.append(analysis.gap)
        return failure() if len(gaps) == 5 else 1

    with pytest.raises(ValueError, match=message) as error:
        worst_case(bound)
    exec(str(error.value).split("\n\n", 1)[1], {})
    assert float(capsys.readouterr().out) == gaps[-1]


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ({"bound": 3}, "bound"),
        ({"seed": -1}, "seed"),
        ({"effort": -1}, "effort"),
        ({"quantity": "loss"}, "quantity"),
        ({"learners": "EWRM"}, "learners"),
    ],
)
def test_bad_arguments_are_named(given, name):
    with pytest.raises((TypeError, ValueError), match=f"^{name} must be"):
        worst_case(**{"bound": eq_8} | given)


@pytest.mark.parametrize("shape", SHAPES)
def test_rounding_keeps_a_problem_valid_and_its_supports(shape):
    rng = np.random.default_rng(0)
    for _ in range(20):
        specimen = shape.specimen(shape.random_point(rng))
        short = specimen.stretched().rounded(1)
        masses = list(short.problem().source.values())
        assert np.sign(masses).tolist() == np.sign(specimen.source).tolist()
        assert 0 <= np.min(short.table) <= np.max(short.table) <= 1


def largest_difference(analysis):
    """False only on four outcomes or more."""
    gamma, info, (p, q) = analysis.problem.gamma, analysis.information, analysis.masses
    roots = np.sqrt([info.source / 2, info.target / 2])
    return gamma * abs(p - q).max() + roots @ [gamma, 1 - gamma]


def sizes_alone(analysis):
    """False only for a learner that reveals much."""
    problem, (p, q) = analysis.problem, analysis.masses
    gamma, n_target = problem.gamma, max(problem.n_target, 1)
    spread = gamma**2 / problem.n_source + (1 - gamma) ** 2 / n_target
    return gamma * abs(p - q).sum() / 2 + spread**0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bound", "options"),
    [
        (largest_difference, {}),
        (sizes_alone, {"seed": 1}),
        (eq_8, {"quantity": "excess_risk", "learners": "ewrm"}),
    ],
)
def test_bounds_that_fail_only_far_out_are_refuted_by_code_that_runs(bound, options, capsys):
    found = worst_case(bound, **options)
    assert found.refuted
    exec(str(found), names := {})
    analysis = names["analysis"]
    assert float(capsys.readouterr().out) == found.value > bound(analysis) == found.bound
    assert found.gap == analysis.gap
    assert isinstance(analysis.learner, jb.EWRM) == ("learners" in options)


def eq_14(analysis):
    sigma = np.ptp(analysis.loss_bounds) / 2
    return jb.excess_risk_bound(analysis.problem, analysis.information, sigma)


@pytest.mark.slow
def test_theorem_iii_3_stands_for_ewrm_and_falls_for_other_learners():
    assert not worst_case(eq_14, quantity="excess_risk", learners="ewrm", effort=0.5).refuted
    assert worst_case(eq_14, quantity="excess_risk").refuted


@pytest.mark.slow
def test_the_sharp_bound_is_attained_and_never_exceeded():
    found = worst_case(rivals.sharp, effort=0.5)
    assert (found.refuted, found.ratio) == (False, pytest.approx(1, abs=1e-4))


def test_a_narrow_refutation_shows_its_digits():
    found = worst_case(lambda a: a.gap / 1.0002 if a.gap > 0.1 else 1, effort=0)
    assert found.verdict == "refuted, with a ratio of 1.0002"


@pytest.mark.slow
@pytest.mark.parametrize("domain", ["source", "target"])
def test_a_bound_that_falls_too_fast_is_refuted_in_either_domain(domain):
    def too_fast(analysis):
        problem, (p, q) = analysis.problem, analysis.masses
        if problem.gamma != (domain == "source") or problem.n_source + problem.n_target < 200:
            raise NotApplicableError  # which spares the kinds of problem that it survives
        return problem.gamma * abs(p - q).sum() / 2 + 10 / max(
            problem.n_source, problem.n_target
        )

    found = worst_case(too_fast)
    assert found.refuted and getattr(found.problem, f"n_{domain}") == 100_000
    assert found.gap == pytest.approx(jb.analyze(found.problem, found.learner).gap)


@pytest.mark.parametrize("claimed", [lambda problem: problem.n_source**-0.5, lambda _: 0.7])
def test_a_bound_for_source_samples_without_shift_meets_the_memorisers(claimed):
    def bound(analysis):
        problem = analysis.problem
        if problem.n_target or problem.source != problem.target or problem.n_source > 3:
            raise NotApplicableError
        return claimed(problem)

    found = worst_case(bound)
    assert found.refuted and len(found.problem.source) >= 8


def test_a_verdict_says_what_a_low_effort_left_out():
    found = worst_case(lambda analysis: 1, effort=0.01)
    assert found.verdict.startswith("not refuted, with a ratio of ")
    assert all(kind in found.verdict for kind in ("memorisers", "100,000 samples"))
    assert worst_case(lambda analysis: 0, effort=0.01).verdict == "refuted"


def kl_as_printed(analysis):
    problem, info = analysis.problem, analysis.information
    sigma, gamma = np.ptp(analysis.loss_bounds) / 2, problem.gamma
    source = np.sqrt(2 * (info.source + jb.kl_divergence(problem.source, problem.target)))
    return gamma * sigma * source + (1 - gamma) * sigma * np.sqrt(2 * info.target)


def test_a_problem_on_which_a_formula_has_no_value_is_skipped_and_counted():
    found = worst_case(kl_as_printed, effort=0.25)
    assert not found.refuted and f"no value on {found.undefined} of the" in found.verdict
    assert worst_case(lambda a: 0.1 / a.problem.n_target if a.gap < 0.5 else 1 / 0).refuted
    with pytest.raises(ValueError, match=r"(?s)got nan.*TransferProblem"):
        worst_case(lambda analysis: math.nan, effort=0)


@pytest.mark.parametrize("effort", [0, 0.25])
def test_at_any_effort_it_finds_the_learners_and_sizes_that_a_bound_applies_to(effort):
    found = worst_case(jb.for_excess_risk(lambda a: 0), quantity="excess_risk", effort=effort)
    assert isinstance(found.learner, jb.EWRM) and found.refuted == bool(effort)
    late = worst_case(lambda a: 0 if a.problem.n_source > 200 else math.inf, effort=effort)
    assert late.refuted
