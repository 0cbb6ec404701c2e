"""What each of the teacher's edits changed, so that it can be undone whole."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from typing import TypeVar

from sqlalchemy import delete, select

from engines.concepts.records import Edge
from engines.errors import UserError
from engines.messages import _
from lti_tool.core import clock
from lti_tool.core.courses import Person
from lti_tool.core.database import db, now
from lti_tool.core.spelling import folded
from lti_tool.features.concepts.concept_list import concepts_of
from lti_tool.features.concepts.editing import MapEditor, lock
from lti_tool.features.concepts.models import (
    EditedConcept,
    MapChange,
    StoredAnswer,
    edited_concepts_of,
    map_of,
    stored_answers_of,
)
from lti_tool.features.concepts.question_queue import with_current_first
from lti_tool.features.concepts.records import AnswerState, ConceptState, MapDifference

KEPT_FOR = timedelta(days=30)

Key = TypeVar("Key")
State = TypeVar("State")


class MapState:
    """The concepts, found or edited, and the answers, as they are now. The map stays locked until the commit."""

    def __init__(self, course_id: int) -> None:
        lock(course_id)
        self.course_id = course_id
        self.edited = {each.name: each for each in edited_concepts_of(course_id)}
        self.concepts = {each.name: ConceptState(each.name, each.aliases) for each in concepts_of(course_id)}
        for each in self.edited.values():
            self.concepts[each.name] = ConceptState(each.name, tuple(each.aliases), each.removed, each.added, each.core)
        self.drafts_links = map_of(course_id).drafts_links
        self.answers = {
            each.pair: AnswerState(each.pair, each.needed, each.actor_id, each.id)
            for each in stored_answers_of(course_id, include_removed=True)
        }


def record(before: MapState, summary: str, question: Edge | None = None) -> MapChange | None:
    """Store what has changed since `before`, if anything has. `question` is the one that was answered."""
    after = MapState(before.course_id)
    concepts = _missing(before.concepts, after.concepts), _missing(after.concepts, before.concepts)
    answers = _missing(before.answers, after.answers), _missing(after.answers, before.answers)
    drafted_links = None if before.drafts_links == after.drafts_links else before.drafts_links
    if not any(concepts + answers) and drafted_links is None:
        return None
    found = ({*after.edited} | {each.name for each in concepts[0]}) - before.edited.keys()
    difference = MapDifference(*concepts, *answers, tuple(sorted(found)), question, drafted_links)
    change = MapChange(course_id=before.course_id, summary=summary, difference=difference)
    db.add(change)
    db.flush()
    return change


def _missing(states: Mapping[Key, State], others: Mapping[Key, State]) -> tuple[State, ...]:
    return tuple(state for key, state in states.items() if others.get(key) != state)


def undo(change: MapChange) -> None:
    """Later edits stay. If one of them builds on this change, it raises UserError."""
    current, difference = MapState(change.course_id), change.difference
    _refuse_if_built_on(current, difference)
    _restore_answers(current, difference)
    _restore_concepts(current, difference)
    MapEditor(change.course_id, None).refuse_cycle(_("That cannot be undone."))
    if difference.drafted_links is not None:
        map_of(change.course_id).drafts_links = difference.drafted_links
    if difference.question:
        stored = map_of(change.course_id)
        questions = with_current_first(difference.question, stored.snapshot.map.questions)
        stored.snapshot = replace(stored.snapshot, map=replace(stored.snapshot.map, questions=questions))
    db.delete(change)


def _refuse_if_built_on(current: MapState, difference: MapDifference) -> None:
    before, after = ({each.name: each for each in side} for side in (difference.old_concepts, difference.new_concepts))
    answered = {each.pair: each for each in difference.new_answers}
    touched, pairs = before.keys() | after.keys(), answered.keys() | {each.pair for each in difference.old_answers}
    changed = {name for name in touched if current.concepts.get(name) != after.get(name)}
    changed.update(*(pair for pair in pairs if current.answers.get(pair) != answered.get(pair)))
    # Every answer that stays or comes back needs both its concepts.
    names = (current.concepts.keys() - touched) | before.keys()
    left = (current.answers.keys() - pairs) | {each.pair for each in difference.old_answers}
    changed |= {name for pair in left for name in pair} - names
    returning = _spellings(*before.values()) - _spellings(*after.values())
    changed |= {name for name in current.edited.keys() - touched if returning & _spellings(current.concepts[name])}
    if changed:
        raise UserError(
            _("That cannot be undone, because a later change concerns “{name}”. Undo that first.", name=min(changed))
        )


def _spellings(*concepts: ConceptState) -> set[str]:
    return {folded(spelling) for each in concepts for spelling in (each.name, *each.aliases)}


def _restore_answers(current: MapState, difference: MapDifference) -> None:
    given = {each.pair for each in difference.new_answers}
    for answer in stored_answers_of(current.course_id, include_removed=True):
        if answer.pair in given:
            db.delete(answer)
    staff = set(db.scalars(select(Person.id).filter_by(course_id=current.course_id)))
    ids = [each.id for each in difference.old_answers]
    # An answer's id is its place in the order, and SQLite may have given it out again.
    taken = set(db.scalars(select(StoredAnswer.id).where(StoredAnswer.id.in_(ids))))
    for each in sorted(difference.old_answers, key=lambda each: each.id in taken):
        answer = StoredAnswer(course_id=current.course_id, prerequisite=each.pair[0], concept=each.pair[1])
        answer.needed, answer.actor_id = each.needed, each.actor_id if each.actor_id in staff else None
        if each.id not in taken:
            answer.id = each.id
        db.add(answer)


def _restore_concepts(current: MapState, difference: MapDifference) -> None:
    old = {each.name: each for each in difference.old_concepts}
    wanted = {
        name: current.concepts[name] for name in current.edited.keys() - {each.name for each in difference.new_concepts}
    }
    # An answer that comes back takes over its concepts again.
    answered = {name for each in stored_answers_of(current.course_id, include_removed=True) for name in each.pair}
    wanted |= {name: current.concepts[name] for name in answered - old.keys()} | old
    # A concept that only this change had taken over follows the material again.
    found = {ConceptState(each.name, each.aliases) for each in map_of(current.course_id).found.listed}
    for name in {*difference.taken_over} - answered:
        if wanted.get(name) in found:
            del wanted[name]
    for name in current.edited.keys() - wanted.keys():
        db.delete(current.edited[name])
    for name in wanted.keys() & (old.keys() | answered):
        edited, state = current.edited.get(name) or EditedConcept(course_id=current.course_id, name=name), wanted[name]
        edited.aliases, edited.removed, edited.added = list(state.aliases), state.removed, state.added
        edited.core = state.core
        db.add(edited)


def forget_old_changes() -> None:
    if clock.is_trusted():
        db.execute(delete(MapChange).where(MapChange.made_at < now() - KEPT_FOR))
