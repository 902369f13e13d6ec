"""The league table, its standings and its picture."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter

import jsbounds as jb
from jsbounds import example, plots, rivals

RUNS = example.gallery()
COINS = {name: RUNS[name] for name in ("coins, shift", "coins, overfitting")}
BOOKS = {*jb.compare_bounds(RUNS["Figure 1"]), *rivals.ALL, "least_sigma"}


def test_the_gallery_has_every_bound_and_values_computed_apart_from_the_package():
    table = jb.league_table({"mine": lambda analysis: analysis.risk})
    assert set(table.index[:-2]) == BOOKS and list(table.index[-2:]) == ["mine", "true gap"]
    assert list(table) == list(RUNS)
    np.testing.assert_allclose(
        table.loc[["true gap", "js_best", "sharp", "cmi", "loss_difference"]].iloc[:, :6].T,
        [
            [0.9774, 3.3366, 2.2247, 4.0514, 1.1667],
            [-0.0884, 2.0131, 1.0114, 1.8595, 0.2969],
            [0.1, 0.1001, 0.1, 0.1412, 0.1003],
            [0.05, 0.05, 0.05, 0.0708, 0.05],
            [0.0626, 0.6205, 0.3216, 0.4569, 0.0627],
            [0.0754, 0.5294, 0.2627, 0.5415, 0.0761],
        ],
        atol=6e-5,
    )
    assert table.iloc[:, 6:].loc[["cmi", "loss_difference"]].isna().all(axis=None)
    assert "false" not in jb.standings(table).to_numpy()
    assert r"loss\_difference & 1.17 &" in table.to_latex(float_format="%.3g", escape=True)


def test_for_the_excess_risk_no_bound_on_the_gap_stands_as_it_is():
    extra = {"again": rivals.variance, "own": lambda analysis: 3}
    table = jb.league_table(extra, quantity="excess_risk")
    assert set(table.index[:-3]) == BOOKS and table.index[-1] == "true excess risk"
    assert "false" not in jb.standings(table).to_numpy() and (table.loc["own"] == 3).all()
    run, column = RUNS["Figure 2"], table["Figure 2"]
    shift = 0.3 * 4 * 0.5  # γ, the range and the total variation
    for name, bound in [*rivals.ALL.items(), ("again", rivals.variance)]:
        assert column[name] == pytest.approx(bound(run) + shift)
    assert column["js_best"] == jb.compare_bounds(run, quantity="excess_risk")["js_best"]
    assert table["moved threshold"].dropna().index.tolist()[:-1] == ["trivial", "own"]
    plots.league(table)  # with no warning, although columns have only inf and NaN


def test_every_bound_on_the_excess_risk_holds_on_random_problems():
    rng = np.random.default_rng(0)
    problems = {}
    for k in range(8):
        source, target = (dict(enumerate(rng.dirichlet([0.5] * 3))) for _ in range(2))
        problem = jb.TransferProblem(source, target, 30, n_target=2, gamma=0.9)
        problems[k] = jb.analyze(problem, jb.EWRM(range(3), rng.random((3, 3)).item))
    on_gap, table = (
        jb.league_table(quantity=q, problems=problems) for q in ("gap", "excess_risk")
    )
    assert "false" not in jb.standings(table).to_numpy() and table.notna().all(axis=None)
    assert (on_gap[:-1] < table.iloc[-1]).any(axis=None)  # so the shift is needed


def test_a_bound_that_fails_spoils_one_cell_and_is_named():
    def mine(analysis):
        return 1 / (len(analysis.laws.hypotheses) - 1)

    words = "'mine' has empty cells: on 'coins, shift', the bound raised ZeroDivisionError"
    with pytest.warns(UserWarning, match=words) as said:
        row = jb.league_table({"mine": mine}, problems=COINS).loc["mine"]
    assert math.isnan(row.iloc[0]) and row.iloc[1] == 1
    assert [warning.filename for warning in said] == [__file__]


def test_a_false_bound_is_marked_and_never_wins():
    extra = {"low": lambda a: a.gap - 1e-6, "tight": lambda a: a.gap - 1e-14}
    table = jb.league_table(extra, problems=COINS).loc[["trivial", "phi", *extra, "true gap"]]
    for own in (table, pd.DataFrame(table.to_dict())):
        assert jb.standings(own)["coins, shift"].tolist() == ["", "", "false", "wins"]
        cells = [(text.get_text(), text.get_weight()) for text in plots.league(own).texts]
        assert cells[4::2] == [("✗0.100", "normal"), ("0.100", "bold"), ("0.100", "normal")]


def test_an_estimate_is_called_one_and_allows_its_error():
    exact = COINS["coins, overfitting"]
    run = jb.simulate(
        exact.problem, jb.EWRM([0, 1], lambda w, z: (w != z) * (1 + z)), repeats=99
    )
    error = run.standard_errors["gap"]
    extra = {f"{k} below": lambda a, k=k: a.gap - k * error for k in (2, 4)}
    table = jb.league_table(extra, problems={"run": run})
    assert table.index[-1] == "estimated gap"
    assert jb.standings(table)["run"][list(extra)].tolist() == ["wins", "false"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"extra": {"cmi": abs}}, "already has a row named 'cmi'"),
        ({"quantity": "risk"}, "quantity must be one of"),
        ({"problems": [RUNS["Figure 1"]]}, "problems must be of type Mapping"),
        (
            {"problems": {"a": example.source_only(3)}},
            r"problems\['a'\] must be of type Analysis",
        ),
    ],
)
def test_bad_arguments_are_named(given, message):
    with pytest.raises((TypeError, ValueError), match=message):
        jb.league_table(**given)


def test_every_plot_shows_as_a_last_line_and_still_saves():
    def axes():
        (own,) = plots.panels("x", "y", height=1)
        own.plot([0, 1], label="a line")
        return own

    problem = example.example_problem()
    named = pd.DataFrame({r"$\a$": {r"$\b$": 1, "true gap": 0}})  # which is no valid TeX
    drawn = [
        plots.panels("x", "y"),
        plots.legend(axes()),
        plots.spaced_ticks(axes()),
        plots.bars(axes(), "title", ["a"], [1]),
        plots.league(named),
        plots.diagram({"a": (0, 0)}, [], height=1),
        plots.figure1(example.figure1_data(p_t_values=[0.5], sizes=[1, 2])),
        plots.figure2(problem, example.figure2_data(problem, alpha1_values=[0.5])),
        axes().figure,
    ]
    for thing in drawn:
        assert "image/png" in DisplayFormatter().format(thing)[0]
    drawn[-2].figure.savefig(file := io.BytesIO(), format="pdf")
    assert file.getvalue().startswith(b"%PDF")
