import time

import pytest

from lti_tool.core.database import db
from lti_tool.core.question_banks.reader import read_bank
from lti_tool.features.practice.bank.exported import Export
from lti_tool.features.practice.bank.importing import store_exports
from lti_tool.features.practice.bank.quiz_matching import Identity, possible_copies, same_questions, wording_of
from lti_tool.features.practice.course_data import CourseData
from sample_lms.school.quizzes import Question
from sample_lms.synthetic.question_export import from_quiz, moodle_xml
from support.installation import run_jobs
from support.practice import mark_for_practice, sit
from support.question_bank import decide, gift, hosted, offered, set_categories, upload
from support.sample_lms import document, text_of
from support.undo import undo_of

FREE = Question("Free", ("yes", "no"))


@pytest.fixture
def quiz(course, loops, exam):
    """A quiz of two questions, and the exam."""
    course.activities, loops.slots = [loops, exam], [[Question(text, ("yes", "no"))] for text in ("First", "Second")]
    return loops


@pytest.fixture
def export(quiz):
    return moodle_xml({"Loops": map(from_quiz, [FREE, *(slot[0] for slot in quiz.slots)])})


@pytest.fixture
def editor(export, teacher):
    upload(teacher, export)
    set_categories(teacher, "open", "Loops")
    run_jobs()
    return teacher


def test_a_question_in_a_quiz_is_held_back_until_that_is_for_practice(editor, quiz):
    assert offered(editor) == {"Free"}
    assert "2 questions are held back" in text_of(editor.get())
    assert f"not for practice: “{quiz.title}”" in text_of(editor.get("practice/bank/questions", show="held"))
    assert "their questions are not held back: “Final exam”." in text_of(editor.get("practice/bank"))
    mark_for_practice(editor, quiz)
    assert offered(editor) == {"Free", "First", "Second"}
    assert "held back" not in text_of(editor.get())
    editor.post("practice/quizzes", listed=[1, 2])
    assert offered(editor) == {"Free"}


def test_nothing_is_offered_before_the_quizzes_have_been_read(export, teacher):
    store_exports(teacher.course_id, [Export("file", read_bank(export))])
    db.commit()
    set_categories(teacher, "open", "Loops")
    assert offered(teacher) == set()
    assert "Waiting for the quizzes to be read: 3" in text_of(teacher.get("practice/bank"))


def test_a_hidden_future_exam_holds_back_even_what_the_teacher_offered_in_spite_of_another_quiz(
    editor, quiz, exam, launch, student
):
    undo = undo_of(editor, decide(editor, "release", "First"))
    assert offered(editor) == {"Free", "First"}
    undo()
    assert offered(editor) == {"Free"}
    decide(editor, "release", "First", "Second")
    exam.slots, exam.password, exam.visible, exam.opens = [[FREE], quiz.slots[0]], "", False, int(time.time()) + 9999
    launch(student)
    run_jobs()
    assert offered(editor) == {"Second"}


def test_a_category_inside_a_quiz_is_held_back_though_the_quiz_has_a_password(editor, exam):
    upload(editor, gift(**{f"Default for {exam.title}/Part A": {"locked": "Is it secret?"}}))
    set_categories(editor, "open", "Part A")
    assert offered(editor) == {"Free"}
    assert f"not for practice: “{exam.title}”" in text_of(editor.get("practice/bank/questions", show="held"))


def test_a_question_added_to_a_quiz_is_held_back_from_the_next_launch(editor, quiz, launch, student):
    quiz.slots.append([FREE])
    launch(student)
    run_jobs()
    assert offered(editor) == set()


def test_the_teacher_is_alerted_whenever_a_quiz_with_a_password_gains_a_question(editor, exam, launch, student):
    def alerted():
        return "Check that no exam question is on offer" in text_of(editor.get())

    assert alerted()
    (unseen,) = set(document(editor.get("practice/bank")).xpath("//input[@name='unseen']/@value"))
    set_categories(editor, "open", "Loops", unseen=unseen)
    assert not alerted()
    exam.slots.append([FREE])
    launch(student)
    run_jobs()
    assert alerted()
    assert "may be practising the questions of these quizzes: “Final exam”" in text_of(editor.get("practice/bank"))
    editor.post("practice/bank/unseen", unseen=unseen)
    assert not alerted()


def test_past_results_count_for_the_same_question_only_once_released(editor, quiz, school, student):
    mark_for_practice(editor, quiz)
    sit(school, quiz, student, right=True, days_ago=1)

    def tried():
        editor.post("practice/pull")
        run_jobs()
        course = CourseData(editor.course_id).course()
        assert len(course.problems) == 3
        return {course.problems[each].id for each in course.tries.problem}

    assert tried() == {hosted("First").problem, hosted("Second").problem}
    quiz.marks_while_open = False
    assert tried() == set()


def identity(problem, text, *keys):
    return Identity(problem, list(keys), [], wording_of(text))


def test_an_export_without_keys_goes_by_wording_and_a_doubt_holds_back_but_counts_no_result():
    bank = [identity("a", "What is 2 + 2?"), identity("b", "Which is true?"), identity("c", "Which is true?")]
    quiz = {"bank-1": "What is 2+2?\n", "bank-2": "Which is true?", "bank-3": "What is 2 - 2?"}
    assert same_questions(bank, quiz) == {"bank-1": "a"}
    assert possible_copies(bank, quiz) == {"a": {"bank-1"}, "b": {"bank-2"}, "c": {"bank-2"}}


def test_keys_tell_apart_questions_that_share_a_stem():
    bank = [identity("b", "Which is true?", "k1"), identity("c", "Which is true?", "k2"), identity("d", "Why?", "k3")]
    quiz = {"k1": "Which is true?", "other choices": "Why?"}
    assert same_questions(bank, quiz) == {"k1": "b"}
    assert possible_copies(bank, quiz) == {"b": {"k1"}, "c": set(), "d": {"other choices"}}
