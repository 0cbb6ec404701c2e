"""Asking the LMS, during a visit, whether the visitor is still in the course and what they may do there."""

import threading
from collections import defaultdict
from datetime import datetime, timedelta

from flask import abort, g
from sqlalchemy import delete, select, update
from werkzeug.exceptions import ServiceUnavailable

from engines.messages import _, sentences
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.core.rights import Role
from lti_tool.lms.connect import connect, lms_name
from lti_tool.lms.staff import refresh_rights
from lti_tool.web import lms_calls
from lti_tool.web.visits import Visit

READS_EVERY = timedelta(minutes=3)
STUDENT_WRITES_EVERY = timedelta(minutes=1)
"""An LMS tells of enrolments only for a whole class, so its students share one answer."""
GRACE = timedelta(minutes=30)
"""While the LMS can't be asked, pages can be read for this long after its last answer."""

_UNCHANGED = _("Nothing was changed.")
_class_locks: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)


class Unconfirmed(ServiceUnavailable):
    name = _("Your access could not be checked")


def before_read(visit: Visit) -> None:
    # Asking again lets someone straight back in after one wrong answer.
    shut_out = visit.role == Role.STAFF and not visit.person.rights
    if _checked_within(visit, READS_EVERY) and not shut_out:
        return
    in_grace = _checked_within(visit, GRACE)
    if in_grace and lms_calls.just_failed(visit.course.platform):
        return
    try:
        _ask(visit, READS_EVERY, wait=not in_grace)
    except LmsError as error:
        db.rollback()
        if not in_grace:
            raise _unconfirmed(visit, error, _("This page is not shown.")) from None


def before_write(visit: Visit, consequence: str = _UNCHANGED) -> None:
    """For exports too. Neither has any grace."""
    if visit.role != Role.STAFF and _checked_within(visit, STUDENT_WRITES_EVERY):
        return
    try:
        _ask(visit, STUDENT_WRITES_EVERY, wait=True)
    except LmsError as error:
        raise _unconfirmed(visit, error, consequence) from None


def _checked_within(visit: Visit, span: timedelta) -> bool:
    person = visit.person
    return _is_within(person.rights_checked_at if visit.role == Role.STAFF else person.enrolment_checked_at, span)


def _is_within(moment: datetime | None, span: timedelta) -> bool:
    # A time in the future comes from a clock that has since been put right.
    return moment is not None and abs(now() - moment) < span


def _unconfirmed(visit: Visit, error: LmsError, consequence: str) -> Unconfirmed:
    problem = _("CourseLens could not ask {lms} what you may do in this course.", lms=lms_name(visit.course.platform))
    cause = str(error) if visit.role == Role.STAFF else None
    return Unconfirmed(sentences(problem, consequence, cause, _("Try again in a few minutes.")))


def _ask(visit: Visit, span: timedelta, wait: bool) -> None:
    course = visit.course
    if visit.role == Role.STAFF:
        with lms_calls.calling(course.platform):
            refresh_rights(course, visit.person)
        return
    lock, patient = _class_locks[course.id], wait and not lms_calls.just_failed(course.platform)
    if not lock.acquire(timeout=lms_calls.WAIT_SECONDS if patient else 0):
        raise LmsUnavailable(_("The class is still being read."))
    own = select(Person.enrolment_checked_at).join(Visit).where(Visit.token_hash == visit.token_hash)
    try:
        # A classmate's request may have asked meanwhile.
        if (found := db.execute(own).first()) and not _is_within(found[0], span):
            _check_class(course)
            found = db.execute(own).first()
    finally:
        lock.release()
    if found is None:
        g.pop("visit")
        abort(401)


def _check_class(course: Course) -> None:
    """Confirm every student who is visiting, and end the visits of those who have left."""
    asked_at = now()
    with lms_calls.calling(course.platform):
        enrolled = connect(course).enrolled()
    if not enrolled:
        raise LmsUnavailable(_("Nobody is listed in the course."))
    theirs = Visit.course_id == course.id, Visit.role != Role.STAFF
    visiting = db.execute(select(Person.id, Person.lms_id, Person.enrolment_checked_at).join(Visit).where(*theirs))
    staying, gone = set(), set()
    for person_id, lms_id, checked_at in visiting.all():
        if lms_id in enrolled:
            staying.add(person_id)
        elif not (checked_at and asked_at < checked_at <= now()):
            gone.add(person_id)
    unloaded = {"synchronize_session": False}
    confirm = update(Person).where(Person.id.in_(staying)).values(enrolment_checked_at=now())
    db.execute(confirm, execution_options=unloaded)
    db.execute(delete(Visit).where(*theirs, Visit.person_id.in_(gone)), execution_options=unloaded)
    db.commit()
