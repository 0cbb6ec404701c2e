"""Copying a course's peer-assessed activities from the LMS."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import select, update
from sqlalchemy.orm import joinedload

from engines.progress import Progress
from lti_tool.core import notices
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.lms_errors import LmsNotFound
from lti_tool.core.rights import Role
from lti_tool.core.roster import Member, refuse_short_roster, store_roster
from lti_tool.features.grades import resets
from lti_tool.features.grades.cells import cell_for, cells_of, record_lms_value
from lti_tool.features.grades.enums import Sheet
from lti_tool.features.grades.models import Activity, Entry, StoredReview, grading_of
from lti_tool.lms.connect import connect
from lti_tool.lms.peer_review import (
    Column,
    Counting,
    GradebookEntry,
    Grades,
    PeerActivity,
    PeerReviews,
    PeerWork,
    Review,
)


@dataclass(frozen=True)
class LmsGrades:
    """The grades that the LMS holds for an activity outside its submissions."""

    gradebook: Mapping[str, GradebookEntry]
    column_entries: Mapping[str, GradebookEntry]
    values: Mapping[Sheet, Mapping[str, float | None]]
    counting: Counting | None
    deleted_columns: Sequence[Column]


def pull_course(course: Course, progress: Progress) -> None:
    """Read everything, then store it in one transaction, so that a failure leaves the last pull whole."""
    started = now()
    lms = connect(course)
    listed, members = lms.peer_reviews.activities(), lms.roster()
    refuse_short_roster(course, members)
    stored = {each.lms_id: each for each in db.scalars(select(Activity).where(Activity.course_id == course.id))}
    students = [member.id for member in members if member.role == Role.STUDENT]
    found: dict[str, tuple[PeerWork, LmsGrades]] = {}
    for details in listed:
        if not details.unscored_note:
            progress(f"Reading {details.title}", 0)
            activity = stored.get(details.id)
            work = _of_enrolled(lms.peer_reviews.work(details, progress, _known_revisions(activity)), members)
            progress("Reading the gradebook", 0)
            found[details.id] = work, read_lms_grades(lms.peer_reviews, details, activity, students, work.reviewing)

    named = {submission.author for work, _ in found.values() for submission in work.submissions}
    named |= {review.reviewer for work, _ in found.values() for review in work.reviews}
    grading = grading_of(course.id)
    for lms_id, (work, _) in found.items():
        if lms_id in stored and resets.retire_if_reset(stored[lms_id], {each.id for each in work.submissions}):
            del stored[lms_id]
    people = store_roster(course, members, named) if listed else {}
    for activity in stored.values():
        activity.deleted = True
    for position, details in enumerate(listed):
        activity = stored.get(details.id) or Activity(course_id=course.id, lms_id=details.id)
        if activity.details != details:
            activity.changed_at = started
        activity.details, activity.position, activity.deleted, activity.pulled_at = details, position, False, started
        db.add(activity)
        db.flush()
        if details.id in found:
            work, lms_grades = found[details.id]
            _store_work(activity, work, people)
            store_lms_grades(activity, lms_grades, people)
    for activity in stored.values():
        if activity.deleted:
            notices.withdraw_all(course.id, f"grades.{activity.id}.")
    grading.pulled_at = started
    _mark_confirmed(course, started)


def confirm_for_students(course: Course, lms: PeerReviews, activities: Sequence[Activity]) -> None:
    """Read again the gradebook entries of the students who have just opened the tool."""
    started = now()
    waiting = select(Entry).where(Entry.unconfirmed_since <= started).options(joinedload(Entry.student))
    read = []
    for activity in activities:
        if entries := db.scalars(waiting.filter_by(activity_id=activity.id)).all():
            students = [entry.student.lms_id for entry in entries]
            in_column = lms.gradebook(activity.details, activity.column, students) if activity.column else {}
            read.append((activity, entries, lms.gradebook(activity.details, None, students), in_column))
    for activity, entries, own, in_column in read:
        for entry in entries:
            _store_entry(activity, entry, own.get(entry.student.lms_id), in_column.get(entry.student.lms_id))
    _mark_confirmed(course, started)
    db.commit()


def _mark_confirmed(course: Course, read_at: datetime) -> None:
    of_course = Entry.activity_id.in_(select(Activity.id).filter_by(course_id=course.id))
    db.execute(update(Entry).where(of_course, Entry.unconfirmed_since <= read_at).values(unconfirmed_since=None))


def _known_revisions(activity: Activity | None) -> set[str]:
    return set(db.scalars(select(StoredReview.revision).filter_by(activity_id=activity.id))) if activity else set()


def _of_enrolled(work: PeerWork, members: Sequence[Member]) -> PeerWork:
    """A reset can unenrol a class and leave its work behind."""
    enrolled = {member.id for member in members}
    return replace(work, submissions=[each for each in work.submissions if each.author in enrolled])


def read_lms_grades(
    lms: PeerReviews,
    details: PeerActivity,
    activity: Activity | None,
    students: Sequence[str],
    reviewing: Grades | None = None,
) -> LmsGrades:
    """`reviewing` is the activity's sheet for reviewing, if that has just been read."""
    values: dict[Sheet, Mapping[str, float | None]] = {}
    column_entries: Mapping[str, GradebookEntry] = {}
    counting, deleted = None, []
    if details.max_reviewing_points and details.reviews_over:
        own_sheet = lms.activity_sheet(details, reviewing=True)
        values[Sheet.REVIEWING] = own_sheet.read(students) if reviewing is None else reviewing
    columns = {Sheet.COLUMN: activity.column, Sheet.REVIEWING: activity.reviewing_column} if activity else {}
    for sheet, column in columns.items():
        if column is None:
            continue
        try:
            values[sheet] = lms.column_sheet(column).read(students)
        except LmsNotFound:
            values[sheet] = {}
            deleted.append(column)
            continue
        if sheet == Sheet.COLUMN:
            column_entries, counting = lms.gradebook(details, column), lms.counting(details, column)
    return LmsGrades(lms.gradebook(details), column_entries, values, counting, deleted)


