import csv
import io
import zipfile
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from engines.errors import UserError
from lti_tool.core.spreadsheets import (
    ColumnSpec,
    Upload,
    misread_by_excel,
    read_grid,
    read_table,
    table_bytes,
    write_table,
)

RISKY = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "a;=1", "a\n=1", "{=1}", "'=1"]


def test_csv_is_what_excel_expects():
    columns = {"id": ["007", "-5"], "p": np.array([-0.5, np.nan]), "ok": [True, None], "text": ["é, b", ""]}
    assert table_bytes(columns).decode() == '\ufeffid,p,ok,text\r\n007,-0.5,1,"é, b"\r\n-5,,,\r\n'


@pytest.mark.parametrize("separator", ",;")
def test_no_text_becomes_a_formula_whichever_separator_excel_assumes(separator):
    text = table_bytes({"id": ["a"] * len(RISKY), "=heading": RISKY}).decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]


def test_a_workbook_holds_no_formula_and_is_the_same_each_time():
    data = table_bytes({"text": RISKY}, "xlsx")
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")
    assert data == table_bytes({"text": RISKY}, "xlsx")


@pytest.mark.parametrize("format", ["csv", "tsv", "xlsx"])
@settings(max_examples=25)
@given(texts=st.lists(st.text("=+-@';,\"\t\n 0a文", max_size=6).map(str.strip), max_size=20))
def test_we_read_our_own_exports_back(format, texts):
    data = table_bytes({"row": list(range(len(texts))), "text": texts}, format)
    columns = [ColumnSpec("row", "number"), ColumnSpec("text", allow_blank=True)]
    assert read_table(Upload("export", data), columns).texts("text") == texts


def test_a_workbook_keeps_text_that_looks_like_something_else():
    texts = ["007", "1-2", "1E5", "a\nb", "<r>a</r>", "_x0041_", "=1+1", "'=", "a\x0bb & c"]
    assert read_grid(Upload("export", table_bytes({"id": texts}, "xlsx")))[1:] == [[text] for text in texts]


def test_a_workbook_keeps_numbers_times_and_blanks():
    at = datetime.fromisoformat("2027-03-01T09:30")
    columns = {"n": [1, None], "p": [np.nan, 1e-7], "at": [at, None], "day": [None, at.date()], "none": [None] * 2}
    book = CalamineWorkbook.from_filelike(io.BytesIO(table_bytes(columns, "xlsx")))
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows == [list(columns), [1, "", at, "", ""], ["", 1e-7, "", at.date(), ""]]


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@pytest.mark.parametrize("text", ["ab" * 20_000, "😀" * 17_000], ids=["letters", "emoji"])
def test_a_text_that_no_cell_can_hold_goes_on_in_further_columns(format, text):
    header, long, short = read_grid(Upload("export", table_bytes({"text": [text, "a" * 30_000]}, format)))
    assert (header[:2], "".join(long), short[0]) == (["text", "text (2)"], text, "a" * 30_000)
    assert max(len(cell.encode("utf-16-le")) for cell in long) <= 2 * 32_767


@pytest.mark.parametrize(
    ("name", "changed"), [("007", True), ("1-2", True), ("1E5", True), ("1.10", True), ("17", False)]
)
def test_ids_that_excel_would_change_are_found(name, changed):
    assert misread_by_excel({"grade": [0.5, 1], "id": ["s01", name]}) == (name if changed else None)


def test_the_name_chooses_the_format(tmp_path):
    write_table(tmp_path / "out.TSV", {"a": [1], "b": [2]})
    assert (tmp_path / "out.TSV").read_text("utf-8-sig") == "a\tb\n1\t2\n"


@pytest.mark.parametrize(("name", "message"), [("none/out.csv", "no folder"), ("out.xls", "End its name")])
def test_a_hopeless_path_is_explained(tmp_path, name, message):
    with pytest.raises(UserError, match=message):
        write_table(tmp_path / name, {"a": [1]})
