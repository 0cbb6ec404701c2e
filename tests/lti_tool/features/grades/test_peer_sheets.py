import pytest

from engines.errors import UserError
from engines.grades.records import Submission
from lti_tool.core.spreadsheets import Overrides, Upload
from lti_tool.features.grades.files import read_course

HEADER = "assignment,submission,grader,score,max_score"


def file(*lines, name="talks.csv"):
    return Upload(name, "\n".join(lines).encode())


def read(*lines, **options):
    return read_course(file(*lines), **options)


def peers(files):
    return sorted((each.submission, each.grader, each.score) for each in files.course.reviews if not each.is_self)


def test_own_work_is_no_peers_review():
    files = read(HEADER, "a,Mia Roth,mia roth,10,10", "a,Mia Roth,Can,5,10")
    assert (peers(files), "row 2: a review of the grader's own work" in files.notices[0]) == (
        [("Mia Roth", "Can", 50)],
        True,
    )


def test_a_shared_number_or_name_yields_to_what_is_known():
    assert len(peers(read(HEADER, "a,1,1,9,10", "a,1,7,5,10", "a,2,7,5,10"))) == 3
    assert len(peers(read(f"{HEADER},is_self", "a,x,x,9,10,0"))) == 1
    assert len(peers(read(HEADER, "a,x,x,9,10", authors=file("assignment,submission,author", "a,x,y")))) == 1


def test_typed_names_are_one_in_every_file_but_a_programs_ids_stay_apart():
    rows = ["a,Blue Jays,x,1,10", "a,Blue Jays,y,2,10", "a,ＢＬＵＥ jays,z,3,10", "a,BlueJays,w,4,10"]
    files = read(HEADER, *rows, teacher=file("assignment,submission,score,max_score", "a,blue jays,1,2"))
    assert {each.submission for each in (*files.course.reviews, *files.course.teacher_grades)} == {"Blue Jays"}
    assert 'as "Blue Jays"' in files.notices[0]
    assert len({each[0] for each in peers(read(HEADER, "a,kQ7,x,1,10", "a,Kq7,x,1,10"))}) == 2


def test_an_unfinished_review_is_left_out_and_its_work_kept():
    files = read(HEADER, "a,p,x,4,10", "a,q,x,,")
    assert (peers(files), files.course.submissions) == ([("p", "x", 40)], [Submission("a", "q")])
    assert "row 3: a score is missing" in files.notices[0]


def test_of_a_review_sent_twice_the_later_counts():
    files = read(f"When,{HEADER}", "2026-05-04 10:05,a,p,x,6,10", "2026-05-04 10:00,a,p,x,2,10")
    assert (peers(files), "row 3: sent again later" in files.notices[0]) == ([("p", "x", 60)], True)


def test_criteria_under_an_unknown_heading_are_not_taken_for_second_thoughts():
    with pytest.raises(UserError, match="head it criterion"):
        read(f"{HEADER},part", *(f"a,p{n // 2},x,{n},10,{n % 2}" for n in range(10)))


def test_all_bad_rows_are_reported_at_once():
    with pytest.raises(UserError) as refusal:
        read(
            HEADER, "a,p,x,12,10", "a,p,y,lots,10", "a,p,,3,10", "a,p,z,-1,10", *(f"a,q,u{n},11,10" for n in range(18))
        )
    lines = str(refusal.value).splitlines()
    assert [line.split()[2] for line in lines[:20]] == [f"{row}:" for row in range(2, 22)]
    assert lines[20] == "There are also bad cells in row 22, 23."


