from engines.concepts.records import Concept, ConceptMap, Lesson
from lti_tool.core.database import db
from lti_tool.features.concepts.course_map import for_practice
from lti_tool.features.concepts.models import EditedConcept, MapSnapshot, map_of
from support.installation import add_course


def test_a_found_concept_whose_page_has_gone_is_closed_and_the_teachers_own_is_not(installation):
    course, names = add_course(), ("exam trick", "study skills")
    lessons = tuple(Lesson(name, 0, None, None) for name in names)
    map_of(course.id).snapshot = MapSnapshot(tuple(map(Concept, names)), ConceptMap((), lessons, (), ()))
    db.add_all(EditedConcept(course_id=course.id, name=name, added=name == "study skills") for name in names)
    found, own = for_practice(course)
    assert not found.page.is_open
    assert own.page is None
