"""A teacher's mark on a submission: saving it, and what the student may read of it."""

from dataclasses import dataclass, fields

from sqlalchemy import update

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.database import db
from lti_tool.features.grades import jobs
from lti_tool.features.grades.cells import our_delivery, same_grade
from lti_tool.features.grades.models import Cell, Entry
from lti_tool.features.grades.rows import GradeRow

MAX_COMMENT = 5000


@dataclass(frozen=True)
class Mark:
    """Its fields are columns of `Entry`."""

    mark: float | None = None
    mark_calibrates: bool = True
    mark_criteria: dict[str, float] | None = None
    mark_comment: str | None = None
    marker_id: int | None = None
    confirmed_grade: float | None = None
    penalty_grade: float | None = None


def mark_of(row: GradeRow) -> Mark:
    entry = row.entry
    if row.mark is None:
        # An undone mark leaves its comment as a draft. What is left of a mark that has lapsed was about other work.
        return Mark(
            mark_comment=entry.mark_comment if entry.marked_submission == entry.submission else None,
            marker_id=entry.marker_id,
            confirmed_grade=entry.confirmed_grade,
            penalty_grade=entry.penalty_grade,
        )
    return Mark(**{field.name: getattr(entry, field.name) for field in fields(Mark)})


def lock(row: GradeRow) -> None:
    """Writing first locks the row, so that two teachers who save at once can't both find it unchanged."""
    db.execute(update(Entry).filter_by(id=row.entry.id).values(mark=Entry.mark))
    db.refresh(row.entry)


def save(row: GradeRow, mark: Mark) -> None:
    if not row.entry.submission:
        raise UserError(_("This student handed nothing in, so there is nothing to mark."))
    # A group's members share the submission, and so the mark.
    members = update(Entry).filter_by(activity_id=row.activity.id, submission=row.entry.submission)
    members = members.values(**vars(mark), marked_submission=row.entry.submission)
    students = db.scalars(members.returning(Entry.student_id)).all()
    # If our last grade was removed in the LMS, marking the work allows one to be sent again.
    emptied = update(Cell).where(Cell.activity_id == row.activity.id, Cell.student_id.in_(students))
    db.execute(emptied.where(Cell.value.is_(None)).values(removed=False))
    db.refresh(row.entry)
    jobs.refit(row.activity.course_id)


def released_comment(row: GradeRow, entered: float) -> str | None:
    """A comment can give its mark away, so it waits until the grade that the LMS has released is that mark."""
    cell = row.cells.get(row.activity.route)
    delivery = our_delivery(cell)
    # The LMS may have rounded what we sent.
    sent = cell and delivery and same_grade(delivery.value, row.mark) and same_grade(cell.value, entered)
    return row.entry.mark_comment if row.mark is not None and (sent or same_grade(row.grade, entered)) else None
