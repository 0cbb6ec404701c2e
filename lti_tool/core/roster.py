"""Who is in a course, and what they may do."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import select

from engines.messages import _
from lti_tool.core import notices
from lti_tool.core.courses import Course, ErasedPerson, Person, people_of
from lti_tool.core.database import db, insert_missing, now
from lti_tool.core.lms_errors import LmsUnavailable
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
    identifier: str | None = None
    """The one of those that the LMS shows to staff with `Right.IDENTITY`."""
    group_names: Mapping[str, str] = field(default_factory=dict, compare=False)
    """By id. An LMS that has to be asked for them gives them only if two members share a name."""


@dataclass(frozen=True)
class Access:
    rights: frozenset[Right]
    groups: frozenset[str]
    activities: Mapping[str, frozenset[Right]] | None = None
    """Which of `rights` they have in each activity, by its address. None if the LMS answers only for the course."""

    def rights_in(self, activity_url: str) -> frozenset[Right]:
        return (self.activities or {}).get(activity_url, self.rights)


def store_roster(course: Course, members: Iterable[Member], others: Iterable[str] = ()) -> dict[str, Person]:
    """Bring the course's people up to date. `others` are ids that an activity names, enrolled or not."""
    roster = {member.id: member for member in members}
    known = people_of(course)
    believed = _believe_absences(course, _students(known.values()), roster)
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
    _store_what_tells_apart(people, roster)
    return people


def shared_names(names: Iterable[str]) -> set[str]:
    return {name for name, count in Counter(names).items() if name and count > 1}


def _store_what_tells_apart(people: Mapping[str, Person], roster: Mapping[str, Member]) -> None:
    shared = shared_names(person.name for person in people.values())
    for lms_id, person in people.items():
        if person.name not in shared:
            if person.identifier or person.group_names:
                person.identifier = person.group_names = None
        elif member := roster.get(lms_id):
            person.identifier, person.group_names = member.identifier, dict(member.group_names) or None


def refuse_short_roster(course: Course, members: Iterable[Member]) -> None:
    """For a pull that can't do with a part of the class: the LMS would give no work and no grade for the others."""
    if _is_short(_students(people_of(course).values()), {member.id for member in members}) and _is_newly_short(course):
        db.commit()
        raise LmsUnavailable(
            _(
                "Many students are suddenly missing from the course's list of participants. In case that is a fault, "
                "nothing new is read until they are back, or have been missing for an hour."
            )
        )


def _students(people: Iterable[Person]) -> list[Person]:
    return [person for person in people if person.active and person.role == Role.STUDENT]


def _is_short(students: Sequence[Person], listed: Collection[str]) -> bool:
    """A few students leave at any time. Many at once are more often a fault, such as a failed enrolment sync."""
    missing = sum(student.lms_id not in listed for student in students)
    return missing > (max(_FEW_LEAVERS, _SHARE_OF_LEAVERS * len(students)) if listed else 0)


def _is_newly_short(course: Course) -> bool:
    """Note that the roster is short now, and tell whether it is too soon to believe that."""
    course.roster_short_since = min(course.roster_short_since or now(), now())
    return now() - course.roster_short_since < SHORT_ROSTER_BELIEVED_AFTER


def _believe_absences(course: Course, students: Sequence[Person], roster: dict[str, Member]) -> bool:
    """Also raises or withdraws the notice of a short roster."""
    if not _is_short(students, roster):
        course.roster_short_since = None
        told = db.scalar(select(notices.Notice).filter_by(course_id=course.id, key=_SHORT_ROSTER))
        listed = sum(member.active and member.role == Role.STUDENT for member in roster.values())
        if told and (listed > len(students) + _FEW_LEAVERS or now() - told.created_at > _SHORT_ROSTER_SHOWN_FOR):
            db.delete(told)
        return True
    if _is_newly_short(course):
        return False
    course.roster_short_since = None
    text = _(
        "For over an hour, many students have been missing from the course's list of participants. CourseLens now "
        "takes them to have left, and sends them no grades. If they have not left, check the course's enrolments."
    )
    notices.put(course.id, _SHORT_ROSTER, Right.EDIT, text, "")
    return True
