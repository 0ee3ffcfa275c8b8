"""Output files are whole, inert in a spreadsheet, and never take an input's place."""

import csv

import pandas as pd
import pytest

import mixprop_bridge as mp
from mixprop_bridge.data.output import check_outputs, write_table, write_text, writing


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "input.csv"
    path.write_text("old")
    return path


@pytest.mark.parametrize(
    ("fault", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, mp.InputError)]
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(source, fault, raised):
    with pytest.raises(raised), writing(source) as scratch:
        scratch.write_text("half")
        raise fault
    assert source.read_text() == "old"
    assert list(source.parent.iterdir()) == [source]


def test_a_write_keeps_links_and_permissions(source):
    source.chmod(0o600)
    (link := source.with_name("link.csv")).symlink_to(source)
    write_text(link, "κ")
    assert link.is_symlink()
    assert source.read_bytes() == "κ".encode()
    assert source.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_recognised_through_a_link(source, link):
    getattr(alias := source.with_name("alias.csv"), link)(source)
    for outputs, inputs in (([alias], [source]), ([source], [alias])):
        with pytest.raises(mp.InputError, match="change the input"):
            check_outputs(outputs, inputs)


def test_outputs_that_cannot_work_are_refused(source, tmp_path):
    new = tmp_path / "new.csv"
    check_outputs([new], [source])
    for outputs, inputs, cause in [
        ([new], [tmp_path], "change the input"),
        ([new, new], [], "own path"),
        ([tmp_path], [], "not an ordinary file"),
        ([tmp_path / "absent" / "new.csv"], [], "does not exist"),
    ]:
        with pytest.raises(mp.InputError, match=cause):
            check_outputs(outputs, inputs)


@pytest.mark.parametrize("dtype", [object, "category", "string"])
def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path, dtype):
    cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-2.5", "a=b", None]
    table = pd.DataFrame({"=name": pd.Series(cells, dtype=dtype), "number": -1.5})
    write_table(path := tmp_path / "rows.csv", table)
    header, *rows = csv.reader(path.read_text().splitlines())
    assert header == ["'=name", "number"]
    assert [text for text, _ in rows] == [*(f"'{cell}" for cell in cells[:6]), "-2.5", "a=b", ""]
    assert {number for _, number in rows} == {"-1.5"}


def test_parquet_holds_cells_as_they_are(tmp_path):
    table = pd.DataFrame({"text": ["=1+1", "b"], "mixed": [3, "unseen"]})
    write_table(path := tmp_path / "rows.parquet", table)
    assert pd.read_parquet(path).to_dict("list") == {
        "text": ["=1+1", "b"],
        "mixed": ["3", "unseen"],
    }
