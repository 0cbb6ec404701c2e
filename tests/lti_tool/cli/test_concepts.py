import csv

import pytest
import typer
from typer.testing import CliRunner

from engines.errors import UserError
from lti_tool.cli.concepts import concepts
from support.textbooks import BAKING


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "course").mkdir()
    for number, (title, text) in enumerate(BAKING.items(), 1):
        (tmp_path / "course" / f"{number}.md").write_text(f"# {title}\n\n{text}")
    (tmp_path / "course" / "7.pdf").write_text("broken")
    app = typer.Typer()
    app.command()(concepts)

    def run(*options, **tables):
        for name, text in tables.items():
            (tmp_path / f"{name}.csv").write_text(text)
            options += (f"--{name}", f"{name}.csv")
        return CliRunner().invoke(app, ["course", *options], catch_exceptions=False)

    return run


def rows(path="out.csv"):
    with open(path, encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_summary(run):
    result = run()
    assert "“sourdough starter” is used in 3.md, before 5.md teaches it." in result.stdout
    assert "7.pdf is corrupt" in result.stderr


def test_the_map_holds_the_teacher_s_edge_and_its_evidence(run):
    run("-o", "out.csv", "--lessons", "lessons.csv", known="prerequisite,concept,label\ngluten,Oven spring,1\n")
    (own,) = (row for row in rows() if row["source"] == "teacher")
    assert (own["prerequisite"], own["concept"], float(own["probability"])) == ("gluten", "Oven spring", 1)
    assert "[6.md] “Weak gluten gives poor oven spring.”" in own["evidence"]
    assert len(rows()) > 5
    assert {row["concept"]: row["taught_in"] for row in rows("lessons.csv")}["yeast"] == "3.md"


def test_pairs_come_back_as_written(run):
    pairs = "prerequisite,concept\nDough,bulk fermentation\nbulk fermentation,dough\nyeast,dough\n"
    run("-o", "out.csv", pairs=pairs, known="prerequisite,concept,label\nyeast,dough,1\n")
    forward, backward, known = rows()
    assert (forward["prerequisite"], backward["concept"]) == ("Dough", "dough")
    assert float(forward["probability"]) > float(backward["probability"])
    assert (backward["predicted"], known["predicted"]) == ("0", "1")


def test_find_gives_a_list_that_can_be_given_back(run):
    run("--find", "6", "-o", "found.csv")
    assert len(rows("found.csv")) == 6
    assert "Concepts: 6." in run("--concepts", "found.csv").stdout


@pytest.mark.parametrize(
    ("options", "tables", "message"),
    [
        (["--method", "magic"], {}, "Choose from auto, hypercprl"),
        (["--method", "hypercprl"], {}, "needs at least 40"),
        (["--compare"], {}, "needs at least 100"),
        (["--find", "3", "--compare"], {}, "only lists concepts"),
        ([], {"known": "prerequisite,concept\ndough,yeast\nyeast,dough\n"}, "yeast → dough → yeast"),
        ([], {"known": "prerequisite,concept\ndough,dough\n"}, "dough → dough"),
    ],
)
def test_refusals(run, options, tables, message):
    with pytest.raises(UserError, match=message):
        run(*options, **tables)
