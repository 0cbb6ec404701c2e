"""Students' answers in place."""

from sqlalchemy import ColumnElement, bindparam, insert, or_, update

from engines.questions.records import FULL_MARKS
from lti_tool.core.database import db, now
from lti_tool.features.practice.bank.models import Answer, HostedQuestion
from lti_tool.features.practice.models import StudentState

MAX_RESPONSE = 500

COUNTS: ColumnElement[bool] = or_(
    HostedQuestion.answers_from.is_(None), Answer.answered_at >= HostedQuestion.answers_from
) & ~(HostedQuestion.excluded & HostedQuestion.flag.is_not(None))
"""Of an answer, joined to its question: it was not marked by a key that the teacher has since disowned."""

IS_WRONG = (Answer.fraction < FULL_MARKS) & (Answer.response != "")
_ADD = insert(Answer)
_OUTDATE = (
    update(StudentState)
    .where(StudentState.student_id == bindparam("student"))
    .values(revision=StudentState.revision + 1, practised_at=bindparam("at"))
)


def record_answer(student_id: int, question_id: int, response: str, fraction: float) -> None:
    """It enqueues nothing. The next fit takes it in, and the clock asks for one within minutes."""
    answer = {"student_id": student_id, "question_id": question_id, "answered_at": (at := now())}
    summary = response.replace("\0", "")[:MAX_RESPONSE]
    db.connection().execute(_ADD, {**answer, "response": summary, "fraction": min(max(fraction, 0.0), 1.0)})
    db.connection().execute(_OUTDATE, {"student": student_id, "at": at})
