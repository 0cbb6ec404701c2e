from dataclasses import replace

import pytest

from engines.progress import silent
from lti_tool.core.lms_errors import LmsError, LmsNotFound, LmsUnavailable
from lti_tool.lms.peer_review import GradebookEntry
from sample_lms.moodle.api import FUNCTIONS
from sample_lms.school.peer_work import PeerAssignment, Phase
from sample_lms.synthetic.course import add_course
from support.sample_lms import peer_assignment


@pytest.mark.parametrize("form", ["accumulative", "rubric"])
def test_a_pull_is_exact_and_takes_five_requests(lms, course, moodle, activity_of, form):
    workshop = peer_assignment(course, form)
    activity = activity_of(workshop)
    moodle.traffic.calls.clear()
    work = lms.peer_reviews.work(activity, silent)
    assert len(moodle.traffic.requests) == 5
    assert {(int(s.id), int(s.author)) for s in work.submissions} == {(s.id, s.author_id) for s in workshop.submissions}
    written = {r.id: (s, r) for s in workshop.submissions for r in s.reviews if r.scores is not None}
    assert {int(review.id) for review in work.reviews} == set(written)
    for review in work.reviews:
        submission, real = written[int(review.id)]
        assert (review.submission, review.reviewer) == (str(submission.id), str(real.reviewer_id))
        assert (review.percent, review.weight) == (pytest.approx(workshop.percent(real), abs=1e-5), real.weight)
        share = sum(each.score for each in review.criteria) / sum(each.max_score for each in review.criteria)
        assert 100 * share == pytest.approx(review.percent, abs=1e-5)
    workshop.recalculate()
    for submission in work.submissions:
        real = workshop.submission_of(int(submission.author))
        assert (submission.lms_grade, submission.override) == pytest.approx((real.grade, real.override), abs=1e-4)
        assert submission.url == f"{moodle.url}/mod/workshop/submission.php?cmid={workshop.module_id}&id={real.id}"


def test_a_comments_only_workshop_is_explained_and_has_no_scores(lms, course, activity_of):
    activity = activity_of(peer_assignment(course, "comments"))
    assert "nothing to adjust" in activity.unscored_note
    assert lms.peer_reviews.work(activity, silent).reviews == []


@pytest.mark.parametrize(
    ("phase", "over", "writable", "released", "words"),
    [
        (Phase.SETUP, False, False, False, "Switch to the evaluation phase"),
        (Phase.ASSESSMENT, False, False, False, "Switch to the evaluation phase"),
        (Phase.EVALUATION, True, True, False, "Close workshop"),
        (Phase.CLOSED, True, False, True, "is closed"),
    ],
)
def test_each_phase_says_what_can_be_done(course, essay, activity_of, phase, over, writable, released, words):
    essay.switch_phase(course, phase)
    activity = activity_of(essay)
    assert (activity.reviews_over, activity.writable, activity.released) == (over, writable, released)
    assert words in activity.write_note


def test_a_hidden_workshop_is_listed_and_releases_nothing(course, essay, activity_of):
    essay.switch_phase(course, Phase.CLOSED)
    essay.visible = False
    assert (activity_of(essay).visible, activity_of(essay).released) == (False, False)


def test_groups_follow_the_grouping(course, essay, rubric, activity_of):
    assert activity_of(essay).groups is None
    assert activity_of(rubric).groups == tuple(str(group.id) for group in course.groups)
    rubric.grouping = course.groups[1:2]
    assert activity_of(rubric).groups == (str(course.groups[1].id),)


def test_a_group_mode_that_the_course_forces_applies(course, essay, activity_of, monkeypatch):
    usual, series = FUNCTIONS["core_course_get_courses_by_field"]

    def forced(*arguments, **named):
        return {"courses": [usual(*arguments, **named)["courses"][0] | {"groupmode": 1, "groupmodeforce": 1}]}

    monkeypatch.setitem(FUNCTIONS, "core_course_get_courses_by_field", (forced, series))
    assert activity_of(essay).groups == tuple(str(group.id) for group in course.groups)


@pytest.mark.parametrize(
    "capability",
    [
        "mod/workshop:view",
        "mod/workshop:viewallsubmissions",
        "mod/workshop:viewallassessments",
        "mod/workshop:viewauthornames",
        "mod/workshop:viewreviewernames",
        "moodle/site:accessallgroups",
        "moodle/course:viewhiddenactivities",
    ],
)
def test_a_pull_that_would_be_wrong_fails_by_name(lms, moodle, essay, activity_of, capability):
    activity = activity_of(essay)
    moodle.capabilities.discard(capability)
    with pytest.raises(LmsError, match=f"lacks {capability} in"):
        lms.peer_reviews.work(activity, silent)


