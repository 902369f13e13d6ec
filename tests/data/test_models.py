import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import jsbounds as jb
from jsbounds.data import models as module
from jsbounds.data.stacking import stacked
from populations import covered, models, padding, rows

RNG = np.random.default_rng(0)
SOURCE, TARGET = rows(RNG, 400, "ridge", 1), rows(RNG, 20, "ridge", 1)


def test_the_model_is_the_fit_of_eq_2_and_nothing_given_is_changed():
    given = Ridge(30), SOURCE, TARGET[TARGET.columns[::-1]]
    before = pickle.dumps(given)
    found = jb.transfer_model(*given, "y")
    assert (found.verdict, pickle.dumps(given)) == ("helps", before)
    both = pd.concat([SOURCE, TARGET])
    weights = 420 * np.repeat([found.gamma / 400, (1 - found.gamma) / 20], [400, 20])
    by_hand = Ridge(30).fit(both.drop(columns="y"), both["y"], sample_weight=weights)
    assert found.model.coef_ == pytest.approx(by_hand.coef_)
    assert list(found.errors.index) == ["chosen", "target_only", "pooled", "constant"]
    assert str(pickle.loads(pickle.dumps(found))).startswith("The source helps.")


class Memoriser(RegressorMixin, BaseEstimator):
    """It has no loss on a row that it has seen, and a loss of 1 on any other."""

    def fit(self, x, y, sample_weight=None):
        self.seen_ = set(x["id"])
        return self

    def predict(self, x):
        return 1 - x["id"].isin(self.seen_)


def test_no_error_comes_from_a_row_that_was_fitted():
    table = pd.DataFrame({"id": range(60), "y": 0})
    found = jb.transfer_model(Memoriser(), table[:40], table[40:], "y")
    assert found.errors["error"].tolist() == [1, 1, 1, 0]
    assert "the model does no better" in " ".join(str(found).split())


def test_the_choice_is_scored_on_rows_that_it_never_saw():
    """Every γ is as good, so picking the luckiest gains nothing on new rows."""
    rng, fold, gains = np.random.default_rng(0), np.arange(50) % 5, []
    for _ in range(200):
        losses = np.broadcast_to(rng.random((5, 50)), (5, 5, 50))
        gains.append(0.5 - module._judged(losses, fold, np.ones(50), True)[2]["error"][0])
    assert abs(np.mean(gains)) < 0.01  # the best score of five would gain 0.047


@pytest.mark.slow
@pytest.mark.parametrize(
    ("slope", "sizes", "least", "most"), [(1, (500, 20), 0.6, 1), (0, (30, 60), 0, 0.1)]
)
def test_the_errors_cover_fresh_rows_and_the_verdict_follows_the_source(
    slope, sizes, least, most
):
    *found, verdicts = models("ridge", slope, sizes, tables=20)
    assert covered(*found).min() >= 0.8 and padding(*found).max() < 2
    assert least <= np.mean(verdicts == "helps") <= most


def test_a_ruinous_source_is_no_help_with_text_columns_picked_by_name():
    def table(n, flip):
        colour = RNG.choice(["red", "blue"], n)
        ill = (colour == "red") ^ flip ^ (RNG.random(n) < 0.1)
        return pd.DataFrame(
            {"colour": colour, "age": RNG.random(n), "ill": np.where(ill, "y", "n")}
        )

    encoder = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    pipeline = make_pipeline(encoder, LogisticRegression())
    found = jb.transfer_model(pipeline, table(500, True), table(60, False), "ill")
    assert (found.verdict, found.gamma, type(found.model)) == ("no help", 0, Pipeline)
    assert found.errors["error"]["pooled"] > 0.7 > 0.3 > found.errors["error"]["chosen"]


def test_round_off_breaks_no_tie():
    losses = np.array([[0.1, 0.2, 0.3], [0.3, 0.2, 0.1]])
    assert losses[0].mean() > losses[1].mean() and module._pick(losses) == 0


def test_the_constant_is_the_best_for_the_loss_given():
    table = pd.DataFrame({"x": 0, "y": [0, 0, 0, 0, 100] * 8})
    found = jb.transfer_model(DummyRegressor(), table, table, "y", loss=lambda y, w: abs(y - w))
    assert found.errors["error"]["constant"] == 20 < found.errors["error"]["pooled"]


