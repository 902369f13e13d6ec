import pickle
import unicodedata

import pytest

import jsbounds as jb

CLEAN = "Site,Body length,Note\nZürich,1.5,a\nZürich,2.25,b\n007,1.5,c\nZürich,1.5,d\n"
EXPECTED = {"007": {1.5: 1}, "Zürich": {1.5: 2 / 3, 2.25: 1 / 3}}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(text, value="Body length", domain="Site", saved_as="utf-8", **options):
        (tmp_path / "data.csv").write_bytes(text.encode(saved_as))
        return jb.read_domains(tmp_path / "data.csv", value=value, domain=domain, **options)

    return read


def column(*cells, separator=";"):
    return f"Site{separator}Body length\n" + "".join(f"a{separator}{c}\n" for c in cells)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        EUROPEAN,
        EUROPEAN.replace(";", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("1.5", '"1,5"').replace("2.25", '"2,25"'),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace("Site,Body length", " SITE ,body_Length "),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",\n"),
        "Survey; by site, 2007\n\n" + CLEAN,
        "sep=;\nSite;;\n" + EUROPEAN,
        CLEAN.replace(",a", ',"two\nlines, quoted"'),
    ],
)
def test_files_as_people_save_them(read, text):
    domains = read(text)
    assert domains == EXPECTED
    assert domains["Zürich"].n_rows == 3


def test_encodings(read):
    with pytest.raises(ValueError, match=r"not utf-8 text.*set encoding"):
        read(CLEAN, saved_as="cp1252")
    assert read(CLEAN, saved_as="cp1252", encoding="cp1252") == EXPECTED
    with pytest.raises(ValueError, match="encoding must name"):
        read(CLEAN, encoding="utf-9")


def test_missing_values_are_counted(read):
    with pytest.warns(UserWarning, match="dropped 4 of 8 rows"):
        assert read(CLEAN + "007,NA,x\n007,,x\n,3,x\n007\n") == EXPECTED


@pytest.mark.parametrize(
    ("cells", "options", "outcomes"),
    [
        (["1", "1.0", "-2e1"], {}, [-20, 1]),
        (["1.234,5", "2"], {}, [2, 1234.5]),
        (["1,234", "2"], {}, [1.234, 2]),
        (["1.234", "2"], {"decimal": ","}, [2, 1234]),
        (["1.234", "0.500"], {}, [0.5, 1.234]),
        (["0.29", "0.31", "0.25", "0.35"], {"round_to": 0.1}, [0.2, 0.3, 0.4]),
        (["red", "blue", "7"], {}, ["7", "blue", "red"]),
    ],
)
def test_values(read, cells, options, outcomes):
    assert list(read(column(*cells), **options)["a"]) == outcomes


def test_one_word_among_numbers_is_pointed_out(read):
    with pytest.warns(UserWarning, match="'12 mm' on line 4"):
        assert "1" in read(column(1, 2, "12 mm"))["a"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (
            "Title\n" + EUROPEAN,
            {"value": "mass"},
            "'mass'. The columns are 'Site', 'Body length'",
        ),
        ("Title\n" + CLEAN, {"value": "x", "domain": "y"}, "The columns are 'Site', 'Body"),
        (CLEAN.replace("Note", "Site"), {}, "several columns are named 'Site'"),
        (column("1.234", 2), {}, "'1.234' on line 2 could have.*Set decimal"),
        (column(1, "1,5", separator=","), {}, "line 3 has 3 fields"),
        (CLEAN.replace(",b", ',"b'), {}, "not valid CSV"),
        (column(1, "x"), {"round_to": 1}, "'x' on line 3 is not a number"),
        (CLEAN, {"round_to": 0}, "round_to must be positive"),
        (column(), {}, "no row has both"),
        ("\n", {}, "empty"),
    ],
)
def test_refusals_name_the_cause(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


def test_an_unknown_label_lists_the_ones_that_exist(read):
    with pytest.raises(ValueError, match=r"labelled 7\. There are '007', 'Zürich'"):
        read(CLEAN)[7]


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("jsbounds.reading.MAX_FILE_BYTES", 10)
    with pytest.raises(ValueError, match="the limit is 10"):
        read(CLEAN)


def test_samples_pickle(read):
    assert pickle.loads(pickle.dumps(read(CLEAN)))["Zürich"].n_rows == 3
