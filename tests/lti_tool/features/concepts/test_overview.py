from lti_tool.features.concepts.course_map import TeachingPage
from lti_tool.features.concepts.overview import Arrow, arrows_between, grouped


def test_a_path_through_hidden_concepts_is_an_arrow_unless_other_arrows_imply_it():
    needs = {"x": ["a"], "y": ["x"], "b": ["y"], "c": ["b", "x"], "d": ["c", "a"]}
    assert set(arrows_between("abcd", needs)) == {
        Arrow("a", "b", ("x", "y")),
        Arrow("b", "c"),
        Arrow("c", "d"),
        Arrow("a", "d"),
    }


def test_concepts_are_grouped_by_section_or_failing_that_by_document():
    def groups(*sections):
        pages = [TeachingPage(f"Page {n}", "", "", True, section, -n) for n, section in enumerate(sections)]
        found = grouped({"own": None, **dict(zip("abc", pages, strict=False))})
        return [(group.title, "".join(group.names)) for group in found]

    assert groups("Week 2", "Week 1", "Week 1") == [("Week 1", "cb"), ("Week 2", "a"), ("Other concepts", "own")]
    assert groups("", "") == groups("All", "All") == [("Page 1", "b"), ("Page 0", "a"), ("Other concepts", "own")]
    assert groups("All") == [("", "owna")]
