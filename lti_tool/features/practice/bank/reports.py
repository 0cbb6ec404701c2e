"""Students' reports of a question, and when they withhold it from the class."""

from sqlalchemy import func, select, update
from sqlalchemy.orm import aliased

from lti_tool.core.courses import Person
from lti_tool.core.database import db, now, upsert
from lti_tool.features.practice.bank.models import Answer, HostedQuestion, QuestionReport
from lti_tool.features.practice.bank.records import Complaint, Flag

MAX_COMMENT = 500
MIN_REPORTERS, MIN_SHARE = 2, 0.1
"""So many must say that the key is wrong, and so large a share of those who have answered."""
COUNTED_REPORTS = 5
"""Of a student's unsettled reports only the first count, so that two friends can't withhold a whole bank."""


def report_question(student_id: int, question_id: int, complaint: Complaint, comment: str = "") -> None:
    """It replaces the student's earlier report of that question. The teacher always hears of it."""
    content = {"complaint": complaint, "comment": comment[:MAX_COMMENT], "reported_at": now(), "settled_at": None}
    insert = upsert(QuestionReport).values(student_id=student_id, question_id=question_id, **content)
    db.execute(insert.on_conflict_do_update(index_elements=["student_id", "question_id"], set_=content))
    if complaint == Complaint.WRONG_KEY and _is_disputed(question_id):
        undecided = update(HostedQuestion).filter_by(id=question_id, key_confirmed=False, excluded=False, flag=None)
        db.execute(undecided.values(flag=Flag.REPORTS))


def _is_disputed(question_id: int) -> bool:
    answered = select(Answer.student_id).filter_by(question_id=question_id).distinct()
    other = aliased(QuestionReport)
    place = select(func.count()).where(
        other.student_id == QuestionReport.student_id,
        other.complaint == Complaint.WRONG_KEY,
        other.settled_at.is_(None),
        other.reported_at <= QuestionReport.reported_at,
    )
    reporters = (
        select(func.count())
        .select_from(QuestionReport)
        .filter_by(question_id=question_id, complaint=Complaint.WRONG_KEY, settled_at=None)
        .join(Person)
        .where(Person.active, QuestionReport.student_id.in_(answered), place.scalar_subquery() <= COUNTED_REPORTS)
    )
    students = db.scalar(select(func.count()).select_from(answered.subquery())) or 0
    return (db.scalar(reporters) or 0) >= max(MIN_REPORTERS, MIN_SHARE * students)
