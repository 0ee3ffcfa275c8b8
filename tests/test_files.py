"""Files as people save them give the clean file's table, or a message that names the cause."""

import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mixprop_bridge as mp
from mixprop_bridge.data.files import read_file, read_table

CLEAN = pd.DataFrame(
    {
        "size": [1.5, np.nan, -0.25, 1234.5, 7.125, 3.5] * 5,
        "visits": [3, 1449, 0, 12, 2100, 8] * 5,
        "town": ["Köln", "Paris, TX", "Köln", 'The "Loop"', "Oslo", "Oslo"] * 5,
    }
)
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)
GERMAN = CLEAN.to_csv(index=False, sep=";", decimal=",", lineterminator="\n")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def assert_clean(table):
    expected = CLEAN.astype({"town": "string[pyarrow]"})
    table = table.astype({"town": "string[pyarrow]"})
    pd.testing.assert_frame_equal(table.reset_index(drop=True), expected)


SAME = {
    "plain": CSV,
    "byte-order mark and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "mixed line ends": CSV.replace("\n", "\r\n", 9),
    "no last line end": CSV.rstrip(),
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "bars": CLEAN.to_csv(index=False, sep="|"),
    "all quoted": CLEAN.to_csv(index=False, quoting=1),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1234,5", "1.234,5").replace("1449", "1.449"),
    "thousands spaces": GERMAN.replace("1234,5", "1\u00a0234,5"),
    "thousands commas": CSV.replace("1234.5", '"1,234.5"').replace("1449", '"1,449"'),
    "NA": CLEAN.to_csv(index=False, na_rep="NA"),
    "question mark": CLEAN.to_csv(index=False, na_rep="?"),
    "blank rows": f"\n{HEADER}\n\n  \n,,\n{BODY},,\n\n",
    "title": f"Clinic report\n\n{CSV}",
    "title from a spreadsheet": f"Clinic report,,\n,,\n{CSV}",
    "title with commas": f"Clinic report, March, 2024, final\n{GERMAN}",
    "export details": f"# Exported: 2024-01-31\nRows,30\n{CSV}",
    "sep line": f"sep=;\n{GERMAN}",
    "units": f"{HEADER}\ncm,per year,\n{BODY}",
    "margins": "".join(f",{line},\n" for line in CSV.splitlines()),
    "trailing separator below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "pandas index": CLEAN.to_csv(),
    "write.csv": CLEAN.rename(lambda n: str(n + 1)).to_csv(quoting=2, na_rep="NA"),
    "write.table": CLEAN.to_csv(sep=" ", index_label=False, na_rep="NA").replace("Paris, ", "P"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_form_of_the_file_gives_the_clean_table(saved, form):
    assert_clean(read_table(saved(SAME[form])).replace("PTX", "Paris, TX"))


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zip", "GZ"])
def test_compressed_files(tmp_path, suffix):
    CLEAN.to_csv(path := tmp_path / f"table.csv.{suffix}", index=False)
    assert_clean(read_table(path))


def test_zstandard(saved):
    assert_clean(read_table(saved(pa.compress(CSV.encode(), "zstd", asbytes=True), "t.csv.zst")))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(GERMAN.encode())))
    assert_clean(read_table("-"))


