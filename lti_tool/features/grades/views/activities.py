"""The list of activities, and an activity's table of grades."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

from flask import request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from engines.messages import worded
from lti_tool.core.database import db
from lti_tool.features.grades import closing, corrections, counting, jobs, wording
from lti_tool.features.grades.marking_queue import MarkingQueue, queue_of
from lti_tool.features.grades.models import Activity, Publication, grading_of
from lti_tool.features.grades.outlines import Outline
from lti_tool.features.grades.rows import class_rows, may_open, rows_by_student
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

SORTS = {"lms": "lms_grade", "grade": "grade", "change": "change", "interval": "interval_width"}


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


@blueprint.get("/<int:activity_id>")
@for_graders
def activity(activity_id: int) -> str:
    grading, shown = grading_of(current_course().id), open_activity(activity_id)
    summary, sort = summarise(grading, shown, current_person()), request.args.get("sort", "name")
    students = searched(summary.students, lambda each: f"{each.name} {each.title or ''}")
    if request.args.get("show") == "waiting":
        students = list(filter(summary.needs_teacher, students))
    elif request.args.get("show") == "few":
        students = [each for each in students if each.too_few_reviews]
    table = page_of(_sorted(students, sort))
    reopening = corrections.reopening(shown, summary.students)
    queue = queue_of(grading, summary, current_person())
    return page(
        "activity",
        activity=shown,
        summary=summary,
        table=table,
        rows=rows_by_student(shown, [each.id for each in table.rows]),
        sort=sort,
        queue=queue,
        scores_hidden=_to_mark_unswayed(queue, summary),
        closes=closing.is_wanted(shown, grading) and not reopening,
        notices=[each for each in notices_about(shown) if not (reopening and ".correcting." in each.key)],
        chart=_chart(summary.students),
        reopening=reopening,
        uploads=uploads_of(shown) if shown.details.uploaded else [],
        can_undo=any(each.undoable for each in summary.students),
    )


def _to_mark_unswayed(queue: MarkingQueue, summary: ActivitySummary) -> set[str | None]:
    """The submissions whose scores the table leaves out, since they would sway the marks that the queue asks for."""
    expected, asked = summary.activity.expected_error, request.args.keys() & {"peers", "sort", "show", "q"}
    marking_is_over = summary.sent or summary.released or (expected and not (expected.worth_marking or queue.started))
    return set() if asked or marking_is_over else {each.submission for each in queue.left if each.grade is not None}


def _sorted(students: Sequence[Outline], sort: str) -> list[Outline]:
    descending, field = sort.startswith("-"), SORTS.get(sort.lstrip("-"))
    named = sorted(students, key=lambda each: by_name(each.name), reverse=descending and field is None)
    if field is None:
        return named
    sign = -1 if descending else 1
    return sorted(named, key=lambda each: inf if (value := getattr(each, field)) is None else sign * value)


@dataclass(frozen=True)
class Chart:
    dots: Sequence[tuple[bool, int, int]]
    """Whether a teacher set it, the LMS's grade and ours, in whole per cent, so a huge class draws no more."""
    raised: int
    lowered: int
    mean_change: float


def _chart(students: Sequence[Outline]) -> Chart | None:
    pairs = ((each.by_teacher, each.lms_grade, each.grade) for each in students)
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
    shown = open_activity(activity_id)
    rows = [row for row in class_rows(shown) if current_person().can_see(row.student, shown.details.groups)]
    rows.sort(key=lambda row: by_name(row.student.name))
    if "regrade" in request.args:
        rows = [replace(row, regrade=True) for row in rows]
    estimates = [row.explanation for row in rows]

    def points(percents: Sequence[float | None]) -> list[float | None]:
        return [None if each is None else round(shown.points(each) or 0, 2) for each in percents]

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
