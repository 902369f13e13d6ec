import pickle
import unicodedata
from decimal import ROUND_HALF_EVEN, Decimal

import numpy as np
import pandas as pd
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


@pytest.mark.parametrize(
    ("cells", "outcomes"),
    [
        (["$54311", "-$5", "$-7.5", "0"], [-7.5, -5, 0, 54311]),
        (["$54,311", "$950"], [950, 54311]),
        (["5%", "5.0%", "7.5 %"], [5, 7.5]),
        (["3750 g", "3800g"], [3750, 3800]),
        (["1.234,50 €", "2,00 €"], [2, 1234.5]),
        (["1 year", "2 years"], [1, 2]),
        (["Rs. 987.00", "Rs. 1,200.50"], [987, 1200.5]),
        (["Rs.987.00", "Rs.12.00"], [12, 987]),
        (["SEK 987.00", "SEK 12.50"], [12.5, 987]),
        (["USD 987", "USD 12"], [12, 987]),
        (["987円", "12円"], [12, 987]),
        (["987zł", "12zł"], [12, 987]),
        (["5 m2", "7 m2"], [5, 7]),
        (["1 Poor", "2 Fair", "3 Very good"], ["1 Poor", "2 Fair", "3 Very good"]),
        (["1st", "2nd", "4th", "5th"], ["1st", "2nd", "4th", "5th"]),
        (["E11.9", "E14", "I10"], ["E11.9", "E14", "I10"]),
        (["P201", "P202"], ["P201", "P202"]),
        (["Lab 1", "Lab 2"], ["Lab 1", "Lab 2"]),
        (["Store 41", "Store 7"], ["Store 41", "Store 7"]),
        (["<=50K", ">50K"], ["<=50K", ">50K"]),
        (["0.125", "1.250"], [0.125, 1.25]),
        (["0", "1", "2", "3+"], ["0", "1", "2", "3+"]),
        (["12A", "12B"], ["12A", "12B"]),
        (["Yes", "yes", "Yes", "No", "NO", "No"], ["No", "Yes"]),
        (["<=50K", "<=50K.", "<=50K", "New York", "new_york"], ["<=50K", "New York"]),
    ],
)
def test_cells_as_a_spreadsheet_shows_them(read, cells, outcomes):
    assert list(read(column(*cells, separator="\t"))["a"]) == outcomes


def test_a_label_is_one_domain_in_any_case_and_keeps_its_rows_in_order(read):
    found = read("Site,Body length\nNorth,3\nNORTH,1\n2007,1\n2007.0,2\nNorth,2\nNorth,3\n")
    assert (list(found), found["north"].rows()) == (["2007", "North"], [3, 1, 2, 3])


@pytest.mark.parametrize(
    "words", [["A", "a"], ["AA", "Aa", "aa"], ["AaBb", "aabb"], ["AABBCC", "AaBbCc", "aabbcc"]]
)
def test_case_that_may_mean_something_is_settled_by_keep(read, words):
    with pytest.raises(ValueError, match=r"on line \d differs .* only in its case.* in keep"):
        read(column(*words))
    assert list(read(column(*words), keep=words)["a"]) == words
    assert read(column(*words), keep=words[0]) == {"a": {words[0]: 1}}
    labelled = "Site,Body length\n" + "".join(f"{word},1\n" for word in words)
    assert list(read(labelled, keep={"site": words})) == words


@pytest.mark.parametrize("word", ["-", "#DIV/0!", "12 mm"])
def test_a_word_among_numbers_is_settled_by_missing_or_keep(read, word):
    text = column(*range(400), word)
    with pytest.raises(ValueError, match=f"'{word}' on line 402.*missing.*keep"):
        read(text)
    with pytest.warns(UserWarning, match="dropped 1 of 401"):
        assert read(text, missing=[word])["a"].rows() == list(range(400))
    assert read(text, keep=[word])["a"].rows()[-2:] == ["399", word]


NORTH, SOUTH = [98, 101.5, 97, 103], [50, 52.25, 47]
SALES = "Shop,Site,Body length\n{3}" + "".join(f"n{x},North,{x}\n" for x in NORTH) + "{0}"
SALES += "".join(f"s{x},South,{x}\n" for x in SOUTH) + "{1}{2}"


