import csv

import pytest

from engines.errors import UserError
from lti_tool.cli.practice import practice
from support.practice_logs import rasch_class


def write(path, *rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def read(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture
def inputs(tmp_path):
    problems = [
        (f"p{row}", f"A question on {'loops' if row >= 8 else 'variables'}", f"quiz {row // 10}") for row in range(40)
    ]
    tries = [*rasch_class()[0], *(("007", f"p{row}", row, 0) for row in range(6, 14)), ("007", "retired", 20, 1)]
    return (
        write(tmp_path / "attempts.csv", ("student", "problem", "time", "score"), *tries),
        write(tmp_path / "problems.csv", ("problem", "text", "activity"), *problems),
    )


def test_every_student_gets_a_ranked_list_and_their_mastery(inputs, tmp_path, capsys):
    practice(*inputs, top=3, output=tmp_path / "out.csv", mastery=tmp_path / "mastery.csv")
    rows = read(tmp_path / "out.csv")
    assert list(rows[0]) == ["student", "rank", "problem", "p_success", "reason"]
    assert [row["rank"] for row in rows] == ["1", "2", "3"] * 61
    first = read(tmp_path / "mastery.csv")[0]
    assert (first["student"], first["topic"], first["level"], first["solved"]) == ("007", "quiz 0", "Needs work", "0")
    assert "problems.csv lacks their problem: 1, starting at row 1910" in capsys.readouterr().err


def test_a_map_brings_prerequisites(inputs, tmp_path, monkeypatch):
    monkeypatch.setattr("engines.practice.ties.guessing._vectors", lambda *_: None)
    concept_map = write(tmp_path / "map.csv", ("prerequisite", "concept"), ("variable", "loop"))
    write(inputs[1], ("problem", "tags"), *((f"p{row}", "loop" if row >= 8 else "variable") for row in range(40)))
    practice(*inputs, concept_map=concept_map, output=tmp_path / "out.csv")
    assert "which builds on “variable”" in read(tmp_path / "out.csv")[0]["reason"]


def test_pairs_keep_their_order_and_include_new_students(inputs, tmp_path, capsys):
    asked = [("s59", "p20"), ("007", "p20"), ("new", "p20"), ("s59", "p20")]
    practice(*inputs, pairs=write(tmp_path / "pairs.csv", ("student", "problem"), *asked), output=tmp_path / "out.csv")
    rows = read(tmp_path / "out.csv")
    strong, weak, new, again = (float(row["p_success"]) for row in rows)
    assert [(row["student"], row["problem"]) for row in rows] == asked
    assert weak < new < strong == again
    assert 'count as new: 1, such as "new"' in capsys.readouterr().err


def test_a_pair_with_an_unknown_problem_is_named(inputs, tmp_path):
    with pytest.raises(UserError, match='row 2: problem "p99" is not in the list'):
        practice(*inputs, pairs=write(tmp_path / "pairs.csv", ("student", "problem"), ("s1", "p99")))


def test_the_summary_shows_gaps_stuck_students_and_the_comparison(inputs, capsys):
    practice(*inputs, compare=True)
    shown = capsys.readouterr().out
    for part in ("Students: 61.", "Weakest topics", "Stuck students", "007", "First suggestions", "hidden answers"):
        assert part in shown


def test_an_empty_log_is_said_to_be_so(inputs, tmp_path, capsys):
    write(inputs[0], ("student", "problem", "time", "score"))
    practice(*inputs, output=tmp_path / "out.csv")
    assert read(tmp_path / "out.csv") == []
    assert "has no attempts" in capsys.readouterr().err


def test_ties_lists_each_problems_concepts(command, tmp_path, monkeypatch):
    monkeypatch.setattr("engines.practice.ties.guessing._vectors", lambda *_: None)
    files = {
        "log": "student,problem,time,score\ns,a,1,1\n",
        "problems": "problem,text,tags\na,Prune a binary tree.,\nb,Prune it.,stacks\nc,Say hello.,\n",
        "map": "prerequisite,concept\n,binary tree\n",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)
    log, problems, concepts, out = (tmp_path / f"{name}.csv" for name in (*files, "out"))
    command("practice", log, "--problems", problems, "--map", concepts, "--ties", "-o", out)
    rows = [line.split(",")[:3] for line in out.read_text(encoding="utf-8-sig").splitlines()[1:]]
    assert rows == [["a", "binary tree", "guess"], ["b", "stacks", "teacher"]]