def test_what_is_skipped_or_assumed_is_noted(saved):
    header = GERMAN.splitlines()[0]
    table, notes = read_file(saved(f"Report\n{GERMAN};;\n{header}\n"))
    assert_clean(table)
    expected = ["line 1 ('Report')", "decimal marks", "blank rows (1)", "repeats of the header (1)"]
    assert all(words in note for words, note in zip(expected, notes, strict=True))
    assert read_file(saved(CSV)).notes == ()


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("a;b\n1,2;3,4\n5,6;7,8\n", {"a": [1.2, 5.6], "b": [3.4, 7.8]}),
        ("a, cm;b, kg\n1,2;3,4\n5,6;7,8\n", {"a, cm": [1.2, 5.6], "b, kg": [3.4, 7.8]}),
        (
            "a;b\n1,5;0.125\n2,5;1.375\n3,5;2.625\n",
            {"a": ["1,5", "2,5", "3,5"], "b": [0.125, 1.375, 2.625]},
        ),
        ("a,b\n1,x;y;z\n2,x;y;z\n", {"a": [1, 2], "b": ["x;y;z"] * 2}),
        ("a,b\n1.5,x;;y\n2.5,x;;y\n", {"a": [1.5, 2.5], "b": ["x;;y"] * 2}),
        ("p\n0,5\n1\n0,25\n", {"p": [0.5, 1, 0.25]}),
        ("0.5\n1\n0.25\n", {"V1": [0.5, 1, 0.25]}),
        ("5.1,3.5,a\n4.9,3,a\n4,1,a\n", {"V1": [5.1, 4.9, 4], "V2": [3.5, 3, 1], "V3": ["a"] * 3}),
        ("0,1\n0.5,7\n0.25,9\n", {"0": [0.5, 0.25], "1": [7, 9]}),
        ("land,2020,2021\nA,7,3\nB,9,1\n", {"land": ["A", "B"], "2020": [7, 9], "2021": [3, 1]}),
        ("a,,c\n1,7,3\n4,9,2\n8,1,1\n", {"a": [1, 4, 8], "V2": [7, 9, 1], "c": [3, 2, 1]}),
        ("a,b\nx,u\ny,v\nz,w\n", {"a": ["x", "y", "z"], "b": ["u", "v", "w"]}),
        ("id,n\n007,1\n010,5\n", {"id": ["007", "010"], "n": [1, 5]}),
        ("id,n\n9007199254740993,1\n,5\n", {"id": [9007199254740993, None], "n": [1, 5]}),
        ("a,b\n#1,4\nit's,2\n'x,3\n", {"a": ["#1", "it's", "'x"], "b": [4, 2, 3]}),
        ('a,b,c\n1,"x\ny",2\n3,5" nail,9\n', {"a": [1, 3], "b": ["x\ny", '5" nail'], "c": [2, 9]}),
    ],
)
def test_small_files_that_invite_a_wrong_guess(saved, text, columns):
    assert read_table(saved(text)).to_dict("list") == columns


def test_text_far_down_a_numeric_column_is_kept(saved):
    table = read_table(saved("a,b\n" + "1,5\n" * 30_000 + "oops,2.5\n"))
    assert table.shape == (30_001, 2)
    assert table.iloc[-1].tolist() == ["oops", 2.5]


def test_row_names_become_the_index(saved):
    table = read_table(saved('"","mpg"\n"Mazda",21\n"Fiat",32.4\n'))
    assert table["mpg"].to_dict() == {"Mazda": 21, "Fiat": 32.4}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        (HEADER, "no rows"),
        (CSV + "1,2\n" + BODY, "line 32 .* has 2"),
        (f"{HEADER}\n1,2,x,y\n{BODY}", "line 2 .* has 4"),
        (CSV + BODY * 20 + "Source: the clinic\n", "line 632 .'Source"),
        ("a,b,c,d\n" + "1,5\n" * 5, "4 names"),
        ("a,b\n" + "1,x\n" * 9 + '2,"y\n' + "3,z\n" * 9, "quote before 'y'"),
        ("a,b,c\n" + "1,x,2\n" * 9 + '2,"y,2\n3,z,1\n\n4,w",5\n', "quote before 'y,2'"),
        ('a,b\n"1,234",5\n"2,345",6\n', "'1,234' in column 'a'.*--decimal"),
        ("a;b\n1.234;5\n987;6\n", "'1.234' in column 'a'.*--decimal"),
        (CSV.encode("cp1252"), "line 2 is not utf-8.*--encoding"),
    ],
    ids=range(12),
)
def test_a_doubtful_file_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(mp.InputError, match=f"table.csv: .*{cause}"):
        read_table(saved(content))


def test_hints_settle_doubts(saved):
    assert_clean(read_table(saved(CSV.encode("utf-16")), encoding="utf-16"))
    assert_clean(read_table(saved("x,y,z\n" + CSV), header=2))
    assert_clean(read_table(saved(CLEAN.to_csv(index=False, sep="~")), separator="~"))
    path = saved("a;b\n1.234;5\n987;6\n")
    assert read_table(path, decimal=",")["a"].tolist() == [1234, 987]
    assert read_table(path, decimal=".")["a"].tolist() == [1.234, 987]
    assert read_table(saved("0,1\n5,7\n"), header=0).to_dict("list") == {"V1": [0, 5], "V2": [1, 7]}


@pytest.mark.parametrize(
    "hint", [{"encoding": "x"}, {"separator": ";;"}, {"decimal": ";"}, {"header": 99}], ids=str
)
def test_a_bad_hint_is_refused(saved, hint):
    with pytest.raises(mp.InputError, match=next(iter(hint))):
        read_table(saved(CSV), **hint)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zip", "zst", "parquet", "xlsx"])
