import pytest
from sqlalchemy import event

from lti_tool.core.database import engine
from sample_lms.school.quizzes import Question, Quiz
from sample_lms.school.records import STUDENT
from sample_lms.synthetic.course import add_course
from sample_lms.synthetic.quizzes import add_quizzes
from support.installation import on_both_databases, run_jobs
from support.practice import mark_for_practice, offered_quizzes, offers, progress, quiz_named, sit
from support.sample_lms import document, text_of


@on_both_databases
def test_a_student_gets_five_problems_grouped_by_quiz_and_sees_no_classmate(teacher, course, student, widget, moodle):
    practice = [quiz for quiz in course.all(Quiz) if quiz.title.startswith("Practice")]
    mark_for_practice(teacher, *practice)
    page = widget(student)

    assert len(set(offers(page))) == 5
    shown = offered_quizzes(page)
    assert len(shown) == len(set(shown))
    links = {quiz.title: f"{moodle.url}/mod/quiz/view.php?id={quiz.module_id}" for quiz in practice}
    assert document(page).xpath("//a[@data-attempt]/@href") == [links[title] for title in shown]
    assert len(document(page).xpath("//ul[@class='offers']/li/p[contains(., '.')]")) == 5
    assert len(progress(page)) == 3
    assert not any(other.name in page.text for other in course.students[1:])


def test_nothing_is_suggested_until_the_teacher_marks_a_quiz(student, widget):
    page = widget(student)
    assert "Your teacher has not opened anything for practice yet" in text_of(page)
    assert offers(page) == []
    assert progress(page)


def test_a_new_student_starts_a_quiz_that_nobody_has_attempted_without_seeing_its_text(teacher, school, course, widget):
    sorting = quiz_named(course, "sorting")
    mark_for_practice(teacher, sorting)
    newcomer = course.enrol(school.add_user("New", "Comer"), STUDENT).user
    page = widget(newcomer)

    assert len(offers(page)) == 5
    assert "Question 1" in text_of(page)
    assert "A good place to start" in text_of(page)
    assert not any(slot[0].text in text_of(page) for slot in sorting.slots)


def test_without_previews_an_unattempted_quiz_is_suggested_whole(teacher, course, student, widget, moodle):
    moodle.capabilities.discard("mod/quiz:preview")
    mark_for_practice(teacher, quiz_named(course, "sorting"))
    assert "The whole quiz" in text_of(widget(student))


def test_a_missed_question_comes_back_with_the_text_that_the_student_saw(teacher, school, course, student, widget):
    sorting = quiz_named(course, "sorting")
    sit(school, sorting, student, right=False, days_ago=3)
    mark_for_practice(teacher, sorting)
    text = text_of(widget(student))
    assert "You missed this last time" in text
    assert sum(slot[0].text in text for slot in sorting.slots) == 5


def test_a_reaction_replaces_the_problem_at_once_and_can_be_undone(teacher, launch, course, student):
    mark_for_practice(teacher, quiz_named(course, "sorting"))
    visitor = launch(student)
    run_jobs()
    before = offers(visitor.get("practice/mine"))

    visitor.post("practice/mine/react", problem=before[0], opinion="not_now")
    at_once = offers(visitor.get("practice/mine"))
    run_jobs()
    for shown in (at_once, offers(visitor.get("practice/mine"))):
        assert len(shown) == 5
        assert before[0] not in shown

    visitor.post("practice/mine/reset")
    run_jobs()
    assert offers(visitor.get("practice/mine")) == before


@pytest.mark.parametrize("takers", [12])
def test_too_easy_and_too_hard_lead_to_different_lists(teacher, launch, course):
    mark_for_practice(teacher, *course.all(Quiz))
    visitor = launch(course.students[1])
    run_jobs()
    first_two, lists = offers(visitor.get("practice/mine"))[:2], []
    for opinion in ("too_easy", "too_hard"):
        for problem in first_two:
            visitor.post("practice/mine/react", problem=problem, opinion=opinion)
        run_jobs()
        lists.append(offers(visitor.get("practice/mine")))
        visitor.post("practice/mine/reset")
        run_jobs()
    assert lists[0] != lists[1]


def test_a_reaction_to_a_problem_that_was_not_offered_is_not_kept(teacher, launch, student, loops):
    mark_for_practice(teacher, loops)
    visitor = launch(student)
    visitor.post("practice/mine/react", problem="made up", opinion="too_easy")
    assert visitor.post("practice/mine/react", problem="made up", opinion="dull").status_code == 400
    assert "Bring back" not in text_of(visitor.get("practice/mine"))


def test_the_widget_takes_as_many_queries_in_a_large_class_and_no_call_to_the_lms(teacher, launch, school, moodle):
    add_course(school, 18, [add_quizzes])
    counts = []
    for course in school.courses:
        owner, visitor = launch(course.teacher), launch(course.students[0])
        run_jobs()
        mark_for_practice(owner, *course.all(Quiz))
        calls, queries = len(moodle.traffic.calls), []
        event.listen(engine(), "before_cursor_execute", lambda *query, seen=queries: seen.append(query))
        assert len(offers(visitor.get("practice/mine"))) == 5
        counts.append(len(queries))
        assert len(moodle.traffic.calls) == calls
    assert counts[0] == counts[1] == 2


def test_when_the_lms_fails_the_list_is_withheld_and_says_so(teacher, launch, student, loops, moodle):
    mark_for_practice(teacher, loops)
    loops.visible = False
    moodle.missing_functions.add("mod_quiz_get_overrides")
    visitor = launch(student)
    assert loops.title not in visitor.get("practice/mine").text
    run_jobs(allow_failure=True)
    page = visitor.get("practice/mine")
    assert loops.title not in page.text
    assert "could not be asked which quizzes are open" in text_of(page)
    assert "mod_quiz_get_overrides" not in page.text
    assert "mod_quiz_get_overrides" in teacher.get("practice/").text

    loops.visible = True
    moodle.missing_functions.clear()
    teacher.post("practice/pull")
    run_jobs()
    assert "this failed" not in teacher.get("practice/").text
    assert offers(visitor.get("practice/mine"))


def test_questions_that_are_drawn_at_random_are_not_named_and_their_quiz_comes_once(
    teacher, school, course, launch, moodle
):
    quiz = quiz_named(course, "sorting")
    for turn, text in enumerate("ABCD"):
        quiz.slots = [[Question(f"Is {text} drawn?", ("yes", "no"))]]
        sit(school, quiz, course.students[turn], right=False, days_ago=9 - turn)
    teacher.post("practice/pull")
    mark_for_practice(teacher, quiz)
    visitor = launch(course.students[0])
    run_jobs()
    page = visitor.get("practice/mine")
    assert [each.strip() for each in document(page).xpath("//ul[@class='offers']//h3/text()") if each.strip()] == [
        "The whole quiz"
    ]
    visitor.post("practice/mine/react", problem=offers(page)[0], opinion="not_now")
    run_jobs()
    assert offers(visitor.get("practice/mine")) == []
