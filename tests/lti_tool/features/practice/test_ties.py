import pytest

from lti_tool.features.concepts.course_map import MappedConcept
from support.installation import run_jobs
from support.practice import mark_for_practice, progress, sit
from support.sample_lms import document, text_of
from support.undo import undo_of


@pytest.fixture(autouse=True)
def concepts(monkeypatch):
    mapped = [MappedConcept("while loop", (), (), None), MappedConcept("Iteration", (), (), None)]
    monkeypatch.setattr("lti_tool.features.practice.visible_map.for_practice", lambda course: mapped)
    monkeypatch.setattr("engines.practice.ties.guessing._vectors", lambda *arguments: None)


def listed(teacher, query="q=loops"):
    rows = document(teacher.get(f"practice/ties?{query}")).xpath("//tbody/tr")
    return {row.xpath(".//input/@value")[0]: row.xpath(".//a/text()") for row in rows}


def test_a_whole_list_is_corrected_which_students_see_and_a_pull_keeps(teacher, school, loops, student, widget):
    sit(school, loops, student, right=False)
    mark_for_practice(teacher, loops)
    before = listed(teacher)
    reply = teacher.post("practice/ties?q=loops", all="on", concept=" iteration ", action="set")
    assert f"Tied {len(before)} questions to “Iteration” alone." in text_of(reply)
    undo = undo_of(teacher, reply)
    teacher.post("practice/pull")
    run_jobs()
    assert listed(teacher, "show=corrected") == {problem: ["Iteration"] for problem in before}
    assert any("Iteration" in line for line in progress(widget(student)))

    assert "Put back" in undo()
    run_jobs()
    assert listed(teacher) == before
    assert "changed in the meantime" in undo()


def test_concepts_are_added_to_and_removed_from_the_ticked_questions_only(teacher, loops):
    mark_for_practice(teacher, loops)
    first, second, *_ = before = listed(teacher)
    teacher.post("practice/ties", problem=[first, "no such"], concept="<b>mine</b>", action="add")
    teacher.post("practice/ties", problem=[second], action="clear")
    run_jobs()
    assert listed(teacher, "show=corrected") == {first: [*before[first], "<b>mine</b>"], second: []}
    removed = teacher.post("practice/ties", all="on", concept="<B>mine</B>", action="remove")
    assert "Removed “<b>mine</b>” from 1 question." in text_of(removed)
    assert listed(teacher, "show=corrected") == {first: before[first], second: []}
    assert "Tick the questions first" in text_of(teacher.post("practice/ties", concept="x", action="set"))
    assert "Type or choose" in text_of(teacher.post("practice/ties", problem=[first], action="set"))
