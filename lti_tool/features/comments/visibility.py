"""Which surveys, and which of their answers, a member of staff may read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Row, func, or_, select

from engines.comments.records import LABELS
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.comments.models import FIRST_VERSION, Share, StoredSurvey, SurveyAnswer
from lti_tool.lms.connect import survey_condition

IS_REPRESENTATIVE = SurveyAnswer.representative == SurveyAnswer.id
UNHANDLED_URGENT = SurveyAnswer.urgent & ~SurveyAnswer.handled
UNREAD = (SurveyAnswer.complaint | SurveyAnswer.suggestion) & ~or_(
    SurveyAnswer.handled, SurveyAnswer.junk, SurveyAnswer.abusive
)
"""What comes up among those to read first, as the ones above it are handled."""


def may_open(person: Person, survey: StoredSurvey) -> bool:
    if survey.delete_at or not rights_allow(person, survey):
        return False
    return not needs_sharing(person, survey) or db.get(Share, (survey.id, person.id)) is not None


def rights_allow(person: Person, survey: StoredSurvey) -> bool:
    """Whether their rights in the course are enough, as far as those tell."""
    if not person.may(Right.SURVEYS):
        return False
    if survey.details is None:
        # Nothing says which groups an upload covers.
        return survey.uploader_id == person.id or person.may(Right.ALL_GROUPS)
    url = survey.details.url
    if not person.may(Right.SURVEYS, url) or (survey.needs_own_rights and not person.has_known_rights_in(url)):
        return False
    # To show one group's anonymous answers would tell the group of their authors.
    divided = survey.details.anonymous and _sees_own_groups_only(person, survey)
    return (survey.details.visible or person.may(Right.HIDDEN)) and not divided


def needs_sharing(person: Person, survey: StoredSurvey) -> bool:
    """Where the LMS can't be asked about the survey itself, it may be barred to them, and may be about them."""
    return not person.may(Right.EDIT) and survey.uploader_id != person.id and has_unknown_readers(survey)


def has_unknown_readers(survey: StoredSurvey) -> bool:
    platform = db.get_one(Course, survey.course_id).platform
    return survey.details is None or (survey_condition(platform) is not None and not survey.needs_own_rights)


def _sees_own_groups_only(person: Person, survey: StoredSurvey) -> bool:
    return bool(survey.details and survey.details.groups is not None and not person.may(Right.ALL_GROUPS))


@dataclass
class VisibleSurvey:
    """One survey as one person may see it."""

    survey: StoredSurvey
    reader: Person

    @property
    def own_groups_only(self) -> bool:
        """Only their own groups' answers. Themes and counts of repeats would tell of the others, so they get none."""
        return _sees_own_groups_only(self.reader, self.survey)

    def includes_author(self, author: Person | None) -> bool:
        if not (self.own_groups_only and self.survey.details):
            return True
        return author is not None and self.reader.can_see(author, self.survey.details.groups)

    @cached_property
    def scope(self) -> ColumnElement[bool]:
        ours = SurveyAnswer.survey_id == self.survey.id
        if not self.own_groups_only:
            return ours
        people = db.scalars(select(Person).filter_by(course_id=self.survey.course_id))
        return ours & SurveyAnswer.author_id.in_([each.id for each in people if self.includes_author(each)])

    @cached_property
    def counts(self) -> Row[*tuple[Any, ...]]:
        """Of all the answers, repeats included."""
        kinds: dict[str, Any] = {label: getattr(SurveyAnswer, label) for label in LABELS}
        kinds |= {
            "handled": SurveyAnswer.handled,
            "unhandled_urgent": UNHANDLED_URGENT,
            "unread": UNREAD,
            "nothing_to_add": SurveyAnswer.nothing_to_add,
            "unsorted": SurveyAnswer.reason.is_(None),
        }
        counts = [func.count().filter(condition).label(name) for name, condition in kinds.items()]
        return db.execute(select(func.count(SurveyAnswer.id).label("all"), *counts).where(self.scope)).one()

    @property
    def to_read_first(self) -> ColumnElement[bool]:
        if self.own_groups_only:
            return ~SurveyAnswer.handled & or_(
                SurveyAnswer.urgent, (SurveyAnswer.complaint | SurveyAnswer.suggestion) & ~SurveyAnswer.junk
            )
        return ~SurveyAnswer.handled & or_(SurveyAnswer.urgent, SurveyAnswer.rank.is_not(None) & ~SurveyAnswer.junk)


def visible_surveys(person: Person) -> list[VisibleSurvey]:
    """The LMS's surveys in course order, then the uploads."""
    order = StoredSurvey.lms_id.is_(None), StoredSurvey.position, FIRST_VERSION
    surveys = db.scalars(select(StoredSurvey).filter_by(course_id=person.course_id).order_by(*order))
    return [VisibleSurvey(survey, person) for survey in surveys if may_open(person, survey)]
