from dataclasses import replace

import pytest

from engines.progress import silent
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.features.concepts.course_map import MappedConcept, TeachingPage
from lti_tool.features.concepts.models import map_of
from lti_tool.features.practice import jobs
from lti_tool.lms.material import Audience, Item, MaterialKind
from sample_lms.school.quizzes import Question
from support.installation import run_jobs
from support.player import Player
from support.practice import mark_for_practice, quiz_named, sit
from support.question_bank import gift, set_categories, upload
from support.sample_lms import document, text_of

CHAIN = ("stack frame", "recursion", "memoization")
PAGES = {
    name: TeachingPage(f"Notes {n}", f"https://lms.example.edu/page/{n}", f"Excerpt {n}", True, f"Week {n}", n)
    for n, name in enumerate(CHAIN)
}


@pytest.fixture
def concepts(monkeypatch):
    mapped = [MappedConcept(name, (), CHAIN[:n][-1:], PAGES[name], core=True) for n, name in enumerate(CHAIN)]
    monkeypatch.setattr("lti_tool.features.practice.visible_map.for_practice", lambda course: mapped)
    monkeypatch.setattr("engines.practice.ties.guessing._vectors", lambda *arguments: None)
    return mapped


@pytest.fixture
def listed(monkeypatch):
    items = [Item("", MaterialKind.PAGE, page.title, page.url, Audience.EVERYONE, "", "") for page in PAGES.values()]
    monkeypatch.setattr("lti_tool.lms.moodle.material.MoodleMaterial.items", lambda self: items)
    return items


@pytest.fixture
def quizzes(school, course, student, concepts, listed):
    """One for each concept. The student has passed the first."""
    course.activities = [quiz_named(course, words) for words in ("values", "functions", "loops")]
    for quiz, concept in zip(course.activities, CHAIN, strict=True):
        quiz.slots = [[Question(f"Is claim {n} about {concept} true?", ("yes", "no"))] for n in range(6)]
        quiz.attempts = []
    sit(school, course.activities[0], student, right=True)
    return list(course.activities)


@pytest.fixture
def visit(quizzes, teacher, launch, student):
    mark_for_practice(teacher, *quizzes)
    release(teacher, True)

    def visit(user=student):
        visitor = launch(user)
        run_jobs()
        return visitor

    return visit


def release(teacher, released):
    map_of(teacher.course_id).released = released
    db.commit()


def boxes(visitor):
    return document(visitor.get("practice/mine/map")).xpath("//*[@class='node']/a/@aria-label")


def everything(visitor):
    concepts = (visitor.get("practice/mine/concept", name=name) for name in CHAIN)
    return "".join(page.text for page in (visitor.get("practice/mine/map"), *concepts))


def test_each_student_sees_their_own_progress_and_a_concepts_page_and_practice(visit, quizzes, course):
    visitor = visit()
    assert boxes(visitor) == ["stack frame (strong)", "recursion (ready for you)", "memoization (too early to say)"]
    (ready,) = document(visitor.get("practice/mine/map")).xpath("//*[@aria-labelledby='ready']//li")
    _, read, practise = ready.xpath(".//a/@href")
    assert read == PAGES["recursion"].url and practise.endswith(f"id={quizzes[1].module_id}")
    assert "once you are sure of recursion" in text_of(visitor.get("practice/mine/concept", name="memoization"))
    assert boxes(visit(course.students[1]))[:2] == ["stack frame (ready for you)", "recursion (too early to say)"]


def test_a_map_that_is_withdrawn_goes_at_once(visit, teacher):
    visitor = visit()
    assert "mine/map" in visitor.get("practice/mine").text
    release(teacher, False)
    assert "not showing the concept map" in text_of(visitor.get("practice/mine/map"))
    assert "mine/map" not in everything(visitor) and "Excerpt" not in everything(visitor)


@pytest.mark.parametrize("known_to_the_map", [True, False])
def test_nothing_of_a_closed_page_is_shown(visit, concepts, listed, known_to_the_map):
    visit()
    listed.append(replace(listed[1], title="The page that the notes are attached to"))
    listed[1] = replace(listed[1], audience=Audience.RESTRICTED)
    if known_to_the_map:
        concepts[1] = replace(concepts[1], page=replace(concepts[1].page, is_open=False))
    visitor = visit()
    assert len(boxes(visitor)) == 2
    for secret in ("recursion", "Notes 1", "page/1", "Excerpt 1", "Week 1", "data-from"):
        assert secret not in everything(visitor)


def test_nothing_is_shown_until_the_pages_have_been_checked_again(visit, launch, student):
    visit()
    assert "recursion" not in everything(launch(student))


def test_a_hidden_quiz_gives_neither_progress_nor_a_link(visit, quizzes):
    visit()
    quizzes[0].visible = False
    visitor = visit()
    assert boxes(visitor)[0] == "stack frame (too early to say)"
    assert f"id={quizzes[0].module_id}" not in everything(visitor) and "solved" not in everything(visitor)


def test_a_guess_is_not_drawn(visit, concepts):
    concepts[2] = replace(concepts[2], guesses=("recursion",))
    assert document(visit().get("practice/mine/map")).xpath("//*/@data-to") == ["recursion"]


def test_answers_in_a_category_named_after_a_chapter_colour_the_map(visit, teacher, launch, student):
    upload(teacher, gift(**{"Chapter 2": {f"q{n}": f"Does recursion end in case {n}?" for n in range(4)}}))
    set_categories(teacher, "open", "Chapter 2")
    player = Player(visit())
    assert document(player.visitor.get("practice/mine/map")).xpath("//button[@name='concept'][@value='recursion']")
    player.start(concept="recursion").finish("no")
    assert boxes(player.visitor)[1] == "recursion (needs work)"
    assert boxes(visit())[1] == "recursion (needs work)"


def test_a_concept_leads_into_a_round_whose_feedback_links_its_page_until_that_closes(
    visit, teacher, launch, student, listed
):
    upload(teacher, gift(**{"Stack frames": {"one": "Is it pushed?", "two": "Is it popped?"}}))
    set_categories(teacher, "open", "Stack frames")
    player = Player(launch(student))
    run_jobs()
    (button,) = document(player.visitor.get("practice/mine/concept", name=CHAIN[0])).xpath(
        "//button[. = 'Practise this']"
    )
    assert "Notes 0" not in player.start(**{button.get("name"): button.get("value")}).text
    assert PAGES[CHAIN[0]].url in player.choose("no").page.text
    assert "Notes 0" in player.start().choose("no").text

    del listed[0]
    jobs.refresh(db.get(Course, teacher.course_id), silent)
    db.commit()
    feedback = player.choose("no").text
    assert "Not right." in feedback
    assert "Notes 0" not in feedback
    assert CHAIN[0] not in feedback
