"""Comment triage, as the rest of the tool sees it."""

from lti_tool.comments import jobs
from lti_tool.comments.audience import readings
from lti_tool.comments.storing import before_erasure
from lti_tool.comments.tables import Pull
from lti_tool.comments.views import managing, reading
from lti_tool.comments.views.common import blueprint
from lti_tool.courses import Course, Person
from lti_tool.database import db
from lti_tool.rights import Right
from lti_tool.web.feature import Card, Feature
from lti_tool.words import counted

# Importing a module of views adds its routes to the blueprint.
__all__ = ["FEATURE", "managing", "reading"]


def card(course: Course, viewer: Person) -> Card:
    surveys = readings(viewer)
    if not surveys:
        return Card("No survey yet" if db.get(Pull, course.id) else "Not read yet")
    if pressing := sum(each.counts.pressing for each in surveys):
        headline = f"{counted(pressing, 'urgent answer')} to read"
    elif unsorted := sum(each.counts.unsorted for each in surveys):
        headline = f"{counted(unsorted, 'answer')} not sorted yet"
    else:
        headline = "Nothing urgent was found" if any(each.counts.all for each in surveys) else "No answers yet"
    latest = sorted(surveys, key=lambda each: bool(each.counts.pressing))[-3:]
    return Card(headline, tuple(f"{each.survey.title}: {counted(each.counts.all, 'answer')}" for each in latest))


FEATURE = Feature(
    title="Comments",
    purpose="Survey answers, sorted: what to read first, the themes, and the junk folded away.",
    blueprint=blueprint,
    right=Right.SURVEYS,
    card=card,
    on_launch=jobs.on_launch,
    schedule=jobs.schedule,
    forget=before_erasure,
    refit=jobs.refit,
)
