"""The list of activities, and an activity's table of grades."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf

from flask import request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from engines.messages import worded
from lti_tool.core.database import db
from lti_tool.features.grades import closing, corrections, counting, jobs, plans, wording
from lti_tool.features.grades.concerns import odd_marks
from lti_tool.features.grades.marking_queue import MarkingQueue, queue_of
from lti_tool.features.grades.models import Activity, Publication, grading_of
from lti_tool.features.grades.rows import GradeRow, may_open
from lti_tool.features.grades.summary import ActivitySummary, summarise
from lti_tool.features.grades.tallies import tallies_of
from lti_tool.features.grades.uploads.models import uploaded_activities, uploads_of
from lti_tool.features.grades.views.common import blueprint, for_graders, notices_about, open_activity, page
from lti_tool.jobs.retrying import retry_failed
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back, table_download
from lti_tool.web.names import distinct_name, searched
from lti_tool.web.paging import page_of
from lti_tool.web.sorting import by_name


def _width(row: GradeRow) -> float | None:
    estimate = row.explanation
    return None if estimate is None or estimate.low is None or estimate.high is None else estimate.high - estimate.low


SORTS: dict[str, Callable[[GradeRow], float | None]] = {
    "lms": lambda row: row.lms_grade,
    "grade": lambda row: row.grade,
    "change": lambda row: row.change,
    "interval": _width,
}


@blueprint.get("/")
@for_graders
def index() -> str:
    course_id, viewer = current_course().id, current_person()
    published = Activity.id.in_(select(Publication.activity_id))
    gone = db.scalars(select(Activity).where(Activity.course_id == course_id, Activity.deleted, published))
    earlier = [activity for activity in gone if may_open(viewer, activity)]
    grading = grading_of(course_id)
    return page(
        "index",
        tallies=tallies_of(grading, viewer),
        earlier=earlier,
        orphans=counting.orphans_of(grading),
        deleted_uploads=[(each, uploads_of(each)[0]) for each in uploaded_activities(course_id) if each.deleted],
    )


@blueprint.post("/pull")
@for_graders
def pull() -> ResponseReturnValue:
    jobs.pull.enqueue(current_course().id)
    retry_failed(current_course().id, blueprint.name)
    return back()


def _summary(activity_id: int) -> ActivitySummary:
    return summarise(grading_of(current_course().id), open_activity(activity_id), current_person())


@blueprint.get("/<int:activity_id>")
@for_graders
def activity(activity_id: int) -> str:
    summary = _summary(activity_id)
    sort = request.args.get("sort", "name")
    rows = searched(summary.rows, lambda row: f"{row.student.name} {row.entry.title or ''}")
    if request.args.get("show") == "waiting":
        rows = [row for row in rows if summary.needs_teacher(row)]
    elif request.args.get("show") == "few":
        rows = [row for row in rows if row.too_few_reviews]
    reopening = corrections.reopening(summary.activity, summary.rows)
    queue = queue_of(grading_of(current_course().id), summary, current_person())
    return page(
        "activity",
        activity=summary.activity,
        summary=summary,
        table=page_of(_sorted(rows, sort)),
        sort=sort,
        queue=queue,
        scores_hidden=_to_mark_unswayed(queue, summary),
        odd=odd_marks(summary.rows),
        closes=closing.is_wanted(summary.activity, grading_of(summary.activity.course_id)) and not reopening,
        notices=[each for each in notices_about(summary.activity) if not (reopening and ".correcting." in each.key)],
        chart=_chart(summary.rows),
        reopening=reopening,
        uploads=uploads_of(summary.activity) if summary.activity.details.uploaded else [],
        can_undo=bool(plans.undoable(summary.rows)),
    )


def _to_mark_unswayed(queue: MarkingQueue, summary: ActivitySummary) -> set[str | None]:
    """The submissions whose scores the table leaves out, since they would sway the marks that the queue asks for."""
    expected, asked = summary.activity.expected_error, request.args.keys() & {"peers", "sort", "show", "q"}
    marking_is_over = summary.sent or summary.released or (expected and not (expected.worth_marking or queue.started))
    return set() if asked or marking_is_over else {row.entry.submission for row in queue.left if row.grade is not None}


def _sorted(rows: Sequence[GradeRow], sort: str) -> list[GradeRow]:
    descending, key = sort.startswith("-"), SORTS.get(sort.lstrip("-"))
    named = sorted(rows, key=lambda row: by_name(row.student.name), reverse=descending and key is None)
    if key is None:
        return named
    sign = -1 if descending else 1
    return sorted(named, key=lambda row: inf if (value := key(row)) is None else sign * value)


@dataclass(frozen=True)
class Chart:
    dots: Sequence[tuple[bool, int, int]]
    """Whether a teacher set it, the LMS's grade and ours, in whole per cent, so a huge class draws no more."""
    raised: int
    lowered: int
    mean_change: float


def _chart(rows: Sequence[GradeRow]) -> Chart | None:
    pairs = ((row.by_teacher, row.lms_grade, row.grade) for row in rows)
    graded = [(marked, theirs, ours) for marked, theirs, ours in pairs if theirs is not None and ours is not None]
    if not graded:
        return None
    changes = [ours - theirs for _, theirs, ours in graded]
    return Chart(
        sorted({(by_teacher, round(theirs), min(100, round(ours))) for by_teacher, theirs, ours in graded}),
        raised=sum(change >= 0.5 for change in changes),
        lowered=sum(change <= -0.5 for change in changes),
        mean_change=sum(changes) / len(changes),
    )


@blueprint.get("/<int:activity_id>/grades.<any(csv, xlsx):suffix>")
@for_graders
def export(activity_id: int, suffix: str) -> ResponseReturnValue:
    summary = _summary(activity_id)
    rows = _sorted(summary.rows, "name")
    if "regrade" in request.args:
        rows = [replace(row, regrade=True) for row in rows]
    estimates = [row.explanation for row in rows]

    def points(percents: Sequence[float | None]) -> list[float | None]:
        return [None if each is None else round(summary.activity.points(each) or 0, 2) for each in percents]

    columns = {
        "student": [distinct_name(row.student.id, row.student.name) for row in rows],
        "student_id": [row.student.lms_id for row in rows],
        "submission": [row.entry.title or "" for row in rows],
        "lms_grade": points([row.lms_grade for row in rows]),
        "grade": points([row.grade for row in rows]),
        "low": points([each.low if each else None for each in estimates]),
        "high": points([each.high if each else None for each in estimates]),
        "max_score": points([100] * len(rows)),
        "peer_reviews": [row.peer_reviews for row in rows],
        "status": [worded(wording.STATUSES[row.status][0]) for row in rows],
        "reason": [worded(wording.row_reason(row)) for row in rows],
        "in_lms": points([row.in_lms for row in rows]),
    }
    return table_download(f"grades-{activity_id}", columns, suffix)
