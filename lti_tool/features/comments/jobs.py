"""The comments feature's jobs, and how one leads to the next: pull, check, sort, compare."""

from dataclasses import replace

from sqlalchemy import Select, delete, select, update

from engines.comments.records import LABEL_OF_METHOD, LABELS_TO_COMPARE
from engines.messages import _
from engines.progress import Progress
from lti_tool.core import clock
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.rights import Right
from lti_tool.features.comments import alerts, storage, watching
from lti_tool.features.comments.anonymity import urgent_key, urgent_release_after
from lti_tool.features.comments.forums import jobs as forum_jobs
from lti_tool.features.comments.marks import label_counts, minority_count
from lti_tool.features.comments.models import IS_PRESENT, AbsentMarks, Pull, StoredSurvey
from lti_tool.features.comments.pull import pull_surveys, waiting_answers
from lti_tool.features.comments.ratings.storage import drop_named
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.freshness import DAY, FRESH, HOUR, QUIET, opened_within
from lti_tool.jobs.models import Job
from lti_tool.jobs.queueing import is_scheduled, job
from lti_tool.jobs.scheduling import repeat
from lti_tool.lms.connect import may_read_surveys

COMPARE_AGAIN_AFTER = 10
"""This many more labels, or fewer."""


def _pull_failed(course: Course, cause: str) -> None:
    alerts.report_failure(course.id, "read", failed=True)


def _sort_failed(course: Course, cause: str) -> None:
    alerts.report_failure(course.id, "sorted", failed=True)


def _unsorted(course_id: int) -> Select[StoredSurvey]:
    stale = StoredSurvey.revision != StoredSurvey.sorted_revision
    return (
        select(StoredSurvey).where(StoredSurvey.course_id == course_id, IS_PRESENT, stale).order_by(StoredSurvey.size)
    )


def _with_waiting_responses(course_id: int) -> Select[StoredSurvey]:
    return select(StoredSurvey).where(StoredSurvey.course_id == course_id, StoredSurvey.release_at.is_not(None))


def after_change(course_id: int) -> None:
    """After a change to the answers or their marks, bring the rest up to date."""
    alerts.report_urgent(course_id)
    sort.enqueue(course_id)


def refit(course_id: int) -> None:
    storage.drop_derived(course_id)
    if drop_named(course_id):
        pull.enqueue(course_id)
    after_change(course_id)


@job("comments.pull", _("Reading the surveys"), Queue.LMS, on_failure=_pull_failed)
def pull(course: Course, progress: Progress) -> None:
    if allowed := may_read_surveys(course.platform):
        digest = watching.open_answers_digest(course) if is_scheduled() else None
        releasing = _with_waiting_responses(course.id).where(StoredSurvey.release_at <= clock.believed_now())
        overdue = watching.is_unread_for_a_day(course)
        if not watching.is_unchanged(course, digest) or db.scalar(releasing.limit(1)):
            pull_surveys(course, progress)
            if db.scalar(_with_waiting_responses(course.id).limit(1)):
                check.enqueue(course.id, overdue=int(overdue))
        watching.remember(course, digest)
    alerts.report_failure(course.id, "read", failed=not allowed)
    alerts.report_urgent(course.id)
    if db.scalar(_unsorted(course.id).limit(1)):
        sort.enqueue(course.id)


