import csv
import io

import pytest

from lti_tool.features.practice import jobs
from sample_lms.school.quizzes import Quiz
from sample_lms.school.records import ASSISTANT, GroupMode
from sample_lms.synthetic.course import add_course
from sample_lms.synthetic.question_bank import EXAM, MISKEYED
from support.installation import run_jobs
from support.practice import mark_for_practice, offered_quizzes, offers, progress, quiz_named, sit
from support.sample_lms import document, text_of


def student_links(visitor, **query):
    page = document(visitor.get("practice/students", **query))
    return {link.text: link.get("href") for link in page.xpath("//tbody//th/a")}


@pytest.mark.parametrize(("class_size", "takers"), [(60, 60)])
def test_the_overview_finds_the_wrong_key_and_the_stuck_student(launch, school, course, loops):
    struggler = course.students[5]
    for quiz in course.all(Quiz):
        quiz.attempts = [each for each in quiz.attempts if each.user_id != struggler.id]
    sit(school, loops, struggler, right=False)
    teacher = launch(course.teacher)
    run_jobs()
    page = document(teacher.get("practice/"))

    assert MISKEYED.text in page.get_element_by_id("odd").xpath("../..")[0].text_content()
    assert struggler.name in student_links(teacher, show="stuck")
    assert struggler.name in student_links(teacher, topic=loops.title)
    shares = [int(cell.rstrip("%")) for cell in page.xpath("//td[@data-label='Mastery']/strong/text()")]
    assert shares == sorted(shares)
    assert len(shares) == 3
    assert len(student_links(teacher)) == 50


def test_the_teacher_is_told_how_many_students_have_no_problem(teacher, course, loops):
    assert "Choose the quizzes" in teacher.get().text
    loops.restriction = {"op": "&", "c": [{"type": "group", "id": course.groups[0].id}]}
    mark_for_practice(teacher, loops)
    assert "6 of 12 students with problems to try" in teacher.get().text
    assert set(student_links(teacher, show="unserved")) == {each.name for each in course.students[1::2]}
    mark_for_practice(teacher, *course.all(Quiz))
    assert "no problem to try" not in teacher.get().text


def test_the_teacher_sees_a_students_widget_without_its_buttons(teacher, student, loops, widget):
    mark_for_practice(teacher, loops)
    theirs, seen = widget(student), teacher.get(student_links(teacher)[student.name])
    assert (offered_quizzes(seen), progress(seen)) == (offered_quizzes(theirs), progress(theirs))
    assert offers(theirs) != offers(seen) == []
    assert document(seen).xpath("//h1/bdi/text()") == [student.name]


@pytest.mark.parametrize("takers", [12])
def test_an_assistant_sees_only_their_group_and_changes_nothing(launch, school, course, loops):
    loops.group_mode = GroupMode.SEPARATE
    teacher, assistant = launch(course.teacher), launch(course.assistant)
    stranger = launch(add_course(school, 12, []).teacher)
    run_jobs()
    own = {each.name for each in course.students[::2]}
    assert set(student_links(assistant)) == own
    assert {
        row["student"]
        for row in csv.DictReader(io.StringIO(assistant.get("practice/mastery.csv").data.decode("utf-8-sig")))
    } == own
    address = student_links(teacher)[course.students[1].name]
    assert assistant.get(address).status_code == 404
    assert teacher.get(f"practice/students/{2**64}").status_code == 404
    assert stranger.get(f"practice/students/{address.rpartition('/')[2]}").status_code == 404
    assert MISKEYED.text in text_of(teacher.get("practice/questions"))
    assert MISKEYED.text not in text_of(assistant.get("practice/questions"))
    for path in ("quizzes", "settings", "uploads"):
        assert assistant.post(f"practice/{path}").status_code == 403


def test_a_hidden_quiz_is_kept_from_staff_who_cannot_see_it(launch, course, exam, moodle):
    exam.visible = False
    moodle.role_capabilities[ASSISTANT].discard("moodle/course:viewhiddenactivities")
    teacher, assistant = launch(course.teacher), launch(course.assistant)
    run_jobs()
    assert EXAM[0].text in text_of(teacher.get("practice/questions", q="final"))
    for path in ("", "questions", "quizzes", "students"):
        assert exam.title not in assistant.get(f"practice/{path}").text


@pytest.mark.parametrize("takers", [12])
def test_the_target_changes_the_lists_and_bad_settings_are_refused(teacher, course, widget):
    mark_for_practice(teacher, *course.all(Quiz))
    lists = []
    for target in (30, 95):
        teacher.post("practice/settings", method="auto", target=target)
        lists.append(offers(widget(course.students[1])))
    assert lists[0] != lists[1]
    assert "from 30 to 95" in teacher.post("practice/settings", method="auto", target=5).text
    assert "Choose one" in teacher.post("practice/settings", method="best", target=70).text
    assert document(teacher.get("practice/settings")).get_element_by_id("target").value == "95"


@pytest.mark.parametrize("takers", [12])
def test_lgcnr_can_be_chosen_and_compared(teacher, course, student, widget, monkeypatch):
    monkeypatch.setattr("engines.practice.lgcnr._FACTOR_STEPS", 2)
    monkeypatch.setattr("engines.practice.lgcnr._NETWORK_STEPS", 2)
    mark_for_practice(teacher, quiz_named(course, "sorting"))
    teacher.post("practice/settings", method="lgcnr", target=70)
    monkeypatch.setattr("engines.practice.comparison.ANSWERS_TO_COMPARE", 100)
    jobs.compare.enqueue(teacher.course_id)
    assert len(offers(widget(student))) == 5
    assert "for LGCNR" in text_of(teacher.get("practice/settings"))


def test_a_course_without_quizzes_says_so(launch, course, student, widget):
    course.activities.clear()
    teacher = launch(course.teacher)
    assert "No problem to suggest" in text_of(widget(student))
    assert "No quiz yet" in text_of(teacher.get("practice/"))
    assert "need" in teacher.post("practice/settings", method="lgcnr", target=70).text


def test_a_quiz_that_bars_the_viewer_takes_the_students_progress_with_it(with_plugin, launch, course, loops):
    with_plugin.prohibited.add((loops.module_id, course.assistant.id, "mod/quiz:viewreports"))
    teacher, assistant = launch(course.teacher), launch(course.assistant)
    run_jobs()
    links = student_links(teacher)
    assert loops.title in teacher.get("practice/quizzes").text
    assert loops.title not in assistant.get("practice/quizzes").text + assistant.get("practice/").text
    assert {assistant.get(link).status_code for link in links.values()} == {404}
    assert "keeps one quiz's results from you" in text_of(assistant.get("practice/students"))
