"""Revising for a date: the student's goal, and how ready they are for it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from sqlalchemy import select

from engines.practice.spacing import READY_FROM
from lti_tool.core.courses import Person
from lti_tool.core.database import db, now, upsert
from lti_tool.features.practice.player.cards import askable_ids, memories_of
from lti_tool.features.practice.player.models import Goal

FURTHEST = timedelta(days=366)


@dataclass(frozen=True)
class Readiness:
    day: date
    questions: int
    ready: int
    """Those that the student last got right, and would probably still recall on the day."""
    to_review: int
    """Those that they last got right, but would have to see again."""

    @property
    def a_day(self) -> int:
        return math.ceil((self.questions - self.ready) / max(1, (self.day - now().date()).days))


def earliest_day() -> date:
    """The student's time zone is not known, and this day has not ended everywhere."""
    return (now() - timedelta(hours=12)).date()


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(12), UTC)


def goal_of(student: Person) -> Goal | None:
    """None once its day has passed."""
    return db.scalar(select(Goal).where(Goal.student_id == student.id, Goal.day >= earliest_day()))


def set_goal(student: Person, day: date, categories: Sequence[int]) -> None:
    content = {"day": day, "categories": list(categories)}
    insert = upsert(Goal).values(student_id=student.id, **content)
    db.execute(insert.on_conflict_do_update(index_elements=["student_id"], set_=content))


def readiness(student: Person, goal: Goal) -> Readiness:
    questions, memories, day = askable_ids(student, goal.categories), memories_of(student), start_of(goal.day)
    solved = [memories[each] for each in questions if each in memories and not memories[each].missed]
    ready = sum(each.recall(day) >= READY_FROM for each in solved)
    return Readiness(goal.day, len(questions), ready, len(solved) - ready)
