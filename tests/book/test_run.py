import json

import numpy as np
import pytest

from commands import assert_refused, contents, jsbounds
from jsbounds.book import BookError
from jsbounds.book.sources import parse


def test_other_parameters_reach_the_data_and_the_text(tmp_path):
    options = ["-p", "p_s", "0.3", "-p", "p_t_values", "[0.1, 0.5]", "-p", "sizes", "[4]"]
    assert jsbounds("run", "example", *options, "--out", "my run", cwd=tmp_path).returncode == 0
    assert [p.name for p in tmp_path.iterdir()] == ["my run"]
    table = np.genfromtxt(tmp_path / "my run/figure1.csv", delimiter=",", names=True)
    assert table["p_t"].tolist() == [0.1, 0.5]
    assert table["gap"][1] == pytest.approx(2 * 0.21 / 4 + 0.8**2 + 0.25 - 0.21)
    text = (tmp_path / "my run/example.ipynb").read_text(encoding="utf-8")
    assert "of 2 points" in text
    record = json.loads(text)["metadata"]["papermill"]["parameters"]
    assert record == {"p_s": 0.3, "p_t_values": [0.1, 0.5], "sizes": [4]}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["exmaple"], ["'exmaple'", "Did you mean 'example'", "own-data"]),
        (["example", "-p", "pt", "0.5"], ["'pt'", "p_s, p_t_values"]),
        (["example", "-p", "p_t", "half"], ["p_t must be a number"]),
        (["example", "-p", "p_s", "1.5"], ["p_s must be in [0, 1], got 1.5"]),
        (["example", "--out", "figures"], ["must not be figures"]),
        (["own-data", "-p", "target", "Dreem"], ["'Dreem'", "'Biscoe', 'Dream'"]),
        (["own-data", "-p", "file", "absent.csv"], ["absent.csv"]),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(tmp_path, arguments, words):
    assert_refused(jsbounds("run", *arguments, cwd=tmp_path), *words)
    assert contents(tmp_path) == {}


def test_values_are_read_like_their_defaults():
    assert [parse("x", "2007", "a"), parse("x", "1e3", 1), parse("x", "1/4", 0.5)] == [
        "2007",
        1000,
        0.25,
    ]
    assert parse("x", "0.1", [0.5]) == [0.1]
    for text, default in [("2.5", 1), ("nan", 0.5), ("[]", [1]), ("[1, a]", [1])]:
        with pytest.raises(BookError, match="x must be a"):
            parse("x", text, default)


def run_own_data(folder, value, target, values, *more):
    rows = "".join(f"{label};{x}\n" for label in ("2007", target) for x in values)
    (folder / "mes données.csv").write_text(
        f"Title\nYear;{value}\n{rows}2007;\n", encoding="utf-8"
    )
    given = {
        "file": "mes données.csv",
        "value": value,
        "domain": "year",
        "source": "2007",
        "target": target,
    }
    options = [word for pair in given.items() for word in ("-p", *pair)]
    return jsbounds("run", "own-data", *options, *more, "--out", "out", cwd=folder)


def test_own_data_by_a_relative_path_with_text_that_stays_text(tmp_path):
    label = "<b>$x$ {glue:text}`js` | '\\"
    result = run_own_data(
        tmp_path, "$\\price$", label, ["1,1", "1,4", "2,2"], "-p", "round_to", "0.5"
    )
    assert result.returncode == 0, result.stderr
    assert "dropped 1 of 7 rows" in result.stderr
    cells = json.loads((tmp_path / "out/own-data.ipynb").read_text(encoding="utf-8"))["cells"]
    shown = [
        "".join(o.get("data", {}).get("text/markdown", ""))
        for c in cells
        for o in c.get("outputs", [])
    ]
    assert any(r"\<b\>\$x\$ \{glue:text\}\`js\` \| '\\" in text for text in shown)


def test_own_data_that_is_too_fine_asks_for_rounding(tmp_path):
    values = np.random.default_rng(0).random(50)
    assert_refused(
        run_own_data(tmp_path, "x", "2008", values, "-p", "round_to", "0"), "round_to"
    )
