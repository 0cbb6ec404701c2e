"""What the practice feature stores."""

from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import ForeignKey, Index, LargeBinary, select, update
from sqlalchemy.orm import Mapped, mapped_column

from engines.practice.records import TARGET, Problem, StudentReport, Verdict
from lti_tool.core.courses import CourseId, PersonId, course_row
from lti_tool.core.database import Base, Record, db, now
from lti_tool.core.stored_messages import MessageText
from lti_tool.features.practice.records import (
    AnalysisDetails,
    ClassMastery,
    ConceptProblems,
    UploadReport,
    WidgetContent,
)
from lti_tool.lms.quizzes import Availability, Quiz

SourceId = Annotated[int, mapped_column(ForeignKey("practice_sources.id", ondelete="CASCADE"), primary_key=True)]


class PracticeCourse(Base):
    """A course's settings for this feature, and the state of its model."""

    __tablename__ = "practice_courses"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True, index=False)
    method: Mapped[str] = mapped_column(default="auto")
    target: Mapped[float] = mapped_column(default=TARGET)
    pulled_at: Mapped[datetime | None]
    revision: Mapped[int] = mapped_column(default=0)
    """Raised by a change that bears on the whole class."""
    fitted_revision: Mapped[int] = mapped_column(default=0)
    closed_pages: Mapped[list[str]] = mapped_column(default=list)
    """Addresses of pages that the concept map still takes to be open."""
    concepts: Mapped[int] = mapped_column(default=0)
    answers: Mapped[int] = mapped_column(default=0)
    compared_answers: Mapped[int] = mapped_column(default=0)
    comparison: Mapped[Verdict | None] = mapped_column("verdict", Record(Verdict))
    upload_error: Mapped[str | None] = mapped_column(MessageText)
    upload_form: Mapped[dict[str, Any] | None]
    """What the upload form held, until its upload is accepted."""
    concept_problems: Mapped[ConceptProblems | None] = mapped_column(Record(ConceptProblems), deferred=True)
    """Where each concept can be practised, by a student to whom that source is open."""
    class_mastery: Mapped[ClassMastery | None] = mapped_column(Record(ClassMastery), deferred=True)
    """The sum of the students' reports, which are too slow for a page to read."""
    analysed_answer: Mapped[int] = mapped_column(default=0)
    """The id of the latest answer in place that the questions' analyses count."""
    quiz_keys: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    """The keys of the questions that each quiz can ask, where the LMS lists them."""
    pools_known: Mapped[bool] = mapped_column(default=False)
    """Whether those lists are complete, random draws included."""


class ProblemSource(Base):
    """A quiz, or an upload from an online judge."""

    __tablename__ = "practice_sources"

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    position: Mapped[int] = mapped_column(default=0)
    details: Mapped[Quiz] = mapped_column(Record(Quiz))
    practice: Mapped[bool] = mapped_column(default=False)
    restriction_met: Mapped[bool] = mapped_column("vouched", default=False)
    """The teacher says that every student meets the restriction which the LMS does not explain."""
    preview: Mapped[list[Any]] = mapped_column(default=list)
    """A `QuestionRef` for each question."""
    previewed_at: Mapped[datetime | None]
    unseen_accepted: Mapped[bool] = mapped_column(default=False)
    """The teacher has been told that we can't see its questions as they now are, and keeps the bank open."""
    upload: Mapped[UploadReport | None] = mapped_column(Record(UploadReport))
    missing_since: Mapped[datetime | None]
    """Set while the LMS does not list the quiz. The row keeps the teacher's choices, in case it comes back."""
    deleted_at: Mapped[datetime | None] = mapped_column(index=True)
    """Set on an upload that was deleted or replaced, and can still be restored. Nothing else reads such a one."""


class Question(Base):
    __tablename__ = "practice_questions"

    source_id: Mapped[SourceId]
    key: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(default=0)
    problem: Mapped[Problem] = mapped_column(Record(Problem))
    link: Mapped[str] = mapped_column(default="")


class QuestionAnalysis(Base):
    """How one question behaves: a row of the teacher's list of questions."""

    __tablename__ = "practice_remarks"

    source_id: Mapped[SourceId]
    position: Mapped[int] = mapped_column(primary_key=True)
    odd: Mapped[bool]
    details: Mapped[AnalysisDetails] = mapped_column("finding", Record(AnalysisDetails))


