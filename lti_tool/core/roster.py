"""Who is in a course, and what they may do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import select

from lti_tool.core import notices
from lti_tool.core.courses import Course, ErasedPerson, Person, people_of
from lti_tool.core.database import db, insert_missing, now
from lti_tool.core.rights import Right, Role

SHORT_ROSTER_BELIEVED_AFTER = timedelta(hours=1)
_SHORT_ROSTER = "roster.short"
_SHORT_ROSTER_SHOWN_FOR = timedelta(days=7)
_FEW_LEAVERS = 2
_SHARE_OF_LEAVERS = 0.05


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    role: Role
    active: bool
    groups: frozenset[str]
    identifiers: frozenset[str] = frozenset()
    """User name, e-mail and student number, where the LMS gives them, for matching uploads. Never stored."""


@dataclass(frozen=True)
class Access:
    rights: frozenset[Right]
    groups: frozenset[str]


def store_roster(course: Course, members: Iterable[Member], others: Iterable[str] = ()) -> dict[str, Person]:
    """Bring the course's people up to date. `others` are ids that an activity names, enrolled or not."""
    roster = {member.id: member for member in members}
    known = people_of(course)
    students = [person for person in known.values() if person.active and person.role == Role.STUDENT]
    believed = _believe_absences(course, students, roster)
    erased = db.scalars(select(ErasedPerson.lms_id).filter_by(platform_id=course.platform_id))
    new = {*roster, *others} - set(known) - set(erased)
    insert_missing(Person, [{"course_id": course.id, "lms_id": lms_id} for lms_id in sorted(new)])
    people = people_of(course) if new else known
    for lms_id, person in people.items():
        member = roster.get(lms_id)
        if person.rights and not (member and member.active and member.role == Role.STAFF):
            # The LMS is asked about this very person before they open another page or are sent any mail.
            person.rights_checked_at = None
        if member:
            person.name, person.role, person.active = member.name, member.role, member.active
            person.groups = sorted(member.groups)
            if member.role == Role.STUDENT:
                person.rights, person.email = [], None
        elif lms_id in new or (believed and not person.rights):
            person.active = False
    return people


def _believe_absences(course: Course, students: Sequence[Person], roster: dict[str, Member]) -> bool:
    """A few students leave at any time. Many at once are more often a fault, such as a failed enrolment sync."""
    missing = sum(student.lms_id not in roster for student in students)
    if roster and missing <= max(_FEW_LEAVERS, _SHARE_OF_LEAVERS * len(students)):
        course.roster_short_since = None
        told = db.scalar(select(notices.Notice).filter_by(course_id=course.id, key=_SHORT_ROSTER))
        listed = sum(member.active and member.role == Role.STUDENT for member in roster.values())
        if told and (listed > len(students) + _FEW_LEAVERS or now() - told.created_at > _SHORT_ROSTER_SHOWN_FOR):
            db.delete(told)
        return True
    course.roster_short_since = min(course.roster_short_since or now(), now())
    if now() - course.roster_short_since < SHORT_ROSTER_BELIEVED_AFTER:
        return False
    course.roster_short_since = None
    if missing:
        text = (
            "For over an hour, many students have been missing from the course's list of participants. CourseLens now "
            "takes them to have left, and sends them no grades. If they have not left, check the course's enrolments."
        )
        notices.put(course.id, _SHORT_ROSTER, Right.EDIT, text, "")
    return True
