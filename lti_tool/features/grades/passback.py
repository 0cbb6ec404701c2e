"""Automatic passback: deciding when an activity's grades go out by themselves, and what to tell the teacher."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import select

from lti_tool.core import notices
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.rights import Right
from lti_tool.core.wording import counted
from lti_tool.features.grades import plans
from lti_tool.features.grades.cells import our_delivery, same
from lti_tool.features.grades.models import Activity, Delivery, Grading, Outcome, Publication, Sheet
from lti_tool.features.grades.rows import rows_of
from lti_tool.features.grades.sending import refresh_books
from lti_tool.lms.connect import connect

RIGHTS = (Right.GRADE, Right.PUBLISH, Right.ALL_GROUPS)
REFUSAL_RESTS = timedelta(days=1)


def is_on(activity: Activity, grading: Grading) -> bool:
    switch = grading.automatic if activity.automatic is None else activity.automatic
    return switch and not activity.details.unscored_note


def is_due(activity: Activity) -> bool:
    date = (activity.send_after or activity.details.review_deadline) if activity.route == Sheet.COLUMN else None
    return date <= now() if date else activity.details.reviews_over


def is_pending(activity: Activity, grading: Grading) -> bool:
    """On, due, and not one of those that had been closed before the switch was turned on."""
    in_time = activity.awaited or not activity.details.released or activity.details.writable
    return is_on(activity, grading) and is_due(activity) and in_time


def pass_back(course: Course, grading: Grading, activity: Activity) -> Publication | None:
    """Record what can be sent now, if anything, and raise or withdraw this activity's notices."""
    if is_on(activity, grading) and not activity.details.released:
        activity.awaited = True
    db.commit()
    if not is_pending(activity, grading):
        _tell(activity, blocked=None, held=0)
        return None

    actor = _authority(course, grading, activity)
    if actor and activity.route == Sheet.COLUMN and activity.column is None:
        make_column(course, activity)
    plan = plans.automatic(activity, grading, rows_of([activity]))
    plan = plans.Plan(activity, plan.sheet, _without_refused(plan))
    blocked = _blocked(activity, grading, plan, actor)
    _tell(activity, blocked, held=0 if blocked else sum(line.hold is not None for line in plan.lines))
    if blocked or actor is None or not plan.to_send or plans.obstacle(activity, plan.sheet):
        return None
    return plans.record(plan, grading, actor, is_automatic=True)


def make_column(course: Course, activity: Activity) -> None:
    lms = connect(course).peer_reviews
    activity.column = lms.column(activity.details)
    db.commit()
    refresh_books(course, lms, activity)
    db.commit()


def _authority(course: Course, grading: Grading, activity: Activity) -> Person | None:
    """Whoever turned the switch on, if the LMS would still let them publish."""
    person_id = activity.automatic_by_id if activity.automatic else grading.automatic_by_id
    person = db.get(Person, person_id) if person_id else None
    return person if person and set(RIGHTS) <= connect(course).access(person.lms_id).rights else None


def _without_refused(plan: plans.Plan) -> Sequence[plans.Line]:
    """A grade that the LMS has just refused, for a locked cell say, is not sent again at every turn."""
    recent = Publication.created_at > max(now() - REFUSAL_RESTS, plan.activity.changed_at)
    query = select(Delivery).join(Publication).where(Delivery.outcome == Outcome.REFUSED, recent)
    query = query.where(Publication.activity_id == plan.activity.id, Publication.sheet == plan.sheet)
    refused = {each.student_id: each.value for each in db.scalars(query.order_by(Delivery.id))}

    def rests(line: plans.Line) -> bool:
        student_id = line.row.student.id
        return line.step == plans.Step.SEND and student_id in refused and same(refused[student_id], line.value)

    return [replace(line, step=plans.Step.WAIT) if rests(line) else line for line in plan.lines]


def _blocked(activity: Activity, grading: Grading, plan: plans.Plan, actor: Person | None) -> str | None:
    if actor is None:
        return "automatic passback is paused, because whoever turned it on may no longer publish. Turn it on again."
    problem = plans.obstacle(activity, plan.sheet)
    if problem and plan.sheet == Sheet.COLUMN:
        confirm = " Then confirm it in the preview." if activity.counting and activity.counting.twice is None else ""
        return f"no grade was sent, because the course total could count this work twice. {problem}{confirm}"
    if problem and activity.details.writable:
        return f"no grade was sent. {problem}"
    if problem:
        missing = sum(_is_missing(line, plan.sheet) for line in plan.lines)
        return f"it was closed before {counted(missing, 'grade')} could be sent. {problem}" if missing else None
    needed = grading.teacher_grades_needed - grading.teacher_grades
    if needed > 0 and plan.to_send:
        return f"automatic passback is waiting for you to grade {counted(needed, 'more submission')}."
    return None


def _is_missing(line: plans.Line, sheet: Sheet) -> bool:
    """Whether the student lacks an adjusted grade, or the one that a teacher has given since."""
    if line.value is None or line.step not in (plans.Step.SEND, plans.Step.WAIT):
        return False
    standing = our_delivery(line.row.cells.get(sheet))
    return standing is None or (line.row.by_teacher and not same(standing.value, line.value))


def _tell(activity: Activity, blocked: str | None, held: int) -> None:
    title, path = activity.notice_title, f"grades/{activity.id}"
    waiting = f"{title}: automatic passback holds {counted(held, 'grade')} for you to look at." if held else None
    # Each cause has its own key, so that a new cause is mailed even while an older notice stands.
    causes = {f"blocked.{sheet}": None for sheet in ("open", "closed")} | {"held": waiting}
    if blocked:
        causes[f"blocked.{'open' if activity.details.writable else 'closed'}"] = f"{title}: {blocked}"
    for cause, text in causes.items():
        link = f"{path}?show=waiting" if cause == "held" else path
        notices.put(activity.course_id, f"grades.{activity.id}.{cause}", Right.PUBLISH, text, link)
    db.commit()
