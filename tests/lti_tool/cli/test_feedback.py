import csv

import pytest
from typer.testing import CliRunner

from engines.errors import UserError
from lti_tool.cli.main import app
from support.encoders import vector_cache  # noqa: F401

HEADER = "assignment,submission,grader,criterion,score,max_score,comment\n"


@pytest.fixture
def run(request, tmp_path, monkeypatch):
    request.getfixturevalue("vector_cache")
    monkeypatch.chdir(tmp_path)

    def run(table, *options):
        (tmp_path / "reviews.csv").write_text(table)
        arguments = ["grades", "reviews.csv", "--feedback", *options]
        said = CliRunner().invoke(app, arguments, catch_exceptions=False, env={"COLUMNS": "200"}).output
        return list(csv.DictReader((tmp_path / "o.csv").read_text("utf-8-sig").splitlines(True))) if options else said

    return run


def test_it_writes_a_row_for_each_written_review(run):
    rows = run(
        f"""{HEADER}essay,01,x,style,3,5,The second example has no base case.
essay,01,x,overall,,,You should add a test for the empty list.
essay,02,x,style,1,5,You are too stupid for this degree
essay,03,x,style,5,5,
essay,04,y,style,3,5,第二个例子缺少递归出口，建议加上对空列表的判断。
""",
        "-o",
        "o.csv",
    )
    found = {row["submission"]: (row["problem"], row["suggestion"], row["abusive"]) for row in rows}
    assert found.keys() == {"01", "02", "04"}
    assert found["01"] == found["04"] == ("1", "1", "0")
    assert found["02"][2] == "1"
    assert rows[0]["comment"] == "The second example has no base case.\nYou should add a test for the empty list."


def test_a_sheet_with_a_column_for_each_criterion_gives_its_comment_once(run):
    sheet = "Assessor,Assessee,Content /5,Delivery /5,Comments\nAda Osei,Ben Park,4,3,The slides were too crowded.\n"
    (row,) = run(sheet, "-o", "o.csv")
    assert (row["grader"], row["comment"], row["problem"]) == ("Ada Osei", "The slides were too crowded.", "1")


def test_the_summary_shows_what_needs_a_look(run):
    said = run(f"{HEADER}essay,01,x,,1,5,You are too stupid for this degree\nessay,02,x,,5,5,Well done.\n")
    assert "too stupid" in said
    assert "Well done" not in said


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("assignment,submission,grader,score,max_score\nessay,1,x,1,5\n", "no column named comment"),
        (f"{HEADER}essay,1,x,,1,5, \n", "is empty"),
        ("Your name,Team 1 /5,Team 2 /5,Comments\nAda Osei,4,3,Team 1 spoke too fast.\n", "several reviews in a row"),
    ],
)
def test_a_file_without_usable_comments_is_refused(run, table, cause):
    with pytest.raises(UserError, match=cause):
        run(table)
