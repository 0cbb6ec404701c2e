from dataclasses import replace
from io import BytesIO

import pytest
from sqlalchemy import func, select

from engines.questions.records import Kind
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.question_banks.reader import read_bank
from lti_tool.core.question_banks.records import QuizUse
from lti_tool.features.practice.bank.exported import Export
from lti_tool.features.practice.bank.holds import update_holds
from lti_tool.features.practice.bank.importing import store_exports
from lti_tool.features.practice.bank.models import Answer, BankImport, HostedQuestion
from sample_lms.synthetic.course import add_course
from sample_lms.synthetic.question_export import sample_export
from support.installation import on_both_databases, run_jobs
from support.question_bank import answer, decide, gift, hosted, offered, set_categories, upload
from support.sample_lms import document, text_of
from support.undo import undo_of

pytestmark = pytest.mark.usefixtures("no_quizzes")


def test_every_kind_is_read_shown_with_its_key_and_closed(teacher, app):
    page = text_of(upload(teacher, sample_export(), "sample.xml"))
    assert "29 questions read from “sample.xml”" in page
    assert "Essay (1)" in page
    assert "Students will see the right answer" in page
    assert "can't see which pools an exam draws from" in page
    assert offered(teacher) == set()
    assert db.scalar(select(BankImport.file)) is None
    by_kind = dict(db.execute(select(HostedQuestion.kind, HostedQuestion.id)).all())
    assert set(by_kind) == set(Kind)
    for number in by_kind.values():
        assert "Its key and feedback" in text_of(teacher.get(f"practice/bank/questions/{number}"))

    (address,) = set(
        document(teacher.get(f"practice/bank/questions/{hosted('Second look').id}")).xpath("//main//img/@src")
    )
    recurrence = f"practice/bank/questions/{hosted('A recurrence').id}?try=1&part0="
    assert "It earns 100%" in text_of(teacher.get(recurrence + "15"))
    assert "can't be marked" in text_of(teacher.get(recurrence + "many"))
    assert db.scalar(select(Answer)) is None
    without_cookies = app.test_client()
    assert without_cookies.get(address).mimetype == "image/svg+xml"
    assert without_cookies.get(address[:-1] + "é").status_code == 404
    assert without_cookies.get(address.replace("/courses/1/", "/courses/2/")).status_code == 404


def test_a_broken_question_and_a_wrong_file_are_named_and_the_rest_is_imported(teacher):
    good = gift(Stacks={"fine": "Is it?", "<b>keyless</b>": "Which? {~%10%a ~%0%b ~%x%c"})
    teacher.post("practice/bank/imports", files=[(BytesIO(good), "a.gift"), (BytesIO(b"%PDF-1.4"), "notes.pdf")])
    run_jobs()
    page = text_of(teacher.get("practice/bank"))
    assert "notes.pdf was not imported. It is a document" in page
    assert "1 question read from “a.gift”" in page
    assert "1 question could not be read" in page
    assert "keyless" in page


@on_both_databases
def test_a_new_export_keeps_history_and_withholds_what_is_new_changed_or_gone(editor, questions, student):
    answer(editor, student, "two")
    before = hosted("two")
    edited = {"one": questions["one"], "two": "Is a queue really first in, first out?", "four": "Is push quick?"}
    page = text_of(upload(editor, gift(Stacks=edited)))
    assert "New: 1. Changed: 1. As before: 1. No longer in the export, and so withheld: 1." in page
    assert offered(editor) == {"one"}
    assert (hosted("two").id, hosted("two").problem) == (before.id, before.problem)
    assert db.scalars(select(Answer.question_id)).all() == [before.id]
    assert "3 imported questions wait to be confirmed" in text_of(editor.get())

    undo = undo_of(editor, decide(editor, "confirm", "two", "four"))
    assert offered(editor) == {"one", "two", "four"}
    undo()
    assert offered(editor) == {"one"}


def test_the_same_export_again_changes_nothing(editor, questions):
    decide(editor, "exclude", "three")
    assert "New: 0. Changed: 0. As before: 3." in text_of(upload(editor, gift(Stacks=questions)))
    assert offered(editor) == {"one", "two"}


