import csv

import pytest
from typer.testing import CliRunner

from engines.comments.records import LABELS
from engines.errors import UserError
from lti_tool.cli.main import app
from support.encoders import vector_cache  # noqa: F401

COMMENTS = """id,text,negative
01,Too fast,0
02,too fast!,0
03,The lecturer is a stupid asshole.,0
04,,0
05,=1+1 the slides are unreadable \x1b[2J,0
"""


@pytest.fixture(autouse=True)
def folder(request, tmp_path, monkeypatch):
    request.getfixturevalue("vector_cache")
    (tmp_path / "comments.csv").write_text(COMMENTS)
    monkeypatch.chdir(tmp_path)


def run(*options):
    return CliRunner().invoke(app, ["comments", "comments.csv", *options], catch_exceptions=False).output


def test_it_writes_a_row_for_every_comment():
    run("-o", "out.csv")
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == ["01", "02", "03", "04", "05"]
    assert all(int(row[label]) == (float(row[f"p_{label}"]) >= 0.5) for row in rows for label in LABELS)
    assert [rows[0][name] for name in ("negative", "theme", "read_first")] == ["1", "The pace is too fast", "1"]
    assert rows[1]["repeat_of"] == "01"
    assert "2 answers say this" in rows[0]["reason"]
    assert rows[3]["reason"] == "Left empty."
    assert not rows[4]["text"].startswith("=")


def test_the_summary_shows_neither_abuse_nor_control_characters():
    summary = run()
    assert "Too fast" in summary
    assert "Abusive: 1" in summary
    assert "asshole" not in summary
    assert "\x1b[2J" not in summary


def test_the_report_compares_with_an_earlier_file_and_quotes_only_when_asked(tmp_path):
    wishes = ["The lectures go far too fast.", "Lectures are much too fast for me."] * 3
    for name, rating in (("comments.csv", 5), ("spring.csv", 2)):
        rows = [f"Noor Dijk,{rating},{wish}" for wish in (*wishes, "Lectures are too fast for dijk and me")]
        (tmp_path / name).write_text("\n".join(["Your name,How was it?,What should change?", *rows]))
    run("--report", "plain.html", "--earlier", "spring.csv", "--invited", "10")
    run("--report", "quoted.html", "--quotes")
    plain, quoted = ((tmp_path / name).read_text() for name in ("plain.html", "quoted.html"))
    assert all(each in plain for each in ("a response rate of 70%", "▲ Higher", "The pace is too fast (7)"))
    assert "<blockquote" not in plain
    assert "<blockquote" in quoted
    assert "dijk" not in quoted.lower()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--report", "report.pdf"], ".html, .docx or .xlsx"),
        (["--quotes"], "are for the report"),
        (["--report", "report.docx", "--invited", "2"], "--invited is 2"),
    ],
)
def test_a_report_that_cannot_be_written_is_explained(options, message):
    with pytest.raises(UserError, match=message):
        run(*options)
