import pickle

import numpy as np
import pandas as pd
import pytest

import jsbounds as jb
from populations import covered, means, padding

RNG = np.random.default_rng(0)
SOURCE, TARGET = RNG.normal(0.2, 1, 300), RNG.normal(0, 2, 30)


def test_gamma_minimises_the_excess_risk_of_the_tables_moments():
    found, gammas = jb.transfer_mean(SOURCE, TARGET), np.linspace(0, 1, 10_001)
    e_s = SOURCE.var(ddof=1) / 300 + (SOURCE.mean() - TARGET.mean()) ** 2
    risks = gammas**2 * e_s + (1 - gammas) ** 2 * TARGET.var(ddof=1) / 30
    assert found.gamma == pytest.approx(gammas[risks.argmin()], abs=1e-4)
    weights = np.repeat([found.gamma / 300, (1 - found.gamma) / 30], [300, 30])
    assert found.estimate == pytest.approx(weights @ np.r_[SOURCE, TARGET])
    assert list(found.errors.index) == ["chosen", "target_only", "pooled"]
    assert list(found.errors) == ["error", "standard_error"]
    assert found.errors["error"]["target_only"] == pytest.approx(pd.Series(TARGET).sem())


@pytest.mark.slow
@pytest.mark.parametrize("shift", [0, 0.2, 0.4, 1])
def test_the_errors_cover_the_truth_and_a_harmful_source_seldom_helps(shift):
    *found, verdicts = means(lambda rng, n: rng.normal(size=n), shift, (200, 30), tables=80)
    assert covered(*found).min() >= 0.82
    assert padding(*found)[:2].max() < 2
    assert shift < 0.3 or np.mean(verdicts == "helps") <= 0.1


@pytest.mark.parametrize(
    ("source", "verdict"),
    [([900, 1100] * 50, "no help"), ([1, 2] * 500, "helps"), ([1.2, 2.2] * 150, "unclear")],
)
def test_the_verdict_and_gamma_agree(source, verdict):
    found = jb.transfer_mean(source, [1, 2] * 20, seed=1)
    assert (found.verdict, found.gamma == 0) == (verdict, verdict == "no help")
    assert len(str(found).splitlines()) <= 4 and "pooling" in str(found)


def test_any_container_unit_or_origin_gives_the_same_advice():
    found = jb.transfer_mean(SOURCE, TARGET)
    moved = jb.transfer_mean(
        list(1e9 - 1e3 * SOURCE), pd.Series(1e9 - 1e3 * TARGET, dtype="Float64")
    )
    assert moved.gamma == pytest.approx(found.gamma)
    np.testing.assert_allclose(moved.errors, 1e3 * found.errors, rtol=1e-6)
    assert str(pickle.loads(pickle.dumps(found))) == str(found)


@pytest.mark.parametrize("source", [[5] * 20, range(20), [4, 6] * 20])
def test_a_target_that_never_varies_is_warned_of(source):
    with pytest.warns(UserWarning, match="all equal"):
        found = jb.transfer_mean(source, [5] * 20)
    assert (found.estimate, found.gamma, found.verdict) == (5, 0, "unclear")
    assert np.isfinite(found.errors.to_numpy()).all()


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ([1, 2], "target must be a column of 3 or more"),
        ([[1, 2, 3]], "target must be a column"),
        ([1, 2, np.nan], "target lacks 1 of its values"),
        (np.ma.masked_equal([1, 2, 3, -999], -999), "target lacks 1 of its values"),
        (pd.Series([1, 2, 3, None], dtype="Int64"), "target lacks 1 of its values"),
        (pd.to_timedelta([1, 2, 3], unit="h"), "target holds durations"),
        (["1", "2", "3"], "value of target must be a number"),
    ],
)
def test_bad_values_are_named(target, message):
    with pytest.raises((TypeError, ValueError), match=message):
        jb.transfer_mean(SOURCE, target)
