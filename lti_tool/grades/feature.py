"""Peer grades, as the rest of the tool sees them."""

from lti_tool.courses import Course, Person
from lti_tool.grades import cohorts, jobs
from lti_tool.grades.tables import grading_of
from lti_tool.grades.tallies import tallies_of
from lti_tool.grades.views import marking, publishing, reviewers, reviewing, settings, student
from lti_tool.grades.views.common import blueprint
from lti_tool.rights import Right
from lti_tool.web.feature import Card, Feature
from lti_tool.words import counted

# Importing a module of views adds its routes to the blueprint.
__all__ = ["FEATURE", "marking", "publishing", "reviewers", "reviewing", "settings", "student"]


def card(course: Course, viewer: Person) -> Card:
    grading = grading_of(course.id)
    if grading.pulled_at is None:
        return Card("Not read yet")
    summaries = [each for each in tallies_of(grading, viewer) if not each.activity.details.unscored_note]
    if not summaries:
        return Card("No peer-assessed activity yet")
    ready = [each for each in summaries if each.activity.details.writable and each.submissions and not each.sent]
    waiting = sum(each.waiting for each in summaries)
    if waiting:
        headline = f"{counted(waiting, 'submission')} for you to look at"
    else:
        headline = f"{counted(len(ready), 'activity', 'activities')} ready to publish" if ready else "Up to date"
    lines = (f"{each.activity.details.title}: {each.sent} of {each.submissions} sent" for each in summaries[-3:])
    return Card(headline, tuple(lines))


FEATURE = Feature(
    title="Peer grades",
    student_title="My grades",
    purpose="Peer marks, corrected for each reviewer's habits and put on your scale.",
    blueprint=blueprint,
    right=Right.GRADE,
    card=card,
    on_launch=jobs.on_launch,
    schedule=jobs.schedule,
    forget=cohorts.forget,
    refit=jobs.refit,
)
