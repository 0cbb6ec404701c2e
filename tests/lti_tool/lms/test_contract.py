"""What the features rely on, asked of each LMS through the same interface and about the same school."""

import re

import pytest

from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.rights import Right, Role
from lti_tool.lms.connect import connect
from lti_tool.lms.material import Audience, MaterialKind
from sample_lms.school.material import File, FileResource, Page
from sample_lms.school.quizzes import Attempt, Response
from sample_lms.school.surveys import Survey
from sample_lms.synthetic.course import PARTS
from sample_lms.synthetic.peer_work import PENALISED
from sample_lms.synthetic.surveys import add_surveys
from support.practice import quiz_named
from support.sample_canvas import consent, school_with_large_ids
from support.sample_lms import peer_assignment


@pytest.fixture
def school():
    return school_with_large_ids(12, parts=[*PARTS, add_surveys])


@pytest.fixture(params=["moodle", "canvas"])
def lms(request, course, launch):
    """Makes a fresh connection at each call, as each job does."""
    site = request.getfixturevalue(request.param)
    teacher = launch(course.teacher, lms=site)
    if request.param == "canvas":
        site.most_per_page, site.repeats_rows = 9, True
        consent(teacher)
    return lambda: connect(db.get(Course, teacher.course_id))


def ids(records):
    return [str(each.id) for each in records]


def listed(found, record):
    return next(each for each in found if each.title == record.title)


@pytest.fixture
def activity(lms, essay):
    return listed(lms().peer_reviews.activities(), essay)


def test_the_roster_has_everyone_once_with_role_state_and_groups(lms, course):
    roster, (suspended,) = lms().roster(), course.users("student", suspended=True)
    expected = {
        str(each.id): (each.name, Role.STUDENT, each is not suspended) for each in [*course.students, suspended]
    }
    expected |= {str(each.id): (each.name, Role.STAFF, True) for each in (course.teacher, course.assistant)}
    assert {each.id: (each.name, each.role, each.active) for each in roster} == expected
    assert len(roster) == len(expected)
    first = next(each for each in roster if each.id == str(course.students[0].id))
    assert first.groups == {str(course.groups[0].id)}


def test_a_message_link_names_the_student_on_the_lmss_own_site(lms):
    path = lms().message_url("42", "Zoë & co").split("/", 3)[3]
    assert re.fullmatch(
        r"message/index\.php\?id=42|conversations\?context_id=course_\d+&user_id=42&user_name=Zo%C3%AB\+%26\+co", path
    )


def test_a_teacher_may_do_everything_an_assistant_less_and_a_student_nothing(lms, course):
    teacher, assistant, student = map(lms().access, ids([course.teacher, course.assistant, course.students[0]]))
    assert (teacher.rights, student.rights) == (set(Right), set())
    assert Right.GRADE in assistant.rights
    assert not {Right.ALL_GROUPS, Right.EDIT} & assistant.rights
    assert assistant.groups == {str(course.groups[0].id)}


def test_hidden_and_unscored_activities_are_listed_as_such(lms, course, essay, rubric):
    rubric.visible = False
    found = lms().peer_reviews.activities()
    scored, hidden, unscored = (listed(found, each) for each in (essay, rubric, peer_assignment(course, "comments")))
    assert (scored.visible, scored.writable, scored.max_points, scored.unscored_note) == (True, True, 80, None)
    assert not hidden.visible
    assert unscored.unscored_note


def test_work_holds_each_written_review_once_by_peers_authors_and_teachers(lms, course, essay, activity):
    work = lms().peer_reviews.work(activity, lambda *_: None)
    authors, active = {each.id: each.author for each in work.submissions}, ids(course.students)
    found = [(authors[each.submission], each.reviewer) for each in work.reviews if authors[each.submission] in active]
    assert sorted(found) == sorted(
        (str(each.author_id), str(review.reviewer_id))
        for each in essay.submissions
        for review in each.reviews
        if review.scores and str(each.author_id) in active
    )
    for review in work.reviews:
        earned, possible = (sum(getattr(each, part) for each in review.criteria) for part in ("score", "max_score"))
        assert review.percent == pytest.approx(100 * earned / possible, abs=0.001)
    graded = {each.author: each.override for each in work.submissions if each.override is not None}
    assert graded == {str(course.students[PENALISED].id): 40}


