"""The very problems on which students are stuck, by name."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import select

from engines.practice.records import StudentReport
from engines.questions import records
from lti_tool.core.database import db
from lti_tool.features.practice.bank.listing import State, state
from lti_tool.features.practice.bank.models import HostedQuestion
from lti_tool.features.practice.classroom import Classroom
from lti_tool.features.practice.models import Question

NAMED = 3
"""Of each student's unsolved problems, the most tried."""


class NamedProblem(NamedTuple):
    text: str
    hosted_id: int | None = None
    """Set if the viewer may open its page."""
    source: str = ""
    url: str = ""
    """Of the problem at its judge, or of its quiz."""
    hosted: records.Question | None = None


def stuck_problems(classroom: Classroom, reports: Iterable[StudentReport]) -> dict[str, NamedProblem]:
    """By id. One that is only in a quiz hidden from the viewer is left out."""
    wanted = {problem for each in reports if each.stuck for problem in each.stuck.problems[:NAMED]}
    if not wanted:
        return {}
    found = {}
    asked = db.scalars(select(Question).where(Question.source_id.in_(classroom.sources), Question.key.in_(wanted)))
    # Of several quizzes that have it, one for practice is where a student keeps trying.
    for each in sorted(asked, key=lambda each: classroom.sources[each.source_id].practice):
        quiz = classroom.sources[each.source_id].details
        found[each.key] = NamedProblem(each.problem.title or each.problem.text, None, quiz.title, each.link or quiz.url)
    hosted = select(HostedQuestion.problem, HostedQuestion.content, HostedQuestion.id, state())
    rows = db.execute(hosted.filter_by(course_id=classroom.course_id).where(HostedQuestion.problem.in_(wanted)))
    for problem, content, number, now in rows:
        may_open = classroom.edits or now == State.OFFERED
        found[problem] = NamedProblem(content.text, number if may_open else None, hosted=content)
    return found
