"""Copying a course's peer-assessed activities from the LMS."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import joinedload

from engines.messages import _
from engines.progress import Progress
from lti_tool.core import notices
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.rights import Role
from lti_tool.core.roster import refuse_short_roster, store_roster
from lti_tool.features.grades import counting, recovery, resets, restores
from lti_tool.features.grades.lms_grades import (
    LmsGrades,
    overdue_in_activity,
    read_lms_grades,
    store_entry,
    store_lms_grades,
    values_in,
)
from lti_tool.features.grades.models import Activity, Entry, Grading, StoredReview, grading_of
from lti_tool.features.grades.uploads.source import WithUploads
from lti_tool.lms.connect import connect
from lti_tool.lms.peer_review import (
    PeerReviews,
    PeerWork,
    Review,
)


def pull_course(course: Course, progress: Progress) -> None:
    """Read everything, then store it in one transaction, so that a failure leaves the last pull whole."""
    started = now()
    connection = connect(course)
    lms = WithUploads(course.id, connection.peer_reviews)
    listed, members = lms.activities(), connection.roster()
    refuse_short_roster(course, members)
    stored = {each.lms_id: each for each in db.scalars(select(Activity).where(Activity.course_id == course.id))}
    live = {details.id: stored[details.id] for details in listed if details.id in stored}
    students = [member.id for member in members if member.role == Role.STUDENT]
    found: dict[str, tuple[PeerWork, LmsGrades]] = {}
    restored: dict[str, PeerWork] = {}
    for details in listed:
        if details.unscored_note:
            continue
        progress(_("Reading {title}", title=details.title), 0)
        activity = live.get(details.id)
        overdue = overdue_in_activity(lms, details, activity)
        work = lms.work(details, progress, _known_revisions(activity))
        # An activity that is still being restored is listed before its work is back.
        if activity is None or not (activity.known_submissions or activity.column or details.uploaded):
            gone = [each for each in stored.values() if each not in live.values() and not each.details.uploaded]
            if original := restores.original_of(work, gone):
                activity = live[details.id] = original
                restored[details.id] = work
        progress(_("Reading the gradebook"), 0)
        found[details.id] = work, read_lms_grades(lms, details, activity, students, values_in(work, details, overdue))
    has_orphans = db.scalar(select(Grading.orphans).filter_by(course_id=course.id))
    has_columns = any(each.column or each.reviewing_column for each in stored.values()) or has_orphans
    orphans = counting.find_orphans(lms, live.values(), students) if has_columns else []

    reviewers = {review.reviewer for work, _grades in found.values() for review in work.reviews}
    people = store_roster(course, members, reviewers) if listed else {}
    in_class = {member.id for member in members}
    found = {lms_id: (_by(in_class, work), lms_grades) for lms_id, (work, lms_grades) in found.items()}
    grading, retired = grading_of(course.id), {}
    for lms_id, work in restored.items():
        if empty := stored.pop(lms_id, None):
            db.delete(empty)
            db.flush()
        restores.renumber(live[lms_id], lms_id, work)
    enrolled = {member.id for member in members if member.active}
    for lms_id, (work, _grades) in found.items():
        if lms_id in live and resets.retire_if_reset(live[lms_id], {each.id for each in work.submissions}, enrolled):
            retired[lms_id] = live.pop(lms_id)
    for activity in stored.values():
        activity.deleted = True
    for position, details in enumerate(listed):
        activity = live.get(details.id) or Activity(course_id=course.id, lms_id=details.id)
        if activity.details != details or activity.changed_at > started:
            activity.changed_at = started
        activity.details, activity.position, activity.deleted, activity.pulled_at = details, position, False, started
        db.add(activity)
        db.flush()
        if details.id in retired:
            resets.hand_over_columns(retired[details.id], activity)
        if details.id in found:
            work, lms_grades = found[details.id]
            activity.rubric = work.rubric
            _store_work(activity, work, people)
            store_lms_grades(activity, lms_grades, people)
            recovery.recover(activity, work, people)
    # Without its students, a column reads as empty.
    if students:
        counting.store_orphans(grading, orphans)
    for activity in stored.values():
        if activity.deleted:
            notices.withdraw_all(course.id, f"grades.{activity.id}.")
    grading.pulled_at = started
    _mark_confirmed(course, started)


def confirm_for_students(course: Course, lms: PeerReviews, activities: Sequence[Activity]) -> None:
    """Read again the gradebook entries of the students who have just opened the tool."""
    started = now()
    waiting = select(Entry).where(_asked_before(started)).options(joinedload(Entry.student))
    read = []
    for activity in activities:
        if entries := db.scalars(waiting.filter_by(activity_id=activity.id)).all():
            students = [entry.student.lms_id for entry in entries]
            in_column = lms.gradebook(activity.details, activity.column, students) if activity.column else {}
            read.append((activity, entries, lms.gradebook(activity.details, None, students), in_column))
    for activity, entries, own, in_column in read:
        for entry in entries:
            store_entry(activity, entry, own.get(entry.student.lms_id), in_column.get(entry.student.lms_id))
    _mark_confirmed(course, started)
    db.commit()


def _asked_before(moment: datetime) -> ColumnElement[bool]:
    """A time in the future was written by a clock that has since been put right."""
    return (Entry.unconfirmed_since <= moment) | (Entry.unconfirmed_since > now() + timedelta(minutes=1))


def _mark_confirmed(course: Course, read_at: datetime) -> None:
    of_course = Entry.activity_id.in_(select(Activity.id).filter_by(course_id=course.id))
    db.execute(update(Entry).where(of_course, _asked_before(read_at)).values(unconfirmed_since=None))


def _known_revisions(activity: Activity | None) -> set[str]:
    return set(db.scalars(select(StoredReview.revision).filter_by(activity_id=activity.id))) if activity else set()


def _by(enrolled: set[str], work: PeerWork) -> PeerWork:
    """A reset can unenrol a class and leave its work behind."""
    return replace(work, submissions=[each for each in work.submissions if each.author in enrolled])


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
            entry.last_submission = submission.id
        else:
            entry.submission = entry.title = entry.url = entry.lms_grade = entry.assessed = entry.estimate = None
        entry.review_note = submission.review_note if submission else None
        db.add(entry)

    if kept := {submission.id for submission in submissions.values()}:
        _store_reviews(activity, [review for review in reviews if review.submission in kept], people)
        resets.remember(activity, kept)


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
        row.withdrawn = False
        if review.criteria is not None:
            scored = (each for each in review.criteria if each.max_score)
            row.criteria = [[each.criterion, 100 * each.score / each.max_score] for each in scored]
            row.revision = review.revision
        db.add(row)
    for missing in stored.values():
        if missing.excluded:
            missing.withdrawn = True
        else:
            db.delete(missing)