def test_a_damaged_file_is_refused(saved, suffix):
    with pytest.raises(mp.InputError, match="damaged"):
        read_table(saved(CSV, f"table.{suffix}"))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_path_is_never_a_pattern_or_a_url(tmp_path, suffix):
    for name, table in (("a1", CLEAN[:5]), ("a[1]", CLEAN)):
        getattr(table, f"to_{suffix}")(tmp_path / f"{name}.{suffix}", index=False)
    assert_clean(read_table(tmp_path / f"a[1].{suffix}"))
    for path in (tmp_path / f"a*.{suffix}", (tmp_path / f"a1.{suffix}").as_uri()):
        with pytest.raises(mp.InputError, match="local file"):
            read_table(path)


def test_a_folder_of_parquet_files_is_one_table(tmp_path):
    CLEAN[:10].to_parquet(tmp_path / "1.parquet", index=False)
    CLEAN[10:].to_parquet(tmp_path / "2.parquet", index=False)
    assert_clean(read_table(tmp_path))
    CLEAN.assign(extra=1).to_parquet(tmp_path / "3.parquet", index=False)
    with pytest.raises(mp.InputError, match="differ in their columns"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pd.Series([None]), pd.Series(["a"])),
        (pd.Series([1]), pd.Series([2.5])),
        (pd.Series([1], dtype="float32"), pd.Series([0.1])),
        (pd.Series(["a"], dtype="category"), pd.Series(["b"])),
    ],
)
def test_no_cell_is_cast_to_the_first_files_narrower_type(tmp_path, first, second):
    first.to_frame("x").to_parquet(tmp_path / "1.parquet", index=False)
    second.to_frame("x").to_parquet(tmp_path / "2.parquet", index=False)
    assert read_table(tmp_path)["x"].tolist()[1:] == second.tolist()


def test_a_column_that_names_the_folders_may_have_gaps(tmp_path):
    table = pd.DataFrame({"x": [1, 2], "y": ["case", None]})
    table.to_parquet(tmp_path, partition_cols=["y"], index=False)
    assert read_table(tmp_path).sort_values("x")["y"].fillna("-").tolist() == ["case", "-"]


def test_a_workbook_with_a_title_margins_and_notes(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["Made in March"]}).to_excel(book, sheet_name="Notes")
        CLEAN.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1, na_rep="NA")
        book.sheets["Data"]["B1"] = "Clinic report"
    table, notes = read_file(path)
    assert_clean(table)
    assert "'Data'" in notes[0]


def test_two_tables_in_a_workbook_need_a_choice(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        CLEAN[:25].to_excel(book, sheet_name="March", index=False)
        CLEAN.to_excel(book, sheet_name="April", index=False)
    with pytest.raises(mp.InputError, match=r"March.*April.*--sheet"):
        read_table(path)
    assert_clean(read_table(path, sheet="April"))


def test_a_workbooks_true_numbers_are_not_respelt(tmp_path):
    book = openpyxl.Workbook()
    for row in [["a"], ["2,5"], [1.234], ["3,75"]]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx")["a"].tolist() == [2.5, 1.234, 3.75]


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 10**6),
    width=st.integers(1, 5),
    dialect=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|.", ",,"]),
    title=st.sampled_from(["", "Report, final\n\n"]),
    words=st.lists(st.text("ab,;|\"' é", min_size=1).map("x{}y".format), min_size=1, max_size=3),
    has_text=st.booleans(),
    has_index=st.booleans(),
)
def test_a_round_trip_keeps_every_cell(
    tmp_path_factory, seed, width, dialect, title, words, has_text, has_index
):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(40, width)) * 100).add_prefix("x")
    if has_text:
        table["text"] = rng.choice(words, 40)
    text = table.to_csv(sep=dialect[0], decimal=dialect[1], index=has_index)
    path = tmp_path_factory.mktemp("trip") / "table.csv"
    path.write_bytes((title * (width > 2) + text).encode())
    assert read_table(path).to_dict("list") == table.to_dict("list")


@pytest.mark.parametrize(
    "footer",
    [
        [["Total", 17860, None]],
        [["Mean", 595.3, None], [None] * 3, ["Source: the clinic", None, None]],
        [["Counted in May 2020", None, None]],
    ],
)
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_totals_and_remarks_below_the_data_are_skipped(tmp_path, footer, suffix):
    table = pd.concat(
        [CLEAN.astype(object), pd.DataFrame(footer, columns=CLEAN.columns, dtype=object)]
    )
    path = tmp_path / f"table{suffix}"
    (table.to_csv if suffix == ".csv" else table.to_excel)(path, index=False)
    read, notes = read_file(path)
    assert_clean(read)
    assert "below the data" in notes[-1]


@pytest.mark.parametrize("last", ["average,1,2", "New York,,", "7,,"])
def test_a_last_row_of_data_is_not_taken_for_a_footer(saved, last):
    assert len(read_table(saved("rating,a,b\n" + "average,3,4\ngood,5,6\n" * 9 + last))) == 19