def test_a_deleted_activity_is_an_error_and_not_an_empty_class(lms, course, essay, activity):
    course.remove(essay)
    with pytest.raises(LmsError):
        lms().peer_reviews.work(activity, lambda *_: None)


@pytest.fixture(params=["activity", "column"])
def sheet(request, lms, activity):
    reviews = lms().peer_reviews
    if request.param == "activity":
        return reviews.activity_sheet(activity)
    return reviews.column_sheet(reviews.column(activity))


def test_grades_are_written_again_without_harm_and_cleared(sheet, course):
    first, second, untouched = students = ids(course.students[:3])
    for _ in range(2):
        assert sheet.write({first: 72.5, second: 0}) == {}
    assert sheet.read(students) == {first: pytest.approx(72.5), second: 0, untouched: None}
    assert sheet.write({first: None}) == {}
    assert sheet.read([first, second]) == {first: None, second: 0}


def test_one_refusal_does_not_stop_the_rest_and_a_changed_grade_is_passed_over(sheet, course):
    changed, other = ids(course.students[:2])
    sheet.write({changed: 50})
    refusals = sheet.write({"5": 10, changed: 90, other: 60}, expected=dict.fromkeys(["5", changed, other]))
    assert list(refusals) == ["5"]
    assert sheet.read([changed, other]) == pytest.approx({changed: 50, other: 60})


def test_our_column_is_made_once_and_known_to_count_twice(lms, course, essay, activity):
    column, student = lms().peer_reviews.column(activity), course.students[0]
    assert (lms().peer_reviews.column(activity), column.max_points) == (column, 80)
    lms().peer_reviews.column_sheet(column).write({str(student.id): 75})
    entry = lms().peer_reviews.gradebook(activity, column, [str(student.id)])[str(student.id)]
    assert (entry.percent, entry.overridden, entry.hidden) == (75, False, False)
    assert lms().peer_reviews.counting(activity, column).twice is True
    course.columns_of(essay)[0].weight = 0
    assert lms().peer_reviews.counting(activity, column).twice is False


def status_in(connection, quiz, student):
    quiz_id = listed(connection.quizzes.quizzes(), quiz).id
    members = [each for each in connection.roster() if each.id == str(student.id)]
    return next(each for each in connection.quizzes.statuses(members) if each.quiz == quiz_id)


def test_every_finished_attempt_comes_with_its_scores_and_blanks_have_none(lms, school, course):
    quiz, student = quiz_named(course, "sorting"), course.students[0]
    (one,), (two,), (three,) = quiz.slots = quiz.slots[:3]
    for moment, choice in ((1_790_000_000, 1), (1_790_000_600, 0)):
        responses = [Response(one, [one.choices[choice]]), Response(two, [two.choices[0]]), Response(three)]
        quiz.attempts.append(Attempt(school.new_id(), student.id, responses, moment, moment))
    quiz.attempts.append(Attempt(school.new_id(), student.id, [Response(one)], moment, state="inprogress"))
    connection = lms()
    status = status_in(connection, quiz, student)
    assert [each.finished_at for each in status.attempts] == [1_790_000_000, 1_790_000_600]
    assert status.may_attempt
    assert status.may_review
    earlier, later = connection.quizzes.questions(status.attempts)
    assert [[each.scores for each in attempt if each.scores] for attempt in (earlier, later)] == [
        [(0,), (1,)],
        [(1,), (1,)],
    ]
    assert earlier[0].key == later[0].key != later[1].key
    assert one.text in earlier[0].text