def test_a_missing_function_is_named(lms, moodle, essay, activity_of):
    moodle.missing_functions.add("mod_workshop_get_submission_assessments")
    with pytest.raises(LmsError, match="call mod_workshop_get_submission_assessments"):
        lms.peer_reviews.work(activity_of(essay), silent)


def test_another_courses_workshop_is_not_followed(lms, school, essay, activity_of):
    add_course(school, 12)
    elsewhere = replace(activity_of(essay), id=str(school.courses[1].all(PeerAssignment)[0].id))
    with pytest.raises(LmsNotFound):
        lms.peer_reviews.work(elsewhere, silent)
    with pytest.raises(LmsNotFound):
        lms.peer_reviews.activity_sheet(elsewhere).write({"1": 50})


def test_a_deletion_during_a_pull_is_not_taken_for_the_workshops(lms, moodle, essay, activity_of):
    moodle.traffic.before("mod_workshop_get_submission_assessments", lambda call: essay.submissions.clear(), after=2)
    with pytest.raises(LmsUnavailable, match="while the Workshop was being read"):
        lms.peer_reviews.work(activity_of(essay), silent)


def test_the_gradebook_shows_overrides_locks_and_hiding(lms, course, moodle, essay, activity_of):
    plain, edited, locked, hidden = (student.id for student in course.students[:4])
    for user_id in (plain, locked, hidden):
        essay.submission_of(user_id).override = 61.5
    essay.switch_phase(course, Phase.CLOSED)
    column = course.columns_of(essay)[0]
    column.edit(edited, 20)
    column.mark(locked).locked = column.mark(hidden).hidden = True
    entries = lms.peer_reviews.gradebook(activity_of(essay))
    assert [entries[str(user_id)] for user_id in (plain, edited, locked, hidden)] == [
        GradebookEntry(61.5),
        GradebookEntry(25, overridden=True),
        GradebookEntry(61.5, locked=True),
        GradebookEntry(61.5, hidden=True),
    ]


def test_a_gradebook_without_its_hidden_grades_fails_by_name(lms, moodle, essay, activity_of):
    moodle.capabilities.discard("moodle/grade:viewhidden")
    with pytest.raises(LmsError, match="moodle/grade:viewhidden"):
        lms.peer_reviews.gradebook(activity_of(essay))


def test_our_column_is_made_once_and_keeps_a_comment_on_an_empty_cell(lms, course, essay, activity_of):
    reviews, activity, student = lms.peer_reviews, activity_of(essay), course.students[0].id
    column = reviews.column(activity)
    assert reviews.column(activity) == column
    real = course.columns[-1]
    assert (column.max_points, reviews.column(activity, reviewing=True).max_points) == (80, 20)
    assert reviews.gradebook(activity, column)[str(student)] == GradebookEntry(None)
    real.mark(student).feedback = "See me."
    assert reviews.column_sheet(column).write({str(student): 61.5}) == {}
    assert reviews.gradebook(activity, column)[str(student)] == GradebookEntry(61.5)
    assert real.mark(student).feedback == "See me."


def test_the_total_counts_twice_until_the_workshops_weight_is_zero(lms, course, essay, activity_of):
    for other in course.all(PeerAssignment):
        if other is not essay:
            course.remove(other)
    course.columns = course.columns_of(essay)
    reviews, activity = lms.peer_reviews, activity_of(essay)
    column = reviews.column(activity)
    counting = reviews.counting(activity, column)
    assert counting.twice is True
    assert f"“{course.columns[0].label}”, tick the box" in counting.advice
    course.columns[0].weight = 0
    assert reviews.counting(activity, column).twice is False
    assert reviews.counting(activity, reviews.column(activity, reviewing=True), reviewing=True).twice is True


def test_an_account_deleted_during_a_reading_does_not_spoil_the_gradebook(lms, course, moodle, essay, activity_of):
    leaver = course.students[1]
    moodle.traffic.before("gradereport_user_get_grade_items", lambda call: setattr(leaver, "deleted", True))
    students = {str(user_id) for user_id, enrolment in course.enrolments.items() if enrolment.role == "student"}
    assert set(lms.peer_reviews.gradebook(activity_of(essay))) == students - {str(leaver.id)}


def test_one_reading_of_the_gradebook_serves_every_workshop(lms, course, moodle):
    for activity in lms.peer_reviews.activities():
        assert len(lms.peer_reviews.gradebook(activity)) == moodle.traffic.count("gradereport_user_get_grade_items")