# On a page, it would tell that a response is waiting.
@job("comments.check", _("Checking for anything urgent"), Queue.ENGINES, lock="comments.check", shown=False)
def check(course: Course, progress: Progress, overdue: int = 0) -> None:
    """Find the urgent answers of the anonymous responses that are waiting, so that they come in within a day."""
    from lti_tool.features.comments import fit

    for survey in db.scalars(_with_waiting_responses(course.id)).all():
        details, waiting, release_at = survey.details, survey.waiting, survey.release_at
        if details and waiting and release_at and may_read_surveys(course.platform):
            urgent = fit.urgent_among(survey, *waiting_answers(course, survey.id, details))
            checked = replace(waiting, urgent=tuple(sorted(urgent_key(survey.id, *each) for each in urgent)))
            # What arrived at any time in the last day has waited already, and can't be dated more closely.
            moment = clock.believed_now()
            soonest = min(release_at, moment if overdue else urgent_release_after(moment))
            # Not if a pull has let them in, or found another, meanwhile.
            unchanged = update(StoredSurvey).filter_by(id=survey.id, waiting=waiting)
            db.execute(unchanged.values(waiting=checked, release_at=soonest if urgent else waiting.until))
            db.commit()


@job("comments.purge", _("Deleting old answers"), Queue.ENGINES, only_deletes=True)
def purge(course: Course, progress: Progress) -> None:
    storage.purge(course.id)


@job("comments.sort", _("Sorting the answers"), Queue.ENGINES, on_failure=_sort_failed)
def sort(course: Course, progress: Progress) -> None:
    from lti_tool.features.comments import fit

    # One at a time, because a survey can be deleted, or marked again, while another is being sorted.
    while survey := db.scalar(_unsorted(course.id).limit(1).execution_options(populate_existing=True)):
        fit.sort(survey, progress)
        alerts.report_urgent(course.id)
        db.commit()
    if _to_compare(course.id):
        compare.enqueue(course.id)
    alerts.report_failure(course.id, "sorted", failed=False)


def _to_compare(course_id: int) -> dict[int, int]:
    """The surveys whose verdict is out of date, and how many labels a comparison would now have."""
    due = {}
    surveys = select(StoredSurvey).where(StoredSurvey.course_id == course_id, IS_PRESENT, StoredSurvey.size > 0)
    for survey in db.scalars(surveys).all():
        counts = label_counts(survey)
        enough = [label for label in LABEL_OF_METHOD.values() if minority_count(counts, label) >= LABELS_TO_COMPARE]
        labels = sum(counts[label, True] + counts[label, False] for label in enough)
        if abs(survey.compared_on - labels) >= COMPARE_AGAIN_AFTER:
            due[survey.id] = labels
    return due


@job("comments.compare", _("Comparing the methods on your labels"), Queue.SLOW)
def compare(course: Course, progress: Progress) -> None:
    from lti_tool.features.comments import fit

    for survey_id, labels in _to_compare(course.id).items():
        if survey := db.get(StoredSurvey, survey_id):
            fit.compare(survey, labels, progress)
    sort.enqueue(course.id)


def on_launch(course: Course, person: Person) -> None:
    if person.may(Right.SURVEYS):
        if watching.is_due_at_launch(course, pull.name):
            pull.enqueue(course.id)
        elif db.scalar(_unsorted(course.id).limit(1)):
            sort.enqueue(course.id)
        # Their rights and groups have just been read, and may have changed.
        alerts.report_urgent(course.id)
        forum_jobs.on_launch(course)


def schedule() -> None:
    forum_jobs.schedule()
    # A course whose first pull failed may have an open survey, and nobody may open CourseLens there again.
    tried = select(Job.id).where(Job.kind == pull.name, Job.course_id == Course.id).exists()
    unread = select(Course.id, opened_within(QUIET)).where(Course.id.not_in(select(Pull.course_id)), tried)
    intervals = {each: HOUR if at_work else DAY for each, at_work in db.execute(unread)} | watching.intervals()
    courses = select(StoredSurvey.course_id)
    releasing = db.scalars(courses.where(StoredSurvey.release_at <= clock.believed_now()))
    repeat(pull, intervals | dict.fromkeys(releasing, FRESH))
    if clock.is_trusted():
        repeat(purge, dict.fromkeys(db.scalars(courses.where(StoredSurvey.delete_at <= now())), FRESH))
        db.execute(delete(AbsentMarks).where(AbsentMarks.delete_at <= now()))
