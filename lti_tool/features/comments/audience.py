"""Which surveys, and which of their answers, a member of staff may read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Row, func, or_, select

from engines.comments.records import LABELS
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.comments.models import Answer, StoredSurvey

IS_LEAD = Answer.lead == Answer.id
UNHANDLED_URGENT = Answer.urgent & ~Answer.handled


def may_open(person: Person, survey: StoredSurvey) -> bool:
    if not person.may(Right.SURVEYS):
        return False
    if survey.details is None:
        # Nothing says which groups an upload covers.
        return survey.uploader_id == person.id or person.may(Right.ALL_GROUPS)
    # To show one group's anonymous answers would tell the group of their authors.
    divided = survey.details.anonymous and _sees_part(person, survey)
    return (survey.details.visible or person.may(Right.HIDDEN)) and not divided


def _sees_part(person: Person, survey: StoredSurvey) -> bool:
    return bool(survey.details and survey.details.groups is not None and not person.may(Right.ALL_GROUPS))


@dataclass
class Reading:
    """One survey as one person may see it."""

    survey: StoredSurvey
    reader: Person

    @property
    def partial(self) -> bool:
        """Only their own groups' answers. Themes and counts of repeats would tell of the others, so they get none."""
        return _sees_part(self.reader, self.survey)

    def covers(self, author: Person | None) -> bool:
        if not (self.partial and self.survey.details):
            return True
        return author is not None and self.reader.can_see(author, self.survey.details.groups)

    @cached_property
    def scope(self) -> ColumnElement[bool]:
        ours = Answer.survey_id == self.survey.id
        if not self.partial:
            return ours
        people = db.scalars(select(Person).filter_by(course_id=self.survey.course_id))
        return ours & Answer.author_id.in_([each.id for each in people if self.covers(each)])

    @cached_property
    def counts(self) -> Row[*tuple[Any, ...]]:
        """Of all the answers, repeats included."""
        kinds: dict[str, Any] = {label: getattr(Answer, label) for label in LABELS}
        kinds |= {"handled": Answer.handled, "pressing": UNHANDLED_URGENT, "unsorted": Answer.reason.is_(None)}
        counts = [func.count().filter(condition).label(name) for name, condition in kinds.items()]
        return db.execute(select(func.count(Answer.id).label("all"), *counts).where(self.scope)).one()

    @property
    def to_read_first(self) -> ColumnElement[bool]:
        if self.partial:
            return ~Answer.handled & or_(Answer.urgent, (Answer.complaint | Answer.suggestion) & ~Answer.junk)
        return ~Answer.handled & or_(Answer.urgent, Answer.rank.is_not(None) & ~Answer.junk)


def readings(person: Person) -> list[Reading]:
    """The LMS's surveys in course order, then the uploads."""
    order = StoredSurvey.lms_id.is_(None), StoredSurvey.position, StoredSurvey.id
    surveys = db.scalars(select(StoredSurvey).filter_by(course_id=person.course_id).order_by(*order))
    return [Reading(survey, person) for survey in surveys if may_open(person, survey)]
