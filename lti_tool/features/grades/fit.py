"""Running the engine on what is stored. Only workers import this, and only when a job runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import joinedload

from engines.grades import engine, records
from engines.messages import _
from engines.progress import Progress
from lti_tool.core.courses import IS_GUEST, Person
from lti_tool.core.database import db
from lti_tool.core.rights import Role
from lti_tool.features.grades.cells import same_grade
from lti_tool.features.grades.models import Activity, Grading, ReviewerRecord, StoredReview
from lti_tool.features.grades.rows import GradeRow, activities_of, rows_of


def fit_grades(grading: Grading, progress: Progress) -> None:
    revision = grading.revision
    activities = _scored(grading)
    rows = [row for row in rows_of(activities) if row.entry.submission]
    course = _engine_input(grading, activities, rows)
    result = engine.grade(course, grading.method, grading.verdict, progress)
    progress(_("Looking at the reviewers"), 0)
    guests = set(db.scalars(select(Person.id).filter_by(course_id=grading.course_id).where(IS_GUEST)))
    reviewers = [each for each in engine.assess_reviewers(course) if int(each.grader) not in guests]

    grades = {(grade.assignment, grade.submission): grade for grade in result.grades}
    for row in rows:
        row.entry.estimate = grades.get(_key(row))
    for activity in activities:
        activity.expected_error = result.expected_errors.get(str(activity.id))
        activity.class_shift = result.class_shifts.get(str(activity.id))
        activity.calibrating_grades = result.calibrating_by_assignment.get(str(activity.id), 0)
    db.execute(delete(ReviewerRecord).where(ReviewerRecord.course_id == grading.course_id))
    if reviewers:
        stored = [{"course_id": grading.course_id, "person_id": int(each.grader), "record": each} for each in reviewers]
        db.execute(insert(ReviewerRecord), stored)
    grading.teacher_grades = result.calibrating_grades
    grading.marker_offsets, grading.fitted_revision = dict(result.marker_offsets), revision


def compare_methods(grading: Grading, progress: Progress) -> records.Verdict:
    activities = _scored(grading)
    rows = [row for row in rows_of(activities) if row.entry.submission]
    return engine.compare(_engine_input(grading, activities, rows), progress)


def _scored(grading: Grading) -> list[Activity]:
    return [activity for activity in activities_of(grading.course_id) if not activity.details.unscored_note]


def _key(row: GradeRow) -> tuple[str, str]:
    return str(row.activity.id), row.entry.submission or ""


def _engine_input(grading: Grading, activities: Sequence[Activity], rows: Sequence[GradeRow]) -> records.CourseReviews:
    counted = StoredReview.activity_id.in_([each.id for each in activities]) & (StoredReview.weight > 0)
    query = select(StoredReview).where(counted, ~StoredReview.excluded).options(joinedload(StoredReview.reviewer))
    members = defaultdict(list)
    for row in rows:
        members[_key(row)].append(row)
    reviews, assessments = [], defaultdict(list)
    for review in db.scalars(query):
        key = str(review.activity_id), review.submission
        if key not in members:
            continue
        if review.reviewer.role == Role.STAFF:
            assessments[key].append(records.TeacherGrade(*key, review.percent, str(review.reviewer_id)))
        else:
            criteria = tuple((name, score) for name, score in review.criteria)
            grader = str(review.reviewer_id)
            reviews.append(records.Review(*key, grader, review.percent, weight=review.weight, criteria=criteria))
    return records.CourseReviews(
        reviews,
        [grade for key, group in members.items() for grade in _teacher_grades(key, group, assessments[key])],
        [records.Submission(*key, tuple(str(row.student.id) for row in group)) for key, group in members.items()],
        lead_marker=str(grading.lead_marker_id) if grading.lead_marker_id else None,
        max_fall=grading.max_fall,
        max_rise=grading.max_rise,
    )


def _teacher_grades(
    key: tuple[str, str], group: Sequence[GradeRow], assessments: Sequence[records.TeacherGrade]
) -> Iterator[records.TeacherGrade]:
    """The teacher's judgement of the work itself. A penalty on top of it does not hide it from the engine."""
    for row in group:
        marker = str(row.entry.marker_id or "")
        judged = row.grade if row.override_calibrates else row.mark if row.entry.mark_calibrates else None
        if judged is not None:
            confirmed = row.override_calibrates or same_grade(row.entry.confirmed_grade, judged)
            yield records.TeacherGrade(*key, _within_scale(judged), marker, confirmed=confirmed)
            return
    entry = group[0].entry
    confirmed, penalty = (same_grade(each, entry.assessed) for each in (entry.confirmed_grade, entry.penalty_grade))
    yield from (replace(each, confirmed=confirmed, calibrates=not penalty) for each in assessments)
    if not assessments and all(row.by_teacher for row in group):
        # This only takes the work out of the queue to grade.
        yield records.TeacherGrade(*key, _within_scale(group[0].grade or 0), calibrates=False)


def _within_scale(percent: float) -> float:
    return min(max(percent, 0.0), 100.0)