def test_a_changed_key_can_be_taken_back(editor, questions):
    before = hosted("one").fingerprint
    upload(editor, gift(Stacks=questions | {"one": questions["one"] + " {~yes =no}"}))
    page = editor.get(f"practice/bank/questions/{hosted('one').id}")
    assert "Before the import" in text_of(page)
    (form,) = document(page).xpath("//form[contains(@action, '/version')]")
    undo = undo_of(editor, editor.post(form.action, **form.fields))
    assert (hosted("one").fingerprint, offered(editor)) == (before, {"one", "two", "three"})
    undo()
    assert offered(editor) == {"two", "three"}


def test_another_file_for_a_category_replaces_nothing_though_its_names_are_the_same(editor):
    upload(editor, gift(Stacks={"one": "Which end of a deque can grow?"}), "more.txt")
    assert db.scalar(select(func.count()).select_from(HostedQuestion).filter_by(name="one")) == 2
    assert offered(editor) == {"one", "two", "three"}


def test_files_that_come_together_are_one_export(editor, questions):
    editor.post("practice/bank/imports", files=[(BytesIO(gift(Stacks={n: questions[n]})), n) for n in questions])
    run_jobs()
    assert "3 questions read from 3 files" in text_of(editor.get("practice/bank"))
    assert offered(editor) == {"one", "two", "three"}


def test_a_bank_that_would_grow_too_large_is_refused_and_left_as_it_was(editor, monkeypatch):
    monkeypatch.setattr("lti_tool.features.practice.bank.importing.MAX_QUESTIONS", 4)
    assert "4 questions at most" in text_of(upload(editor, gift(More={"five": "Is it?"})))
    assert (db.scalar(select(func.count(HostedQuestion.id))), offered(editor)) == (4, {"one", "two", "three"})


def test_a_question_that_moves_is_not_offered_unasked_in_either_direction(editor, questions):
    secret = {"secret": "Is this on the exam?"}
    upload(editor, gift(Stacks={"one": questions["one"], **secret}, Exam={"two": questions["two"]}))
    upload(editor, gift(Resit={"one": questions["one"]}))
    assert offered(editor) == set()
    decide(editor, "confirm", "two", "secret")
    assert offered(editor) == {"secret"}


def test_a_page_from_before_an_import_confirms_and_opens_nothing(editor, questions):
    (form,) = document(editor.get("practice/bank")).xpath("//form[.//button[@value='open']]")
    upload(editor, gift(Stacks=questions | {"four": "Is push quick?"}))
    stale = {"seen": form.fields["seen"]}
    assert "changed in the meantime" in text_of(set_categories(editor, "open", "Exam", **stale))
    editor.post("practice/bank/questions", decision="confirm", id=hosted("four").id, **stale)
    assert offered(editor) == {"one", "two", "three"}


def test_a_quiz_in_an_export_holds_back_its_questions_until_it_is_opened_even_if_deleted(teacher, questions):
    bank = read_bank(gift(Final={"its own copy": questions["one"] + " {=yes ~no ~maybe}"}, Stacks=questions))
    bank.questions = [replace(each, attempt_keys=()) for each in bank.questions]
    bank.quizzes = [QuizUse("Final", True, (bank.questions[0].fingerprint,))]
    store_exports(teacher.course_id, [Export("file", bank)])
    update_holds(teacher.course_id, quizzes_read=True)
    db.commit()
    set_categories(teacher, "open", "Stacks")
    assert offered(teacher) == {"two", "three"}
    undo = undo_of(teacher, set_categories(teacher, "delete", "Final"))
    assert offered(teacher) == {"two", "three"}
    undo()
    set_categories(teacher, "open", "Final")
    assert offered(teacher) == {"one", "two", "three", "its own copy"}


@pytest.mark.parametrize("teaches_original", [True, False])
def test_a_copied_course_starts_closed_and_only_the_originals_teacher_gets_its_questions(
    editor, school, course, launch, teaches_original
):
    decide(editor, "exclude", "three")
    copy = add_course(school, 12, parts=())
    if teaches_original:
        course.enrol(copy.teacher, course.enrolments[course.teacher.id].role)
    successor = launch(copy.teacher, course=copy)
    db.get(Course, successor.course_id).copied_from = [db.get(Course, editor.course_id).context_id]
    db.commit()
    assert "Copy its questions" in text_of(successor.get("practice/bank"))
    successor.post("practice/bank/copy")
    run_jobs()
    page = text_of(successor.get("practice/bank"))
    assert offered(successor) == set()
    assert ("Only a teacher who can edit the original" in page, "Stacks" in page) == (
        not teaches_original,
        teaches_original,
    )
    if teaches_original:
        set_categories(successor, "open", "Stacks")
        assert offered(successor) == {"one", "two"}
