"""A course's stored questions and tries, as the engine's input."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby

from sqlalchemy import select

from engines.messages import _
from engines.practice.records import Concept, Course, Problem, Tries, Try
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.rights import Role
from lti_tool.features.practice.bank.bank_data import BankData
from lti_tool.features.practice.models import Attempt, ProblemSource, Question, sources_of
from lti_tool.features.practice.permissions import access_by_student
from lti_tool.features.practice.records import QuestionRef
from lti_tool.features.practice.ties import corrections_of

DRAWN, SHUFFLED, WHOLE = _("A question drawn at random"), _("One of its questions"), _("The whole quiz")
_MAX_WORDINGS = 3


@dataclass(frozen=True)
class ProblemLocation:
    """A problem in one source."""

    source: ProblemSource
    problem: Problem
    label: str
    link: str = ""
    current: bool = True
    """False for a wording that the teacher has since replaced."""


class CourseData:
    def __init__(self, course_id: int) -> None:
        self.sources = sources_of(course_id)
        ids = [source.id for source in self.sources]
        enrolled = select(Person.id).filter_by(course_id=course_id, role=Role.STUDENT, active=True)
        self.students = list(db.scalars(enrolled.order_by(Person.id)))
        self.access = access_by_student(self.sources)
        theirs = select(Attempt).where(Attempt.source_id.in_(ids), Attempt.student_id.in_(enrolled))
        self.attempts = db.scalars(theirs.order_by(Attempt.finished_at, Attempt.source_id, Attempt.student_id)).all()
        self.released = [each for each in self.attempts if each.source_id in self.access[each.student_id].released]

        questions, refs_by_attempt = defaultdict[int, dict[str, Question]](dict), defaultdict(list)
        for question in db.scalars(select(Question).where(Question.source_id.in_(ids)).order_by(Question.position)):
            questions[question.source_id][question.key] = question
        for attempt in self.attempts:
            refs_by_attempt[attempt.source_id].append(attempt.questions)
        in_quizzes = (each for source in self.sources if not source.upload for each in questions[source.id].values())
        self.bank = BankData(course_id, {each.key: each.problem.text for each in in_quizzes})
        self._corrections = {self.problem_of(key): own for key, own in corrections_of(course_id).items()}
        self.locations: dict[str, list[ProblemLocation]] = {}
        """Where each problem is, in course order. A hosted question that no quiz has is not here."""
        for source in self.sources:
            refs = refs_by_attempt[source.id] or [source.preview if source.practice else []]
            for location in _locations(source, questions[source.id], refs):
                problem = replace(location.problem, id=self.problem_of(location.problem.id))
                self.locations.setdefault(problem.id, []).append(replace(location, problem=problem))

    def problem_of(self, key: str) -> str:
        """The id of the problem that a quiz or an upload knows by this key."""
        return self.bank.same_as.get(key, key)

    def course(self, concepts: Sequence[Concept] = (), unreleased_too: bool = False) -> Course:
        """By default it holds only released results, so that no other result can affect a widget."""
        attempts = self.attempts if unreleased_too else self.released
        used = {attempt.source_id for attempt in attempts} | {each.id for each in self.sources if each.practice}
        kept = (
            [location for location in locations if location.source.id in used] for locations in self.locations.values()
        )
        located = (min(locations, key=_hidden_last).problem for locations in kept if locations)
        problems = list(
            {each.id: self.bank.described.get(each.id, each) for each in (*located, *self.bank.problems)}.values()
        )
        students = list(map(str, self.students))
        tries = (
            Try(str(attempt.student_id), self.problem_of(key), *rest)
            for attempt in attempts
            for key, *rest in attempt.tries
        )
        every_try = Tries.of(chain(tries, self.bank.tries), students, problems)
        return Course(students, problems, every_try, concepts=concepts, corrections=self._corrections)


def _hidden_last(location: ProblemLocation) -> tuple[bool, bool]:
    return not location.source.details.visible, not location.source.practice


def _locations(
    source: ProblemSource, questions: dict[str, Question], refs_by_attempt: Sequence[list[list[str]]]
) -> Iterator[ProblemLocation]:
    """`refs_by_attempt` are the questions of each attempt, oldest first."""
    title = source.details.title
    if source.upload:
        for each in questions.values():
            # The judge's own tags say more than the name of the upload.
            activity = each.problem.activity or ("" if each.problem.tags else title)
            yield ProblemLocation(source, replace(each.problem, activity=activity), each.problem.title, each.link)
        return
    slots: dict[str, list[QuestionRef]] = {}
    for ref in (QuestionRef(*each) for refs in refs_by_attempt for each in refs):
        slots.setdefault(ref.slot, []).append(ref)
    if not slots:
        yield ProblemLocation(source, Problem(f"quiz {source.id}", title, activity=title), WHOLE)
    placed = set()
    for history in slots.values():
        numbers = {ref.number for ref in history}
        drawn = _is_drawn(ref.key for ref in history)
        label = (
            DRAWN
            if drawn
            else _("Question {number}", number=min(numbers))
            if len(numbers) == 1 and all(numbers)
            else SHUFFLED
        )
        for key in dict.fromkeys(ref.key for ref in history):
            current = drawn or key == history[-1].key
            if key in questions and (key, current) not in placed:
                placed.add((key, current))
                yield ProblemLocation(source, replace(questions[key].problem, activity=title), label, current=current)


def _is_drawn(keys: Iterable[str]) -> bool:
    """An edit replaces a slot's question for good. A random draw brings earlier ones back, or keeps changing."""
    runs = [key for key, _unused in groupby(keys)]
    return len(runs) > min(len(set(runs)), _MAX_WORDINGS)
