import pytest
from sqlalchemy import func, select

from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.features.practice import jobs
from lti_tool.features.practice.bank.excerpts import text_with_maths
from lti_tool.features.practice.bank.models import Answer, Category, QuestionReport
from lti_tool.features.practice.bank.records import Complaint
from lti_tool.features.practice.bank.reports import report_question
from lti_tool.features.practice.feature import FEATURE
from lti_tool.features.practice.widget_content import excerpt
from lti_tool.jobs.models import Job, State
from lti_tool.privacy import people
from support.installation import on_both_databases, run_jobs
from support.question_bank import answer, hosted, person_id
from support.sample_lms import document, text_of


@pytest.fixture
def practised(editor, course, clock):
    """Students alternate between two groups. The first is stuck on a question that the next three also missed."""
    run_jobs()
    for user in [course.students[0]] * 5 + course.students[:4]:
        answer(editor, user, "one", "<i>no</i>")
    answer(editor, course.students[1], "two", "yes", 1)
    assert db.scalar(select(func.count(Job.id)).filter_by(state=State.QUEUED)) == 0
    clock.move(minutes=6)
    FEATURE.schedule()
    run_jobs()


@on_both_databases
def test_the_teacher_sees_who_practised_what_the_common_mistake_and_where_a_student_is_stuck(
    practised, editor, course, questions, moodle
):
    stuck, second = course.students[:2]
    overview = editor.get("practice/")
    (card,) = document(overview).xpath("//section[@aria-labelledby='stuck']")
    assert stuck.name in card.text_content()
    assert questions["one"] in card.text_content()
    assert f"{moodle.url}/message/index.php?id={stuck.id}" in card.xpath(".//a/@href")
    assert "4 have practised here" in text_of(overview)
    assert "“<i>no</i>” 4 of 4 students" in text_of(overview)
    assert "“<i>no</i>” 4 of 4 students" in text_of(editor.get("practice/mistakes"))

    stacks = db.scalar(select(Category.id).filter_by(name="Stacks"))
    listed = editor.get("practice/students", category=stacks)
    assert len(document(listed).xpath("//tbody/tr")) == 4
    assert "2 answers, 1 right" in text_of(listed)
    assert second.name not in text_of(editor.get("practice/students", show="unpractised"))
    assert questions["two"] in text_of(editor.get(f"practice/students/{person_id(editor, second)}"))


def test_an_assistant_sees_their_own_group_and_no_key_or_question_that_students_do_not(
    practised, editor, course, launch
):
    outsider, question, secret = course.students[1], hosted("one"), hosted("secret")
    report_question(person_id(editor, outsider), question.id, Complaint.UNCLEAR, "Private remark")
    db.commit()
    assistant = launch(course.assistant)
    assert "2 of 2 students" in text_of(assistant.get("practice/mistakes"))
    page = text_of(assistant.get(f"practice/bank/questions/{question.id}"))
    assert course.students[0].name in page
    assert not any(each in page for each in (outsider.name, "Private remark", "of 4 students", "Exclude"))
    assert assistant.get(f"practice/bank/questions/{secret.id}").status_code == 404
    assert [assistant.get(f"practice/{each}").status_code for each in ("bank", "bank/questions")] == [403, 403]


def test_answers_and_reports_are_exported_and_erased(practised, editor, student):
    report_question(person_id(editor, student), hosted("one").id, Complaint.UNCLEAR, "Which stack?")
    platform = db.get(Course, editor.course_id).platform
    ((_, tables),) = (each.values() for each in people.export(platform, str(student.id)))
    assert [each["response"] for each in tables["practice_answers"]] == ["<i>no</i>"] * 6
    assert [each["comment"] for each in tables["practice_reports"]] == ["Which stack?"]
    people.erase(platform, str(student.id), [FEATURE])
    run_jobs()
    assert (db.scalar(select(func.count(Answer.id))), db.scalar(select(QuestionReport))) == (4, None)
    assert "3 of 3 students" in text_of(editor.get("practice/mistakes"))


@pytest.mark.parametrize("questions", [{"one": r"Solve \\(x^2 \= 4\\) {=\\(\\pm 2\\) ~\\(\\sqrt 2\\) ~none}"}])
def test_formulas_are_drawn_wherever_a_question_or_a_response_is_listed(editor, course):
    for user in course.students[:2]:
        answer(editor, user, "one", r"\sqrt 2")
    jobs.refit(editor.course_id)
    run_jobs()
    student, question = person_id(editor, course.students[0]), hosted("one").id
    for path in ("", "mistakes", "ties", f"students/{student}", f"bank/questions/{question}"):
        page = editor.get(f"practice/{path}")
        drawn = set(document(page).xpath("//span[contains(@class, 'excerpt')]/math/@alttext"))
        assert (r"\sqrt 2" in drawn or path == "ties") and ("x^2 = 4" in drawn or "bank" in path), path
        assert "\\" not in text_of(page) and "^" not in text_of(page), path


def test_a_quiz_questions_tex_is_drawn_and_never_cut_in_half():
    assert "<msup>" in (drawn := text_with_maths(r"Is <b> \(x^2\)?")) and "&lt;b&gt;" in drawn
    assert text_with_maths(r"Is \(\nonsense\) <b>?") == r"Is \(\nonsense\) &lt;b&gt;?"
    assert excerpt("word " * 30 + r"\(a + b + c + d + e\) and so on") == "word " * 30 + "…"