@pytest.mark.parametrize(
    "extra",
    [
        ["", "Total,South,149.25\n", "", ""],
        ["", "", "Total sales,South,548.75\n", ""],
        ["", ",South,149.25\n", "", ""],
        ["", "", "all,TOTAL,549\n", ""],
        ["Total,North,399.5\n", "Total,South,149.25\n", "Grand total,South,548.75\n", ""],
        ["Subtotal N,South,399.5\n", "Sum,South,149.25\n", "Average:,South,49.8\n", ""],
        ["Mean,North,99.9\n", "Mean,South,49.75\n", "", ""],
        ["", "", "", "Total,North,548.75\n"],
    ],
)
def test_totals_are_left_out_with_a_note(read, extra):
    with pytest.warns(UserWarning, match="left out totals or statistics") as caught:
        found = read(SALES.format(*extra))
    assert {label: rows.rows() for label, rows in found.items()} == {
        "North": NORTH,
        "South": SOUTH,
    }
    assert len(caught) == 1


def test_a_total_that_is_none_is_settled_by_missing_or_keep(read):
    text = SALES.format("", "Total,South,700\n", "", "")
    with pytest.raises(
        ValueError, match=r"'Total' on line 9 is named as a total.*missing.*keep"
    ):
        read(text)
    assert read(text, keep=["Total"])["South"].n_rows == 4
    with pytest.warns(UserWarning, match="left out"):
        assert read(text, missing=["Total"])["South"].n_rows == 3


def test_ordinary_rows_are_not_taken_for_totals():
    rng = np.random.default_rng(0)
    for _ in range(40):
        score = rng.integers(1, 6, 30)
        word = np.array(["poor", "poor", "average", "good", "good"])[score - 1]
        note = np.where(np.arange(30) < 29, "seen", "")
        table = pd.DataFrame(
            {"d": rng.choice(["a", "b"], 30), "x": score, "w": word, "n": note}
        )
        assert sum(rows.n_rows for rows in jb.read_domains(table, "x", "d").values()) == 30


def test_units_must_agree_between_tables():
    tables = {"a": pd.DataFrame({"x": ["5 kg"]}), "b": pd.DataFrame({"x": ["5 g"]})}
    with pytest.raises(ValueError, match="unit 'kg' in 'a', but the unit 'g' in 'b'"):
        jb.read_domains(tables, "x")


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
        (
            column("$9.99", "$5", "€3"),
            {},
            "'€3' on line 4 has another unit than '.9.99' on line 2",
        ),
        (column("$9.99", "$5", "#DIV/0!"), {}, "'#DIV/0!' on line 4 is not a number"),
        (column("9.99", "5", "#DIV/0!"), {}, "'#DIV/0!' on line 4 is not a number"),
        (column("$9.99", "$5", "($45.00)"), {}, r"'\(.45.00\)' on line 4 is not a number"),
        (column("(9.99)", "(5)"), {"round_to": 1}, "on line 2 is not a number"),
        (column("5 kg", "6 kg", "500 g", "700 g"), {}, "has another unit"),
        (column("3750g", "3800g", "3.8kg", "4.1kg"), {}, "has another unit"),
        (column(*[0, 1] * 5, "x", "y", "z"), {}, "'x' on line 12 is not a number"),
        (column("1.200", 950, separator=","), {}, "'1.200' on line 2.*Set decimal"),
        (column("3.750", "1.234", separator="\t"), {}, "'3.750' on line 2.*Set decimal"),
        (column("3,750", 950, "1,200"), {}, "'3,750' on line 2.*Set decimal"),
        (CLEAN.replace(",a", ',"a\n\na"') + "\nb,x,\n", {}, "'x' on line 9"),
        (CLEAN, {"round_to": 0}, "round_to must be positive"),
        (column("?"), {"round_to": 1}, "no row has both"),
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
    monkeypatch.setattr("jsbounds.data._reading.loading.MAX_FILE_BYTES", 10)
    with pytest.raises(ValueError, match="the limit is 10"):
        read(CLEAN)


def test_samples_pickle(read):
    assert pickle.loads(pickle.dumps(read(CLEAN)))["Zürich"].n_rows == 3


def typed(outcomes):
    return [(z, type(z)) for z in outcomes]


