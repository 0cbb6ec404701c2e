import gzip
import io
import math
import zipfile
from datetime import UTC, datetime
from unittest import mock

import pytest
import xlsxwriter
from hypothesis import example, given
from hypothesis import strategies as st

from engines.errors import UserError
from lti_tool.core.spreadsheets import ColumnSpec, Upload, delimited, read_grid, read_table, sources

COLUMNS = [
    ColumnSpec("student", "id", aliases=("user",)),
    ColumnSpec("max_score", "number"),
    ColumnSpec("score", "number", percent_of="max_score"),
    ColumnSpec("note", required=False),
]
CLEAN = "student,max_score,score,note\n007,10,7.5,good\nb,20,0,\n"


def read(content, columns=COLUMNS):
    return read_table(Upload("marks.csv", content.encode() if isinstance(content, str) else content), columns)


def contents(table):
    return table.texts("student"), table.numbers("score").tolist(), table.texts("note")


def one_column(kind, cells, **options):
    return read("\n".join(f"x\t{cell}" for cell in ["value", *cells]), [ColumnSpec("value", kind, **options)])


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return file.getvalue()


SHEET = [["Marks"], [], ["Student", "Max score", "Score", "Note"], ["007", 10, 7.5, "good"], ["b", 20, 0]]
SAVED_AS = {
    "clean": CLEAN,
    "excel": "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Marks, term 1\nsep=,\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,,\n"),
    "headings": CLEAN.replace("student,max_score", " USER ,Max Score"),
    "percent": CLEAN.replace("7.5", "75 %"),
    "quotes and spaces": CLEAN.replace("good", ' "good"').replace("007", " 007 "),
    "trailing separators": CLEAN.replace("good", "good,,"),
    "joined": CLEAN.replace("b,20", "student,max_score,score,note\nb,20"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "short row": CLEAN.replace("0,\n", "0"),
    "xlsx": workbook(Cover=[["Read me"]], NumberFormat=SHEET),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(form):
    assert contents(read(SAVED_AS[form])) == (["007", "b"], [7.5, 0], ["good", ""])


@pytest.mark.parametrize(
    ("encoding", "note"),
    [
        ("gb18030", "老师讲得很清楚，但是作业太多了"),
        ("gb18030", "李四、王芳、欧阳娜娜"),
        ("cp949", "수업이 너무 빨라서 따라가기 어려웠습니다"),
        ("cp1252", "A avaliação da Conceição ainda não saiu"),
        ("gb18030", "王堃的作业写得很好，𠮷田也是"),
        ("cp1252", "Très bien, mais le café était fermé"),
        ("cp1251", "Очень хорошая работа, спасибо"),
        ("utf-8", "Ã© ░▒▓ \x1b[0m 👩‍🔬"),
    ],
)
def test_text_survives_its_encoding(encoding, note):
    assert read(CLEAN.replace("good", f'"{note}"').encode(encoding)).texts("note")[0] == note


@pytest.mark.parametrize("note", ["good", '"two\nlines"'])
def test_rows_keep_their_numbers(note):
    assert read("Title\n\n" + CLEAN.replace("good", note + "\n")).rows.tolist() == [4, 6]


def test_an_absent_optional_column_is_blank():
    table = read("student,score,max_score\na,1,2\n", [*COLUMNS, ColumnSpec("weight", "number", required=False)])
    assert ("note" in table, "score" in table, table.texts("note")) == (False, True, [""])
    assert math.isnan(table.numbers("weight")[0])


def test_a_header_alone_is_an_empty_table():
    assert contents(read("student,max_score,score")) == ([], [], [])


def test_one_column_keeps_its_commas():
    assert read('text\nslow, dull; long\n"a, b"\n', [ColumnSpec("text")]).texts("text") == ["slow, dull; long", "a, b"]


def test_codes_follow_first_appearance():
    names, codes = one_column("id", ["b", "a", "b"]).codes("value")
    assert (names, codes.tolist()) == (["b", "a"], [0, 1, 0])


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1,234", "0,5"], {}, [1.234, 0.5]),
        (["1,234", "0.5"], {}, [1234, 0.5]),
        (["1.234", "2"], {}, [1.234, 2]),
        (["1.234,5", "1 000", "−2", "１２", "1e2"], {}, [1234.5, 1000, -2, 12, 100]),
        (["1,000", "1.000"], {"high": 1}, [1, 1]),
        (["12,5%"], {"percent_of": 1}, [0.125]),
    ],
)
def test_numbers(cells, options, expected):
    assert one_column("number", cells, **options).numbers("value").tolist() == expected


