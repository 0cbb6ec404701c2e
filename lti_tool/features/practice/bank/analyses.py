"""How each hosted question behaves, as a fit finds it."""

from collections.abc import Sequence

from sqlalchemy import bindparam, func, select, update

from engines.practice.records import ProblemReport
from lti_tool.core.database import db
from lti_tool.features.practice.bank.answers import COUNTS, IS_WRONG
from lti_tool.features.practice.bank.models import Answer, HostedQuestion
from lti_tool.features.practice.bank.records import Flag


def latest_answer(course_id: int) -> int:
    return db.scalar(select(func.max(Answer.id)).join(HostedQuestion).filter_by(course_id=course_id)) or 0


def confirmed_problems(course_id: int) -> set[str]:
    return set(db.scalars(select(HostedQuestion.problem).filter_by(course_id=course_id, key_confirmed=True)))


def changed_analyses(course_id: int, reports: Sequence[ProblemReport]) -> list[dict[str, object]]:
    """It only reads, so that students' answers don't wait for it."""
    by_problem, mistakes = {each.problem: each for each in reports if each.students}, _same_mistakes(course_id)
    stored = select(HostedQuestion.id, HostedQuestion.problem, HostedQuestion.analysis, HostedQuestion.same_mistake)
    return [
        {"question": number, "analysis": by_problem.get(problem), "same_mistake": mistakes.get(number, 0)}
        for number, problem, *before in db.execute(stored.filter_by(course_id=course_id))
        if before != [by_problem.get(problem), mistakes.get(number, 0)]
    ]


def store_analyses(course_id: int, reports: Sequence[ProblemReport], changed: Sequence[dict[str, object]]) -> None:
    """A question that behaves oddly is withheld, unless the teacher has decided on it."""
    if changed:
        db.connection().execute(update(HostedQuestion).where(HostedQuestion.id == bindparam("question")), changed)
    if odd := [each.problem for each in reports if each.oddity]:
        undecided = update(HostedQuestion).filter_by(course_id=course_id, key_confirmed=False, excluded=False)
        flagging = undecided.filter_by(flag=None).where(HostedQuestion.problem.in_(odd)).values(flag=Flag.RESULTS)
        db.execute(flagging, execution_options={"synchronize_session": False})


def _same_mistakes(course_id: int) -> dict[int, int]:
    wrong = (
        select(Answer.question_id, func.count(Answer.student_id.distinct()).label("students"))
        .join(HostedQuestion)
        .where(HostedQuestion.course_id == course_id, COUNTS, IS_WRONG)
        .group_by(Answer.question_id, Answer.response)
        .subquery()
    )
    return dict(db.execute(select(wrong.c.question_id, func.max(wrong.c.students)).group_by(wrong.c.question_id)).all())
