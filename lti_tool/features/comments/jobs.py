"""The comments feature's jobs, and how one leads to the next: pull, sort, compare."""

from datetime import timedelta

from sqlalchemy import Select, select

from engines.comments.records import LABEL_OF_METHOD, LABELS_TO_COMPARE
from engines.progress import Progress
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.comments import alerts
from lti_tool.features.comments.marks import label_counts, minority_count
from lti_tool.features.comments.models import Pull, StoredSurvey
from lti_tool.features.comments.pull import pull_surveys
from lti_tool.features.comments.storage import drop_derived
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.freshness import FRESH, is_old, opened_within
from lti_tool.jobs.models import Job
from lti_tool.jobs.queueing import job

IDLE_INTERVAL = timedelta(days=1)
"""How often to pull where no survey is open or the course is dormant, to notice deletions and new surveys."""
FIRST_PULL_RETRY = timedelta(hours=1)
DORMANT = timedelta(days=180)
COMPARE_AGAIN_AFTER = 10
"""This many more labels, or fewer."""


def _pull_failed(course: Course, cause: str) -> None:
    alerts.report_failure(course.id, "read", failed=True)


def _sort_failed(course: Course, cause: str) -> None:
    alerts.report_failure(course.id, "sorted", failed=True)


def _unsorted(course_id: int) -> Select[StoredSurvey]:
    stale = StoredSurvey.revision != StoredSurvey.sorted_revision
    return select(StoredSurvey).where(StoredSurvey.course_id == course_id, stale).order_by(StoredSurvey.size)


def after_change(course_id: int) -> None:
    """After a change to the answers or their marks, bring the rest up to date."""
    alerts.report_urgent(course_id)
    sort.enqueue(course_id)


def refit(course_id: int) -> None:
    drop_derived(course_id)
    after_change(course_id)


@job("comments.pull", "Reading the surveys", Queue.LMS, on_failure=_pull_failed)
def pull(course: Course, progress: Progress) -> None:
    pull_surveys(course, progress)
    alerts.report_failure(course.id, "read", failed=False)
    alerts.report_urgent(course.id)
    if db.scalar(_unsorted(course.id).limit(1)):
        sort.enqueue(course.id)


@job("comments.sort", "Sorting the answers", Queue.ENGINES, on_failure=_sort_failed)
def sort(course: Course, progress: Progress) -> None:
    from lti_tool.features.comments import fit

    # One at a time, because a survey can be deleted, or marked again, while another is being sorted.
    while survey := db.scalar(_unsorted(course.id).limit(1).execution_options(populate_existing=True)):
        fit.sort(survey, progress)
        alerts.report_urgent(course.id)
        db.commit()
    alerts.report_failure(course.id, "sorted", failed=False)
    if _to_compare(course.id)[0]:
        compare.enqueue(course.id)


def _to_compare(course_id: int) -> tuple[list[int], int]:
    """The surveys whose verdict is out of date, and how many labels a comparison would now have."""
    counts = label_counts(course_id)
    enough = [label for label in LABEL_OF_METHOD.values() if minority_count(counts, label) >= LABELS_TO_COMPARE]
    labels = sum(counts[label, True] + counts[label, False] for label in enough)
    surveys = db.scalars(select(StoredSurvey).where(StoredSurvey.course_id == course_id, StoredSurvey.size > 0))
    return [each.id for each in surveys if abs(each.compared_on - labels) >= COMPARE_AGAIN_AFTER], labels


@job("comments.compare", "Comparing the methods on your labels", Queue.SLOW)
def compare(course: Course, progress: Progress) -> None:
    from lti_tool.features.comments import fit

    due, labels = _to_compare(course.id)
    for survey_id in due:
        if survey := db.get(StoredSurvey, survey_id):
            fit.compare(survey, labels, progress)
    sort.enqueue(course.id)


def on_launch(course: Course, person: Person) -> None:
    if person.may(Right.SURVEYS):
        last = db.get(Pull, course.id)
        if last is None or is_old(last.pulled_at):
            pull.enqueue(course.id)
        # Their rights and groups have just been read, and may have changed.
        alerts.report_urgent(course.id)


def schedule() -> None:
    courses = select(Pull.course_id).join(Course)
    busy = Pull.collecting & opened_within(DORMANT)
    pull.enqueue_where_due(db.scalars(courses.where(busy)).all(), FRESH)
    pull.enqueue_where_due(db.scalars(courses.where(~busy)).all(), IDLE_INTERVAL)
    # A course whose first pull failed may have an open survey, and nobody may open CourseLens there again.
    tried = select(Job.course_id).where(Job.kind == pull.name, Job.course_id.not_in(select(Pull.course_id)))
    pull.enqueue_where_due(db.scalars(tried).all(), FIRST_PULL_RETRY)
