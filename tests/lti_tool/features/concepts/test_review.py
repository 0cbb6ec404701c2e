import pytest

from support.concept_maps import act, answer, edits, links, names, page_text, snapshot, upload
from support.installation import on_both_databases, run_jobs
from support.sample_lms import document, text_of
from support.undo import undo_of


def shown(teacher):
    return set(document(teacher.get("concepts/")).xpath("//*/@data-name"))


def review(teacher, changes):
    (form,) = document(teacher.get("concepts/review")).xpath("//form[contains(@action, 'review')]")
    return teacher.post(form.action, **dict(form.fields) | changes)


@on_both_databases
def test_one_pass_keeps_removes_and_merges_and_is_undone_whole(teacher):
    answer(teacher, "for loop", "sorting")
    before, everything = edits(teacher), shown(teacher)
    assert "Start here" in page_text(teacher, "")
    changes = {"choice:operator": "remove", "choice:string": "detail", "choice:for loop": "merge"}
    changes |= {"into:for loop": "Loops", "choice:loop": "merge", "into:loop": "recursion"}
    undo = undo_of(teacher, review(teacher, changes))
    run_jobs()
    assert everything - shown(teacher) == {"operator", "string", "for loop", "loop"}
    assert "string" in names(teacher) and links(teacher, own=True) == {("recursion", "sorting")}
    assert "Start here" not in page_text(teacher, "")
    undo()
    run_jobs()
    assert (edits(teacher), shown(teacher)) == (before, everything)


@pytest.mark.parametrize(("into", "problem"), [("", "Say which"), ("monad", "no concept"), ("list", "are removing")])
def test_a_pass_with_a_fault_changes_nothing(teacher, into, problem):
    assert problem in text_of(review(teacher, {"choice:list": "remove", "choice:loop": "merge", "into:loop": into}))
    assert edits(teacher) == ({}, [])


def test_an_arrow_through_a_detail_opens_its_links_and_each_can_be_reversed(teacher):
    upload(teacher, "prerequisite,concept\nvariable,loop\nloop,sorting\n", mode="replace")
    act(teacher, "core", name="loop", core=0)
    (arrow,) = document(teacher.get("concepts/")).find_class("edge")
    assert (arrow.get("data-from"), arrow.get("data-to")) == ("variable", "sorting")
    assert "loop" in document(teacher.get("concepts/concept", name="sorting")).xpath("//*/@data-name")
    address = arrow.xpath("a/@href")[0]
    _, second = document(teacher.get(address)).xpath("//ul[@class='links']//form")
    teacher.post(second.action, **dict(second.fields), answer="turn")
    run_jobs()
    assert links(teacher) == {("variable", "loop"), ("sorting", "loop")}
    assert "no longer in the map" in text_of(teacher.get(address))


def test_questions_on_core_concepts_come_first(teacher):
    def asked():
        fields = document(teacher.get("concepts/")).xpath("//*[@aria-label='Question']/form")[0].fields
        return fields["prerequisite"], fields["concept"]

    current = asked()
    last = snapshot(teacher).map.questions[-1]
    core = {last.prerequisite, last.concept}
    review(teacher, {f"choice:{name}": "detail" for name in names(teacher) - core})
    run_jobs()
    assert asked() == current, "the question on the screen stays"
    answer(teacher, *current, "skip")
    assert {*asked()} == core
