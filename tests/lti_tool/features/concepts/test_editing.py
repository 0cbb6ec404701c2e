from itertools import combinations

import numpy as np
import pytest

from engines.concepts.records import Verdict
from lti_tool.core.database import db
from lti_tool.features.concepts import jobs
from lti_tool.features.concepts.models import StoredAnalysis, map_of
from support.concept_maps import act, answer, links, mapped, names, page_text, snapshot, titled, upload
from support.installation import on_both_databases, run_jobs
from support.sample_lms import document


def asked(response):
    page = document(response)
    return tuple(
        page.xpath(f"//*[@aria-label='Question']//*[@name='{name}']/@value")[0] for name in ("prerequisite", "concept")
    )


def test_the_next_question_comes_at_once_and_stays_while_the_map_is_redrawn(teacher):
    seen = [asked(teacher.get("concepts/"))]
    for given in ("yes", "no", "skip", "reverse"):
        teacher.post("concepts/answer", prerequisite=seen[-1][0], concept=seen[-1][1], answer=given)
        seen.append(asked(teacher.get("concepts/")))
        run_jobs()
        assert asked(teacher.get("concepts/")) == seen[-1]
    assert len(set(seen)) == 5
    assert links(teacher, own=True) == {seen[0], seen[3][::-1]}
    assert seen[1] not in links(teacher)


def test_a_withdrawn_answer_restores_the_drafted_link(teacher):
    before = links(teacher)
    pair = min(before)
    answer(teacher, *pair, "no")
    assert pair not in links(teacher)
    act(teacher, "withdraw", prerequisite=pair[0], concept=pair[1])
    assert links(teacher) == before


def test_a_link_that_would_close_a_cycle_is_refused_with_the_cycle(teacher):
    answer(teacher, "variable", "list")
    answer(teacher, "Lists", "sorting")
    assert "sorting → variable → list → sorting" in answer(teacher, "sorting", "variable")
    assert "its own prerequisite" in answer(teacher, "list", "lists")
    assert "no concept “monad”" in answer(teacher, "monad", "list")
    assert links(teacher, own=True) == {("variable", "list"), ("list", "sorting")}


def test_a_drafted_link_gives_way_to_the_teachers_opposite(teacher):
    before, after = min(links(teacher))
    answer(teacher, after, before)
    assert (after, before) in links(teacher) and (before, after) not in links(teacher)


@on_both_databases
def test_edits_survive_a_pull_that_finds_other_concepts(teacher, course, findable):
    answer(teacher, "function", "recursion")
    answer(teacher, "for loop", "list")
    act(teacher, "rename", name="function", new_name="procedure", aliases="functions")
    act(teacher, "merge", name="for loop", into="loop")
    act(teacher, "remove", name="operator")
    act(teacher, "add", name="base case")
    findable.remove("recursion")
    findable.append("slice")
    page = titled(course, "Lists")
    page.html, page.modified = page.html + "<p>More.</p>", 2
    act(teacher, "pull")

    assert {"procedure", "recursion", "base case", "slice"} <= names(teacher)
    assert names(teacher).isdisjoint({"function", "for loop", "operator"})
    assert links(teacher, own=True) == {("procedure", "recursion"), ("loop", "list")}
    assert mapped(teacher)["procedure"].page.title == "Functions"
    assert mapped(teacher)["base case"].page.title == "Recursion"


def test_an_answer_from_a_page_with_the_old_name_reaches_the_renamed_concept(teacher):
    teacher.post("concepts/rename", name="list", new_name="array", aliases="")
    assert "drawn again" in page_text(teacher, "concept", name="list")
    answer(teacher, "list", "sorting")
    assert links(teacher, own=True) == {("array", "sorting")}


