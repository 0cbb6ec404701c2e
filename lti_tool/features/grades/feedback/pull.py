"""Copying an activity's written feedback from the LMS."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlalchemy import select

from engines.grades.feedback import Label, pasted
from engines.progress import Progress
from lti_tool.core.courses import Course, Person, people_of
from lti_tool.core.database import db, now
from lti_tool.core.lms_errors import LmsNotFound
from lti_tool.core.rights import Role
from lti_tool.core.roster import store_roster
from lti_tool.features.grades.feedback import alerts
from lti_tool.features.grades.feedback.models import Author, Feedback, PeerReview, locked_feedback, text_of
from lti_tool.features.grades.models import Activity, StoredReview
from lti_tool.features.grades.uploads.source import uploaded_feedback
from lti_tool.lms.feedback import AssignedReview, Authorship, PeerFeedback
from lti_tool.lms.interface import Lms
from lti_tool.privacy.vectors import erase_comment_vectors


def is_unchanged(activity: Activity) -> bool:
    """Whether the last pull of the scores shows that no review has changed since the comments were read."""
    feedback, digest = db.get(Feedback, activity.id), _scores_digest(activity)
    return bool(feedback and digest and feedback.scores_digest == digest)


def _scores_digest(activity: Activity) -> str:
    """Empty while reviews are being assigned and written, and where the scores come without revisions."""
    if not activity.details.reviews_over:
        return ""
    revisions = db.scalars(select(StoredReview.revision).filter_by(activity_id=activity.id, withdrawn=False)).all()
    return _digest(repr(sorted(revisions))) if any(revisions) else ""


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def pull_feedback(course: Course, lms: Lms, activity: Activity, progress: Progress) -> None:
    started, digest = now(), _scores_digest(activity)
    revisions = select(PeerReview.revision).filter_by(activity_id=activity.id).where(PeerReview.revision != "")
    try:
        if activity.details.uploaded:
            found = uploaded_feedback(activity)
        else:
            found = lms.peer_reviews.feedback(activity.details, progress, set(db.scalars(revisions)))
    except LmsNotFound:
        # The next pull of the course finds that it has gone.
        return
    people = people_of(course)
    named = {review.reviewer for review in found.reviews}
    if (named | {author.student for author in found.authors}) - people.keys():
        people = store_roster(course, lms.roster(), named)
    feedback = store(activity, found, people)
    feedback.read_at, feedback.scores_digest = started, digest
    feedback.collecting = not activity.details.reviews_over
    db.commit()


def store(activity: Activity, found: PeerFeedback, people: Mapping[str, Person]) -> Feedback:
    """Someone who is missing from `people` has been erased, and stays out, along with the reviews of their work."""
    feedback = locked_feedback(activity.id)
    authors = [each for each in found.authors if each.student in people]
    _store_authors(activity, authors, people)
    submissions, own = {each.submission for each in authors}, {(each.submission, each.student) for each in authors}
    reviews = {
        (each.submission, reviewer.id): each
        for each in found.reviews
        if (reviewer := people.get(each.reviewer)) and reviewer.role != Role.STAFF
        if each.submission in submissions and (each.submission, each.reviewer) not in own
    }
    if _store_reviews(activity, reviews):
        feedback.changed_at, feedback.criticisms = now(), None
    feedback.criteria, feedback.reviews_each = dict(found.criteria or feedback.criteria), found.reviews_each
    alerts.tell_teachers(activity)
    return feedback


def _store_authors(activity: Activity, authors: Sequence[Authorship], people: Mapping[str, Person]) -> None:
    stored = {each.student_id: each for each in db.scalars(select(Author).filter_by(activity_id=activity.id))}
    for student_id, each in {people[each.student].id: each for each in authors}.items():
        row = stored.pop(student_id, None) or Author(activity_id=activity.id, student_id=student_id)
        row.submission, row.url, row.withheld = each.submission, each.url, each.withheld
        db.add(row)
    for row in stored.values():
        db.delete(row)


def _store_reviews(activity: Activity, reviews: Mapping[tuple[str, int], AssignedReview]) -> bool:
    """Returns whether any text has changed."""
    query = select(PeerReview).filter_by(activity_id=activity.id).execution_options(populate_existing=True)
    rows = list(db.scalars(query))
    before = {row: row.text for row in rows}
    stored = {(row.submission, row.reviewer_id): row for row in rows}
    # An activity that is restored brings the same reviews back, under new ids.
    missing = {(row.reviewer_id, row.text_digest): row for key, row in stored.items() if key not in reviews}
    present = set()
    for (submission, reviewer_id), review in reviews.items():
        row = stored.get((submission, reviewer_id))
        if row is None and review.comments:
            row = missing.pop((reviewer_id, _digest(text_of(review.comments))), None)
        if row is None:
            blank = {"comments": (), "text_digest": "", "has_text": False, "predicted": [], "dismissed": []}
            rows.append(row := PeerReview(activity_id=activity.id, reviewer_id=reviewer_id, **blank))
            db.add(row)
        _update(row, review)
        present.add(row)
    for row in rows:
        if row not in present:
            row.withdrawn, row.revision, row.comments, row.has_text = True, "", (), False

    changed = [row for row in rows if row.text != before.get(row, "")]
    for row in changed:
        row.predicted, row.critical_spans, row.described_revision = [], [], None
    _find_pasted(rows, {row.reviewer_id for row in changed})
    for row in rows:
        row.relabel()
    erase_comment_vectors({before[row] for row in changed if before.get(row)} - {row.text for row in rows})
    return bool(changed)


def _update(row: PeerReview, review: AssignedReview) -> None:
    if row.percent != review.percent:
        row.dismissed = [flag for flag in row.dismissed if flag != Label.MISMATCH]
    row.submission, row.finished, row.withdrawn = review.submission, review.finished, False
    row.percent, row.has_files, row.revision = review.percent, review.has_files, review.revision
    if review.comments is not None:
        row.comments, row.has_text = review.comments, bool(review.comments)
        # What a teacher said of the old text must not let new text pass unseen.
        if (digest := _digest(text_of(review.comments))) != row.text_digest:
            row.text_digest, row.corrections, row.dismissed = digest, None, []


def _find_pasted(rows: Iterable[PeerReview], reviewer_ids: Collection[int]) -> None:
    by_reviewer = defaultdict(list)
    for row in rows:
        if row.reviewer_id in reviewer_ids:
            by_reviewer[row.reviewer_id].append(row)
    for own in by_reviewer.values():
        for row, is_pasted in zip(own, pasted([row.text for row in own]), strict=True):
            row.is_pasted = is_pasted