def test_a_target_with_one_class():
    source = pd.DataFrame({"x": range(20), "y": ["a", "b"] * 10})
    with pytest.warns(UserWarning, match="share no class: 'a', 'b' against 'c'"):
        found = jb.transfer_model(DecisionTreeClassifier(), source, source.assign(y="c"), "y")
    assert "the error rate is" in found.evidence
    assert (found.verdict, found.model.predict(source[["x"]])[0]) == ("no help", "c")
    assert found.errors["standard_error"].min() > 0


@pytest.mark.slow
def test_the_seed_fixes_the_result_however_many_jobs_run():
    first, again, other = (
        jb.transfer_model(ExtraTreesRegressor(2), SOURCE[:40], TARGET, "y", **options).errors
        for options in ({}, {"n_jobs": 2}, {"seed": 1})
    )
    assert first.equals(again) and not first.equals(other)


@pytest.mark.slow
def test_a_search_around_a_pipeline_gets_the_weights_and_progress_shows(monkeypatch, capsys):
    monkeypatch.setattr("jsbounds._engines.simulation.PROGRESS_DELAY", 0)
    inner = make_pipeline(StandardScaler(), Ridge())
    plain = jb.transfer_model(inner, SOURCE[:50], TARGET, "y")
    searched = jb.transfer_model(GridSearchCV(inner, {}, cv=2), SOURCE[:50], TARGET, "y")
    np.testing.assert_allclose(searched.errors, plain.errors)
    assert "/75" in capsys.readouterr().err


@pytest.mark.parametrize("shared", [5, 20])
def test_a_source_that_holds_the_target_is_warned_of(shared):
    with pytest.warns(UserWarning, match=f"holds {shared} of the target's 20 rows"):
        stacked(pd.concat([SOURCE, TARGET[:shared]]), TARGET, "y", False)


@pytest.mark.parametrize("values", [10, 100, 1000])
def test_rows_that_agree_by_chance_are_seldom_warned_of(values, recwarn):
    rng = np.random.default_rng(0)
    for _ in range(50):
        table = pd.DataFrame({"x": rng.integers(values, size=220), "y": 0})
        stacked(table[:200], table[200:], "y", False)
    assert len(recwarn) <= 2


@pytest.mark.parametrize("kind", ["category", str])
def test_the_targets_categories_keep_their_order_and_codes(kind):
    source = pd.DataFrame({"dose": pd.Series(["high", "extreme"], dtype=kind), "y": 0})
    dose = pd.Categorical(["low", "high"] * 5, ["low", "mid", "high"], ordered=True)
    x, _ = stacked(source, pd.DataFrame({"dose": dose, "y": 1}), "y", False)
    assert x["dose"].cat.ordered and x["dose"].cat.codes.tolist() == [2, 3, *dose.codes]


def test_an_encoder_is_not_advised_where_there_is_one():
    tables = SOURCE.assign(t="a", u=np.nan), TARGET.assign(t="a", u=np.nan)
    encoder = make_column_transformer((OneHotEncoder(), ["t"]), remainder="passthrough")
    with pytest.raises(ValueError, match="NaN") as error:
        jb.transfer_model(make_pipeline(encoder, Ridge()), *tables, "y")
    assert "needs an encoder" not in str(error.value)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"target": TARGET.rename(columns={"0": "zero"})}, "Only one has '0', 'zero'"),
        ({"label": "z"}, "source must have the label 'z'"),
        ({"target": TARGET[:9]}, "target must have at least 10 rows, got 9"),
        ({"target": TARGET.to_numpy()}, "target must be of type DataFrame"),
        ({"target": TARGET.assign(y=[np.nan, 1] * 10)}, "missing in 10 rows of target"),
        ({"target": TARGET.astype({"3": str})}, "'3' holds numbers in one table"),
        ({"estimator": KNeighborsRegressor()}, "KNeighborsRegressor takes no sample weights"),
        ({"estimator": Ridge}, "estimator must be"),
        (
            {"source": SOURCE.assign(Y=SOURCE["y"]), "target": TARGET.assign(Y=TARGET["y"])},
            "'Y' is a copy",
        ),
        ({"source": SOURCE.assign(y="a"), "target": TARGET.assign(y="b")}, "must be numbers"),
        ({"source": SOURCE.assign(t="a"), "target": TARGET.assign(t="b")}, "needs an encoder"),
    ],
)
def test_what_cannot_be_used_is_named(change, message):
    given = {"estimator": Ridge(), "source": SOURCE, "target": TARGET, "label": "y"}
    with pytest.raises((TypeError, ValueError), match=message):
        jb.transfer_model(**given | change)
