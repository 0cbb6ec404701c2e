"""Comment triage, as the rest of the tool sees it."""

from flask import url_for

from engines.messages import _, ngettext
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.comments import jobs
from lti_tool.features.comments.forums import views as forums
from lti_tool.features.comments.models import Pull
from lti_tool.features.comments.storage import before_erasure
from lti_tool.features.comments.views import answers, replies, report, settings, themes, uploads
from lti_tool.features.comments.views.common import blueprint, for_readers
from lti_tool.features.comments.visibility import VisibleSurvey, visible_surveys
from lti_tool.lms.connect import may_read_surveys
from lti_tool.web.feature import Card, Feature, Task, Urgency

# Importing a module of views adds its routes to the blueprint.
__all__ = ["FEATURE", "answers", "replies", "report", "settings", "themes", "uploads"]


def card(course: Course, viewer: Person) -> Card | None:
    of_surveys = _surveys_card(course, viewer)
    return of_surveys and Card(of_surveys.summary, [*of_surveys.tasks, *forums.tasks(viewer)])


def _surveys_card(course: Course, viewer: Person) -> Card | None:
    surveys = visible_surveys(viewer)
    if not surveys:
        if not may_read_surveys(course.platform):
            return Card(_("Surveys are read once your administrator allows it"))
        empty = _("No survey yet") if viewer.may(Right.EDIT) else _("No survey for you yet")
        return Card(empty) if db.get(Pull, course.id) else None
    total = ngettext("{count} answer", "{count} answers", sum(each.counts.all for each in surveys))
    summary = ngettext("{answers} in {count} survey", "{answers} in {count} surveys", len(surveys), answers=total)
    if unsorted := sum(each.counts.unsorted for each in surveys):
        summary = _("{summary}, {count} not sorted yet", summary=summary, count=unsorted)
    by_urgent_answers = sorted(surveys, key=lambda each: -each.counts.unhandled_urgent)
    return Card(summary, [task for each in by_urgent_answers if (task := _task(each))])


def _task(survey: VisibleSurvey) -> Task | None:
    counts, title = survey.counts, survey.survey.title
    url = url_for("comments.overview", survey_id=survey.survey.id)
    if counts.unhandled_urgent:
        text = ngettext("{count} urgent answer to read", "{count} urgent answers to read", counts.unhandled_urgent)
        return Task(Urgency.NOW, text, url, title)
    if counts.unread:
        text = ngettext(
            "{count} complaint or suggestion to read", "{count} complaints and suggestions to read", counts.unread
        )
        return Task(Urgency.LATER, text, url, title)
    return None


FEATURE = Feature(
    title=_("Comments"),
    purpose=_("Survey answers, sorted: what to read first, the themes, and the junk folded away."),
    blueprint=blueprint,
    rights=for_readers.rights,
    card=card,
    on_launch=jobs.on_launch,
    schedule=jobs.schedule,
    student_title=_("You said, we did"),
    student_tab_while=replies.RELEASED_IN_VISITS_COURSE,
    forget=before_erasure,
    refit=jobs.refit,
)
