"""The concept map, as the rest of the tool sees it."""

from flask import url_for
from sqlalchemy import func, select

from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.wording import counted
from lti_tool.features.concepts import jobs
from lti_tool.features.concepts.models import CourseDocument, StoredAnswer, map_of
from lti_tool.features.concepts.views import browse, edits, import_export, material, review, settings
from lti_tool.features.concepts.views.common import blueprint, for_editors
from lti_tool.web.feature import Card, Feature, Task, Urgency

# Importing a module of views adds its routes to the blueprint.
__all__ = ["FEATURE", "browse", "edits", "import_export", "material", "review", "settings"]


def card(course: Course, viewer: Person) -> Card | None:
    stored = map_of(course.id)
    if stored.drawn_at is None:
        return None
    tasks = []
    if stored.links and not db.scalar(select(StoredAnswer.course_id).filter_by(course_id=course.id).limit(1)):
        why = "It is a draft, and a few answers from you improve it."
        tasks.append(Task(Urgency.LATER, "Check the concept map", url_for("concepts.index"), why))
    if stored.used_early:
        text = f"{counted(stored.used_early, 'concept is', 'concepts are')} used before being taught"
        tasks.append(Task(Urgency.LATER, text, url_for("concepts.order")))
    if unread := db.scalar(select(func.count(CourseDocument.problem)).filter_by(course_id=course.id, left_out=False)):
        text = f"{counted(unread, 'item')} could not be read"
        url = url_for("concepts.material", only="unread")
        tasks.append(Task(Urgency.LATER, text, url, "Save in another form, or leave out of the map."))
    size = f"{counted(stored.concepts, 'concept')}, {counted(stored.links, 'link')}"
    return Card(size if stored.concepts else "No material to map yet", tasks)


FEATURE = Feature(
    title="Concept map",
    purpose="What students must know before what, drafted from the course's own pages and files.",
    blueprint=blueprint,
    rights=for_editors.rights,
    card=card,
    on_launch=jobs.on_launch,
    schedule=jobs.schedule,
)
