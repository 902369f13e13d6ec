"""One rule asks about subjects who are in both tables, and it leaves other columns alone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

import jsbounds as jb
from jsbounds.data._errors.subjects import ask_about_subjects
from jsbounds.data.study import read_study

QUESTION = (
    "does the column 'id' name subjects.*If that column names no subjects.*groups to 'none'"
)


def clinics(shared, seed=0, visits=3):
    """Return 100 patients, and 60 of whom some are the same, with their visits in any order."""
    rng = np.random.default_rng(seed)
    own, ids = rng.normal(size=(160, 2)), rng.permutation(160)
    for patients in (ids[:100], ids[100 - shared : 160 - shared]):
        rows = rng.permutation(patients.repeat(visits))
        x, y = (own[rows] + rng.normal(0, 0.2, (len(rows), 2))).T
        yield pd.DataFrame({"id": rows, "bmi": 27 + 2 * x, "cost": 5000 + 900 * y}).round(2)


@pytest.fixture(params=["unread", "read", "transfer_model"])
def use(request, tmp_path):
    def use(source, target, **options):
        if request.param == "transfer_model":
            return jb.transfer_model(DummyRegressor(), source, target, "cost", **options)
        files = str(tmp_path / "a.csv"), str(tmp_path / "b.csv")
        source.to_csv(files[0], index=False)
        target.rename(columns=str.upper).to_csv(files[1], index=False)
        columns = ["bmi", "cost"] if request.param == "unread" else list(source)
        return read_study(columns, files, "", ("", ""), **options)

    return use


@pytest.mark.parametrize("name", [int, "P{}".format])
@pytest.mark.parametrize(("shared", "visits"), [(24, 3), (60, 1)])
def test_shared_subjects_are_asked_about_however_they_come(use, shared, visits, name):
    pair = [own.assign(id=own["id"].map(name)) for own in clinics(shared, visits=visits)]
    with pytest.raises(ValueError, match=QUESTION):
        use(*pair)


@pytest.mark.parametrize("answer", ["id", "none"])
def test_either_answer_settles_it(use, answer):
    assert use(*clinics(24, visits=1), groups=answer)


def asks(source, target):
    try:
        ask_about_subjects(pd.concat([source, target], ignore_index=True), len(source))
    except ValueError:
        return True
    return False


def test_twenty_shared_subjects_are_enough():
    assert sum(asks(*clinics(20, seed)) for seed in range(20)) >= 19
    assert not asks(*clinics(19))


def numbered_alike(rng, n):
    """Two sites count their own 20 patients, and happen to flag the same number."""
    table = pd.DataFrame(rng.normal(size=(20, 18))).assign(id=range(20))
    return table.assign(flag=table["id"] == 7, y=rng.normal(size=20))


def doses(rng, n):
    """Numbers as a file has them, which the alphabet would jumble."""
    dose = rng.choice([k * 10**power for k in (1, 2, 3, 5) for power in range(6)], 2 * n)
    return pd.DataFrame({"dose": dose.astype(str), "y": np.log(dose) + rng.normal(size=2 * n)})


def ages(rng, n):
    age = rng.integers(5, 35, n)
    return pd.DataFrame(
        {"age": age.astype(str), "adult": age > 17, "y": age + rng.normal(0, 9, n)}
    )


def towns(rng, n):
    """A town explains a tenth of the label's variance."""
    town = rng.integers(25, size=20 * n)
    y = np.random.default_rng(0).normal(size=25)[town] + rng.normal(0, 3, 20 * n)
    return pd.DataFrame({"town": town, "y": y}).sort_values("y")


def mostly_zeros(rng, n):
    days = rng.integers(1, 25, 4 * n) * (rng.random(4 * n) < 0.3)
    return pd.DataFrame({"days": days, "y": days > 0})


@pytest.mark.parametrize("draw", [numbered_alike, doses, ages, towns, mostly_zeros])
def test_other_columns_are_not_asked_about(draw):
    rng = np.random.default_rng(0)
    assert not any(asks(draw(rng, 60), draw(rng, 60)) for _ in range(20))


def test_copies_are_held_out_together_and_need_no_question():
    source, _ = clinics(0, visits=1)
    assert not asks(source, source[:50])
