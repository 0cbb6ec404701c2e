"""A course's stored questions and tries, as the engine's input."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from sqlalchemy import select

from engines.practice.records import Attempts, Concept, Course, Problem, Try
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.rights import Role
from lti_tool.features.practice.models import Attempt, Question, Source, sources_of
from lti_tool.features.practice.permits import reaches
from lti_tool.features.practice.records import Seen

DRAWN, SHUFFLED, WHOLE = "A question drawn at random", "One of its questions", "The whole quiz"
_MOST_WORDINGS = 3


@dataclass(frozen=True)
class Place:
    """A problem in one source."""

    source: Source
    problem: Problem
    label: str
    link: str = ""
    current: bool = True
    """False for a wording that the teacher has since replaced."""


class Stock:
    def __init__(self, course_id: int) -> None:
        self.sources = sources_of(course_id)
        ids = [source.id for source in self.sources]
        enrolled = select(Person.id).filter_by(course_id=course_id, role=Role.STUDENT, active=True)
        self.students = list(db.scalars(enrolled.order_by(Person.id)))
        self.reach = reaches(self.sources)
        theirs = select(Attempt).where(Attempt.source_id.in_(ids), Attempt.student_id.in_(enrolled))
        self.attempts = db.scalars(theirs.order_by(Attempt.finished_at, Attempt.source_id, Attempt.student_id)).all()
        self.released = [each for each in self.attempts if each.source_id in self.reach[each.student_id].released]

        questions, sittings = defaultdict[int, dict[str, Question]](dict), defaultdict(list)
        for question in db.scalars(select(Question).where(Question.source_id.in_(ids)).order_by(Question.position)):
            questions[question.source_id][question.key] = question
        for attempt in self.attempts:
            sittings[attempt.source_id].append(attempt.questions)
        self.places: dict[str, list[Place]] = {}
        """Where each problem is, in course order."""
        for source in self.sources:
            for place in _places(source, questions[source.id], sittings[source.id] or [source.preview]):
                self.places.setdefault(place.problem.id, []).append(place)

    def course(self, concepts: Sequence[Concept] = (), unreleased_too: bool = False) -> Course:
        """By default it holds only what is some student's to know, so that nothing else can shape a widget."""
        attempts = self.attempts if unreleased_too else self.released
        used = {attempt.source_id for attempt in attempts} | {each.id for each in self.sources if each.practice}
        kept = ([place for place in places if place.source.id in used] for places in self.places.values())
        problems = [min(places, key=_least_public).problem for places in kept if places]
        students = list(map(str, self.students))
        tries = (Try(str(attempt.student_id), *each) for attempt in attempts for each in attempt.tries)
        return Course(students, problems, Attempts.of(tries, students, problems), concepts=concepts)


def _least_public(place: Place) -> tuple[bool, bool]:
    return not place.source.details.visible, not place.source.practice


def _places(source: Source, questions: dict[str, Question], sittings: Sequence[list[list[str]]]) -> Iterator[Place]:
    """`sittings` are the questions of each attempt, oldest first."""
    title = source.details.title
    if source.upload:
        for each in questions.values():
            # The judge's own tags say more than the name of the upload.
            activity = each.problem.activity or ("" if each.problem.tags else title)
            yield Place(source, replace(each.problem, activity=activity), each.problem.title, each.link)
        return
    slots: dict[str, list[Seen]] = {}
    for seen in (Seen(*each) for sitting in sittings for each in sitting):
        slots.setdefault(seen.slot, []).append(seen)
    if not slots:
        yield Place(source, Problem(f"quiz {source.id}", title, activity=title), WHOLE)
    placed = set()
    for history in slots.values():
        numbers = {seen.number for seen in history}
        drawn = _is_drawn(seen.key for seen in history)
        label = DRAWN if drawn else f"Question {min(numbers)}" if len(numbers) == 1 and all(numbers) else SHUFFLED
        for key in dict.fromkeys(seen.key for seen in history):
            current = drawn or key == history[-1].key
            if key in questions and (key, current) not in placed:
                placed.add((key, current))
                yield Place(source, replace(questions[key].problem, activity=title), label, current=current)


def _is_drawn(keys: Iterable[str]) -> bool:
    """An edit replaces a slot's question for good. A random draw brings earlier ones back, or keeps changing."""
    runs = [key for key, _ in groupby(keys)]
    return len(runs) > min(len(set(runs)), _MOST_WORDINGS)
