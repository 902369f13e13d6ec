import pickle

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor, VotingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import zero_one_loss
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import jsbounds as jb

pytestmark = pytest.mark.filterwarnings("ignore:the estimated information is biased")

SOURCE = {(0, "no"): 0.4, (0, "yes"): 0.1, (1, "no"): 0.1, (1, "yes"): 0.4}
TARGET = {(0, "no"): 0.1, (0, "yes"): 0.4, (1, "no"): 0.4, (1, "yes"): 0.1}
PROBLEM = jb.TransferProblem(SOURCE, TARGET, 7, n_target=2)


def alike(outcomes, n=30):
    masses = dict.fromkeys(outcomes, 1 / len(outcomes))
    return jb.TransferProblem(masses, masses, n)


def run(problem, estimator, repeats=4, seed=0, **options):
    return jb.simulate(problem, jb.Model(estimator, **options), repeats=repeats, seed=seed)


def assert_same_laws(first, second):
    """Compare two runs on the same training sets, whatever the order of their hypotheses."""
    assert [first.gap, first.risk, *vars(first.information).values()] == pytest.approx(
        [second.gap, second.risk, *vars(second.information).values()], rel=1e-9
    )


@pytest.mark.parametrize("n", [7, 10**8])
def test_a_constant_regressor_is_the_weighted_mean(n):
    source, target = {0: 0.5, 1: 0.3, 3: 0.2}, {1: 0.5, 2: 0.5}
    pairs = [{(0, z): mass for z, mass in domain.items()} for domain in (source, target)]
    # Up to 64 repeats, both draw a batch at a time, and so draw the same training sets.
    mean = jb.simulate(jb.TransferProblem(source, target, n, n_target=3, gamma=0.3), repeats=64)
    model = run(jb.TransferProblem(*pairs, n, n_target=3, gamma=0.3), DummyRegressor(), 64)
    assert len(model.laws.hypotheses) == len(mean.laws.hypotheses)
    assert_same_laws(model, mean)


def test_a_tree_is_the_ewrm_over_all_classifiers():
    # With these sizes and weights, each feature is seen and no two labels tie.
    problem = jb.TransferProblem(SOURCE, TARGET, 30, n_target=7, gamma=0.5123)
    classifiers = [(a, b) for a in ("no", "yes") for b in ("no", "yes")]
    ewrm = jb.EWRM(classifiers, lambda w, z: w[z[0]] != z[1])
    tree = run(problem, DecisionTreeClassifier(), 64)
    assert len(tree.laws.hypotheses) == 4
    assert_same_laws(tree, jb.simulate(problem, ewrm, repeats=64))


def test_the_default_gamma_gives_the_ordinary_fit():
    problem = jb.TransferProblem({(1, 2.0): 1}, {(4, 7.0): 1}, 5, n_target=2)
    pipeline = make_pipeline(StandardScaler(), Ridge(alpha=3))
    (predictions,) = run(problem, pipeline).laws.hypotheses
    pipeline.fit([[1]] * 5 + [[4]] * 2, [2] * 5 + [7] * 2)
    assert predictions == pytest.approx(pipeline.predict([[1], [4]]))


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), make_pipeline(LogisticRegression())),
        GridSearchCV(make_pipeline(DecisionTreeClassifier()), {}, cv=2),
        VotingClassifier([("tree", DecisionTreeClassifier())]),
    ],
)
@pytest.mark.filterwarnings("ignore:The scoring .* does not support sample_weight")
@pytest.mark.parametrize(("gamma", "risk"), [(0.1, 0.2), (0.9, 0.8)])
def test_the_weights_reach_the_step_that_predicts(estimator, gamma, risk):
    problem = jb.TransferProblem(SOURCE, TARGET, 300, n_target=300, gamma=gamma)
    assert run(problem, estimator, 2).risk == pytest.approx(risk)


