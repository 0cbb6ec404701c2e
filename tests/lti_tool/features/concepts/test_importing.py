import csv
from io import BytesIO, StringIO
from itertools import combinations

import pytest

from support.concept_maps import act, answer, confirm, edits, links, names, page_text, preview, upload
from support.installation import on_both_databases, run_jobs
from support.sample_lms import document, text_of
from support.undo import undo_of


def exported(teacher, name="map"):
    return list(csv.DictReader(StringIO(teacher.get(f"concepts/{name}.csv").data.decode("utf-8-sig"))))


def saved(rows):
    text = StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def pairs(rows):
    return {(row["prerequisite"], row["concept"]) for row in rows}


@on_both_databases
def test_an_edited_export_becomes_exactly_the_map_and_one_undo_takes_it_back(teacher):
    wanted = list(combinations([f"step {number}" for number in range(10)], 2))[: 41 - len(links(teacher))]
    upload(teacher, "prerequisite,concept\n" + "".join(f"{before},{after}\n" for before, after in wanted))
    rows, before = exported(teacher), (edits(teacher), links(teacher))
    drafted = [row for row in rows if row["source"] == "draft"]
    own = [row for row in rows if row["source"] == "teacher"]
    edited = [*drafted[2:], *own[1:], {"prerequisite": "Loops", "concept": "step 9"}]
    expected = pairs(edited[:-1]) | {("loop", "step 9")}

    page = preview(teacher, saved(edited))
    assert "1 link added. 3 links removed." in text_of(page)
    assert f"has {len(rows)} links, and will have {len(rows) - 2}." in text_of(page)
    assert (edits(teacher), links(teacher)) == before
    undo = undo_of(teacher, confirm(teacher, page))
    run_jobs()
    assert pairs(exported(teacher)) == expected
    act(teacher, "pull")
    assert links(teacher) == expected and "Must students know" in page_text(teacher, "")
    assert "No change" in text_of(preview(teacher, saved(exported(teacher))))
    undo()
    run_jobs()
    assert (edits(teacher), links(teacher)) == before


@pytest.mark.parametrize("mode", ["add", "replace"])
def test_an_import_reverses_a_link_of_the_teachers_own(teacher, mode):
    answer(teacher, "loop", "list")
    assert "1 link reversed" in upload(teacher, "prerequisite,concept\nlist,loop\n", mode=mode)
    assert links(teacher, own=True) == {("list", "loop")}
    assert (len(links(teacher)) == 1) == (mode == "replace")


def test_new_links_are_drafted_after_a_replacing_import_only_once_the_teacher_asks(teacher):
    act(teacher, "remove", name="for loop")
    upload(teacher, saved(exported(teacher)))
    imported = links(teacher)
    act(teacher, "add", name="for loop")
    assert links(teacher) == imported
    act(teacher, "draft")
    assert links(teacher) > imported


def test_a_name_that_was_replaced_in_the_exported_links_renames_its_concept_unless_the_teacher_says_not(teacher):
    upload(teacher, "prerequisite,concept\nvariable,loop\nloop,for loop\nfor loop,sorting\n", mode="replace")
    text = saved(exported(teacher)).replace("loop", "cycle")
    assert "2 concepts added" in text_of(preview(teacher, text, renames="0"))
    assert "2 concepts renamed." in upload(teacher, text)
    assert links(teacher) == {("variable", "cycle"), ("cycle", "for cycle"), ("for cycle", "sorting")}
    assert "loop" not in names(teacher) and edits(teacher)[0]["cycle"][0] == ["loops", "loop"]

    typed_in = [*exported(teacher)[:-1], {"prerequisite": "for cycle", "concept": "graph"}]
    assert "renamed" not in text_of(preview(teacher, saved(typed_in)))


def test_the_table_of_concepts_renames_respells_removes_and_adds(teacher):
    answer(teacher, "function", "recursion")
    rows, before = {row["concept"]: row for row in exported(teacher, "concepts")}, edits(teacher)
    rows["function"]["new_name"], rows["list"]["concept"] = "procedure", "array"
    rows["loop"]["aliases"], rows["sorting"]["core"], rows["operator"] = "iteration", "0", {"concept": "graph"}
    undo = undo_of(teacher, confirm(teacher, preview(teacher, saved(list(rows.values())))))
    run_jobs()
    after = {row["concept"]: row for row in exported(teacher, "concepts")}
    assert after.keys() ^ rows.keys() == {"function", "procedure", "list", "array", "operator", "graph"}
    assert [after[name]["aliases"] for name in ("loop", "array")] == ["iteration", "lists|list"]
    assert (after["sorting"]["core"], links(teacher, own=True)) == ("0", {("procedure", "recursion")})
    undo()
    assert edits(teacher) == before


def test_a_plain_table_adds_links_noes_and_concepts(teacher):
    drafted = min(links(teacher))
    said = upload(teacher, f"Prerequisite;Concept;Label\r\nRecursion;tree;1\r\n{drafted[0]};{drafted[1]};0\r\n")
    assert "1 link added. 1 link removed. 1 concept added." in said
    assert links(teacher, own=True) == {("recursion", "tree")} and drafted not in links(teacher)
    assert len(links(teacher)) > 1


def test_a_bad_import_changes_nothing(teacher):
    answer(teacher, "variable", "list")
    before = edits(teacher), links(teacher)
    for text, problem in (
        ("prerequisite,concept\nlist,tree\ntree,variable\n", "list → tree"),
        ("prerequisite,concept,label\nlist,tree,1\nlists,tree,0\n", "both yes and no"),
        ("concept,new_name\nlist,loop\n", "merge them"),
    ):
        page = preview(teacher, text)
        assert problem in text_of(page) and not document(page).xpath("//form[contains(@action, 'apply')]")
        assert problem in act(teacher, "import/apply")
    for text in ("from,to\na,b\n", "before,concept\na,b\n"):
        assert "prerequisite" in act(teacher, "import", file=(BytesIO(text.encode()), "map.csv"))
    assert "no rows" in act(teacher, "import", file=(BytesIO(b"prerequisite,concept\n"), "map.csv"))
    assert "Choose a file" in act(teacher, "import")
    assert (edits(teacher), links(teacher)) == before


def test_a_preview_is_only_good_once_and_for_the_map_that_it_showed(teacher):
    page = preview(teacher, "prerequisite,concept\nlist,tree\n", mode="replace")
    answer(teacher, "memoization", "string")
    assert "changed in the meantime" in text_of(confirm(teacher, page))
    act(teacher, "import/cancel")
    assert "cancelled already" in text_of(confirm(teacher, page))
    assert "tree" not in names(teacher)
