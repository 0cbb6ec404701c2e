"""The concept map, as the rest of the tool sees it."""

from flask import url_for
from sqlalchemy import func, select

from engines.messages import _, ngettext
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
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
        why = _("It is a draft, and a few answers from you improve it.")
        tasks.append(Task(Urgency.LATER, _("Check the concept map"), url_for("concepts.index"), why))
    if stored.used_early:
        text = ngettext(
            "{count} concept is used before being taught",
            "{count} concepts are used before being taught",
            stored.used_early,
        )
        tasks.append(Task(Urgency.LATER, text, url_for("concepts.order")))
    if unread := db.scalar(select(func.count(CourseDocument.problem)).filter_by(course_id=course.id, left_out=False)):
        text = ngettext("{count} item could not be read", "{count} items could not be read", unread)
        url = url_for("concepts.material", only="unread")
        tasks.append(Task(Urgency.LATER, text, url, _("Save in another form, or leave out of the map.")))
    links = ngettext("{count} link", "{count} links", stored.links)
    size = ngettext("{count} concept, {links}", "{count} concepts, {links}", stored.concepts, links=links)
    return Card(size if stored.concepts else _("No material to map yet"), tasks)


FEATURE = Feature(
    title=_("Concept map"),
    purpose=_("What students must know before what, drafted from the course's own pages and files."),
    blueprint=blueprint,
    rights=for_editors.rights,
    card=card,
    on_launch=jobs.on_launch,
    schedule=jobs.schedule,
)
