"""Automatic passback: deciding when an activity's grades go out by themselves, and what to tell the teacher."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import select

from engines.messages import _, ngettext, sentences
from lti_tool.core import notices
from lti_tool.core.clock import believed_now
from lti_tool.core.courses import Course, Person, people_of
from lti_tool.core.database import db, now
from lti_tool.core.rights import Right
from lti_tool.features.grades import alerts, counting, plans
from lti_tool.features.grades.cells import our_delivery, same_grade
from lti_tool.features.grades.enums import Action, GradeSource, Outcome, Sheet
from lti_tool.features.grades.holds import automatic_plan
from lti_tool.features.grades.models import Activity, Delivery, Grading, Publication, grading_of
from lti_tool.features.grades.rows import activities_of, rows_of
from lti_tool.features.grades.sending import refresh_lms_grades
from lti_tool.features.grades.uploads.source import WithUploads
from lti_tool.lms.connect import connect

RIGHTS = (Right.GRADE, Right.PUBLISH, Right.ALL_GROUPS)
RETRY_REFUSED_AFTER = timedelta(days=1)


def is_on(activity: Activity, grading: Grading) -> bool:
    switch = grading.automatic if activity.automatic is None else activity.automatic
    return switch and not activity.details.unscored_note


def is_due(activity: Activity) -> bool:
    date = (activity.send_after or activity.details.review_deadline) if activity.route == Sheet.COLUMN else None
    return date <= believed_now() if date else activity.details.reviews_over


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
        _update_notices(activity, blocked=None)
        return None

    actor = authorised_person(course, grading, activity)
    if actor and activity.route == Sheet.COLUMN and activity.column is None:
        make_column(course, activity)
    plan = automatic_plan(activity, grading, rows_of([activity]))
    plan = plans.PublicationPlan(activity, plan.sheet, _without_refused(plan))
    problem = _why_blocked(activity, plan, actor)
    closed = actor and not activity.details.writable and plan.sheet != Sheet.COLUMN
    missed = [planned.row.student for planned in plan.grades if closed and _is_missing(planned, plan.sheet)]
    corrections = [planned for planned in plan.grades if closed and planned.is_correction]
    corrected = [planned.row.student for planned in corrections if not activity.details.correctable]
    if closed and activity.details.correctable:
        # Whether or not students can see them yet, only a teacher's own change follows the grades into the gradebook.
        plan = replace(plan, grades=corrections)
    waiting, needed = None, grading.teacher_grades_needed - grading.teacher_grades
    if needed > 0 and not closed and any(not planned.row.by_teacher for planned in plan.to_send):
        # The wait is for the teacher's scale, which their own grades are on already.
        waiting = ngettext(
            "automatic passback is waiting for you to grade {count} more submission.",
            "automatic passback is waiting for you to grade {count} more submissions.",
            needed,
        )
        plan = replace(plan, grades=[planned for planned in plan.grades if planned.row.by_teacher])
    held = [planned.row.student for planned in plan.grades if planned.hold and not problem and not missed]
    _update_notices(activity, problem or waiting, held, missed, corrected)
    if problem or actor is None or not plan.to_send or plans.obstacle(activity, plan.sheet):
        return None
    return plans.record(plan, grading, actor, is_automatic=True)


def make_column(course: Course, activity: Activity) -> None:
    lms = WithUploads(course.id, connect(course).peer_reviews)
    if activity.column:
        # It may have been deleted.
        refresh_lms_grades(course, lms, activity)
        db.commit()
    if activity.column is None:
        activity.column = lms.column(activity.details)
        db.commit()
        refresh_lms_grades(course, lms, activity)
        db.commit()
    orphans = counting.find_orphans(lms, activities_of(course.id), people_of(course))
    counting.store_orphans(grading_of(course.id), orphans)
    db.commit()


def authorised_person(course: Course, grading: Grading, activity: Activity) -> Person | None:
    """Whoever turned the switch on, if the LMS would still let them publish."""
    person_id = activity.automatic_by_id if activity.automatic else grading.automatic_by_id
    person = db.get(Person, person_id) if person_id else None
    if person is None:
        return None
    access = connect(course).access(person.lms_id)
    there = access.rights_in(activity.details.url)
    return person if set(RIGHTS) <= access.rights and {Right.GRADE, Right.PUBLISH} <= there else None


def _without_refused(plan: plans.PublicationPlan) -> Sequence[plans.PlannedGrade]:
    """A grade that the LMS has just refused or has yet to confirm is not sent again at every turn."""
    recent = Publication.created_at.between(max(now() - RETRY_REFUSED_AFTER, plan.activity.changed_at), now())
    query = select(Delivery).join(Publication).where(Delivery.outcome.in_((Outcome.REFUSED, Outcome.UNKNOWN)), recent)
    query = query.where(Publication.activity_id == plan.activity.id, Publication.sheet == plan.sheet)
    refused = {each.student_id: each.value for each in db.scalars(query.order_by(Delivery.id))}

    def recently_refused(planned: plans.PlannedGrade) -> bool:
        student_id = planned.row.student.id
        return (
            planned.action == Action.SEND and student_id in refused and same_grade(refused[student_id], planned.value)
        )

    return [replace(planned, action=Action.WAIT) if recently_refused(planned) else planned for planned in plan.grades]


def _why_blocked(activity: Activity, plan: plans.PublicationPlan, actor: Person | None) -> str | None:
    if actor is None:
        return _("automatic passback is paused, because whoever turned it on may no longer publish. Turn it on again.")
    problem = plans.obstacle(activity, plan.sheet)
    if problem and plan.sheet == Sheet.COLUMN:
        confirm = _("Then confirm it in the preview.") if activity.counting and activity.counting.twice is None else ""
        return sentences(
            _("no grade was sent, because the course total could count this work twice."), problem, confirm
        )
    return sentences(_("no grade was sent."), problem) if problem and activity.details.writable else None


def _is_missing(planned: plans.PlannedGrade, sheet: Sheet) -> bool:
    """Whether the student was left without their adjusted grade."""
    row = planned.row
    unsent = planned.action in (Action.SEND, Action.WAIT, Action.RELEASED) and not our_delivery(row.cells.get(sheet))
    return unsent and row.source != GradeSource.NONE and not planned.is_correction


def _update_notices(
    activity: Activity,
    blocked: str | None,
    held: Sequence[Person] = (),
    missed: Sequence[Person] = (),
    corrected: Sequence[Person] = (),
) -> None:
    def holds(count: int) -> str:
        return ngettext(
            "automatic passback holds {count} grade for you to look at.",
            "automatic passback holds {count} grades for you to look at.",
            count,
        )

    def too_late(count: int) -> str:
        advice = _("What students have seen stays, unless you regrade the class.")
        return sentences(
            ngettext(
                "it was closed before {count} grade could be sent.",
                "it was closed before {count} grades could be sent.",
                count,
            ),
            advice,
        )

    def reopen(count: int) -> str:
        return ngettext(
            "{count} new grade can't be sent while it is closed. Its page has the steps.",
            "{count} new grades can't be sent while it is closed. Its page has the steps.",
            count,
        )

    # Each cause has its own key, so that a new cause is mailed even while an older notice stands.
    alerts.tell(activity, "held", held, holds, "?show=waiting")
    alerts.tell(activity, "missed", missed, too_late, "")
    alerts.tell(activity, "correcting.reopen", corrected, reopen, "")
    for stage, applies in (("open", activity.details.writable), ("closed", not activity.details.writable)):
        text = activity.notice(blocked) if blocked and applies else None
        key = f"grades.{activity.id}.blocked.{stage}"
        notices.put(activity.course_id, key, Right.PUBLISH, text, f"grades/{activity.id}", about=activity.details.url)
    db.commit()
