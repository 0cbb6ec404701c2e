"""What the bank asks of a teacher, on the home page."""

from flask import url_for
from sqlalchemy import select

from engines.messages import _
from lti_tool.core.database import db
from lti_tool.features.practice.bank import holds, listing, wording
from lti_tool.features.practice.bank.listing import State
from lti_tool.features.practice.bank.models import Category
from lti_tool.web.feature import Task, Urgency

_URGENCY = {State.TO_CHECK: Urgency.SOON, State.TO_CONFIRM: Urgency.SOON, State.HELD: Urgency.LATER}


def waiting(course_id: int) -> dict[State, int]:
    return {state: listing.count(course_id, state) for state in _URGENCY}


def bank_tasks(course_id: int) -> list[Task]:
    openings = db.execute(select(Category.opens_at, Category.was_open).filter_by(course_id=course_id, deleted_at=None))
    opened = [bool(opens_at or was_open) for opens_at, was_open in openings]
    if not any(opened):
        about = _("Students get none of the imported questions until you do.")
        return (
            [Task(Urgency.LATER, _("Open questions for practice"), url_for("practice.bank"), about)] if opened else []
        )
    tasks = [
        Task(
            _URGENCY[state],
            wording.task(state, count),
            url_for("practice.bank_questions", show=state),
            wording.TASK_NOTES[state],
        )
        for state, count in waiting(course_id).items()
        if count
    ]
    if holds.unaccepted(course_id):
        about = _("CourseLens can't see the questions of a quiz that is not for practice.")
        tasks.append(Task(Urgency.SOON, _("Check that no exam question is on offer"), url_for("practice.bank"), about))
    return tasks
