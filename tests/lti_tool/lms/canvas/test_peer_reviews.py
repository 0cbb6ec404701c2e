import math
import time
from dataclasses import replace

import pytest

from lti_tool.features.grades import sending
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.canvas.sheets import EXCUSED, NOT_TAKEN, SPLIT_GROUP
from sample_lms.school.peer_work import Review
from support.grading import Desk, last_deliveries, our_column
from support.sample_lms import document, peer_assignment, text_of


@pytest.fixture
def work(look):
    def work(assignment):
        reviews, activity = look(assignment)
        return reviews.work(activity, lambda *_: None)

    return work


def test_a_shared_rubric_gives_each_assignment_its_own_reviews(work, course, essay, rubric):
    before = work(essay)
    rubric.criteria, rubric.form = essay.criteria, essay.form
    assert work(essay) == before
    active = [each for each in essay.submissions if not course.enrolments[each.author_id].suspended]
    written = {(str(each.id), str(r.reviewer_id)) for each in active for r in each.reviews if r.scores}
    assert {(each.submission, each.reviewer) for each in before.reviews} == written


def test_a_partly_filled_rubric_is_not_a_harsh_one(work, school, course, essay):
    full, empty = [criterion.maximum for criterion in essay.criteria], [math.nan] * len(essay.criteria)
    least = full.index(min(full))
    peer, other, third = (each.id for each in course.students[1:4])
    most = [math.nan if placement == least else points for placement, points in enumerate(full)]
    scores = {peer: most, other: empty, third: [2 * each for each in full], course.teacher.id: most}
    submission = essay.submission_of(course.students[0].id)
    submission.reviews = [Review(school.new_id(), reviewer, each) for reviewer, each in scores.items()]
    found = {int(each.reviewer): each.percent for each in work(essay).reviews if each.submission == str(submission.id)}
    assert found == {peer: 100}


def test_an_assignment_that_can_not_be_used_says_why(look, canvas, course, essay):
    assert "no rubric" in look(peer_assignment(course, "comments"))[1].unscored_note
    canvas.terms(essay.id).grading_type = "pass_fail"
    assert not look(essay)[1].writable
    canvas.terms(essay.id).overrides["anonymize_students"] = True
    assert "anonymously" in look(essay)[1].unscored_note


def test_a_groups_review_counts_once(work, canvas, essay, plain):
    canvas.terms(essay.id).teams = {"Team": plain[:3]}
    found = work(essay)
    (shared,) = {each.id for each in found.submissions if int(each.author) in plain[:3]}
    written = [each for each in essay.submission_of(plain[0]).reviews if each.scores]
    assert sum(each.submission == shared for each in found.reviews) == len(written)


def test_a_group_grade_never_reaches_a_member_who_is_not_to_get_it(sheet, canvas, essay, book, plain):
    first, second, excused = plain[:3]
    terms = canvas.terms(essay.id)
    terms.teams, terms.excused = {"Team": plain[:3]}, {excused}
    book.edit(second, 11)
    assert sheet().write({str(first): 50}) == {str(first): SPLIT_GROUP}
    assert (book.points(first), book.points(second)) == (None, 11)

    assert sheet().write(dict.fromkeys(map(str, plain[:3]), 50)) == {str(excused): EXCUSED}
    assert [book.points(each) for each in plain[:3]] == [40, 40, None]
    assert terms.excused == {excused}


def test_a_grade_changed_since_the_look_is_left(sheet, book, plain):
    target, students = sheet(), [str(each) for each in plain[:2]]
    seen = target.read(students)
    book.edit(plain[0], 11)
    target.write(dict.fromkeys(students, 0), seen)
    assert [book.points(each) for each in plain[:2]] == [11, 0]


def test_one_student_whom_canvas_will_not_grade_does_not_stop_the_rest(sheet, canvas, essay, book, plain):
    target = sheet()
    canvas.terms(essay.id).grading_type, canvas.job_wait = "pass_fail", 1
    grades = {str(plain[0]): 50, str(plain[1]): 100, str(plain[2]): 100}
    assert target.write(grades) == {str(plain[0]): NOT_TAKEN}
    assert [book.points(each) for each in plain[:3]] == [None, 80, 80]


