"""Peer grades, as the rest of the tool sees them."""

from collections.abc import Iterator

from flask import url_for

from engines.messages import _, ngettext
from lti_tool.core.courses import Course, Person
from lti_tool.core.rights import Right
from lti_tool.features.grades import jobs, resets
from lti_tool.features.grades.feedback import erasure, polling
from lti_tool.features.grades.feedback import jobs as feedback_jobs
from lti_tool.features.grades.feedback import views as feedback
from lti_tool.features.grades.feedback.tasks import feedback_tasks
from lti_tool.features.grades.models import grading_of
from lti_tool.features.grades.tallies import Tally, tallies_of
from lti_tool.features.grades.uploads import storing
from lti_tool.features.grades.views import (
    activities,
    marking,
    publishing,
    replies,
    results,
    reviewers,
    settings,
    student,
    uploads,
)
from lti_tool.features.grades.views.common import blueprint, for_graders
from lti_tool.web.feature import Card, Feature, Task, Urgency

# Importing a module of views adds its routes to the blueprint.
__all__ = [
    "FEATURE",
    "activities",
    "feedback",
    "marking",
    "publishing",
    "replies",
    "results",
    "reviewers",
    "settings",
    "student",
    "uploads",
]


def card(course: Course, viewer: Person) -> Card | None:
    grading = grading_of(course.id)
    if not grading.fitted_revision:
        return None
    tallies = [each for each in tallies_of(grading, viewer) if not each.activity.details.unscored_note]
    flagged = list(feedback_tasks(course, viewer))
    if not tallies:
        return Card(_("No peer-assessed activity yet"), flagged)
    sent = sum(each.sent for each in tallies)
    listed = ngettext("{count} activity", "{count} activities", len(tallies))
    summary = ngettext("{activities}, {count} grade sent", "{activities}, {count} grades sent", sent, activities=listed)
    return Card(summary, flagged + [task for each in tallies for task in _tasks(each, viewer)])


def _tasks(tally: Tally, viewer: Person) -> Iterator[Task]:
    details, url = tally.activity.details, url_for("grades.activity", activity_id=tally.activity.id)
    # A teacher who closed an activity on its own grades may want nothing more from it.
    urgency = Urgency.LATER if details.released and not (details.writable or tally.sent) else Urgency.SOON
    if tally.waiting:
        text = ngettext(
            "{count} submission for you to look at", "{count} submissions for you to look at", tally.waiting
        )
        yield Task(urgency, text, f"{url}?show=waiting", details.title)
    if not tally.unsent or tally.automatic or not viewer.may(Right.PUBLISH):
        return
    if tally.sent:
        text = ngettext("Publish {count} new or changed grade", "Publish {count} new or changed grades", tally.unsent)
        yield Task(urgency, text, url, details.title)
    elif details.reviews_over and (details.writable or details.uploaded) and not tally.waiting:
        yield Task(urgency, _("Check and publish the grades"), url, details.title)


def _schedule() -> None:
    jobs.schedule()
    polling.schedule()


def _forget(course: Course, person: Person | None) -> None:
    resets.forget(course, person)
    erasure.forget(course, person)
    storing.forget(person)


def _refit(course_id: int) -> None:
    jobs.refit(course_id)
    feedback_jobs.refit(course_id)


FEATURE = Feature(
    title=_("Peer grades"),
    student_title=_("My grades"),
    has_anything_for=student.has_grades,
    purpose=_("Peer marks, corrected for each reviewer's habits and put on your scale."),
    blueprint=blueprint,
    rights=for_graders.rights,
    card=card,
    on_launch=jobs.on_launch,
    schedule=_schedule,
    forget=_forget,
    refit=_refit,
)