def store_lms_grades(activity: Activity, lms_grades: LmsGrades, people: Mapping[str, Person]) -> None:
    activity.counting = lms_grades.counting
    if activity.column in lms_grades.deleted_columns:
        activity.column, activity.counts_once_confirmed = None, False
    if activity.reviewing_column in lms_grades.deleted_columns:
        activity.reviewing_column = None
    lms_ids = {person.id: lms_id for lms_id, person in people.items()}
    entries = db.scalars(select(Entry).where(Entry.activity_id == activity.id)).all()
    for sheet, values in lms_grades.values.items():
        _store_values(activity, sheet, {each.student_id: values.get(lms_ids[each.student_id]) for each in entries})
    for entry in entries:
        lms_id = lms_ids[entry.student_id]
        _store_entry(activity, entry, lms_grades.gradebook.get(lms_id), lms_grades.column_entries.get(lms_id))


def _store_entry(
    activity: Activity, entry: Entry, own: GradebookEntry | None, in_column: GradebookEntry | None
) -> None:
    entry.gradebook, entry.in_column = own, in_column
    # The route in use comes last, so that its grade is the one remembered.
    for shown in (own, in_column) if activity.route == Sheet.COLUMN else (in_column, own):
        if shown and shown.percent is not None and not shown.hidden:
            entry.seen = shown.percent


def _store_values(activity: Activity, sheet: Sheet, values: Mapping[int, float | None]) -> None:
    cells = cells_of([activity.id])
    for student_id, value in values.items():
        if value is not None or (activity.id, student_id, sheet) in cells:
            record_lms_value(cell_for(cells, activity, student_id, sheet), value)


def _store_work(activity: Activity, work: PeerWork, people: Mapping[str, Person]) -> None:
    # Someone who is missing from `people` has been erased, and stays out.
    reviews = [review for review in work.reviews if review.reviewer in people]
    submissions = {people[each.author].id: each for each in work.submissions if each.author in people}
    assessed = _teachers_means([review for review in reviews if people[review.reviewer].role == Role.STAFF])

    entries = {each.student_id: each for each in db.scalars(select(Entry).where(Entry.activity_id == activity.id))}
    students = {person.id for person in people.values() if person.role == Role.STUDENT}
    for student_id in sorted(students | submissions.keys() | entries.keys()):
        entry = entries.get(student_id) or Entry(activity_id=activity.id, student_id=student_id)
        if submission := submissions.get(student_id):
            entry.submission, entry.title, entry.url = submission.id, submission.title, submission.url
            entry.lms_grade, entry.assessed = submission.lms_grade, assessed.get(submission.id)
        else:
            entry.submission = entry.title = entry.url = entry.lms_grade = entry.assessed = entry.estimate = None
        entry.review_note = submission.review_note if submission else None
        db.add(entry)
    overrides = {student_id: submission.override for student_id, submission in submissions.items()}
    # An activity that has been switched back to reviewing hides its overrides, and still holds them.
    if activity.details.writable or activity.details.reviews_over:
        _store_values(activity, Sheet.ACTIVITY, dict.fromkeys(entries) | overrides)

    # While the class is away, as in a faulty enrolment sync, the reviews that the teacher left out are remembered.
    if kept := {submission.id for submission in submissions.values()}:
        activity.known_submissions = sorted(kept)
        _store_reviews(activity, [review for review in reviews if review.submission in kept], people)


def _teachers_means(reviews: Sequence[Review]) -> dict[str, float]:
    by_submission = defaultdict(list)
    for review in reviews:
        if review.weight > 0:
            by_submission[review.submission].append(review)
    return {
        submission: sum(review.weight * review.percent for review in own) / sum(review.weight for review in own)
        for submission, own in by_submission.items()
    }


def _store_reviews(activity: Activity, reviews: Sequence[Review], people: Mapping[str, Person]) -> None:
    stored = {each.lms_id: each for each in db.scalars(select(StoredReview).filter_by(activity_id=activity.id))}
    for review in reviews:
        row = stored.pop(review.id, None) or StoredReview(activity_id=activity.id, lms_id=review.id, criteria=[])
        row.submission, row.reviewer_id = review.submission, people[review.reviewer].id
        row.percent, row.weight = review.percent, review.weight
        if review.criteria is not None:
            scored = (each for each in review.criteria if each.max_score)
            row.criteria = [[each.criterion, 100 * each.score / each.max_score] for each in scored]
            row.revision = review.revision
        db.add(row)
    for withdrawn in stored.values():
        db.delete(withdrawn)