@pytest.mark.parametrize(
    ("cells", "outcomes"),
    [
        (["1.0e+005", "100000", "1E5", "100 000"], [100000]),
        (["−1,5e−001", "-0", "+2,"], [-0.15, 0, 2]),
        (["9007199254740993", "9007199254740992", "1.5"], [1.5, 2**53, 2**53 + 1]),
        (["1e30", "0.1234567890123456789"], [0.1234567890123456789, 10**30]),
        (["?", "yes", "no"], ["?", "no", "yes"]),
        (["inf", "sup", "mid"], ["inf", "mid", "sup"]),
        (["(1, 2]", "(2, 3]"], ["(1, 2]", "(2, 3]"]),
        (["A1", "B2", "18-25"], ["18-25", "A1", "B2"]),
    ],
)
def test_outcomes_are_exact_and_plain(read, cells, outcomes):
    assert typed(read(column(*cells))["a"]) == typed(outcomes)


@pytest.mark.parametrize("step", ["0.1", "0.02", "5"])
def test_rounding_agrees_with_decimal_arithmetic(read, step):
    step, hair = Decimal(step), Decimal("1e-20")
    values = [k * step / 2 + off for k in range(-40, 40) for off in (-hair, 0, hair)]
    rounded = [float((x / step).quantize(1, ROUND_HALF_EVEN) * step) for x in values]
    sample = read(column(*(f"{x:f}" for x in values)), round_to=float(step))["a"]
    assert sample == {x: rounded.count(x) / len(values) for x in rounded}


@pytest.mark.slow
def test_long_cells_and_wide_tables(read):
    quoted = 'Site,Body length,Note\na,1,"see below;"\n' + "a,2,plain row of text\n" * 10_000
    assert read(quoted)["a"].n_rows == 10_001
    assert read(CLEAN.replace(",b", ',"' + "b, " * 54_000 + '"')) == EXPECTED
    assert read(CLEAN.replace("\n", ",unused" * 20_000 + "\n", 1)) == EXPECTED


@pytest.mark.parametrize("last", ['"n"', '""', "NA"])
def test_row_names_without_a_header(read, last):
    text = f'"Site"\t"Body length"\t"Note"\n"1"\t"a"\t5\t{last}\n"2"\t"b"\t6\t{last}\n'
    assert read(text) == {"a": {5: 1}, "b": {6: 1}}


def test_a_separator_after_each_row_is_no_row_name(read):
    assert read("Site;Body length\na;5;\nb;6;\n") == {"a": {5: 1}, "b": {6: 1}}


@pytest.mark.parametrize(
    ("cell", "missing"),
    [
        ("?", []),
        (".", []),
        ("-200", [-200]),
        ("-200,0", [-200]),
        ("−200,00", ["-200"]),
        ("-200", ["-200,0"]),
        ("-99,9", [-99.9]),
        ("-9,9990", [-9.999]),
        ("-200", -200),
        ("Refused", "refused"),
        ("inf", [np.inf]),
    ],
)
def test_codes_for_missing_values(read, cell, missing):
    with pytest.warns(UserWarning, match="dropped 1 of 3 rows"):
        assert read(column("1,5", cell, 2), missing=missing) == {"a": {1.5: 0.5, 2: 0.5}}


def test_codes_match_neither_labels_nor_rounded_values(read):
    text = "Site,Body length\n0,0.2\nNA,1\n"
    assert read(text, missing=[0], round_to=1) == {"0": {0: 1}, "NA": {1: 1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "007,NA\n", "dropped 1 of 5 rows.*first on line 6"),
        ("Site\tBody length\n1\ta\t5\n2\tb\t6\n", "Ignored the first, as a row name"),
        ("Site\tBody length\n1\t5\t\n2\t6\t\n", "Ignored the last, which is empty"),
    ],
)
def test_warnings_tell_what_was_done(read, text, message):
    with pytest.warns(UserWarning, match=message) as caught:
        read(text)
    assert [warning.filename for warning in caught] == [__file__]


def test_a_stray_quote_swallows_no_rows(read):
    with pytest.raises(ValueError, match="line 4 is not valid CSV"):
        read(CLEAN.replace(",a", ',"a').replace(",c", ',"c"'))


