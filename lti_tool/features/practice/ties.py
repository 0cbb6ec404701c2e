"""Each problem's concepts as the last fit left them, and the teacher's corrections."""

from collections.abc import Mapping, Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.core.courses import CourseId
from lti_tool.core.database import Base, db, insert_missing


class ProblemTies(Base):
    __tablename__ = "practice_ties"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True, index=False)
    problem: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int]
    excerpt: Mapped[str]
    activity: Mapped[str]
    source_id: Mapped[int | None]
    """The quiz or upload that decides who may read it. A hosted question has none."""
    concepts: Mapped[list[str]]
    is_guess: Mapped[bool]


class TieCorrection(Base):
    """It outlives its problem's absence from a pull, so no key ties it to one."""

    __tablename__ = "practice_tie_corrections"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True, index=False)
    problem: Mapped[str] = mapped_column(primary_key=True)
    concepts: Mapped[list[str]]


def corrections_of(course_id: int) -> dict[str, list[str]]:
    return dict(db.execute(select(TieCorrection.problem, TieCorrection.concepts).filter_by(course_id=course_id)).all())


def correct(course_id: int, changes: Mapping[str, Sequence[str] | None]) -> None:
    """None takes a problem's correction back."""
    db.execute(delete(TieCorrection).where(TieCorrection.course_id == course_id, TieCorrection.problem.in_(changes)))
    kept = {problem: concepts for problem, concepts in changes.items() if concepts is not None}
    insert_missing(TieCorrection, [{"course_id": course_id, "problem": each, "concepts": kept[each]} for each in kept])