@pytest.mark.parametrize(
    "lines",
    [
        ["Reviewee,Reviewer name,Total (10),Idea (7),Talk (3)", "Mia,Can,6,4,2", "Can,Mia,8,5,3.0E+00", "Can,Ute,,,"],
        [
            "Sent,Email,Your name,Who is presenting?,Idea,Talk",
            "2026-05-04,c@x.org,Can,Mia,3,3",
            "2026-05-04,m@x.org,Mia,Can,5 - Great,3",
        ],
        ["Name,Peer 1,Mark 1 /10,Peer 2,Mark 2 /10", "Mia,Can,6,,", "Can,,,Mia,8", "Ute,Mia,,Can,"],
        ["Student,Mia,Can", "Mia,5,3", "Can,4,"],
        ["Your name,Idea [Mia],Idea [Can],Talk [Mia],Talk [Can]", "Can,2,,4,", "Mia,,4,,4"],
    ],
    ids=["criteria", "form", "numbered reviewers", "named reviewers", "grid"],
)
def test_wide_sheets(lines):
    assert peers(read(*lines, max_score=5)) == [("Can", "Mia", 80), ("Mia", "Can", 60)]


def test_only_the_missing_maximum_is_asked_for():
    with pytest.raises(UserError, match=r'scores in column D "Talk" are out of\. Add --max-score'):
        read("Assessor,Assessee,Idea /7,Talk", "Can,Mia,4,2")


def test_the_teachers_grades_join_a_sheet_that_names_no_assignment():
    files = read("Assessor,Assessee,Idea /8", "Can,Mia,4", teacher=file("submission,score,max_score", "mia,3,4"))
    assert [(each.assignment, each.submission) for each in files.course.teacher_grades] == [("talks", "Mia")]


def test_it_asks_who_is_who_and_takes_the_answer():
    lines = "Von,Für,Idee /8", "Can Kaya,Mia Roth,4"
    with pytest.raises(UserError, match="--column submission=LETTER"):
        read(*lines)
    assert peers(read(*lines, overrides=Overrides([("grader", "Von"), ("submission", "B")]))) == [
        ("Mia Roth", "Can Kaya", 50)
    ]


CLASS = ["Can Kaya", "Mia Roth", "Ute Berg", "Jon Falk", "Eva Lund", "Tom Sand"]
PAIRS = [(rater, work) for rater in range(6) for work in range(6) if rater != work]
RATINGS = sorted((CLASS[work], CLASS[rater], 10.0 * (3 + rater % 2 + work % 3)) for rater, work in PAIRS)


def test_a_form_with_a_block_for_each_teammate():
    header = "Zeit,Name,Selbst,Person 1,Fleiß 1,Ton 1,Person 2,Fleiß 2,Ton 2"
    rows = ["2026-05-04,Can Kaya,5,Mia Roth,4,2,Ute Berg,1,1", "2026-05-04,Mia Roth,5,Ute Berg,5,5,,,"]
    files = read(header, *rows, max_score=5)
    expected = [("Mia Roth", "Can Kaya", 60), ("Ute Berg", "Can Kaya", 20), ("Ute Berg", "Mia Roth", 100)]
    assert (peers(files), files.notices) == (expected, [])


def test_the_cells_tell_the_sender_a_total_and_a_teams_number_in_any_language():
    rows = [
        f"2026-05-04,{CLASS[w]},r{r}@x.org,{CLASS[r]},{r // 2 + 1},{1 + r % 2},{2 + w % 3},{3 + r % 2 + w % 3}"
        for r, w in PAIRS
    ]
    files = read("Aika,Kenelle,Osoite,Keneltä,Ryhmä,Sisältö /5,Esitys /5,Yhteensä", *rows, max_score=5)
    assert peers(files) == RATINGS
    assert [use.letter for use in files.uses if use.role == "score"] == ["F", "G"]


def test_the_raters_own_team_is_not_the_work():
    rows = [f"Team {r // 3},{CLASS[r]},{CLASS[w]},{3 + r % 2 + w % 3}" for r, w in PAIRS]
    assert peers(read("team,respondent,name,mark /10", *rows)) == RATINGS


@pytest.mark.parametrize(
    "headings",
    ["How much did Mia do?,How much did Can do?,How much did Ute do?", "Mia [Effort],Can [Effort],Ute [Effort]"],
)
def test_names_in_the_headings(headings):
    files = read(f"Your name,{headings}", "Can,3,,1", "Mia,,4,", max_score=5)
    assert peers(files) == [("Can", "Mia", 80), ("Mia", "Can", 60), ("Ute", "Can", 20)]
