"""The two tables of a chapter: codes by column, groups, and the divergence from below."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from jsbounds.data.study import read_study
from populations import series


@pytest.fixture
def read(tmp_path):
    def read(source, target, columns, **options):
        files = tuple(str(tmp_path / name) for name in ("a.csv", "b.csv"))
        for table, file in zip((source, target), files, strict=True):
            table.to_csv(file, index=False)
        return read_study(columns, files, "", ("", ""), **options)

    return read


def patients(seed, n=100, visits=3, bmi=27):
    """The same seed gives the same patients, each one's visits side by side."""
    own = np.random.default_rng(seed).normal(size=(2, n)).repeat(visits, axis=1)
    noise = np.random.default_rng([seed, visits, bmi]).normal(0, 0.2, own.shape)
    x, y = own + noise
    ids = np.arange(1, n + 1).repeat(visits)
    return pd.DataFrame({"id": ids, "bmi": bmi + 2 * x, "cost": 5000 + 900 * y}).round(1)


@pytest.mark.parametrize("name", ["2h_glucose", "% fat", "age"])
def test_a_code_names_any_column(read, name):
    table = pd.DataFrame({name: [0, 5, 6, -99], "y": [1, 0, 1, 1]})
    with pytest.warns(UserWarning, match="dropped 2 of 4"):
        study = read(table, table, [name, "y"], missing=[f"{name}=0", f"{name}=-99,0"])
    assert (study.source[name].tolist(), study.left_out) == ([5, 6], 4)


@pytest.mark.parametrize("code", ["x=7", "7", "refused", "12:30"])
def test_a_code_that_matches_nothing_is_reported(read, code):
    table = pd.DataFrame({"x": [4, 5], "y": [1, 0]})
    with pytest.warns(UserWarning, match="in missing matches no value"):
        read(table, table, ["x", "y"], missing=[code])


def test_a_code_that_names_a_row_under_a_total_matches_it(read):
    table = pd.DataFrame({"farm": [*"ABC", "Total", "Goal"], "x": [1.25, 2.5, 4, 7.75, 9]})
    with pytest.warns(UserWarning, match="left out totals") as said:
        study = read(table, table, ["x"], missing=["goal"])
    assert len(said) == 2 and study.source["x"].tolist() == [1.25, 2.5, 4]


@pytest.mark.filterwarnings("ignore:.*dropped")
def test_the_example_for_a_code_that_is_a_class_names_a_feature(read):
    table = pd.DataFrame({"glucose": [0, 5, 6], "outcome": [1, 0, 1]})
    with pytest.raises(ValueError, match=r"value of the label 'outcome'.*as in glucose=0$"):
        read(table, table, ["glucose", "outcome"], missing=["0"])


def test_a_label_of_many_words_names_task(read):
    table = pd.DataFrame({"x": range(26), "y": list("abcdefghijklmnopqrstuvwxyz")})
    study = read(table, table, ["x", "y"])
    with pytest.raises(ValueError, match="set task to classes"):
        study.has_classes("y", "auto")
    assert study.has_classes("y", "classes")


def test_ids_are_text_in_both_tables(read):
    source = patients(0)
    target = patients(1).astype({"id": str}).replace({"id": {"7": "101A"}})
    study = read(source, target, ["bmi", "id", "cost"], groups="id")
    assert study.units == {"bmi": "", "id": None, "cost": ""}
    assert {*study.target["id"]} - {*study.source["id"]} == {"101A"}


@pytest.mark.parametrize("sizes", [(100, 20), (20, 100), (5, 100)])
def test_sites_that_number_their_patients_alike_show_their_shift(read, sizes):
    pair = patients(0, sizes[0]), patients(1, sizes[1], bmi=41)
    study = read(*pair, ["bmi", "id", "cost"], groups="id")
    guesser = LogisticRegression(class_weight="balanced", max_iter=1000)
    low, error = study.js_from_below(guesser, ["bmi", "cost"], "id")
    assert 0.5 < low < np.log(2) and 0 < error < 0.1


def test_the_divergence_from_below_has_the_error_of_two_means(read):
    rng = np.random.default_rng(0)
    pair = [pd.DataFrame({"x": rng.normal(m, 1, n), "y": 0}) for m, n in [(0, 2000), (2, 200)]]
    guesser = LogisticRegression(class_weight="balanced")
    low, error = read(*pair, ["x", "y"]).js_from_below(guesser, ["x", "y"], "")
    logs = -np.logaddexp(0, rng.normal(-2, 2, 100_000))  # of the true chance of the domain
    assert error == pytest.approx(logs.std() * np.hypot(2000**-0.5, 200**-0.5) / 2, rel=0.2)
    assert low == pytest.approx(np.log(2) + logs.mean(), abs=2 * error)


def test_a_short_series_keeps_rows_to_fit_beside_a_long_one(read):
    rng = np.random.default_rng(0)
    pair = [pd.DataFrame({"x": series(0.98)(rng, n), "y": rng.random(n)}) for n in (1000, 30)]
    assert np.isfinite(
        read(*pair, ["x", "y"]).js_from_below(GaussianNB(), ["x", "y"], "")
    ).all()


def test_a_test_that_cannot_be_made_gives_no_number(read):
    study = read(patients(0, 3), patients(1), ["bmi", "id", "cost"], groups="id")
    assert np.isnan(study.js_from_below(LogisticRegression(), ["bmi", "cost"], "id")).all()
