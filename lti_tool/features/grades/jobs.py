"""The grades feature's jobs, and how one leads to the next: pull, fit, pass back, send."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select, update

from engines.grades.records import LABELS_TO_COMPARE, Verdict
from engines.messages import _
from engines.progress import Progress
from lti_tool.core import notices
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.lms_errors import LmsNotFound
from lti_tool.core.rights import Right
from lti_tool.features.grades import alerts, closing, counting, passback, sending, unconfirmed
from lti_tool.features.grades.authority import confirm_actor
from lti_tool.features.grades.enums import Outcome
from lti_tool.features.grades.feedback import jobs as feedback_jobs
from lti_tool.features.grades.intervals import WATCH_EVERY, pull_interval, watch_interval
from lti_tool.features.grades.models import Activity, Delivery, Entry, Grading, Publication, grading_of
from lti_tool.features.grades.pull import confirm_for_students, pull_course
from lti_tool.features.grades.rows import activities_of
from lti_tool.features.grades.stored_outlines import store_outlines
from lti_tool.features.grades.uploads.source import WithUploads
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.freshness import FRESH, is_old
from lti_tool.jobs.models import Job, State
from lti_tool.jobs.queueing import job
from lti_tool.jobs.scheduling import repeat
from lti_tool.jobs.status import outstanding
from lti_tool.lms.connect import connect

STUDENTS_FRESH = timedelta(hours=1)


def _report_failure(course: Course, cause: str | None) -> None:
    """With automatic passback on, nobody is watching the page."""
    grading = grading_of(course.id)
    steps = Job.kind.in_([each.name for each in (pull, watch, fit, pass_back)])
    if not cause and any(each.state == State.FAILED for each in outstanding(Job.course_id == course.id, steps)):
        return
    unattended = any(passback.is_on(activity, grading) for activity in activities_of(course.id))
    text = _("Automatic passback has stopped on an error. The grades page says why.") if cause and unattended else None
    notices.put(course.id, "grades.failed", Right.PUBLISH, text, "grades/")


def refit(course_id: int) -> None:
    """After a change to the engine's input, bring the grades up to date."""
    db.execute(update(Grading).where(Grading.course_id == course_id).values(revision=Grading.revision + 1))
    fit.enqueue(course_id)


@job("grades.pull", _("Reading the peer reviews"), Queue.LMS, on_failure=_report_failure)
def pull(course: Course, progress: Progress) -> None:
    pull_course(course, progress)
    refit(course.id)
    feedback_jobs.read.enqueue(course.id)


@job("grades.watch", _("Looking for changes"), Queue.LMS, on_failure=_report_failure)
def watch(course: Course, progress: Progress) -> None:
    """List the activities, which is cheap, and pull if one has changed or its passback needs newer data."""
    grading, stored = grading_of(course.id), activities_of(course.id)
    _set_watch_interval(course, grading, stored)
    lms = WithUploads(course.id, connect(course).peer_reviews)
    changed = lms.activities() != [activity.details for activity in stored]
    if not changed:
        try:
            confirm_for_students(course, lms, stored)
        except LmsNotFound:
            changed = True
    pending = [activity for activity in stored if passback.is_pending(activity, grading)]
    if changed or any(is_old(grading.pulled_at, pull_interval(activity)) for activity in pending):
        pull.enqueue(course.id)
    elif not grading.stale:
        _report_failure(course, None)
        db.commit()


def _set_watch_interval(course: Course, grading: Grading, activities: Sequence[Activity]) -> None:
    grading.watch_seconds = int(watch_interval(course, grading, activities).total_seconds())
    db.commit()


@job("grades.fit", _("Adjusting the grades"), Queue.ENGINES, on_failure=_report_failure)
def fit(course: Course, progress: Progress) -> None:
    from lti_tool.features.grades.fit import fit_grades

    grading = grading_of(course.id)
    fit_grades(grading, progress)
    store_outlines(grading)
    if grading.teacher_grades < LABELS_TO_COMPARE:
        _adopt(grading, None)
    elif grading.verdict is None or grading.verdict.teacher_grades != grading.teacher_grades:
        compare.enqueue(course.id)
    pass_back.enqueue(course.id)


@job("grades.compare", _("Comparing the methods on your grades"), Queue.SLOW)
def compare(course: Course, progress: Progress) -> None:
    from lti_tool.features.grades.fit import compare_methods

    grading = grading_of(course.id)
    if grading.teacher_grades >= LABELS_TO_COMPARE:
        _adopt(grading, compare_methods(grading, progress))
        db.commit()


