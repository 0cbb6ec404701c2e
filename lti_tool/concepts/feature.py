"""The concept map, as the rest of the tool sees it."""

from sqlalchemy import func, select

from lti_tool.concepts import jobs
from lti_tool.concepts.tables import Reading, map_of
from lti_tool.concepts.views import edits, exchange, looking, material
from lti_tool.concepts.views.common import blueprint
from lti_tool.courses import Course, Person
from lti_tool.database import db
from lti_tool.rights import Right
from lti_tool.web.feature import Card, Feature
from lti_tool.words import counted

# Importing a module of views adds its routes to the blueprint.
__all__ = ["FEATURE", "edits", "exchange", "looking", "material"]


def card(course: Course, viewer: Person) -> Card:
    stored = map_of(course.id)
    if stored.drawn_at is None:
        return Card("Not drawn yet")
    unread = db.scalar(select(func.count(Reading.problem)).filter_by(course_id=course.id))
    details = [
        stored.used_early and f"{counted(stored.used_early, 'concept is', 'concepts are')} used before being taught",
        unread and f"{counted(unread, 'item')} could not be read",
    ]
    size = f"{counted(stored.concepts, 'concept')}, {counted(stored.links, 'link')}"
    return Card(size if stored.concepts else "No material to map yet", tuple(line for line in details if line))


FEATURE = Feature(
    title="Concept map",
    purpose="What students must know before what, drafted from the course's own pages and files.",
    blueprint=blueprint,
    right=Right.EDIT,
    card=card,
    on_launch=jobs.on_launch,
    schedule=jobs.schedule,
)