def test_flags():
    cells = ["Yes", "0", "", "TRUE", "1.00E+00", "0,00"]
    assert one_column("flag", cells, required=False).flags("value") == [True, False, None, True, True, False]


@pytest.mark.parametrize("row", ['a,"1,500","1,200.5"', "a;1.500;1.200,5"])
def test_other_columns_show_which_mark_is_the_decimal_one(row):
    assert read(row[1].join(["student", "max_score", "score\n"]) + row).numbers("max_score").tolist() == [1500]


def test_a_workbooks_percentages_and_padded_ids_are_read_as_they_are_shown():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Cover").write("C2", 5)
        sheet = book.add_worksheet()
        sheet.write_row("A1", SHEET[2])
        for row, codes in enumerate([("000", "0", 9, '0"%"'), ("0.00", "0.0_%", "0.0%;[Red]-0.0%", "000")], 1):
            for position, (cell, code) in enumerate(zip((7, 10, 0.75, 12), codes, strict=True)):
                sheet.write(row, position, cell, book.add_format({"num_format": code}))
    assert contents(read(file.getvalue())) == (["007", "7"], [7.5, 7.5], ["12", "012"])


@pytest.mark.parametrize("error", ["#DIV/0!", "#REF!", "#N/A"])
@pytest.mark.parametrize("kind", ["number", "id", "flag"])
def test_a_failed_formula_is_not_taken_for_a_blank(kind, error):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["value", 1])
        sheet.write_formula("A3", "=1/0", None, error)
    for content in (file.getvalue(), f"value\n1\n{error}"):
        with pytest.raises(UserError, match=f'row 3: value "{error}" is a formula that failed'):
            read(content, [ColumnSpec("value", kind, required=False)])


def test_a_formula_that_was_never_worked_out_keeps_its_text():
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(A=[["note"], ["=1<2 is all"]]))) as source,
        zipfile.ZipFile(file, "w") as copy,
    ):
        for part in source.namelist():
            copy.writestr(part, source.read(part).replace(b"<v>0</v></c></row></sheetData>", b"</c></row></sheetData>"))
    assert read(file.getvalue(), [ColumnSpec("note")]).texts("note") == ["=1<2 is all"]


@given(st.text('a,"\n é', max_size=16))
@example("a,b,,c")
def test_the_fast_parser_agrees_with_the_careful_one(body):
    def outcome():
        try:
            table = read(f"one,two\n{body}", [ColumnSpec("one", allow_blank=True), ColumnSpec("two", allow_blank=True)])
        except UserError as error:
            return str(error)
        return table.rows.tolist(), table.texts("one"), table.texts("two")

    with mock.patch.object(delimited, "_is_well_quoted", return_value=False):
        careful = outcome()
    assert outcome() == careful


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-14 15:30:00",
        "2024-03-14T15:30:00Z",
        "2024-03-14T21:00:00.000+05:30",
        "2024-03-14 10:30:00 -0500",
        "14/03/2024 15:30",
        "3/14/24 3:30 PM",
        "14.03.2024, 15:30",
        "2024/3/14 下午3:30",
        "2024年3月14日 15:30",
        "Thursday, 14 March 2024, 3:30 PM",
        "14. März 2024 15:30",
        "45365,6458333333",
    ],
)
def test_dates(cell):
    table = one_column("time", [cell])
    assert table.has_dates("value")
    assert table.numbers("value")[0] == datetime(2024, 3, 14, 15, 30, tzinfo=UTC).timestamp()


def test_whole_numbers_are_not_taken_for_dates():
    table = one_column("time", ["45365", "45366"])
    assert (table.has_dates("value"), table.numbers("value").tolist()) == (False, [45365, 45366])


def test_one_clear_date_settles_the_order_of_the_others():
    first, second = one_column("time", ["01/02/2024", "13/02/2024"]).numbers("value")
    assert second - first == 12 * 86_400


