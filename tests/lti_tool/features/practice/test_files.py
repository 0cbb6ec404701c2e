import pytest

from engines.errors import UserError
from engines.practice.records import Concept, Problem, Try
from lti_tool.core.spreadsheets import Upload
from lti_tool.features.practice import files


def upload(*lines):
    return Upload("file.csv", "\n".join(lines).encode())


def log(columns, *cells):
    return files.read_log(
        upload(f"student,problem,time,{columns}", *(f"a,p,{row},{cell}" for row, cell in enumerate(cells)))
    )


def test_a_judges_verdicts_stand_in_for_scores():
    read = log(
        "verdict", "AC", "Wrong answer on test 3", "COMPILATION_ERROR", "Pending", "Time Limit Exceeded", "答案正确"
    )
    assert [each[3:] for each in read] == [(1, False), (0, False), (0, True), (0, False), (1, False)]
    assert (read.rows.tolist(), read.unjudged, read.dated) == ([2, 3, 4, 6, 7], 1, False)


@pytest.mark.parametrize(
    ("columns", "cell"),
    [
        ("score", "0.25"),
        ("score", "25%"),
        ("score,max_score", "5,20"),
        ("score,max_score", "25%,20"),
        ("score,verdict", "0.25,odd"),
    ],
)
def test_scores_become_shares(columns, cell):
    assert list(log(columns, cell)) == [Try("a", "p", 0, 0.25)]


def test_a_log_with_the_newest_first_keeps_the_order_within_a_minute():
    rows = ["a,p,2025-01-02 10:01,AC", "a,p,2025-01-02 10:01,WA", "a,p,2025-01-02 10:00,CE"]
    read = files.read_log(upload("User,Problem ID,Submit time,Result", *rows))
    assert (read.tries.score.tolist(), read.rows.tolist(), read.dated) == ([0, 0, 1], [4, 3, 2], True)


def test_students_are_sorted_and_keep_their_tries():
    read = files.read_log(upload("student,problem,time,score", "c,x,1,1", "a,y,2,0", "b,z,3,0"))
    assert read.students == ["a", "b", "c"]
    assert [each[:2] for each in read] == [("c", "x"), ("a", "y"), ("b", "z")]


@pytest.mark.parametrize(
    ("columns", "cell", "message"),
    [
        ("score", "80", 'row 2: score "80" is above full marks'),
        ("score", "", "row 2: score has no value"),
        ("score,max_score", "1,0", "must be above 0"),
        ("verdict", "Maybe", 'verdict "Maybe" does not say'),
        ("points", "1", "no column named score or verdict"),
    ],
)
def test_a_bad_log_is_explained(columns, cell, message):
    with pytest.raises(UserError, match=message):
        log(columns, cell)


def test_problems_with_links_and_difficulty_in_words():
    source = upload("problem,tags,difficulty,url", "01,loops; io,Hard,https://judge.example/1", "2,,,", "3,,easy,")
    problems = [Problem("01", tags=("loops", "io"), difficulty=3), Problem("2"), Problem("3", difficulty=1)]
    assert files.read_problems(source) == (problems, {"01": "https://judge.example/1"})


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["problem,link", "a,javascript:alert(1)"], "not a web address"),
        (["problem", "a", "a"], "also in row 2"),
        (["problem"], "lists no problems"),
    ],
)
def test_a_bad_problem_list_is_explained(lines, message):
    with pytest.raises(UserError, match=message):
        files.read_problems(upload(*lines))


def test_a_map_skips_refused_pairs_and_takes_lone_concepts():
    concepts = files.read_map(upload("prerequisite,concept,label", "a,b,1", "c,b,0", "a,b,", ",d,"))
    assert concepts == [Concept("b", prerequisites=("a",)), Concept("a"), Concept("c"), Concept("d")]


def test_tries_at_unlisted_problems_are_left_out_and_reported():
    read = files.read_log(upload("student,problem,time,score", "a,gone,1,1", "a,p,2,0"))
    course, unlisted = files.as_course(read, [Problem("first"), Problem("p")])
    assert (course.tries.problem.tolist(), unlisted) == ([1], [2])


@pytest.mark.parametrize(
    ("listed", "message"), [("00P", '"p" in row 2, but the list has "00P"'), ("q", "None of the attempted")]
)
def test_ids_that_do_not_line_up_are_explained(listed, message):
    with pytest.raises(UserError, match=message):
        files.as_course(log("score", "1"), [Problem(listed)])


def test_a_map_may_spell_a_concept_in_two_ways():
    concepts = files.read_map(Upload("map.csv", b"prerequisite,concept\nloop,list\nLOOP,file\n"))
    assert {each.name: each.prerequisites for each in concepts} == {"loop": (), "list": ("loop",), "file": ("loop",)}
