"""Finding, ordering and telling apart people's names."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from flask import g, request
from sqlalchemy import func, select

from engines.messages import _, worded
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.core.spelling import plain
from lti_tool.lms.connect import lms_name
from lti_tool.web.access import current_course, current_person

Row = TypeVar("Row")


def searched(rows: Iterable[Row], text_of: Callable[[Row], str]) -> list[Row]:
    """The rows that hold every word in the page's search box, in any order."""
    words = plain(request.args.get("q", "")).replace(",", " ").split()
    if not words:
        return list(rows)
    found = [(row, plain(text_of(row))) for row in rows]
    for word in words:
        found = [each for each in found if word in each[1]]
    return [row for row, _text in found]


def namesakes() -> dict[int, str]:
    """For each person who shares a name with another in the course, by id, what tells them apart to this viewer."""
    if "namesakes" not in g:
        in_course = Person.course_id == current_course().id
        shared = select(Person.name).where(in_course, Person.name != "").group_by(Person.name).having(func.count() > 1)
        by_name = defaultdict(list)
        for person in db.scalars(select(Person).where(in_course, Person.name.in_(shared))):
            by_name[person.name].append(person)
        g.namesakes = {key: label for people in by_name.values() for key, label in _labels(people).items()}
    labels: dict[int, str] = g.namesakes
    return labels


def _labels(people: Sequence[Person]) -> dict[int, str]:
    """The LMS's own id is the last resort, for when it shows this viewer nothing else that differs."""
    viewer, lms = current_person(), lms_name(current_course().platform)

    def groups(person: Person) -> str:
        names = (person.group_names or {}).items()
        return ", ".join(sorted(name for key, name in names if key in viewer.groups or viewer.may(Right.ALL_GROUPS)))

    labels = {person.id: worded(_("{lms} id {id}", lms=lms, id=person.lms_id)) for person in people}
    identifiers = {person.id: person.identifier for person in people if viewer.may(Right.IDENTITY)}
    for better in ({person.id: groups(person) for person in people}, identifiers):
        counts = Counter(better.values())
        labels |= {key: label for key, label in better.items() if label and counts[label] == 1}
    return labels


def distinct_name(person_id: int, name: str) -> str:
    """For exports and other plain text. Pages use `parts.person`."""
    label = namesakes().get(person_id)
    return f"{name} ({label})" if label else name
