"""What a report can be compared with: the surveys of its course, and of those that the course was copied from."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import select

from lti_tool.core.courses import Course, Person, originals_of
from lti_tool.core.database import db, now
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.spelling import folded
from lti_tool.features.comments.models import IS_PRESENT, StoredSurvey
from lti_tool.features.comments.ratings.storage import ratings_of
from lti_tool.features.comments.report.changes import wording_key
from lti_tool.features.comments.visibility import VisibleSurvey, visible_surveys
from lti_tool.lms.staff import refresh_rights
from lti_tool.web import lms_calls

_MOST_ORIGINALS = 3


@dataclass(frozen=True)
class Comparable:
    surveys: list[VisibleSurvey]
    likeliest: VisibleSurvey | None
    is_whole: bool
    """False if the LMS could not say what the reader may see in an earlier course."""

    def chosen(self, earlier_id: int | None) -> VisibleSurvey | None:
        if earlier_id is None:
            return self.likeliest
        return next((each for each in self.surveys if each.survey.lasting_id == earlier_id), None)


def comparable(visible: VisibleSurvey, checked_within: timedelta) -> Comparable:
    """A launch can claim any course as its original, so the LMS is asked what the reader may do there."""
    survey, course = visible.survey, db.get_one(Course, visible.survey.course_id)
    own, inherited, is_whole = _whole_surveys(visible.reader), [], True
    for original, reader in _originals(course, visible.reader):
        try:
            if not (reader.rights_checked_at and abs(now() - reader.rights_checked_at) < checked_within):
                with lms_calls.calling(course.platform):
                    refresh_rights(original, reader)
            inherited += _whole_surveys(reader)
        except LmsError:
            is_whole = False
    before = own[: next((place for place, each in enumerate(own) if each.survey.id == survey.id), 0)]
    likely = [each for each in inherited if folded(each.survey.title) == folded(survey.title)]
    # The course's order says nothing of whether an upload is older than a survey in the LMS.
    likely += [
        each
        for each in reversed(before)
        if each.survey.details and survey.details and _rated(each.survey) & _rated(survey)
    ]
    others = [each for each in own if each.survey.id != survey.id]
    return Comparable([*others, *inherited], next(iter(likely), None), is_whole)


def _whole_surveys(reader: Person) -> list[VisibleSurvey]:
    return [each for each in visible_surveys(reader) if not each.own_groups_only]


def _originals(course: Course, reader: Person) -> list[tuple[Course, Person]]:
    has_surveys = select(StoredSurvey.id).where(StoredSurvey.course_id == Course.id, IS_PRESENT).exists()
    there = select(Person).filter_by(lms_id=reader.lms_id)
    found = ((each, db.scalar(there.filter_by(course_id=each.id))) for each in originals_of(course, has_surveys))
    return [(original, person) for original, person in found if person][:_MOST_ORIGINALS]


def _rated(survey: StoredSurvey) -> set[str]:
    return {wording_key(each.question) for each in ratings_of(survey.id).questions if each.answered}