def test_the_weights_reach_a_wrapped_regressor():
    problem = jb.TransferProblem({(0, 0): 1}, {(0, 1): 1}, 5, n_target=5, gamma=0.2)
    wrapped = TransformedTargetRegressor(make_pipeline(DummyRegressor()))
    assert run(problem, wrapped).risk == pytest.approx(0.2**2)


def test_text_features_work_behind_an_encoder():
    problem = alike([("1", 0.5, True), ("01", 0.5, False)])
    encoder = make_column_transformer((OneHotEncoder(), [0]), remainder="passthrough")
    assert run(problem, make_pipeline(encoder, DecisionTreeClassifier())).risk == 0


def test_one_class_predicts_itself():
    found = run(jb.TransferProblem({(0, "a"): 1}, {(0, "long"): 1}, 3), LogisticRegression())
    assert (found.laws.hypotheses[0].tolist(), found.gap) == (["a", "a"], 1)


def test_the_range_of_a_classifiers_loss_does_not_depend_on_the_run():
    problem, tree = alike([(0, 0), (1, 3)]), DecisionTreeClassifier()
    assert run(problem, tree).laws.loss.max() == 0
    assert run(problem, tree).loss_bounds == run(alike([(0, 0)]), tree).loss_bounds == (0, 1)
    assert run(problem, tree, loss=lambda y, guess: abs(y - guess)).loss_bounds == (0, 3)


def test_the_seed_fixes_a_randomised_estimator_and_leaves_it_unchanged():
    problem = jb.TransferProblem({(0, 0): 1}, {(1, 1): 1, (0.5, 0): 0}, 1, n_target=1)
    forest = make_pipeline(ExtraTreesRegressor(3))
    before = pickle.dumps(forest)
    first, again, other = (
        run(problem, forest, 6, seed).laws.loss.tolist() for seed in (0, 0, 1)
    )
    assert first == again != other and len(first) > 1
    assert pickle.dumps(forest) == before
    assert len(run(problem, ExtraTreesRegressor(3, random_state=0), 6).laws.loss) == 1


def test_an_estimators_warning_is_given_once():
    with pytest.warns(ConvergenceWarning) as caught:
        run(alike([(0, 0), (50, 1)]), LogisticRegression(max_iter=1))
    assert [w.category for w in caught].count(ConvergenceWarning) == 1


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: jb.Model(KNeighborsClassifier()), TypeError, "KNeighborsClassifier takes no"),
        (lambda: jb.Model(make_pipeline(KNeighborsClassifier())), TypeError, "sample weights"),
        (lambda: jb.Model(Ridge), TypeError, "estimator must be"),
        (lambda: jb.Model(Ridge(), loss="0-1"), TypeError, "loss must be a function"),
        (lambda: run(PROBLEM, KMeans()), TypeError, "classifier or a regressor"),
        (lambda: run(PROBLEM, Ridge()), TypeError, "labels of a regressor must be numbers"),
        (lambda: run(alike([(0, 1), (0, "1")]), DummyClassifier()), TypeError, "or all text"),
        (lambda: run(alike([0, 1]), Ridge()), TypeError, r"\(\*features, label\)"),
        (lambda: run(alike([(0, 1), (0, 1, 2)]), Ridge()), TypeError, "one length"),
        (lambda: run(alike([("a", 0), ("b", 1)]), Ridge()), ValueError, "needs an encoder"),
        (lambda: run(PROBLEM, DummyClassifier(), loss=zero_one_loss), ValueError, "each entry"),
        (
            lambda: run(alike([(0, 1)]), Ridge(), loss=lambda y, guess: y * np.inf),
            ValueError,
            "loss must be finite",
        ),
        (lambda: jb.simulate(PROBLEM, Ridge()), TypeError, r"Model\(estimator\)"),
        (lambda: jb.analyze(PROBLEM, jb.Model(Ridge())), TypeError, "use simulate"),
    ],
)
def test_what_a_model_cannot_use_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
