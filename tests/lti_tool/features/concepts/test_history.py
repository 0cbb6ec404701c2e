import pytest
from sqlalchemy import select, update

from lti_tool.core.database import db, now
from lti_tool.features.concepts import history, jobs
from lti_tool.features.concepts.models import MapChange
from support.concept_maps import act, answer, confirm, edits, links, names, page_text, preview
from support.installation import on_both_databases, run_jobs
from support.sample_lms import document
from support.undo import undo_of


@pytest.fixture
def edit(teacher):
    def edit(path, **fields):
        if path == "import":
            return undo_of(teacher, confirm(teacher, preview(teacher, **fields)))
        return undo_of(teacher, teacher.post(f"concepts/{path}", **fields))

    return edit


@on_both_databases
def test_every_edit_is_undone_whole(teacher, edit):
    # The merge drops the answer between the two, and the earlier of the two that it puts on one pair.
    answer(teacher, "loop", "for loop")
    answer(teacher, "variable", "for loop", "no")
    answer(teacher, "variable", "loop")
    answer(teacher, "for loop", "sorting")
    act(teacher, "remove", name="string")
    drawn = names(teacher), links(teacher)
    table = "prerequisite,concept,label\nvariable,loop,0\nlist,graph,1\n"
    steps = []
    for path, fields in (
        ("merge", {"name": "for loop", "into": "loop"}),
        ("merge", {"name": "merge sort", "into": "memoization"}),
        ("rename", {"name": "operator", "new_name": "string", "aliases": "op"}),
        ("import", {"text": table}),
        ("answer", {"prerequisite": "loop", "concept": "sorting", "answer": "no"}),
        ("withdraw", {"prerequisite": "list", "concept": "graph"}),
        ("remove", {"name": "recursion"}),
        ("add", {"name": "stack"}),
        ("core", {"name": "sorting", "core": 0}),
    ):
        steps.append((edits(teacher), edit(path, **fields)))
    run_jobs()
    for before, undo in reversed(steps):
        assert edits(teacher) != before
        assert "Undone: " in undo()
        assert edits(teacher) == before
    run_jobs()
    assert (names(teacher), links(teacher)) == drawn


def test_an_undone_answer_is_asked_again_and_only_undone_once(teacher, edit):
    def question():
        fields = document(teacher.get("concepts/")).xpath("//*[@aria-label='Question']/form")[0].fields
        return {name: fields[name] for name in ("prerequisite", "concept")}

    first = question()
    undo = edit("answer", **first, answer="reverse")
    run_jobs()
    assert question() != first
    undo()
    assert question() == first
    run_jobs()
    assert (question(), edits(teacher)) == (first, ({}, []))
    edit("add", name="stack")
    assert "Undone" not in undo()
    assert "stack" in edits(teacher)[0]


def test_an_undo_never_overwrites_a_later_edit(teacher, edit):
    def link(before, after, given="yes"):
        return "answer", {"prerequisite": before, "concept": after, "answer": given}

    answer(teacher, "sorting", "merge sort")
    for first, later in (
        (link("variable", "loop"), link("variable", "loop", "no")),
        (("add", {"name": "stack"}), link("stack", "recursion")),
        (("merge", {"name": "for loop", "into": "loop"}), ("rename", {"name": "loop", "new_name": "iteration"})),
        (("rename", {"name": "list", "new_name": "list"}), ("add", {"name": "lists"})),
        (link("sorting", "merge sort", "no"), link("merge sort", "sorting")),
    ):
        undo = edit(first[0], **first[1])
        edit(later[0], **later[1])
        before = edits(teacher)
        assert "cannot be undone" in undo()
        assert edits(teacher) == before


def test_a_merge_is_undone_from_the_list_of_changes_and_later_answers_stay(teacher):
    act(teacher, "merge", name="for loop", into="loop")
    answer(teacher, "loop", "sorting")
    (form,) = document(teacher.get("concepts/changes")).xpath("//tr[contains(., 'is now a spelling')]//form")
    teacher.post(form.action, **dict(form.fields))
    run_jobs()
    assert ("for loop" in names(teacher), links(teacher, own=True)) == (True, {("loop", "sorting")})
    assert edits(teacher)[0]["loop"] == (["loops"], False, False, None)

    db.execute(update(MapChange).values(made_at=now() - history.KEPT_FOR))
    jobs.schedule()
    db.commit()
    assert db.scalar(select(MapChange)) is None
    assert "Nothing has been changed" in page_text(teacher, "changes")


def test_spellings_from_an_earlier_page_do_not_replace_a_colleagues(teacher):
    (form,) = document(teacher.get("concepts/concept", name="loop")).xpath("//form[contains(@action, 'rename')]")
    assert "Saved" in act(teacher, "rename", **dict(form.fields, aliases="cycle"))
    assert "changed in the meantime" in act(teacher, "rename", **dict(form.fields, aliases="repeat"))
    assert edits(teacher)[0]["loop"][0] == ["cycle"]
