from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lti_tool.core.lms_errors import LmsError
from lti_tool.lms.moodle.sheets import _points
from sample_lms.moodle.api import FUNCTIONS, invalid_parameter
from sample_lms.school.peer_work import Phase
from sample_lms.synthetic.peer_work import ABSENT

EVALUATE = "mod_workshop_evaluate_submission"


@pytest.fixture
def sheet(lms, essay, activity_of, moodle):
    # With these, Moodle also resets `published` and weights, and ignores an override in the wrong phase.
    moodle.capabilities |= {"mod/workshop:publishsubmissions", "mod/workshop:allocate"}
    return lms.peer_reviews.activity_sheet(activity_of(essay))


@pytest.fixture
def reviewing(lms, essay, activity_of, sheet):
    return lms.peer_reviews.activity_sheet(activity_of(essay), reviewing=True)


@pytest.fixture
def grades(essay):
    return {str(each.author_id): round(40 + place * 3.14159, 5) for place, each in enumerate(essay.submissions)}


def test_a_class_is_written_exactly_in_two_requests_and_only_once(sheet, grades, moodle):
    moodle.traffic.calls.clear()
    assert sheet.write(grades) == {}
    assert len(moodle.traffic.requests) == 2
    assert sheet.read(grades) == grades
    assert sheet.write(grades) == {}
    assert moodle.traffic.count(EVALUATE) == len(grades)


def test_writing_and_undoing_keep_feedback_and_publication(sheet, grades, essay):
    first = essay.submissions[0]
    first.feedback, first.feedback_format, first.published = "A **model** answer: x < y", 4, True
    fields = ("override", "feedback", "feedback_format", "published")
    before, earlier = deepcopy(essay.submissions), sheet.read(grades)
    sheet.write(grades)
    sheet.write(earlier)
    for was, now in zip(before, essay.submissions, strict=True):
        assert [getattr(was, field) for field in fields] == [getattr(now, field) for field in fields]


@pytest.mark.parametrize("phase", [Phase.ASSESSMENT, Phase.CLOSED])
def test_nothing_is_sent_once_the_phase_has_changed(sheet, reviewing, grades, course, essay, moodle, phase):
    essay.switch_phase(course, phase)
    for each in (sheet, reviewing):
        with pytest.raises(LmsError, match="Switch to the evaluation phase"):
            each.write(grades)
    assert not [call for call in moodle.traffic.calls if "evaluate" in call.name]


def test_a_service_that_may_not_override_is_told_so(sheet, grades, moodle):
    moodle.capabilities.discard("mod/workshop:overridegrades")
    with pytest.raises(LmsError, match="mod/workshop:overridegrades"):
        sheet.write(grades)


def test_one_refusal_does_not_stop_the_class(sheet, grades, course, essay, moodle):
    deleted, too_high, absent = essay.submissions[2], str(essay.submissions[5].author_id), course.students[ABSENT]
    moodle.traffic.before(EVALUATE, lambda call: essay.submissions.remove(deleted), times=1)
    refusals = sheet.write(grades | {str(absent.id): 50, too_high: 100.5})
    assert set(refusals) == {str(deleted.author_id), too_high, str(absent.id)}
    rest = {student: grade for student, grade in grades.items() if student not in refusals}
    assert sheet.read([*rest, str(absent.id)]) == rest


def test_the_request_after_a_refusal_follows_a_fresh_look(sheet, grades, essay, moodle):
    deleted, edited = essay.submissions[0], essay.submissions[5]

    def meanwhile(call):
        essay.submissions.remove(deleted)
        edited.override, edited.feedback = 10, "Late."

    expected = sheet.read(grades)
    moodle.traffic.before(EVALUATE, meanwhile, times=1)
    sheet.write(grades, expected)
    assert (edited.override, edited.feedback) == (10, "Late.")


def test_a_reviewing_grade_that_is_cut_short_reads_as_unsent(reviewing, course, moodle):
    student = str(course.students[0].id)
    moodle.traffic.before("mod_workshop_evaluate_assessment", lambda call: ("", 504), after=1, times=1)
    with pytest.raises(LmsError):
        reviewing.write({student: 90})
    assert reviewing.read([student]) == {student: None}


def test_a_moodle_that_refuses_exponents_gets_whole_points(sheet, grades, moodle, monkeypatch):
    usual, series = FUNCTIONS[EVALUATE]

    def strict(caller, **named):
        if "e" in named["gradeover"]:
            raise invalid_parameter()
        return usual(caller, **named)

    monkeypatch.setitem(FUNCTIONS, EVALUATE, (strict, series))
    moodle.traffic.calls.clear()
    assert sheet.write(grades) == {}
    assert len(moodle.traffic.requests) == 4, "a look before each of two writes"
    assert sheet.read(grades) == {student: round(grade * 0.8) / 0.8 for student, grade in grades.items()}


@given(st.integers(0, 10_000_000), st.integers(1, 1000))
def test_points_turn_back_into_the_same_percentage(hundred_thousandths, maximum):
    percent = hundred_thousandths / 100_000
    sent = _points(percent, maximum, whole_points=False)
    assert "." not in sent
    assert float(sent) <= maximum
    assert round(float(sent) / maximum * 100, 5) == percent


def test_a_reviewing_grade_comes_out_of_moodles_recalculation(reviewing, grades, essay):
    reviews = [review for submission in essay.submissions for review in submission.reviews]
    reviews[0].feedback, reviews[0].weight = "Fair.", 3
    before = [(review.weight, review.feedback, review.override) for review in reviews]
    wanted = {student: grades[student] for student in reviewing.read(grades)}
    assert reviewing.write(wanted) == {}
    assert reviewing.read(grades) == wanted
    essay.recalculate()
    assert {student: essay.reviewing_grades[int(student)] for student in wanted} == pytest.approx(wanted)
    reviewing.write(dict.fromkeys(wanted))
    assert [(review.weight, review.feedback, review.override) for review in reviews] == before


def test_a_teachers_grade_for_a_review_stands(reviewing, course, essay):
    review = next(review for review in essay.submissions[0].reviews if review.scores)
    review.override, review.overridden_by = 10, course.teacher.id
    assert "teacher" in reviewing.write({str(review.reviewer_id): 90})[str(review.reviewer_id)].cause
    assert review.override == 10
