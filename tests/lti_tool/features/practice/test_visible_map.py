"""With a concept map. It is given ready-made, and questions are tied to it by their words, so no encoder is loaded."""

from dataclasses import replace

import pytest

from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.features.concepts.course_map import MappedConcept, TeachingPage
from lti_tool.features.practice import fit, jobs
from lti_tool.features.practice.pull import QuizPull
from lti_tool.lms.material import Audience, Item, MaterialKind
from sample_lms.school.quizzes import Question
from support.installation import run_jobs
from support.practice import mark_for_practice, offers, progress, quiz_named, sit
from support.sample_lms import document, text_of

FRAMES = TeachingPage("How calls are kept", "https://lms.example.edu/page/1", "", is_open=True)
RECURSION = TeachingPage("Calling yourself", "https://lms.example.edu/page/2", "", is_open=True)


@pytest.fixture
def concepts(monkeypatch):
    mapped = [MappedConcept("stack frame", (), (), FRAMES), MappedConcept("recursion", (), ("stack frame",), RECURSION)]
    monkeypatch.setattr("lti_tool.features.practice.visible_map.for_practice", lambda course: mapped)
    monkeypatch.setattr("engines.practice.ties.guessing._vectors", lambda *arguments: None)
    return mapped


@pytest.fixture
def audiences(monkeypatch):
    audiences = dict.fromkeys((FRAMES, RECURSION), Audience.EVERYONE)
    monkeypatch.setattr(
        "lti_tool.lms.moodle.material.MoodleMaterial.items",
        lambda self: [
            Item("", MaterialKind.PAGE, page.title, page.url, audience, "", "") for page, audience in audiences.items()
        ],
    )
    return audiences


@pytest.fixture
def groundwork(school, course, student, concepts, audiences):
    """A quiz on stack frames, in a course whose first student has failed the one on recursion."""
    frames, recursion = quiz_named(course, "values"), quiz_named(course, "functions")
    course.activities = [frames, recursion]
    for quiz, concept in ((frames, "a stack frame"), (recursion, "recursion")):
        quiz.slots, quiz.attempts = (
            [[Question(f"Is claim {n} about {concept} true?", ("yes", "no"))] for n in range(4)],
            [],
        )
    sit(school, recursion, student, right=False)
    return frames


def pages(response):
    return document(response).xpath("//*[@id='reading']/../ul//a/@href")


def test_a_student_who_fails_a_concept_is_offered_its_prerequisite_and_that_page(groundwork, teacher, student, widget):
    mark_for_practice(teacher, groundwork)
    page = widget(student)
    first = document(page).xpath("//ul[@class='offers']/li")[0]
    assert "You have missed questions on “recursion”, which builds on “stack frame”" in first.text_content()
    assert first.xpath(".//a/@href") == [FRAMES.url]
    assert [line.split(" 0 of 4")[0] for line in progress(page)] == ["recursionNeeds work"]
    assert "Mastery by concept" in text_of(teacher.get("practice/"))


def test_with_no_quiz_open_the_pages_are_suggested(groundwork, student, widget):
    page = widget(student)
    assert offers(page) == []
    assert set(pages(page)) == {FRAMES.url, RECURSION.url}


def test_a_concept_from_a_hidden_page_is_never_named(groundwork, concepts, teacher, student, widget):
    concepts[0] = replace(concepts[0], page=replace(FRAMES, is_open=False))
    mark_for_practice(teacher, groundwork)
    page = widget(student)
    assert offers(page)
    assert pages(page) == [RECURSION.url]
    assert "stack frame" not in page.text


def test_a_page_that_is_hidden_after_the_map_was_drawn_goes_at_the_next_launch(
    groundwork, audiences, launch, course, student
):
    visitor = launch(student)
    run_jobs()
    for audience, expected in ((Audience.HIDDEN, {RECURSION.url}), (Audience.EVERYONE, {FRAMES.url, RECURSION.url})):
        audiences[FRAMES] = audience
        launch(course.students[1])
        run_jobs()
        assert set(pages(visitor.get("practice/mine"))) == expected


def test_a_fit_stores_nothing_if_a_page_is_closed_while_it_runs(
    groundwork, teacher, audiences, launch, student, monkeypatch
):
    visitor, plans = launch(student), fit._student_states
    run_jobs()

    def while_a_page_is_closed(*arguments):
        audiences[FRAMES] = Audience.HIDDEN
        QuizPull(db.get(Course, teacher.course_id))
        return plans(*arguments)

    monkeypatch.setattr(fit, "_student_states", while_a_page_is_closed)
    jobs.refit(teacher.course_id)
    run_jobs()
    assert FRAMES.title not in visitor.get("practice/mine").text
    visitor.post("practice/mine/update")
    run_jobs()
    assert pages(visitor.get("practice/mine")) == [RECURSION.url]


def test_a_course_with_a_map_and_no_quiz_encodes_nothing(concepts, audiences, course, student, widget, monkeypatch):
    course.activities.clear()
    monkeypatch.delattr("engines.practice.ties.guessing._vectors")
    assert "No problem to suggest" in text_of(widget(student))


def test_with_the_concept_map_switched_off_practice_goes_on_and_reads_no_material(
    groundwork, teacher, student, widget, command, monkeypatch
):
    mark_for_practice(teacher, groundwork)
    assert FRAMES.url in widget(student).text
    command("platform", "disable", 1, "concepts")
    with monkeypatch.context() as patch:
        patch.delattr("lti_tool.lms.moodle.material.MoodleMaterial.items")
        page = widget(student)
    assert offers(page)
    assert "lms.example.edu/page" not in page.text
    command("platform", "enable", 1, "concepts")
    assert FRAMES.url in widget(student).text