@pytest.mark.parametrize("start", [b"PK\x03\x04\x14\x00\x9c\xe1", b"PAR1\x15\x04\x15\x80"])
def test_other_formats_are_sent_to_pandas(tmp_path, start):
    (tmp_path / "data").write_bytes(start)
    with pytest.raises(ValueError, match="with pandas, and pass the DataFrame"):
        jb.read_domains(tmp_path / "data", "x", "site")


@pytest.mark.parametrize(
    ("values", "outcomes"),
    [
        (pd.Series([0.1, 2, None], dtype="float32"), [0.1, 2]),
        (pd.Series([0.1, 2, None], dtype="Float32"), [0.1, 2]),
        (pd.Series([0.1, 2, None], dtype="float32").astype("category"), [0.1, 2]),
        (pd.Series([2**60, 2**60 + 1, None], dtype="Int64"), [2**60, 2**60 + 1]),
        (pd.Series([True, False, None], dtype="boolean"), [0, 1]),
        (pd.Series(["b", "a", None], dtype="string"), ["a", "b"]),
        (pd.Series(pd.Categorical(["b", "a", None], ["c", "b", "a"])), ["a", "b"]),
        (pd.Series([1.234, "2", "?"]), [1.234, 2]),
        (pd.to_datetime(["2007-11-09", "2008-01-01", None]), ["2007-11-09", "2008-01-01"]),
    ],
)
@pytest.mark.parametrize("decimal", [None, ","])
def test_dataframes_as_people_have_them(values, outcomes, decimal):
    table = pd.DataFrame({0: 2007.0, 1: values}).set_axis([5, 5, 3])
    before = table.copy()
    with pytest.warns(UserWarning, match="dropped 1 of 3 rows"):
        domains = jb.read_domains(table, 1, 0, decimal=decimal)
    assert list(domains) == ["2007"]
    assert typed(domains[2007]) == typed(outcomes)
    pd.testing.assert_frame_equal(table, before)


def test_an_infinity_is_refused_with_its_row():
    table = pd.DataFrame({"site": "a", "x": [1, -np.inf]}, index=[10, 20])
    with pytest.raises(ValueError, match="'-inf' on row 20 is infinite"):
        jb.read_domains(table, "x", "site")


def test_one_table_for_each_domain(tmp_path):
    (tmp_path / "red.csv").write_text("pH\nNA\n3,5\n3\n")
    tables = {"red": tmp_path / "red.csv", "white": pd.DataFrame({"ph": [3.5], "x": [1]})}
    with pytest.warns(UserWarning, match="in the table 'red', dropped 1 of 3 rows"):
        assert jb.read_domains(tables, "pH") == {"red": {3: 0.5, 3.5: 0.5}, "white": {3.5: 1}}
    with pytest.raises(ValueError, match="in the table 'red', no column is named 'x'"):
        jb.read_domains(tables, "x")


def test_spellings_are_compared_across_tables():
    tables = {1: pd.DataFrame({"sex": ["male"]}), 2: pd.DataFrame({"sex": ["f", "MALE"]})}
    assert jb.read_domains(tables, "sex") == {"1": {"male": 1}, "2": {"f": 0.5, "male": 0.5}}
    with pytest.raises(ValueError, match="table 2, 'f' on row 0 differs"):
        jb.read_domains(tables | {1: pd.DataFrame({"sex": ["F"]})}, "sex")


def test_a_title_that_names_the_one_column_is_no_header(tmp_path):
    (tmp_path / "a.csv").write_text("Height\nid,height\n1,170\n")
    assert jb.read_domains({"a": tmp_path / "a.csv"}, "height") == {"a": {170: 1}}


def test_a_common_word_is_no_total(read):
    assert read(column("average", "None", "average"))["a"].n_rows == 3


def test_numbers_in_one_table_and_text_in_another_are_refused():
    tables = {"a": pd.DataFrame({"x": [1]}), "b": pd.DataFrame({"x": ["1", "low", "high"]})}
    with pytest.raises(ValueError, match="'x' has plain numbers in 'a', but text in 'b'"):
        jb.read_domains(tables, "x")


