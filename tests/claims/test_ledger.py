import hashlib
import json
import re
import shutil
from importlib.metadata import version

import pytest
import yaml

import jsbounds as jb
from commands import PROJECT, contents, in_process, jsbounds
from jsbounds import bounds
from jsbounds.claims import CLAIMS, verification
from jsbounds.claims.equations import RESULTS
from jsbounds.claims.figures import DRAWN_WITH
from jsbounds.claims.general_losses import sub_gamma_counterexamples


@pytest.fixture
def figures(tmp_path):
    return shutil.copytree(PROJECT / "figures", tmp_path / "figures")


def only(monkeypatch, *names, drawings=False):
    monkeypatch.setattr(verification, "CLAIMS", [c for c in CLAIMS if c.name in names])
    if not drawings:  # they take seconds, and depend on Matplotlib's version
        monkeypatch.setattr("jsbounds.claims.figures._same_drawing", lambda *_: "skipped")


@pytest.mark.slow
def test_the_committed_record_verifies_and_nothing_is_written(figures):
    before = contents(figures.parent)
    result = jsbounds("verify", "--json", cwd=figures.parent)
    report = json.loads(result.stdout)
    assert [row for row in report["claims"] + report["files"] if not row["ok"]] == []
    assert (result.returncode, len(report["claims"])) == (0, len(CLAIMS))
    assert contents(figures.parent) == before
    manifest = yaml.safe_load((PROJECT / "codecheck.yml").read_bytes())["manifest"]
    assert {row["file"]: row["sha256"] for row in report["files"]} == {
        m["file"]: hashlib.sha256((PROJECT / m["file"]).read_bytes()).hexdigest()
        for m in manifest
    }
    assert {"version", "commit", "date", "python", "platform", "packages"} < {
        *report["environment"]
    }
    text = verification.as_text(report)
    for label, n in report["counts"].items():
        assert n == [row["label"] for row in report["claims"]].count(label)
        ours = report["counts"][verification.OURS] if label == "confirmed" else 0
        assert n + ours == text.count(f"{label} (")


def test_a_number_off_by_a_thousandth_and_a_missing_file_fail(figures, monkeypatch):
    only(monkeypatch)
    header, first, *rest = (figures / "figure1.csv").read_text().splitlines()
    start, _, last = first.rpartition(",")
    (figures / "figure1.csv").write_text(
        "\n".join([header, f"{start},{float(last) * 1.001}", *rest])
    )
    (figures / "figure2.csv").unlink()
    result = in_process("verify", cwd=figures.parent)
    assert result.returncode == 1 and "phi_bound in data row 1" in result.stdout
    assert result.stdout.endswith("record: figures/figure1.csv, figures/figure2.csv\n")


@pytest.mark.parametrize("text", ["", "alpha1,alpha2,bound\n", "a,b\n1,2\n", "\xff\x00"])
def test_a_damaged_file_fails(figures, monkeypatch, text):
    only(monkeypatch)
    (figures / "figure2.csv").write_text(text, encoding="latin-1")
    assert [row["ok"] for row in verification.verify(figures)["files"]] == [
        True,
        False,
        True,
        True,
    ]


@pytest.mark.parametrize("factor", [0.999, 1.001])
@pytest.mark.parametrize(
    ("function", "claim"),
    [
        ("gap_bound", "theorem_iii_1"),
        ("excess_risk_bound", "theorem_iii_3"),
        ("cgf_bound", "envelope_includes_sub_gaussian"),
        ("sub_gamma_bound", "corollary_d_2"),
    ],
)
def test_a_change_to_any_bound_fails_and_names_the_claim(
    figures, monkeypatch, function, claim, factor
):
    only(monkeypatch, claim)
    original = getattr(bounds, function)
    monkeypatch.setattr(bounds, function, lambda *a, **k: factor * original(*a, **k))
    report = verification.verify(figures)
    assert not report["ok"]
    assert f"FAIL {claim}" in verification.as_text(report)


def test_a_bound_that_crashes_is_reported(figures, monkeypatch):
    only(monkeypatch, "theorem_iii_1")
    monkeypatch.setattr(bounds, "gap_bound", None)
    report = verification.verify(figures)
    assert [row["ok"] for row in report["claims"] + report["files"]] == [False] * 5


