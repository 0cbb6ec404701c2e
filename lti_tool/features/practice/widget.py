"""A student's widget as it is now: its stored content, less what has closed since, plus their answers since."""

from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache, partial
from typing import Any, NamedTuple

from sqlalchemy import Integer, Select, bindparam, func, select
from sqlalchemy.orm import aliased

from lti_tool.core.courses import Person, is_on
from lti_tool.core.database import db
from lti_tool.features.concepts.models import CourseMap
from lti_tool.features.practice.bank.models import Category
from lti_tool.features.practice.bank.offering import is_open
from lti_tool.features.practice.models import PracticeCourse, Reaction, StudentState
from lti_tool.features.practice.permissions import OWN_PERMISSIONS, read_permissions
from lti_tool.features.practice.player.cards import about
from lti_tool.features.practice.player.goals import earliest_day
from lti_tool.features.practice.player.menu import Menu, menu_of
from lti_tool.features.practice.player.models import Card, Goal, Pool, Round
from lti_tool.features.practice.player.pool import visible_topics
from lti_tool.features.practice.player.progress import NO_CONTENT, RESULTS, up_to_date
from lti_tool.features.practice.player.records import PoolTopic
from lti_tool.features.practice.records import TopicProgress, WidgetContent, WidgetSuggestion
from lti_tool.jobs.freshness import is_old
from lti_tool.lms.quizzes import Quiz

SHOWN = 5
_SEPARATOR = "\x1f"


class UnfinishedRound(NamedTuple):
    id: int
    answered: int
    length: int


class State(NamedTuple):
    """Of `StudentState`. Plain columns are much quicker to read than the object."""

    refresh_requested_at: datetime | None
    read_at: datetime | None
    revision: int
    fitted_revision: int
    fitted_at: datetime | None
    practised_at: datetime | None
    content: WidgetContent | None

    @property
    def pending(self) -> bool:
        return self.refresh_requested_at is not None or self.revision != self.fitted_revision


@dataclass(frozen=True)
class Widget:
    state: State | None
    has_map: bool
    topics: dict[str, PoolTopic]
    """Those of the hosted questions."""
    goal: date | None
    unfinished: UnfinishedRound | None
    dismissed: int
    content: WidgetContent | None = None
    """None while there is none that is safe to show."""
    progress: tuple[TopicProgress, ...] = ()
    """Without content, it counts only the answers given in place."""
    menu: Menu | None = None
    groups: list[tuple[Quiz, list[WidgetSuggestion]]] = field(default_factory=list)
    """A link opens a whole quiz, so the suggestions are grouped by it. The best comes first."""
    in_use: bool = False
    """Whether the teacher has marked any quiz for practice that students can see."""

    @property
    def needs_reading(self) -> bool:
        """It is too old to show, and no reading has been asked for."""
        state = self.state
        return bool(state and state.read_at and is_old(state.read_at) and not state.refresh_requested_at)

    @property
    def awaits_job(self) -> bool:
        """Answers given in place need none: they are counted already."""
        state = self.state
        return state is not None and (not self.content or (state.pending and not _practised_since_fit(state)))

    @property
    def fitted(self) -> WidgetContent:
        """For choosing questions, and never to be shown: its results were released, but may have been withdrawn."""
        return (self.state.content if self.state else None) or NO_CONTENT


@cache
def _own_query() -> Select[Any]:
    """Everything that has one row for the student or the course, and what the student has done since their fit."""
    student, course, other = bindparam("student", type_=Integer), bindparam("course", type_=Integer), aliased(Round)
    reactions = select(func.count()).select_from(Reaction).filter_by(student_id=student)
    dismissed = reactions.with_only_columns(func.aggregate_strings(Reaction.problem, _SEPARATOR))
    dismissed = dismissed.where(Reaction.given_at >= StudentState.fitted_at)
    results = RESULTS.where(Card.reviewed_at >= StudentState.fitted_at)
    latest_round = select(func.max(other.id)).filter_by(student_id=student).scalar_subquery()
    open_category = select(Category.id).where(Category.course_id == course, is_open())
    return (
        select(*(getattr(StudentState, name).label(name) for name in State._fields))
        .add_columns(CourseMap.released, Pool.topics, PracticeCourse.closed_pages, Goal.day)
        .add_columns(Round.id, Round.answered, Round.length)
        .add_columns(reactions.label("reactions"), dismissed.label("dismissed"), results.label("results"))
        .add_columns(OWN_PERMISSIONS.label("permissions"), open_category.exists().label("bank_is_open"))
        .select_from(Person)
        .outerjoin(StudentState, StudentState.student_id == student)
        .outerjoin(CourseMap, CourseMap.course_id == course)
        .outerjoin(Pool, Pool.course_id == course)
        .outerjoin(PracticeCourse, PracticeCourse.course_id == course)
        .outerjoin(Goal, (Goal.student_id == student) & (Goal.day >= bindparam("today")))
        .outerjoin(Round, (Round.id == latest_round) & (Round.answered < Round.length))
        .where(Person.id == student)
    )


def widget_of(student: Person, for_teacher: bool = False) -> Widget:
    db.flush()
    own = db.connection().execute(_own_query(), {**about(student), "today": earliest_day()}).one()
    state = None if own.revision is None else State._make(own[: len(State._fields)])
    topics = visible_topics(own.topics, own.closed_pages)
    unfinished = UnfinishedRound(own.id, own.answered, own.length) if own.id else None
    has_map = bool(own.released) and is_on("concepts", student.course_id)
    widget = partial(Widget, state, has_map, topics, own.day, unfinished, own.reactions)
    # A quiz may have been hidden since the last reading, so a student waits for the one that they asked for.
    is_read = state and state.read_at and (for_teacher or not (state.refresh_requested_at or is_old(state.read_at)))
    if state and is_read and state.content and state.fitted_at:
        sources, access = read_permissions(own.permissions)
        if access.released.issuperset(state.content.informed_by):
            content, dismissed = up_to_date(state.content, own.results, topics), (own.dismissed or "").split(_SEPARATOR)
            suggestions = [
                each for each in content.offers if each.source in access.open and each.problem not in dismissed
            ]
            return widget(
                content=content,
                progress=content.strengths,
                menu=menu_of(student, topics, content.missed) if own.bank_is_open else None,
                groups=_by_quiz(suggestions[:SHOWN], {source.id: source.details for source in sources}),
                in_use=any(source.practice and source.details.visible for source in sources),
            )
    progress = up_to_date(NO_CONTENT, db.scalar(RESULTS, {"student": student.id}), topics).strengths if topics else ()
    return widget(progress=progress, menu=menu_of(student, topics, ()) if own.bank_is_open else None)


def _practised_since_fit(state: State) -> bool:
    return bool(state.practised_at and state.fitted_at and state.practised_at >= state.fitted_at)


def _by_quiz(
    suggestions: list[WidgetSuggestion], quizzes: dict[int, Quiz]
) -> list[tuple[Quiz, list[WidgetSuggestion]]]:
    groups: dict[int, list[WidgetSuggestion]] = {}
    for suggestion in suggestions:
        groups.setdefault(suggestion.source, []).append(suggestion)
    return [(quizzes[source], own) for source, own in groups.items()]