def test_publishing_and_undoing_respect_penalties_excuses_groups_and_teachers(
    teacher, canvas, essay, book, plain, launch, school, monkeypatch
):
    monkeypatch.setattr(sending, "SMALLEST_BATCH", 1)
    late, excused, *team = plain[:4]
    terms = canvas.terms(essay.id)
    terms.late_percent, terms.excused, terms.teams = {late: 10}, {excused}, {"Team": team}
    before = {key: mark.points for key, mark in book.marks.items() if mark.points is not None}
    desk = Desk(teacher, essay)
    wanted = desk.grades()
    desk.publish()

    assert {each.outcome for each in last_deliveries().values()} == {"sent"}
    for student in (late, *team):
        assert book.points(student) == pytest.approx(float(wanted[student]["grade"]), abs=0.006)
    assert desk.grades()[late]["status"] == "In the gradebook"
    student = launch(school.users[late])
    desk.settle()
    assert "late penalty of 8" in text_of(student.get("grades/mine"))
    assert terms.excused == {excused} and before.items() <= {k: m.points for k, m in book.marks.items()}.items()
    assert not any(terms.comments.values())

    book.edit(late, 11)
    desk.refresh()
    desk.undo()
    assert {key: mark.points for key, mark in book.marks.items() if mark.points is not None} == before | {late: 11}


def test_under_manual_posting_a_student_sees_nothing_until_it_is_posted(teacher, canvas, essay, book, plain, launch):
    canvas.terms(essay.id).post_manually = True
    book.marks.clear()
    desk, student = Desk(teacher, essay), launch(canvas.school.users[plain[0]])
    assert "until you post it" in desk.text("/publish/activity")
    now = document(teacher.get(f"{desk.path}/publish/activity")).xpath("//td[@data-label='Now']/text()")
    assert now and not any(character.isdigit() for character in "".join(now))
    desk.publish()
    assert "No grade has been released yet" in text_of(student.get("grades/mine"))
    book.marks = {key: replace(mark, hidden=False) for key, mark in book.marks.items()}
    desk.refresh()
    (shown,) = document(student.get("grades/mine")).xpath("//p[@class='score']/strong/text()")
    assert float(shown) == pytest.approx(book.points(plain[0]))
    assert desk.grades()[plain[0]]["status"] == "In the gradebook"


def test_our_column_counts_once_adds_no_attempt_and_keeps_an_excuse(look, canvas, course, essay, book, plain):
    reviews, activity = look(essay)
    column = reviews.column(activity)
    ours = our_column(course)
    ours.label = "Renamed"
    assert reviews.counting(activity, column).twice is True
    book.weight = 0
    assert reviews.counting(activity, column).twice is False

    terms = canvas.terms(ours.id)
    terms.excused.add(plain[1])
    for grade in (50, 75):
        assert reviews.column_sheet(column).write(dict.fromkeys(map(str, plain[:2]), grade)) == {str(plain[1]): EXCUSED}
    assert reviews.gradebook(activity, column)[str(plain[0])].percent == 75
    assert not any(terms.tool_attempts.values()) and not any(terms.comments.values())


def test_assessments_that_point_at_no_submission_are_skipped_and_counted(work, course, essay, plain, caplog):
    # Canvas leaves an inactive student's work out of the list, and keeps its assessments.
    course.enrolments[plain[0]].suspended = True
    gone = essay.submission_of(plain[0])
    with caplog.at_level("INFO", "lti_tool"):
        found = work(essay)
    assert found.reviews and {each.submission for each in found.reviews} <= {each.id for each in found.submissions}
    assert str(gone.id) not in {each.id for each in found.submissions}
    (count,) = (each.fields["count"] for each in caplog.records if "no submission" in each.message)
    assert count >= sum(bool(each.scores) for each in gone.reviews)


def test_a_score_that_canvas_refuses_is_not_retried_and_stops_nobody_else(look, canvas, essay, plain):
    reviews, activity = look(essay)
    sheet = reviews.column_sheet(reviews.column(activity))
    canvas.traffic.before("score", lambda call: ({"errors": {"type": "unprocessable_entity"}}, 422), times=1)
    students = [str(each) for each in plain[:3]]
    (refused,) = sheet.write(dict.fromkeys(students, 50))
    assert sheet.read(students) == {each: None if each == refused else 50 for each in students}
    assert canvas.traffic.count("score") == 3


