import pytest

from lti_tool.lms.material import Audience
from sample_lms.school.material import ATTACHED, File, FileResource, Page
from sample_lms.synthetic.course import sample_school


@pytest.fixture
def school():
    school = sample_school(12, parts=[])
    school.courses[0].activities += [
        Page(id=school.new_id(), module_id=school.new_id(), title="Variables", html="<p>A name for a value</p>"),
        FileResource(
            id=school.new_id(),
            module_id=school.new_id(),
            title="Notes",
            files=[File("notes.md", b"# Loops"), File("plot.png", b"")],
        ),
        Page(id=school.new_id(), module_id=school.new_id(), title="Answers", html="<p>42</p>", visible=False),
    ]
    return school


@pytest.mark.parametrize("most_module_items", [100, 1])
def test_material_comes_in_module_order_knowing_what_is_unpublished(lms, canvas, most_module_items):
    canvas.most_module_items = most_module_items
    material = lms().material
    items = material.items()
    assert [(each.title, each.audience) for each in items] == [
        ("Variables", Audience.EVERYONE),
        ("notes.md", Audience.EVERYONE),
        ("Answers", Audience.HIDDEN),
    ]
    assert len({each.section for each in items}) == 1 and items[0].section
    assert [material.content(each, 100) for each in items[:2]] == [b"<p>A name for a value</p>", b"# Loops"]
    assert [material.content(each, 3) for each in items[:2]] == [None, None]


def test_what_is_assigned_to_some_students_is_not_everyones(lms, canvas):
    canvas.traffic.before("list_module_overrides", lambda call: [{"id": 1}])
    assert Audience.EVERYONE not in {each.audience for each in lms().material.items()}


@pytest.mark.parametrize("refused", ["list_module_overrides", "page_dates"])
def test_a_page_whose_audience_canvas_will_not_tell_is_restricted(lms, canvas, refused):
    canvas.traffic.before(refused, lambda call: ({"status": "unauthorized"}, 403))
    assert lms().material.items()[0].audience == Audience.RESTRICTED


def test_a_linked_file_follows_its_page_and_is_no_more_open_than_either(lms, canvas, school):
    variables, _, answers = school.courses[0].activities[-3:]
    variables.files = [File(name, b"text") for name in ("open.md", "locked.md", "unlinked.md")]
    answers.files = [File("key.md", b"text")]
    variables.html += f'<a href="{ATTACHED}open.md">A</a><a href="{ATTACHED}locked.md">B</a>'
    answers.html += f'<a href="{ATTACHED}key.md">Key</a>'
    locked, unlinked = (canvas.id_of("file", each) for each in variables.files[1:])
    canvas.terms(locked).overrides["locked"] = True
    variables.html += f'<a href="https://other.example.edu/courses/1/files/{unlinked}">Elsewhere</a>'
    items = lms().material.items()
    assert [(each.title, each.audience) for each in items] == [
        ("Variables", "everyone"),
        ("locked.md", "hidden"),
        ("open.md", "everyone"),
        ("notes.md", "everyone"),
        ("Answers", "hidden"),
        ("key.md", "hidden"),
        ("unlinked.md", "restricted"),
    ]
    assert items[2].section == items[0].section