def test_a_workbook_keeps_dates_and_whole_ids():
    moment = datetime(2024, 1, 2, 3, 4, tzinfo=UTC)
    data = workbook(Log=[["id", "time"], [202400012345, moment.replace(tzinfo=None)]])
    table = read(data, [ColumnSpec("id", "id"), ColumnSpec("time", "time")])
    assert (table.texts("id"), table.numbers("time")[0]) == (["202400012345"], moment.timestamp())


@pytest.mark.parametrize(
    ("kind", "cells", "message"),
    [
        ("number", ["1", "about 2"], 'row 3: value "about 2" is not a number'),
        ("number", ["1,234"], 'row 2: value "1,234" could have a decimal mark'),
        ("number", ["50%"], "is a percentage"),
        ("number", ["inf"], "not a finite number"),
        ("number", ["NaN"], "has no value"),
        ("number", [""], "row 2: value has no value"),
        ("flag", ["maybe"], "neither yes nor no"),
        ("id", ["a", "Total"], "row 3.*a row of totals"),
        ("id", ["2.02401E+11"], "a spreadsheet has rounded"),
        ("time", ["01/02/2024"], "day or the month first"),
        ("time", ["02/13/2024", "13/02/2024"], "row 3.*Use one order"),
        ("time", ["2024-01-02", "17"], "row 3.*not a date"),
        ("time", ["2024-02-30"], "not a date"),
        ("time", ["yesterday"], "not a date"),
    ],
)
def test_a_bad_cell_is_named(kind, cells, message):
    with pytest.raises(UserError, match=f"marks.csv, .*{message}"):
        one_column(kind, cells)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("student,points\na,1", "no columns named max_score and score. Row 1 has: student, points"),
        (CLEAN.replace("note", "Score"), "more than one column named score"),
        (CLEAN.replace("7.5", "7,5"), "row 2 has 5 cells"),
        (CLEAN.replace("good", '"good'), "row 2: a quotation mark"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged gzip"),
        (workbook(NumberFormat=SHEET)[:300], "damaged or locked workbook"),
        (workbook(One=SHEET, Two=SHEET), 'sheets "One" and "Two"'),
        ("<!DOCTYPE html><html><table>", "not a CSV, TSV or XLSX"),
        ('[[{\n  "student": "a"}]]', "not a CSV, TSV or XLSX"),
        ("a,b\n1,x;y;z\n2,x", "Row 1 has: a, b\\."),
        (b"\xd0\xcf\x11\xe0 an old workbook", "not a CSV, TSV or XLSX"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_explained(content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_a_missing_file_is_explained(tmp_path):
    with pytest.raises(UserError, match="Cannot read"):
        read_table(tmp_path / "none.csv", COLUMNS)


def test_repeated_keys_name_both_rows():
    with pytest.raises(UserError, match='row 4: value "a" is also in row 2'):
        one_column("id", ["a", "b", "a"]).require_unique("value")


def test_archives_that_unpack_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 10_000)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 20_000)
    for data in (file.getvalue(), gzip.compress(b" " * 20_000), b" " * 20_000):
        with pytest.raises(UserError, match="more than the limit"):
            read(data)


def test_a_cell_in_the_far_corner_of_a_sheet_is_refused():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "student")
        sheet.write("ZZ1000000", 1)
    with pytest.raises(UserError, match="cells"):
        read(file.getvalue())


@pytest.mark.parametrize(
    "data",
    [b'Survey\nQ1;Q1; Q2\n"a;b";1,5\n', workbook(A=[["Survey"], ["Q1", "Q1", "Q2"], ["a;b", "1,5"]])],
    ids=["csv", "xlsx"],
)
def test_the_grid_keeps_every_cell(data):
    assert read_grid(Upload("survey", data)) == [["Survey", "", ""], ["Q1", "Q1", "Q2"], ["a;b", "1,5", ""]]


def test_a_point_is_not_taken_for_thousands_on_another_columns_word():
    with pytest.raises(UserError, match=r'max_score "10\.000" could have a decimal mark'):
        read("student;max_score;score\na;10.000;7,5")


def test_a_bare_share_of_a_percentage_is_refused():
    columns = [COLUMNS[0], ColumnSpec("max_score", "number", percent_of=100), COLUMNS[2]]
    assert read("student,max_score,score\na,100%,80%\nb,100%,80", columns).numbers("score").tolist() == [80, 80]
    with pytest.raises(UserError, match=r'row 3: score "0\.8" could be a share'):
        read("student,max_score,score\na,100%,80%\nb,100%,0.8", columns)
