from datetime import timedelta

from sqlalchemy import func, select, update

from lti_tool.core.database import db, now
from lti_tool.features.practice.bank.models import Answer, Category, HostedQuestion
from lti_tool.features.practice.course_data import CourseData
from lti_tool.features.practice.feature import FEATURE
from lti_tool.features.practice.models import practice_of
from support.installation import on_both_databases, run_jobs
from support.question_bank import answer, gift, offered, set_categories, upload
from support.sample_lms import document, text_of
from support.undo import undo_of


def test_only_an_open_category_is_offered_and_closing_can_be_undone(editor):
    assert offered(editor) == {"one", "two", "three"}
    undo = undo_of(editor, set_categories(editor, "close", "Stacks"))
    assert offered(editor) == set()
    undo()
    assert offered(editor) == {"one", "two", "three"}


def test_opening_all_leaves_the_quizzes_of_an_export_closed(editor):
    db.execute(update(Category).filter_by(name="Exam").values(is_quiz=True))
    db.commit()
    assert "“All” opens no quiz" in text_of(editor.post("practice/bank/categories", action="open", all=2))
    assert offered(editor) == {"one", "two", "three"}
    set_categories(editor, "open", "Exam")
    assert "secret" in offered(editor)


def test_a_list_draws_a_questions_maths_and_escapes_its_text(editor):
    upload(editor, gift(Sums={"sum": r"[plain]Is <b> less than \(\pi\)?"}))
    (link,) = document(editor.get("practice/bank/questions", q="less")).xpath("//tbody//th//a")
    assert (link.text_content(), len(link.xpath(".//math"))) == ("Is <b> less than π?", 1)


def test_a_category_opens_at_the_teachers_local_time_and_the_lists_follow(editor, clock):
    local = (now() + timedelta(hours=1)).strftime("%Y-%m-%dT%H:%M")
    set_categories(editor, "open", "Exam", opens_at=local, minutes_behind=300)
    run_jobs()
    clock.move(hours=5)
    assert "secret" not in offered(editor)
    clock.move(hours=2)
    assert "secret" in offered(editor)
    revision = practice_of(editor.course_id).revision
    FEATURE.schedule()
    FEATURE.schedule()
    db.commit()
    db.remove()
    assert practice_of(editor.course_id).revision == revision + 1


def test_a_time_that_is_no_time_opens_nothing(editor):
    assert "Give the opening as a date" in text_of(set_categories(editor, "open", "Exam", opens_at="soon"))
    assert "secret" not in offered(editor)


def test_all_means_those_that_the_search_found(editor):
    upload(editor, gift(Week1={"a": "Is it a?"}, Week2={"b": "Is it b?"}))
    assert "list has changed" in text_of(editor.post("practice/bank/categories?q=week", action="open", all=1))
    editor.post("practice/bank/categories?q=week", action="open", all=2)
    assert offered(editor) == {"one", "two", "three", "a", "b"}


@on_both_databases
def test_a_deleted_category_can_be_restored_for_a_while_and_is_then_erased(editor, student, clock, monkeypatch):
    monkeypatch.setattr("lti_tool.core.clock.is_trusted", lambda: True)
    answer(editor, student, "one")
    set_categories(editor, "delete", "Stacks", "Exam")
    assert offered(editor) == set()
    assert "“Exam” is restored, and closed." in text_of(set_categories(editor, "restore", "Exam"))
    clock.move(days=13)
    FEATURE.schedule()
    assert db.scalar(select(func.count(Answer.id))) == 1
    clock.move(days=2)
    FEATURE.schedule()
    assert db.scalar(select(func.count(Answer.id))) == 0
    assert db.scalars(select(HostedQuestion.name)).all() == ["secret"]
    assert db.scalars(select(Category.name)).all() == ["Exam"]


def test_open_categories_and_tags_are_concepts_but_not_closed_default_or_file_names(editor, questions):
    upload(editor, gift(Stacks=questions, Exam={"one": questions["one"]}))
    upload(editor, b"// [tag:TE:1:heaps] [tag:Bloom:3] [tag:Hard] [tag:std::heap]\n::h::A tree? {T}", "misc.gift")
    upload(editor, gift(**{"Default for CS101": {"d": "Is it sorted?"}}))
    editor.post("practice/bank/questions", decision="confirm", all=6)
    set_categories(editor, "open", "misc", "Default for CS101")
    problems = CourseData(editor.course_id).course().problems
    assert [each.concepts for each in problems] == [("Stacks",)] * 3 + [("heaps", "std::heap"), ()]