def _adopt(grading: Grading, verdict: Verdict | None) -> None:
    before, after = (each.network_share if each else 0.0 for each in (grading.verdict, verdict))
    grading.verdict = verdict
    if before != after:
        refit(grading.course_id)


@job("grades.pass_back", _("Checking what to send"), Queue.LMS, on_failure=_report_failure)
def pass_back(course: Course, progress: Progress) -> None:
    grading, activities = grading_of(course.id), activities_of(course.id)
    if grading.stale:
        return
    # Every change to a grade, and every publication, leads to this job.
    store_outlines(grading)
    for activity in activities:
        alerts.report_outcomes(activity)
        alerts.warn_before_closing(activity)
        alerts.remind_to_close(activity)
        counting.report_miscount(activity)
    _set_watch_interval(course, grading, activities)
    pending = any(passback.is_pending(activity, grading) for activity in activities)
    if pending and is_old(grading.pulled_at, FRESH * 3):
        pull.enqueue(course.id)
        return
    for activity in activities:
        if publication := passback.pass_back(course, grading, activity):
            send.enqueue(course.id, publication=publication.id)
        elif closing.is_ready(activity, grading):
            close.enqueue(course.id, activity=activity.id)
        else:
            closing.report_failure(activity, None)
        db.commit()
    _report_failure(course, None)
    db.commit()


def _close_failed(course: Course, cause: str, activity: int) -> None:
    closing.report_failure(db.get_one(Activity, activity), cause)


@job("grades.close", _("Closing the activity"), Queue.LMS, on_failure=_close_failed)
def close(course: Course, progress: Progress, activity: int) -> None:
    if closing.close(course, grading_of(course.id), db.get_one(Activity, activity)):
        pull.enqueue(course.id)


@job("grades.column", _("Making the gradebook column"), Queue.LMS)
def make_column(course: Course, progress: Progress, activity: int) -> None:
    passback.make_column(course, db.get_one(Activity, activity))
    pass_back.enqueue(course.id)


def _send_failed(course: Course, cause: str, publication: int) -> None:
    failed = db.get_one(Publication, publication)
    sending.give_up(failed, cause)
    store_outlines(grading_of(course.id))
    alerts.report_outcomes(failed.activity)


@job("grades.send", _("Sending grades"), Queue.LMS, on_failure=_send_failed)
def send(course: Course, progress: Progress, publication: int) -> None:
    requested = db.get_one(Publication, publication)
    sending.reopen_if_failed(requested)
    if requested.finished_at is None:
        confirm_actor(course, requested)
        sending.send(course, requested, progress)
    store_outlines(grading_of(course.id))
    alerts.report_outcomes(requested.activity)
    kept = select(Delivery.id).filter_by(publication_id=publication, outcome=Outcome.KEPT).limit(1)
    if db.scalar(kept):
        refit(course.id)
    else:
        pass_back.enqueue(course.id)


def on_launch(course: Course, person: Person) -> None:
    """Pull for a teacher's first visit, and again when the data is old; otherwise only look for a change of phase."""
    grading = db.get(Grading, course.id)
    if grading is None or grading.pulled_at is None:
        if person.may(Right.GRADE):
            pull.enqueue_where_due([course.id], timedelta())
        return
    shown = update(Entry).where(Entry.student_id == person.id, Entry.seen.is_not(None)).values(unconfirmed_since=now())
    if db.scalars(shown.returning(Entry.id)).all():
        watch.enqueue(course.id)
    else:
        watch.enqueue_where_due([course.id], timedelta(seconds=5))
    if is_old(grading.pulled_at, FRESH if person.may(Right.GRADE) else STUDENTS_FRESH):
        pull.enqueue_where_due([course.id], FRESH)


def _schedule_checks() -> None:
    """With or without automatic passback: writes that are not confirmed, and weights that a teacher may change."""
    unsettled = dict.fromkeys(db.scalars(unconfirmed.courses_to_read()), unconfirmed.ARRIVES_WITHIN)
    repeat(pull, counting.intervals() | unsettled)


def schedule() -> None:
    _schedule_checks()
    by_course = select(Grading.course_id).where(Grading.automatic)
    by_activity = select(Activity.course_id).where(Activity.automatic.is_(True), ~Activity.deleted)
    watched = select(Grading.course_id, Grading.watch_seconds).where(
        Grading.course_id.in_(by_course.union(by_activity))
    )
    repeat(watch, {each: timedelta(seconds=seconds or 0) or WATCH_EVERY for each, seconds in db.execute(watched)})
