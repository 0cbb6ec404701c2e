"""A student's widget as it is now: its stored content, less anything that has closed or been withdrawn since."""

from dataclasses import dataclass, field
from functools import cache

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import defer

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.practice.models import Reaction, StudentState, sources_of
from lti_tool.features.practice.permissions import access_by_student
from lti_tool.features.practice.records import WidgetContent, WidgetSuggestion
from lti_tool.jobs.freshness import is_old
from lti_tool.lms.quizzes import Quiz

SHOWN = 5


@dataclass(frozen=True)
class Widget:
    state: StudentState | None
    content: WidgetContent | None = None
    """None while there is none that is safe to show."""
    groups: list[tuple[Quiz, list[WidgetSuggestion]]] = field(default_factory=list)
    """A link opens a whole quiz, so the suggestions are grouped by it. The best comes first."""
    dismissed: int = 0
    in_use: bool = False
    """Whether the teacher has marked anything for practice that students can see."""

    @property
    def needs_reading(self) -> bool:
        """It is too old to show, and no reading has been asked for."""
        state = self.state
        return bool(state and state.read_at and is_old(state.read_at) and not state.refresh_requested_at)


@cache
def _state_query() -> Select[StudentState, Reaction]:
    query = select(StudentState, Reaction).outerjoin(Reaction, Reaction.student_id == StudentState.student_id)
    return query.where(StudentState.student_id == bindparam("student")).options(defer(StudentState.report))


def widget_of(student: Person, for_teacher: bool = False) -> Widget:
    found = db.execute(_state_query(), {"student": student.id}).all()
    state, reactions = found[0].StudentState if found else None, [row.Reaction for row in found if row.Reaction]
    if not (state and state.content and state.fitted_at and state.read_at):
        return Widget(state)
    # A quiz may have been hidden since the last reading, so a student waits for the one that they asked for.
    if not for_teacher and (state.refresh_requested_at or is_old(state.read_at)):
        return Widget(state)
    sources = sources_of(student.course_id)
    access = access_by_student(sources, student.id)[student.id]
    if not access.released.issuperset(state.content.informed_by):
        return Widget(state)
    just_dismissed = {reaction.problem for reaction in reactions if reaction.given_at >= state.fitted_at}
    suggestions = [
        each for each in state.content.offers if each.source in access.open and each.problem not in just_dismissed
    ]
    groups: dict[int, list[WidgetSuggestion]] = {}
    for suggestion in suggestions[:SHOWN]:
        groups.setdefault(suggestion.source, []).append(suggestion)
    details = {source.id: source.details for source in sources}
    in_use = any(source.practice and source.details.visible for source in sources)
    return Widget(state, state.content, [(details[key], own) for key, own in groups.items()], len(reactions), in_use)
