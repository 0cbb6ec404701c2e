import pytest
from sqlalchemy import event, select

from lti_tool.core.database import db, engine
from lti_tool.features.grades.models import Grading, StoredReview
from sample_lms.school.peer_work import Phase
from sample_lms.synthetic import peer_work as cases
from sample_lms.synthetic.course import add_course
from support.grading import Desk
from support.installation import run_jobs
from support.sample_lms import document, peer_assignment, text_of


def teacher_grades():
    db.remove()
    return db.scalar(select(Grading.teacher_grades))


def test_each_kind_of_student_gets_the_right_status(desk, course, essay):
    grades = desk.grades()
    ordinary, absent = grades[course.students[0].id], grades[course.students[cases.ABSENT].id]

    assert float(ordinary["lms_grade"]) == pytest.approx(
        essay.submission_of(course.students[0].id).grade * 0.8, abs=0.01
    )
    assert float(ordinary["low"]) < float(ordinary["grade"]) < float(ordinary["high"])
    assert "peer reviews average" in ordinary["reason"]
    assert (absent["grade"], absent["status"]) == ("", "No submission")
    assert float(grades[course.students[cases.PENALISED].id]["grade"]) == 32
    assert grades[course.students[cases.WITH_NO_REVIEW].id]["grade"] == ""
    assert grades[course.students[cases.WITH_ONE_REVIEW].id]["status"] == "Waits for you"


def test_a_review_of_weight_zero_stays_out(desk, course, essay):
    student = course.students[cases.WITH_WEIGHTLESS_REVIEW]
    before = desk.grades()
    weightless = next(each for each in essay.submission_of(student.id).reviews if each.weight == 0)
    weightless.scores = [criterion.maximum for criterion in essay.criteria]
    desk.refresh()
    assert desk.grades() == before


def test_a_teachers_assessment_in_the_lms_comes_back_exactly(desk, course, essay):
    assessed = [(s, r) for s in essay.submissions for r in s.reviews if r.reviewer_id == course.teacher.id]
    grades = desk.grades()
    assert len(assessed) == teacher_grades() > 0
    for submission, review in assessed:
        assert float(grades[submission.author_id]["grade"]) == pytest.approx(essay.percent(review) * 0.8, abs=0.005)


def test_a_mark_stands_calibrates_the_rest_and_survives_a_pull(desk, course):
    marked, other = course.students[0], course.students[1]
    before = desk.grades()
    desk.mark(marked, "52,5")
    desk.refresh()
    after = desk.grades()
    assert float(after[marked.id]["grade"]) == 52.5
    assert float(after[other.id]["grade"]) < float(before[other.id]["grade"])

    desk.post(f"{desk.work(marked)}/unmark")
    assert desk.grades() == before


def test_a_penalty_stands_and_moves_nobody_else(desk, course):
    before = desk.grades()
    desk.mark(course.students[0], 5, stands_only="yes")
    after = desk.grades()
    assert float(after.pop(course.students[0].id)["grade"]) == 5
    assert {key: row["grade"] for key, row in after.items()} == {key: before[key]["grade"] for key in after}


def test_an_override_calibrates_only_while_the_teacher_says_so(desk, course, essay):
    student, count = course.students[cases.PENALISED], teacher_grades()
    desk.post(f"{desk.work(student)}/calibrate", calibrates="yes")
    assert teacher_grades() == count + 1

    essay.submission_of(student.id).override = 10
    desk.refresh()
    assert teacher_grades() == count


def test_a_mark_lapses_when_other_work_is_handed_in(desk, course, essay, school):
    desk.mark(course.students[0], 5)
    essay.submission_of(course.students[0].id).id = school.new_id()
    desk.refresh()
    assert "peer reviews average" in desk.grades()[course.students[0].id]["reason"]


def test_a_mark_outside_the_scale_is_refused(desk, course):
    before = desk.grades()
    for points in ("81", "-1", "nan", "", "seventy"):
        assert "A grade must be a number from 0 to 80." in desk.mark(course.students[0], points).text
    assert desk.grades() == before


def test_an_excluded_review_stays_out_after_a_pull(desk, course, essay):
    student = course.students[0]
    count = int(desk.grades()[student.id]["peer_reviews"])
    lms_id = essay.submission_of(student.id).reviews[0].id
    review_id = db.scalar(select(StoredReview.id).filter_by(lms_id=str(lms_id)))

    assert desk.post(f"{desk.work(course.students[1])}/reviews/{review_id}", excluded="yes").status_code == 404
    desk.post(f"{desk.work(student)}/reviews/{review_id}", excluded="yes")
    desk.refresh()
    assert int(desk.grades()[student.id]["peer_reviews"]) == count - 1
    assert "Left out" in desk.text(desk.work(student), peers="yes")