def test_impossible_points_are_left_out_and_shown_to_the_teacher(work, teacher, school, course, essay, plain):
    half, submission = [each.maximum / 2 for each in essay.criteria], essay.submission_of(plain[0])
    least = half.index(min(half))
    full = half[least] * 2

    def scores(points):
        return [points if place == least else each for place, each in enumerate(half)]

    given = {plain[1]: scores(700), plain[2]: scores(-1), course.teacher.id: scores(full + 1)}
    submission.reviews = [Review(school.new_id(), reviewer, each) for reviewer, each in given.items()]
    found = {int(each.reviewer): each.percent for each in work(essay).reviews if each.submission == str(submission.id)}
    assert found == {plain[1]: 50, plain[2]: 50, course.teacher.id: 100 * sum(scores(full + 1)) / (2 * sum(half))}
    page = Desk(teacher, essay).text()
    assert f"impossible: 700 out of {full:g} for" in page and f" and -1 out of {full:g} for" in page


def test_reviews_on_request_are_not_over_after_the_first_reviewer(look, canvas, school, course, essay, plain):
    terms, full = canvas.terms(essay.id), [each.maximum for each in essay.criteria]
    terms.reviews_on_request = 1
    for each in essay.submissions:
        each.reviews, each.handed_in_at = [], int(time.time()) - 3600

    def review(reviewer):
        essay.submission_of(plain[reviewer == plain[0]]).reviews.append(Review(school.new_id(), reviewer, full))

    first, *rest = (each.id for each in course.students)
    review(first)
    assert not look(essay)[1].reviews_over
    terms.reviews_due = int(time.time()) - 60
    assert look(essay)[1].reviews_over
    terms.reviews_due, terms.overrides["due_at"] = int(time.time()) + 3600, "2020-01-01T00:00:00Z"
    activity = look(essay)[1]
    assert (activity.reviews_over, activity.review_deadline.timestamp()) == (False, terms.reviews_due)
    for student in rest:
        review(student)
    assert look(essay)[1].reviews_over


@pytest.mark.parametrize("grading_type", ["letter_grade", "gpa_scale"])
def test_points_are_not_taken_for_the_name_of_a_grade(look, sheet, canvas, essay, book, plain, grading_type):
    terms = canvas.terms(essay.id)
    terms.grading_type, terms.scheme = grading_type, {str(name): 20 * name for name in range(1, 6)}
    assert look(essay)[1].writable
    assert sheet().write({str(plain[0]): 100 * 5 / book.maximum}) == {}
    assert book.points(plain[0]) == 5
    sheet().write({str(plain[0]): None})
    assert book.points(plain[0]) is None


def test_a_moderated_assignment_takes_grades_once_they_are_released(look, canvas, essay):
    terms = canvas.terms(essay.id)
    terms.moderated = True
    assert "Release the moderated grades" in look(essay)[1].write_note
    terms.grades_published = True
    assert look(essay)[1].writable
    canvas.tokens[0].scopes -= {Api.ASSIGNMENT_GROUPS.scope}
    assert Api.ASSIGNMENT_GROUPS.scope in look(essay)[1].write_note


def test_a_score_that_canvas_finds_outdated_is_sent_again_after_another_look(look, canvas, course, essay, plain):
    reviews, activity = look(essay)
    sheet, student = reviews.column_sheet(reviews.column(activity)), str(plain[0])
    dates = canvas.terms(our_column(course).id).scored_at
    dates[plain[0]] = time.time() + 60
    canvas.traffic.before("score", lambda call: dates.clear(), after=1)
    assert sheet.write({student: 50}) == {}
    assert sheet.read([student]) == {student: 50}


def test_an_excuse_is_kept_when_another_assignment_has_our_columns_name(look, canvas, school, course, essay, plain):
    reviews, activity = look(essay)
    sheet, ours = reviews.column_sheet(reviews.column(activity)), our_column(course)
    course.columns.append(replace(ours, id=school.new_id(), client_id=None, marks={}))
    canvas.terms(ours.id).excused.add(plain[0])
    assert sheet.write({str(plain[0]): 50}) == {str(plain[0]): EXCUSED}