def test_several_columns_are_one_outcome(read):
    text = "Site,Mass,Sex\na,3750,m\na,4100,m\na,3300,?\na,?,f\nb,3000,\n"
    with pytest.warns(UserWarning, match="dropped 2 of 5 rows"):
        domains = read(text, ["mass", "sex"], round_to={"Mass": 500})
    assert domains == {"a": {(3500, "?"): 1 / 3, (4000, "m"): 2 / 3}}
    assert typed(next(iter(domains["a"]))) == [(3500, int), ("?", str)]
    assert domains["a"].on([(4000, "m"), 0]).tolist() == [2 / 3, 0]
    assert read(CLEAN, ["Body length"])["007"] == {(1.5,): 1}


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        (("data.csv", "x"), {}, TypeError, "one table with `domain`"),
        (({"a": "data.csv"}, "x", "site"), {}, TypeError, "mapping of tables without it"),
        (({}, "x"), {}, ValueError, "at least one table"),
        (("data.csv", [], "site"), {}, ValueError, "one column of values"),
        (("data.csv", "x", "site"), {"round_to": {"y": 1}}, ValueError, "named 'y'"),
    ],
)
def test_bad_arguments(arguments, options, error, message):
    with pytest.raises(error, match=message):
        jb.read_domains(*arguments, **options)


def test_a_nan_inside_an_outcome_is_refused():
    counts = pd.DataFrame({"x": [np.nan], "y": [1]}).value_counts(dropna=False)
    with pytest.raises(ValueError, match="outcome nan"):
        jb.js_divergence(counts, counts)


@pytest.mark.parametrize("kind", ["datetime64", "timedelta64"])
def test_times_are_the_same_outcomes_in_any_unit(kind):
    times = pd.DataFrame({"t": np.array([3600, 90_001], f"{kind}[s]")})
    found = jb.read_domains({"s": times, "ns": times.astype(f"{kind}[ns]")}, "t")
    assert found["s"] == found["ns"]


def test_domains_that_were_read_compare_as_their_dicts():
    found = jb.read_domains(pd.DataFrame({"d": ["a", "b"], "x": [0.1 + 0.2, 0.3]}), "x", "d")
    assert jb.js_divergence(found["a"], found["b"]) == pytest.approx(np.log(2))


def test_codes_may_be_given_by_column():
    table = pd.DataFrame({"d": "a", "x": [0, 5, 6], "ill": [1, 0, 1]})
    with pytest.warns(UserWarning, match="dropped 1 of 3"):
        found = jb.read_domains(table, ["x", "ill"], "d", missing={"X": [0]})
    assert found == {"a": {(5, 0): 0.5, (6, 1): 0.5}}
    with pytest.raises(ValueError, match="no column is named 'y'"):
        jb.read_domains(table, "x", "d", missing={"y": [0]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("d,v,flag,note\nA,1,234,567,,ok\n", "line 2 has 6 fields"),
        ('"d","v"\n"1","A",2\n"2","A",3\n', "row names"),
        ("d,v\nA,1\nA,2\x003\n", "line 3 holds a NUL"),
        ("d,v\nA,1\nA\x00,2\n", "line 3 holds a NUL"),
        ("d,v\nA,2\nA,2\x003\n", "line 3 holds a NUL"),
    ],
)
def test_damaged_rows_are_refused_with_their_line(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text, "v", "d")


def test_wide_files_with_empty_rows(read):
    rng = np.random.default_rng(0)
    for width in rng.integers(20, 300, 30):
        rows = ["A,1" + ",x" * width if full else "" for full in rng.random(40) < 0.3]
        text = "\n".join(["d,v" + ",h" * width, *rows, "A,1"])
        assert read(text, "v", "d")["A"].n_rows == sum(map(bool, rows)) + 1


@pytest.mark.parametrize("index", [[False, True], [0.5, np.nan], [(1, 2), (1, 3)]])
def test_the_index_makes_no_difference(index):
    table = pd.DataFrame({"d": "a", "x": [1, 2]}, index)
    assert jb.read_domains(table, "x", "d") == {"a": {1: 0.5, 2: 0.5}}


def test_a_word_that_looks_missing_is_named_and_can_be_kept(read):
    with pytest.warns(UserWarning, match="If 'NA' is a value, list it in keep"):
        read(column("EU", "NA"))
    assert read(column("EU", "NA"), keep=["NA"]) == {"a": {"EU": 0.5, "NA": 0.5}}