def test_the_table_sorts_and_searches(desk, course):
    def column(index, **query):
        page = document(desk.visitor.get(desk.path, **query))
        return [row[index].text_content().strip() for row in page.xpath("//table[contains(@class, 'grades')]/tbody/tr")]

    grades = [float(text) for text in column(2, sort="-grade") if text != "–"]
    assert grades == sorted(grades, reverse=True)
    assert column(2, sort="-grade")[-1] == "–"
    (found,) = column(0, q=course.students[0].name.upper())
    assert course.students[0].name in found


def test_an_activity_without_scores_is_explained(launch, course):
    desk = Desk(launch(course.teacher), peer_assignment(course, "comments"))
    assert "No scores to adjust" in desk.text()
    assert desk.publish().status_code == 404


def test_staff_in_one_group_see_and_mark_only_that_group(launch, course, rubric):
    desk = Desk(launch(course.assistant), rubric)
    own = [user_id for user_id in course.enrolments if course.groups[0] in course.groups_of(user_id)]
    outsider = next(student for student in course.students if student.id not in own)

    assert desk.grades() and set(desk.grades()) <= set(own)
    assert outsider.name not in desk.text()
    assert desk.visitor.get(desk.path + desk.work(outsider)).status_code == 404
    assert desk.mark(outsider, 10).status_code == 404
    assert desk.visitor.get("grades/reviewers.csv").status_code == 403
    assert outsider.name not in text_of(desk.visitor.get("grades/reviewers"))
    assert desk.post("/publish/activity").status_code == 403


def test_another_courses_activity_is_not_found(desk, launch, school):
    other = add_course(school, 12)
    stranger = launch(other.teacher, other)
    assert stranger.get(desk.path).status_code == 404
    assert stranger.client.get(desk.visitor.home + desk.path).status_code == 401


def test_a_failed_pull_leaves_the_last_results(desk, moodle, essay):
    before = desk.grades()
    essay.submissions.pop()
    moodle.missing_functions.add("mod_workshop_get_submission_assessments")
    desk.refresh(allow_failure=True)
    assert desk.grades() == before
    assert "mod_workshop_get_submission_assessments" in desk.text()


def test_overrides_are_remembered_while_an_earlier_phase_hides_them(desk, course, essay):
    essay.switch_phase(course, Phase.ASSESSMENT)
    desk.refresh()
    assert float(desk.grades()[course.students[cases.PENALISED].id]["grade"]) == 32


def test_names_stay_text_in_pages_and_exports(launch, course, essay):
    student = course.students[0]
    essay.submission_of(student.id).title = "=1+1 <b>bold</b>"
    desk = Desk(launch(course.teacher), essay)
    assert not document(desk.visitor.get(desk.path + desk.work(student))).xpath("//main//b")
    assert not desk.grades()[student.id]["submission"].startswith("=")
    assert desk.visitor.get(f"{desk.path}/grades.xlsx").data.startswith(b"PK")


def test_the_method_can_be_chosen(desk, course):
    assert "needs at least 4" in desk.visitor.post("grades/settings/method", method="gat-siroan").text
    desk.visitor.post("grades/settings/method", method="mean")
    run_jobs()
    assert "adds" not in desk.grades()[course.students[0].id]["reason"]


@pytest.mark.parametrize("class_size", [30])
def test_each_methods_error_is_shown_once_there_are_enough_teacher_grades(desk, course):
    assert "Error here" not in desk.visitor.get("grades/settings").text
    for points, student in enumerate(course.students[:3] + course.students[4:6], start=50):
        desk.visitor.post(f"{desk.path}{desk.work(student)}/mark", points=points)
    run_jobs()
    assert desk.visitor.get("grades/settings").text.count("Error here") == 3


def test_no_page_asks_the_database_more_for_a_larger_class(launch, school, course, essay):
    def queries(desk):
        desk.publish()
        statements = []
        event.listen(engine(), "before_cursor_execute", record := lambda *args: statements.append(1))
        outcome = document(desk.visitor.get(f"{desk.path}/history")).xpath("//main//li//a/@href")[0]
        pages = ["", "/publish/activity", "/publish/reviewing", "/undo", "/history", "/grades.csv"]
        for path in ["", "grades/", "grades/reviewers", outcome, *(desk.path + page for page in pages)]:
            assert desk.visitor.get(path).status_code == 200
        event.remove(engine(), "before_cursor_execute", record)
        return len(statements)

    larger = add_course(school, 40)
    small = queries(Desk(launch(course.teacher), essay))
    assert queries(Desk(launch(larger.teacher, larger), peer_assignment(larger, "accumulative"))) <= small