def test_the_counterexamples_to_eq_37():
    shift, memory = (case[1:4] for case in sub_gamma_counterexamples())
    assert shift == pytest.approx((1, 0.5700101093, 1.9659144226), rel=1e-9)
    assert memory == pytest.approx((0.99, 0.5693891298, 1.9620985760), rel=1e-9)


def test_every_equation_has_code_or_a_check_and_one_place_in_the_book():
    index = (PROJECT / "chapters/by-number.md").read_text(encoding="utf-8")
    with_code = set(map(int, re.findall(r"^\| \[\((\d+)\).*` \|$", index, re.MULTILINE)))
    assert with_code | RESULTS.keys() == set(range(1, 38))
    assert set(range(1, 38)) - RESULTS.keys() == {1, 2, 3, 4, 5, 10, 11}  # the definitions
    assert set(RESULTS.values()) <= {claim.name for claim in CLAIMS}
    book = "".join(p.read_text(encoding="utf-8") for p in PROJECT.glob("chapters/*.md"))
    assert sorted(map(int, re.findall(r"\\tag\{(\d+)\}", book))) == list(range(1, 38))


@pytest.mark.parametrize(
    ("name", "closest"),
    [
        ("theorem_iii_1", 0.999),
        ("corollary_iii_2", 0.999),
        ("theorem_iii_3", 0.888),
        ("theorem_d_1", 1),
        ("corollary_d_2", 1 / 0.5700101093),
        ("closed_form_gap", None),
    ],
)
def test_the_closest_approach_to_each_bound(figures, monkeypatch, name, closest):
    only(monkeypatch, name)
    (row,) = json.loads(json.dumps(verification.verify(figures)))["claims"]
    assert row["closest"] == pytest.approx(closest, abs=5e-4)
    released = "name where statement method slip expected verdict evidence ok"
    assert row.keys() == {*released.split(), "closest", "ours", "label"}


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        (
            "js_beats_phi",
            ["2.125 against 1.854", "35 of Figure 1's 36", "variation wins at 36"],
        ),
        ("js_predicts_gap", ["JS 0.693 and gap 1.000", "JS 0.624 and gap 3.258"]),
        ("best_alpha1_without_source", ["it is 0.28"]),
        ("general_family_is_tighter", ["optimum is 2.013", "reaches 2.078", "2% to 4%"]),
        ("figure_2", ["moves it to 0.21"]),
        ("unbounded_loss", ["KL(P′‖P) is 0.892", "KL is inf both ways"]),
    ],
)
def test_what_the_evidence_adds_to_a_verdict(name, facts):
    evidence = next(claim for claim in CLAIMS if claim.name == name).check().evidence
    assert [fact for fact in facts if fact not in evidence] == []


def test_the_terminal_calls_a_slip_a_slip(figures, monkeypatch):
    only(monkeypatch, "slip_in_eq_35")
    report = verification.verify(figures)
    assert report["claims"][0]["verdict"] == "false as printed"
    text = verification.as_text(report)
    assert "a slip that changes no result" in text
    assert "false as printed" not in text


@pytest.mark.parametrize("other_matplotlib", [False, True])
def test_a_drawing_that_is_corrupt_missing_or_different_fails(
    figures, monkeypatch, other_matplotlib
):
    def details():
        files = verification.verify(figures)["files"]
        assert [row["ok"] for row in files] == [True, True, False, False]
        return [row["detail"] for row in files[2:]]

    only(monkeypatch, drawings=True)
    recorded = "3.0.0" if other_matplotlib else version("matplotlib")
    monkeypatch.setattr("jsbounds.claims.figures.DRAWN_WITH", recorded)
    drawing = (figures / "figure1.svg").read_text(encoding="utf-8")
    (figures / "figure1.svg").write_text(drawing[:999], encoding="utf-8")
    (figures / "figure2.svg").unlink()
    corrupt, missing = details()
    assert "not what the code draws" in corrupt and "No such file" in missing
    (figures / "figure2.svg").write_text(drawing, encoding="utf-8")
    assert ("may explain" in details()[1]) == other_matplotlib


def test_the_versions_agree_with_their_records():
    assert f"\nmatplotlib=={DRAWN_WITH} " in (PROJECT / "requirements.txt").read_text()
    assert yaml.safe_load((PROJECT / "CITATION.cff").read_bytes())["version"] == jb.__version__
