"""Starting a round: its short list, from the student's schedule and what the last fit left."""

from datetime import timedelta
from random import Random

from sqlalchemy import bindparam, delete, select

from engines.practice import rounds, spacing
from engines.practice.levels import UNFITTED_CHANCE
from engines.practice.rounds import Candidate, Why
from lti_tool.core.courses import Person
from lti_tool.core.database import db, now
from lti_tool.features.practice.models import practice_of
from lti_tool.features.practice.player.cards import about, askable_ids, memories_of
from lti_tool.features.practice.player.goals import goal_of, start_of
from lti_tool.features.practice.player.models import Goal, Pool, Round
from lti_tool.features.practice.player.progress import NO_CONTENT
from lti_tool.features.practice.player.records import Mode, RoundState
from lti_tool.features.practice.widget import Widget

KEPT_FOR = timedelta(days=1)
"""An older round goes when its student starts another. Its answers stay."""
_UNFITTED = rounds.logit(UNFITTED_CHANCE)
_IN_A_QUIZ = {False: (Why.MISSED, 2.5), True: (Why.FADING, 0.3)}
"""The urgency of a question that the student has not answered here, by their latest result elsewhere."""
_POOL = select(Pool.questions).filter_by(course_id=bindparam("course"))


def start_round(student: Person, widget: Widget, mode: Mode, subject: str, language: str) -> int | None:
    """The new round's id, or None if it would have no question."""
    title = _title(widget, mode, subject)
    if title is None or not (candidates := _candidates(student, widget, mode, subject)):
        return None
    needs = {name: each.needs for name, each in widget.topics.items()}
    listed = rounds.shortlist(candidates, needs, Random())
    mastery = {each.topic: each.share for each in widget.progress}
    estimate = rounds.first_estimate(widget.fitted.ability, mastery, listed)
    state = RoundState(tuple(listed), estimate, practice_of(student.course_id).target, language)
    db.execute(delete(Round).where(Round.student_id == student.id, Round.started_at < now() - KEPT_FOR))
    length = min(len(listed), rounds.LENGTH)
    db.add(new := Round(student_id=student.id, mode=mode, subject=subject, title=title, length=length, state=state))
    db.flush()
    return new.id


def _title(widget: Widget, mode: Mode, subject: str) -> str | None:
    """None for a subject that is not on the student's menu."""
    if widget.menu is None:
        return None
    if mode == Mode.CATEGORY:
        return next((name for number, name in widget.menu.categories.items() if str(number) == subject), None)
    if mode == Mode.CONCEPT:
        return subject if subject in widget.menu.concepts else None
    return None if subject else ""


def _candidates(student: Person, widget: Widget, mode: Mode, subject: str) -> list[Candidate]:
    goal = goal_of(student) if mode == Mode.REVISE else None
    ids = askable_ids(student, goal.categories if goal else [int(subject)] if mode == Mode.CATEGORY else ())
    pool = db.scalar(_POOL, about(student))
    as_new, urgencies = pool.as_new if pool else {}, _urgencies(student, widget, goal)
    candidates = []
    for question in ids:
        candidate = as_new.get(question) or Candidate(question, Why.NEW, rounds.NEW_PRIORITY, _UNFITTED)
        if question in urgencies:
            candidate = Candidate(question, *urgencies[question], candidate.easiness, candidate.topics)
        candidates.append(candidate)
    if mode == Mode.MISSED:
        return [each for each in candidates if each.why == Why.MISSED]
    return [each for each in candidates if subject in each.topics] if mode == Mode.CONCEPT else candidates


def _urgencies(student: Person, widget: Widget, goal: Goal | None) -> dict[int, tuple[Why, float]]:
    """Of the questions that the fit picked for the student, and of those that they have met."""
    # The fit's picks follow the course, whereas revision should range over all of it.
    picks = () if goal else widget.fitted.picks
    at, exam = now(), start_of(goal.day) if goal else None
    return (
        {question: (Why.NEW, rounds.NEW_PRIORITY + 1 - rank / (2 * len(picks))) for rank, question in enumerate(picks)}
        | {question: _IN_A_QUIZ[right] for question, right in (widget.content or NO_CONTENT).results.items()}
        | {question: spacing.urgency(memory, at, exam) for question, memory in memories_of(student).items()}
    )