def test_a_name_cannot_be_taken_twice(teacher):
    before = names(teacher)
    assert "already has “list”" in act(teacher, "add", name=" LISTS ")
    assert "merge them" in act(teacher, "rename", name="loop", new_name="List", aliases="")
    assert "needs a name" in act(teacher, "add", name=" \x07 ")
    assert "200 characters" in act(teacher, "add", name="x" * 201)
    assert names(teacher) == before


def test_a_merge_keeps_the_later_answer_and_can_be_undone_by_deleting_the_spellings(teacher):
    answer(teacher, "loop", "for loop")
    answer(teacher, "loop", "sorting", "no")
    answer(teacher, "for loop", "sorting")
    act(teacher, "merge", name="for loop", into="loop")
    assert links(teacher, own=True) == {("loop", "sorting")}
    act(teacher, "rename", name="loop", new_name="loop", aliases="loops")
    assert {"loop", "for loop"} <= names(teacher)


def test_neither_a_merge_nor_a_restoration_closes_a_cycle(teacher):
    answer(teacher, "variable", "list")
    answer(teacher, "list", "sorting")
    assert "would close a cycle" in act(teacher, "merge", name="sorting", into="variable")
    act(teacher, "remove", name="list")
    answer(teacher, "sorting", "variable")
    assert "would close a cycle" in act(teacher, "add", name="list")
    act(teacher, "withdraw", prerequisite="sorting", concept="variable")
    act(teacher, "add", name="list")
    assert links(teacher, own=True) == {("variable", "list"), ("list", "sorting")}


def test_a_removed_concepts_name_can_be_given_to_another(teacher):
    answer(teacher, "loop", "list")
    act(teacher, "remove", name="loop")
    act(teacher, "rename", name="for loop", new_name="loop", aliases="")
    assert "loop" in names(teacher) and not links(teacher, own=True)


def test_an_analysis_from_another_version_is_built_again(teacher):
    db.get(StoredAnalysis, teacher.course_id).data = b"old"
    db.commit()
    answer(teacher, "variable", "list")
    assert links(teacher, own=True) == {("variable", "list")}


@pytest.fixture
def answered(teacher, findable):
    """Every pair, by the order of the list."""
    rows = [f"{first},{second},1\n{second},{first},0\n" for first, second in combinations(findable, 2)]
    return lambda: upload(teacher, f"prerequisite,concept,label\n{''.join(rows)}")


def test_hypercprl_is_chosen_once_it_can_train_and_the_methods_are_then_compared(teacher, answered, monkeypatch):
    trainings = []

    def train(analysis, answers, progress):
        trainings.append(len(answers))
        return np.zeros((len(analysis.concepts),) * 2)

    monkeypatch.setattr("engines.concepts.engine._train", train)
    monkeypatch.setattr(
        "engines.concepts.engine.compare", lambda _, answers, __: Verdict(len(answers), 0.9, 0.8, 0.9, 0)
    )
    assert "HyperCPRL needs 40 answers" in act(teacher, "settings", method="hypercprl")
    answered()
    assert "On 132 answers" in page_text(teacher, "settings")
    act(teacher, "settings", method="hypercprl")
    jobs.draw.enqueue(teacher.course_id)
    run_jobs()
    act(teacher, "withdraw", prerequisite="list", concept="variable")
    assert trainings == [132, 131]
    assert map_of(teacher.course_id).method == "hypercprl" and snapshot(teacher).map.edges


def test_a_skip_does_not_undo_a_colleagues_answer(teacher):
    answer(teacher, "variable", "list")
    answer(teacher, "variable", "list", "skip")
    assert links(teacher, own=True) == {("variable", "list")}


def test_a_removed_concept_stays_out_and_keeps_its_links_when_one_of_its_spellings_is_taken(teacher):
    answer(teacher, "loop", "list")
    act(teacher, "remove", name="loop")
    act(teacher, "rename", name="for loop", new_name="for loop", aliases="loops")
    assert "loop" not in names(teacher)
    act(teacher, "add", name="loop")
    assert links(teacher, own=True) == {("loop", "list")}
