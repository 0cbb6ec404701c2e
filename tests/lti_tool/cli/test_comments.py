import csv

import pytest
from typer.testing import CliRunner

from engines.comments.records import LABELS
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
