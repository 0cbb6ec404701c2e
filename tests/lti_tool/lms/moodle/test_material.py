import json
from types import SimpleNamespace

import pytest

from lti_tool.lms.material import Audience
from lti_tool.lms.moodle.material import MoodleMaterial
from sample_lms.school.material import ATTACHED, Chapter, File, Label
from sample_lms.synthetic.course import sample_school
from sample_lms.synthetic.material import add_material
from support.concept_maps import titled


@pytest.fixture
def school():
    return sample_school(12, parts=[add_material])


def audiences(lms):
    return {item.title: item.audience for item in lms.material.items()}


def items_in(sections):
    """What the adapter makes of these course contents, on a site where no section is restricted."""
    state = json.dumps(
        {"section": [{"id": each["id"], "visible": True, "hasrestrictions": False} for each in sections]}
    )
    replies = {"core_course_get_contents": sections, "core_courseformat_get_state": state}
    client = SimpleNamespace(id=7, client=SimpleNamespace(site_url="https://moodle.example.edu"))
    client.fetch = lambda calls, relying_on: [replies[call.function] for call in calls]
    return MoodleMaterial(client).items()


def test_recorded_contents_are_read(shared):
    reply = json.loads((shared / "platforms/moodle-replies/core_course_get_contents.json").read_text())
    assert [(item.id, item.title, item.audience, item.file_name) for item in items_in(reply["body"])] == [
        ("110", "Recursion notes", "everyone", ""),
        ("111", "Hidden solutions", "hidden", ""),
        ("112/1", "Loops", "everyone", ""),
        ("112/2", "While loops", "everyone", ""),
        ("112/3", "Draft chapter", "hidden", ""),
        ("113", "Syllabus", "everyone", "syllabus.txt"),
        ("114", "Read the notes before the lab.", "everyone", ""),
    ]


def test_a_subsection_is_read_where_it_stands_and_hidden_with_its_holder():
    def module(number, kind="page", visible=1):
        return {"id": number, "instance": number, "modname": kind, "name": str(number), "visible": visible}

    sections = [
        {"id": 1, "name": "Q &amp; A", "modules": [module(1), module(9, "subsection", visible=0), module(3)]},
        {"id": 2, "name": "Week 2", "modules": [module(4)]},
        {"id": 4, "name": "The exam is on trees", "visible": 0, "modules": [module(5)]},
        {"id": 3, "name": "More", "component": "mod_subsection", "itemid": 9, "modules": [module(2)]},
    ]
    assert [(item.id, item.audience) for item in items_in(sections)][:3] == [
        ("1", "everyone"),
        ("2", "hidden"),
        ("3", "everyone"),
    ]
    assert [item.section for item in items_in(sections)] == ["Q & A"] * 3 + ["Week 2", ""]


def test_only_what_every_student_can_open_now_is_for_everyone(lms, course):
    titled(course, "Variables").restriction = {"op": "&", "c": [{"type": "date", "d": ">=", "t": 1}]}
    titled(course, "Strings").restriction = {"op": "&", "c": [{"type": "date", "d": ">=", "t": 2**40}]}
    titled(course, "Data types").restriction = {"op": "&", "c": [{"type": "group", "id": course.groups[0].id}]}
    course.restricted_sections.add(3)
    found = audiences(lms)
    assert found["Variables"] == found["Lists"] == Audience.EVERYONE
    assert found["Strings"] == found["Data types"] == found["Recursion"] == Audience.RESTRICTED
    assert found["Model answers for the final exam"] == Audience.HIDDEN


@pytest.mark.parametrize("sees_hidden_chapters", [True, False])
def test_a_subchapter_is_hidden_with_its_chapter(lms, course, moodle, sees_hidden_chapters):
    hidden = [Chapter(1, "Draft", "<p>a</p>", hidden=True), Chapter(2, "Q & A", "<p>b</p>", is_subchapter=True)]
    titled(course, "A handbook of functions").chapters[:0] = hidden
    if not sees_hidden_chapters:
        moodle.capabilities.discard("mod/book:viewhiddenchapters")
    found = audiences(lms)
    assert (found["Q & A"], found["Functions"]) == (Audience.HIDDEN, Audience.EVERYONE)
    assert found.get("Draft") == (Audience.HIDDEN if sees_hidden_chapters else None)


def test_a_folder_is_read_in_the_order_of_its_numbers_and_a_file_only_up_to_the_limit(lms, course):
    titled(course, "Divide and conquer").files = [File(f"week {week} é.txt", b"four") for week in (10, 2)]
    first, second = (item for item in lms.material.items() if item.title.startswith("week"))
    assert (first.title, second.title) == ("week 2 é.txt", "week 10 é.txt")
    assert (lms.material.content(first, 4), lms.material.content(first, 3)) == (b"four", None)


@pytest.mark.parametrize("holder", ["Variables", "Functions"])
def test_an_attached_document_follows_its_text_and_is_open_only_while_it_is_linked(lms, course, holder):
    activity = titled(course, "A handbook of functions" if holder == "Functions" else holder)
    text = activity.chapters[0] if holder == "Functions" else activity
    text.files = [File(name, name.encode()) for name in ("a é.md", "answers.md", "data.zip", "plot.png")]
    text.html += f'<a href="{ATTACHED}a%20%C3%A9.md?time=1">Notes</a><a href="{ATTACHED}answers.md"> </a>'
    items = lms.material.items()
    _, linked, unlinked, following = items[[item.title for item in items].index(holder) :][:4]
    assert (linked.title, linked.audience, linked.section) == ("a é.md", Audience.EVERYONE, following.section)
    assert (unlinked.title, unlinked.audience, following.file_name) == ("answers.md", Audience.RESTRICTED, "")
    assert lms.material.content(linked, 100) == "a é.md".encode()
    activity.visible = False
    assert audiences(lms)["a é.md"] == Audience.HIDDEN


def test_text_on_the_course_page_is_read_where_it_stands_with_its_own_files_only(lms, course, school, moodle):
    def label(title, text, **rest):
        return Label(id=school.new_id(), module_id=school.new_id(), title=title, section=1, description=text, **rest)

    others = f"{moodle.url}/webservice/pluginfile.php/1/mod_label/intro/other.md", f"{ATTACHED}%2E%2E/up.md"
    links = "".join(f'<a href="{each}">Notes</a>' for each in (f"{ATTACHED}own.md", *others))
    course.activities[:0] = [
        label("Notes", links, files=[File("own.md", b"Loops")]),
        label("Banner", "<img src=a.png>"),
        label("Draft", "<p>Trees</p>", visible=False),
    ]
    course.summaries = {1: "<p>Names and values</p>", 3: "<p>Calls</p>"}
    course.restricted_sections.add(3)
    items = lms.material.items()
    assert [(item.title, item.kind, item.audience) for item in items[:5]] == [
        (course.sections[1], "text", "everyone"),
        ("Notes", "text", "everyone"),
        ("own.md", "file", "everyone"),
        ("Draft", "text", "hidden"),
        ("Variables", "page", "everyone"),
    ]
    assert [lms.material.content(items[at], 100) for at in (0, 2)] == [b"<p>Names and values</p>", b"Loops"]
    assert audiences(lms)[course.sections[3]] == Audience.RESTRICTED
    course.summaries[1] = "<p>Names</p>"
    assert lms.material.items()[0].version != items[0].version
