import pytest

from engines.errors import UserError
from engines.grades.records import Review, Submission, TeacherGrade
from lti_tool.core.spreadsheets import Upload
from lti_tool.features.grades.files import read_course

HEADER = "assignment,submission,grader,score,max_score"
ONE_REVIEW = f"{HEADER}\nessay,007,x,7,10"


def read(reviews, teacher=None, authors=None, lead=None):
    texts = {"reviews.csv": reviews, "teacher.csv": teacher, "authors.csv": authors}
    return read_course(*(text and Upload(name, text.encode()) for name, text in texts.items()), lead)


def test_criteria_add_up_to_one_review():
    course = read(
        f"{HEADER},criterion,is_self,weight\n"
        "essay,1,x,1,2,style,0,4\nessay,1,y,2,2,style,1,\nessay,1,x,8,8,logic,0,\nessay,1,y,4,8,logic,1,"
    ).course
    assert course.reviews == [
        Review("essay", "1", "x", 90, False, 4, (("style", 50), ("logic", 100))),
        Review("essay", "1", "y", 60, True, 1, (("style", 100), ("logic", 50))),
    ]


def test_teacher_grades_markers_and_authors():
    course = read(
        ONE_REVIEW,
        "assignment,submission,score,max_score,marker\nessay,007,0.57,1,lead\nessay,007,3,5,tutor\nessay,8,1,4,lead",
        "assignment,submission,author\nessay,8,p\nessay,8,q",
        "lead",
    ).course
    assert set(course.teacher_grades) == {
        TeacherGrade("essay", "007", 57, "lead"),
        TeacherGrade("essay", "007", 60, "tutor"),
        TeacherGrade("essay", "8", 25, "lead"),
    }
    assert (course.submissions, course.lead_marker) == ([Submission("essay", "8", ("p", "q"))], "lead")


def test_a_review_of_weight_zero_is_reported_and_its_submission_kept():
    files = read(f"{HEADER},weight\nessay,1,x,7,10,1\nessay,2,x,7,10,0")
    assert files.notices == ["reviews.csv, row 3: left out for a weight of 0."]
    assert files.course.submissions == [Submission("essay", "2")]
    assert [review.submission for review in files.course.reviews] == ["1"]


@pytest.mark.parametrize(
    ("reviews", "message"),
    [
        (f"{ONE_REVIEW}\nessay,2,x,11,10", 'row 3: score "11" is above max_score'),
        (f"{ONE_REVIEW}\nessay,2,x,-1,10", 'row 3: score "-1"'),
        (f"{ONE_REVIEW}\nessay,2,x,3,", "row 3: max_score has no value"),
        (f"{ONE_REVIEW}\nessay,2,x,0,0", 'row 3: max_score "0" must be above 0'),
        (f"{HEADER},criterion,is_self\nessay,1,x,1,2,a,1\nessay,1,x,2,2,b,0", 'row 3: is_self "0" differs'),
        (HEADER, "no reviews|no rows"),
    ],
)
def test_a_bad_review_is_reported_with_its_row(reviews, message):
    with pytest.raises(UserError, match=f"reviews.csv.*({message})"):
        read(reviews)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("essay,7,5,10", 'submission "7" is not among'),
        ("exam,007,5,10", 'submission "007" is not among'),
        ("essay,007,12,10", 'score "12" is above'),
        ("essay,007,6,10", 'submission "007" is also in row 2'),
    ],
)
def test_a_bad_teacher_grade_is_reported_with_its_row(row, message):
    with pytest.raises(UserError, match=f"teacher.csv, row 3: {message}"):
        read(ONE_REVIEW, f"assignment,submission,score,max_score\nessay,007,5,10\n{row}")


def test_a_review_split_by_a_mistyped_id_is_reported():
    files = read(f"{HEADER},criterion\nessay,1,x,1,2,a\nessay,1,x,2,2,b\nessay,1,y,1,2,a\nessay,1,yy,2,2,b")
    assert [notice.split(" than ")[0] for notice in files.notices] == ["reviews.csv, row 4, 5: fewer criteria"]


def test_an_unknown_lead_is_refused():
    with pytest.raises(UserError, match='"nobody" in its marker column'):
        read(ONE_REVIEW, lead="nobody")
