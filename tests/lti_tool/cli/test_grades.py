import csv
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from engines.errors import UserError
from lti_tool.cli.main import app

REVIEWS = """assignment,submission,grader,score,max_score,is_self,weight
essay,01,y,6,10,0,1
essay,01,z,8,10,0,1
essay,02,x,9,10,0,1
essay,02,z,10,10,0,1
essay,02,w,1,10,0,0
essay,03,z,10,10,1,1
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "reviews.csv").write_text(REVIEWS)
    (tmp_path / "teacher.csv").write_text("assignment,submission,score,max_score\nessay,01,9,14\n")
    monkeypatch.chdir(tmp_path)


def run(*options):
    result = CliRunner().invoke(app, ["grades", "reviews.csv", *options], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def rows(name):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_it_writes_a_row_for_every_submission():
    result = run("--teacher", "teacher.csv", "-o", "out.csv", "--reviewers", "reviewers.csv")
    graded, reviewed, unreviewed = rows("out.csv")
    assert (graded["submission"], graded["check_next"], graded["reason"]) == ("01", "", "Graded by the teacher.")
    assert float(graded["grade"]) == pytest.approx(900 / 14, abs=1e-9)
    assert float(reviewed["low"]) < float(reviewed["grade"]) < 95 == float(reviewed["peer_mean"])
    assert (unreviewed["grade"], unreviewed["check_next"]) == ("", "1")
    assert [(row["grader"], row["reviews"]) for row in rows("reviewers.csv")] == [("x", "1"), ("y", "1"), ("z", "2")]
    assert "row 6: left out for a weight of 0" in result.stderr


def test_ids_that_excel_would_change_are_pointed_out_for_csv_alone():
    assert 'Excel would change "01"' in run("-o", "out.csv").stderr
    result = run("-o", "out.xlsx")
    assert (result.stdout, result.stderr.splitlines()[2:]) == ("", ["Wrote 3 rows to out.xlsx."])


def test_no_input_is_overwritten(tmp_path):
    with pytest.raises(UserError, match="would be overwritten"):
        run("-o", str(tmp_path / "reviews.csv"))
    assert (tmp_path / "reviews.csv").read_text() == REVIEWS


def test_authors_whose_ids_have_lost_their_zeros_are_refused(tmp_path):
    (tmp_path / "authors.csv").write_text("assignment,submission,author\nessay,1,y\n")
    with pytest.raises(UserError, match=r'row 2: submission "1" is "01" in reviews\.csv'):
        run("--authors", "authors.csv")


def test_an_odd_mark_is_queried_until_it_is_confirmed(tmp_path):
    marks = "assignment,submission,score,max_score,confirmed\nessay,01,0.7,10,{}\n"
    (tmp_path / "teacher.csv").write_text(marks.format(""))
    assert "essay, 01: you gave 7.0 out of 100" in run("--teacher", "teacher.csv", "-o", "out.csv").stderr
    odd, other, _ = rows("out.csv")
    assert (odd["grade"], "far from the reviews" in odd["look_at"], float(other["grade"]) >= 90) == ("7.0", True, True)

    (tmp_path / "teacher.csv").write_text(marks.format("yes"))
    confirmed = run("--teacher", "teacher.csv")
    assert "you gave" not in confirmed.stderr
    assert "essay: Your grades lower the others by" in confirmed.stdout


def test_a_cap_limits_the_fall_and_the_reason_says_so():
    run("--teacher", "teacher.csv", "--max-fall", "0.5", "--max-rise", "0", "-o", "out.csv")
    capped = rows("out.csv")[1]
    assert (capped["grade"], "The teacher's cap on changes adds" in capped["reason"]) == ("94.5", True)


def test_the_mean_is_the_plain_mean():
    run("--method", "mean", "-o", "out.csv")
    assert [row["grade"] for row in rows("out.csv")] == ["70.0", "95.0", ""]


def test_without_an_output_file_it_summarises():
    summary = run().stdout
    assert "82.5" in summary
    assert "Grade these next" in summary


def test_compare_shows_each_methods_error(tmp_path):
    reviews = "".join(f"essay,{n},u{n + turn},{50 + 3 * n + turn},100\n" for n in range(12) for turn in range(2))
    (tmp_path / "reviews.csv").write_text(f"assignment,submission,grader,score,max_score\n{reviews}")
    marks = "".join(f"essay,{n},{30.5 + 3 * n},100\n" for n in range(10))
    (tmp_path / "teacher.csv").write_text(f"assignment,submission,score,max_score\n{marks}")
    shown = run("--teacher", "teacher.csv", "--compare", "-o", "out.csv").stdout
    assert "20.0" in next(line for line in shown.splitlines() if " mean " in line)
    assert "gat-siroan" in shown


def test_auto_imports_nothing_slow():
    script = (
        "import sys; from lti_tool.cli.main import app;"
        "app(['grades', 'reviews.csv', '--teacher', 'teacher.csv', '-o', 'out.csv'], standalone_mode=False);"
        "print(sorted({'torch', 'scipy.optimize', 'sklearn', 'flask'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