class Attempt(Base):
    """A finished attempt at a quiz, or all of one student's rows in an upload."""

    __tablename__ = "practice_attempts"

    source_id: Mapped[SourceId]
    student_id: Mapped[PersonId] = mapped_column(primary_key=True)
    lms_id: Mapped[str] = mapped_column(primary_key=True, default="")
    revision: Mapped[str] = mapped_column(default="")
    finished_at: Mapped[float] = mapped_column(default=0.0)
    questions: Mapped[list[Any]] = mapped_column(default=list)
    """A `QuestionRef` for each, answered or not."""
    tries: Mapped[list[Any]]
    """The fields of each `Try`, less the student."""


class QuizPermission(Base):
    """What one student may do in one quiz, as last read."""

    __tablename__ = "practice_permits"

    source_id: Mapped[SourceId]
    student_id: Mapped[PersonId] = mapped_column(primary_key=True)
    rules: Mapped[str]
    """The quiz's rules that it was worked out from."""
    attempt: Mapped[Availability | None] = mapped_column(Record(Availability))
    review: Mapped[Availability | None] = mapped_column(Record(Availability))


class StudentState(Base):
    """One student's stored results, and whether they are up to date."""

    __tablename__ = "practice_plans"
    # So that listing a class does not read its reports.
    __table_args__ = (Index("ix_practice_plans_listed", "course_id", "fitted_at", "offered", "stuck", "practised_at"),)

    student_id: Mapped[PersonId] = mapped_column(primary_key=True, index=False)
    course_id: Mapped[CourseId]
    refresh_requested_at: Mapped[datetime | None] = mapped_column("wanted_at")
    """Set while the student waits for their attempts to be read."""
    read_at: Mapped[datetime | None]
    revision: Mapped[int] = mapped_column(default=1)
    fitted_revision: Mapped[int] = mapped_column(default=0)
    fitted_at: Mapped[datetime | None]
    suggestion_count: Mapped[int] = mapped_column("offered", default=0)
    stuck_tries: Mapped[int] = mapped_column("stuck", default=0)
    """The wrong tries in `report.stuck`, so that a class can be counted and sorted without reading that."""
    practised_at: Mapped[datetime | None]
    """The time of their latest answer in place."""
    content: Mapped[WidgetContent | None] = mapped_column("advice", Record(WidgetContent))
    report: Mapped[StudentReport | None] = mapped_column("standing", Record(StudentReport))


class Reaction(Base):
    __tablename__ = "practice_reactions"

    student_id: Mapped[PersonId] = mapped_column(primary_key=True, index=False)
    problem: Mapped[str] = mapped_column(primary_key=True)
    opinion: Mapped[str]
    given_at: Mapped[datetime] = mapped_column(default=now)


class PendingUpload(Base):
    """An online judge's files, kept only until a job has read them."""

    __tablename__ = "practice_uploads"

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    title: Mapped[str]
    match_by: Mapped[str]
    practice: Mapped[bool]
    log_name: Mapped[str]
    log: Mapped[bytes] = mapped_column(LargeBinary)
    problems_name: Mapped[str]
    problems: Mapped[bytes] = mapped_column(LargeBinary)


IS_LISTED = ProblemSource.missing_since.is_(None) & ProblemSource.deleted_at.is_(None)


def practice_of(course_id: int) -> PracticeCourse:
    return course_row(PracticeCourse, course_id)


def lock_student_states(course_id: int) -> list[str]:
    """Call before writing to several students' states, or writers could deadlock. Returns the closed pages."""
    touch = update(PracticeCourse).filter_by(course_id=course_id).values(revision=PracticeCourse.revision)
    return (
        db.scalar(touch.returning(PracticeCourse.closed_pages), execution_options={"synchronize_session": False}) or []
    )


def sources_of(course_id: int) -> list[ProblemSource]:
    """The quizzes that the LMS lists, in course order, then uploads."""
    query = select(ProblemSource).filter_by(course_id=course_id).where(IS_LISTED)
    return list(db.scalars(query.order_by(ProblemSource.upload.is_not(None), ProblemSource.position, ProblemSource.id)))
