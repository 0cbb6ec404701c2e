"""What the player stores."""

from datetime import date, datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.core.courses import CourseId, PersonId
from lti_tool.core.database import Base, Record, now
from lti_tool.features.practice.bank.models import QuestionId
from lti_tool.features.practice.player.records import PoolQuestions, PoolTopics, RoundState


class Pool(Base):
    """The questions on offer, as the last fit saw them. It is the same for every student."""

    __tablename__ = "practice_pools"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True, index=False)
    topics: Mapped[PoolTopics] = mapped_column(Record(PoolTopics, remembered=64))
    questions: Mapped[PoolQuestions] = mapped_column(Record(PoolQuestions, remembered=8))


class Round(Base):
    __tablename__ = "practice_rounds"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    student_id: Mapped[PersonId]
    mode: Mapped[str]
    subject: Mapped[str] = mapped_column(default="")
    """The chosen concept's name, or category's id."""
    title: Mapped[str] = mapped_column(default="")
    """The name of that concept or category."""
    started_at: Mapped[datetime] = mapped_column(default=now)
    answered: Mapped[int] = mapped_column(default=0)
    length: Mapped[int]
    revision: Mapped[int] = mapped_column(default=0)
    """A change is stored only over the revision that it began from, so no answer counts twice."""
    state: Mapped[RoundState] = mapped_column(Record(RoundState))


class Card(Base):
    """A `spacing.Memory`: where one question stands in one student's schedule."""

    __tablename__ = "practice_cards"

    student_id: Mapped[PersonId] = mapped_column(primary_key=True, index=False)
    question_id: Mapped[QuestionId] = mapped_column(primary_key=True)
    state: Mapped[int]
    stability: Mapped[float]
    difficulty: Mapped[float]
    reviewed_at: Mapped[datetime]
    due_at: Mapped[datetime]
    missed: Mapped[bool]
    credit: Mapped[float]
    topics: Mapped[list[str]]
    """The question's, when it was last answered."""


class Goal(Base):
    """The day that a student revises for."""

    __tablename__ = "practice_goals"

    student_id: Mapped[PersonId] = mapped_column(primary_key=True, index=False)
    day: Mapped[date]
    categories: Mapped[list[Any]]
    """Their ids. None at all stands for every one, those that open later included."""