def test_drawn_questions_have_their_text_and_a_regrade_shows(lms, course):
    quiz, student, connection = quiz_named(course, "Mid-term"), course.students[0], lms()
    (attempt,), before = quiz.attempts_of(student.id), status_in(connection, quiz, student)
    (questions,) = connection.quizzes.questions(before.attempts)
    assert all(each.question.text in found.text for each, found in zip(attempt.responses, questions, strict=True))
    assert before.may_attempt is None
    attempt.responses[0].given, attempt.changed_at = 0.5, attempt.changed_at + 60
    assert status_in(lms(), quiz, student).attempts[0].revision != before.attempts[0].revision


def test_an_exam_is_neither_offered_nor_disclosed(lms, course):
    exam = quiz_named(course, "Final exam")
    assert listed(lms().quizzes.quizzes(), exam).obstacle
    assert status_in(lms(), exam, course.students[0]).may_review is None


def test_surveys_give_written_answers_and_authors_only_where_named(lms, course):
    surveys = lms().surveys
    for survey in course.all(Survey):
        survey.responses[0].answers[survey.questions[0].id] = 'Too fast, "honestly"\nA < B & 很好'
        found = listed(surveys.surveys(), survey)
        read = surveys.responses(found)
        assert (found.anonymous, found.once_for_all) == (survey.anonymous, True)
        rated = [each for each in survey.questions if each.choices or each.limits]
        asked = [(each.text, each.choices, each.several) for each in read.rated.values()]
        assert asked == [(each.text, each.choices, each.several) for each in rated]
        for key, question in zip(read.rated, rated, strict=True):
            chosen = ("\n".join(each.ratings.get(key, ())) for each in read.responses)
            assert sorted(chosen) == sorted(each.answers[question.id] for each in survey.responses)
        assert list(read.questions.values()) == [each.text for each in survey.questions if each not in rated]
        key = next(iter(read.questions))
        assert sorted((each.answers.get(key, ""), each.author) for each in read.responses) == sorted(
            (each.answers[survey.questions[0].id], None if survey.anonymous else str(each.user_id))
            for each in survey.responses
        )


def test_material_comes_in_course_order_with_its_audience_and_content(lms, school, course):
    def add(kind, title, section, **fields):
        course.activities.append(
            kind(id=school.new_id(), module_id=school.new_id(), title=title, section=section, **fields)
        )
        return course.activities[-1]

    page = add(Page, "Variables", 1, html="<p>A name for a value.</p>")
    add(FileResource, "Loops", 2, files=[File("loops.txt", b"Again and again.")])
    add(Page, "Answers", 3, html="<p>42</p>", visible=False)
    add(Page, "Extension", 4, html="<p>More</p>")
    course.restricted_sections.add(4)
    material = lms().material
    first, file, *_ = items = material.items()
    assert [(each.kind, each.audience) for each in items] == [
        (MaterialKind.PAGE, Audience.EVERYONE),
        (MaterialKind.FILE, Audience.EVERYONE),
        (MaterialKind.PAGE, Audience.HIDDEN),
        (MaterialKind.PAGE, Audience.RESTRICTED),
    ]
    assert b"A name for a value." in material.content(first, 10_000)
    assert (material.content(file, 100), material.content(file, 5)) == (b"Again and again.", None)
    page.html, page.modified = "<p>A label.</p>", 2
    edited = lms().material.items()[0]
    assert (edited.id, edited.version != first.version) == (first.id, True)


def test_the_work_and_its_rubric_can_be_read_for_marking(lms, course):
    assignment, student = peer_assignment(course, "rubric"), course.students[0]
    assignment.submission_of(student.id).text = "<p>One &amp; two</p><p>Three</p>"
    activity = next(each for each in lms().peer_reviews.activities() if each.title == assignment.title)
    assert lms().handed_in(activity, str(student.id)).text == "One & two\n\nThree"

    work = lms().peer_reviews.work(activity, lambda *_: None)
    for read, set_up in zip(work.rubric.criteria, assignment.criteria, strict=True):
        assert read.name == set_up.description
        assert {each.points for each in read.levels} == {each.points for each in set_up.levels}
    assert [each.criterion for each in work.reviews[0].criteria] == [each.key for each in work.rubric.criteria]
