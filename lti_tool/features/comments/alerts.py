"""Telling staff of urgent answers, and of a failure that would hide them."""

from collections.abc import Collection

from sqlalchemy import select

from engines.messages import _
from lti_tool.core import notices
from lti_tool.core.courses import Person, staff_of
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.comments.models import IS_PRESENT, Pull, StoredSurvey, SurveyAnswer
from lti_tool.features.comments.visibility import UNHANDLED_URGENT, VisibleSurvey, may_open

_FAILURES = {
    "read": _("New survey answers are not being read. The comments page says why."),
    "sorted": _("New survey answers are not being sorted. The comments page says why."),
}


def _key(survey: StoredSurvey, only_for: Person | None = None) -> str:
    """Staff of some groups each have a notice of their own, which tells them nothing of the other groups."""
    return f"comments.{survey.id}.urgent" + (f".{only_for.id}" if only_for else "")


def _includes_any(visible: VisibleSurvey, author_ids: Collection[int | None]) -> bool:
    return any(visible.includes_author(db.get(Person, each) if each else None) for each in author_ids)


def withdraw(survey: StoredSurvey) -> None:
    notices.withdraw_all(survey.course_id, _key(survey))


def mail_again(survey: StoredSurvey, author_ids: Collection[int | None]) -> None:
    """These authors have new urgent answers. A notice that is withdrawn and raised again is mailed again."""
    told = [each for each in staff_of(survey.course_id) if _includes_any(VisibleSurvey(survey, each), author_ids)]
    for person in (None, *told):
        notices.put(survey.course_id, _key(survey, person), Right.SURVEYS, None, "")


def report_urgent(course_id: int) -> None:
    """Keep a notice up for each survey with an unhandled urgent answer, for the staff who may read that answer."""
    staff = staff_of(course_id)
    for survey in db.scalars(select(StoredSurvey).filter_by(course_id=course_id).where(IS_PRESENT)).all():
        urgent = select(SurveyAnswer.author_id).where(SurveyAnswer.survey_id == survey.id, UNHANDLED_URGENT)
        if not (author_ids := set(db.scalars(urgent))):
            withdraw(survey)
            continue
        # It goes by e-mail, so it holds no quote, name or count.
        text = _("{survey}: an answer looks urgent, and nobody has handled it.", survey=survey.title)
        path = f"comments/{survey.id}"
        see_everything, url = [], survey.details.url if survey.details else None
        for person in staff:
            visible = VisibleSurvey(survey, person)
            told = may_open(person, survey) and _includes_any(visible, author_ids)
            own_text = text if told and visible.own_groups_only else None
            notices.put(course_id, _key(survey, person), Right.SURVEYS, own_text, path, [person.id], url)
            if told and not visible.own_groups_only:
                see_everything.append(person.id)
        notices.put(course_id, _key(survey), Right.SURVEYS, text, path, see_everything, url)


def report_failure(course_id: int, step: str, failed: bool) -> None:
    """Silence is taken to mean that nothing is urgent, so staff must hear when an open survey is not being read."""
    last = db.get(Pull, course_id)
    missed = failed and last is not None and last.collecting
    notices.put(course_id, f"comments.not-{step}", Right.SURVEYS, _FAILURES[step] if missed else None, "comments/")
