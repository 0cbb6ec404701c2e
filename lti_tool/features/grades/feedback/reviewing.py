"""Each student's record as a reviewer in one activity, and the grade for reviewing that follows from it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

from pydantic_core import from_json
from sqlalchemy import Text, cast, func, or_, select

from engines.grades.feedback import Label
from engines.grades.reviewing import Weights, reviewing_grade
from lti_tool.core.database import db
from lti_tool.features.grades.feedback.models import IS_UNDESCRIBED, Author, Feedback, PeerReview, PooledRating
from lti_tool.features.grades.models import Activity, ReviewerRecord

UNHELPFUL = frozenset({Label.GENERIC, Label.EMPTY, Label.PASTED, Label.ABUSIVE})
"""Every other review earns the same, however short or long it is."""
_IS_UNHELPFUL = or_(*(PeerReview.labels.contains(each) for each in sorted(UNHELPFUL)))
CLOSE_FROM = 75.0
_UNUSUAL_BY = 10.0


class Advice(StrEnum):
    FINISH = "finish"
    OWN_WORDS = "own_words"
    WRITE = "write"
    BE_SPECIFIC = "be_specific"
    SUGGEST = "suggest"
    USE_CRITERIA = "use_criteria"
    PRIORITISE = "prioritise"


@dataclass(frozen=True)
class Scheme:
    """How the grade for reviewing is made up."""

    weights: Weights = field(default_factory=Weights)
    counts_labels: bool = False
    usual_rating: float | None = None
    """None if ratings don't count."""


@dataclass(slots=True)
class ReviewingRecord:
    assigned: int = 0
    finished: int = 0
    described: int = 0
    """Of the finished reviews, those that the labels can judge."""
    unhelpful: int = 0
    labels: Counter[str] | None = None
    """Counted only for a student's own record."""
    accuracy: float | None = None
    latest_rating: float | None = None
    counted_rating: float | None = None

    @property
    def completion(self) -> float | None:
        return 100 * self.finished / self.assigned if self.assigned else None

    def helpfulness(self, scheme: Scheme, previewing: bool = False) -> float | None:
        """Whether authors rate is not up to the reviewer, so one with too few ratings gets the class's figure."""
        own = self.latest_rating if previewing else self.counted_rating
        parts = [] if scheme.usual_rating is None else [scheme.usual_rating if own is None else own]
        if scheme.counts_labels and self.described:
            parts.append(100 * (1 - self.unhelpful / self.described))
        return sum(parts) / len(parts) if parts and self.finished else None

    def grade(self, activity: Activity, scheme: Scheme, previewing: bool = False) -> float | None:
        # An activity keeps this grade on the student's reviews, so without one it has no place.
        if activity.reviewing_in_activity and not self.finished and self.accuracy is None:
            return None
        return reviewing_grade(scheme.weights, self.accuracy, self.completion, self.helpfulness(scheme, previewing))

    def rated_against(self, usual: float | None) -> int | None:
        """1, 0 or −1. The reviewer is told no more than that."""
        if usual is None or self.counted_rating is None:
            return None
        return (self.counted_rating >= usual + _UNUSUAL_BY) - (self.counted_rating <= usual - _UNUSUAL_BY)

    @property
    def advice(self) -> Advice:
        """The one thing that would improve their reviews most."""
        labels, half = self.labels or Counter(), self.described / 2
        needs = {
            Advice.FINISH: self.finished < self.assigned,
            Advice.OWN_WORDS: labels[Label.PASTED] > 0,
            Advice.WRITE: labels[Label.EMPTY] > half,
            Advice.BE_SPECIFIC: labels[Label.SPECIFIC] < half,
            Advice.SUGGEST: labels[Label.SUGGESTION] < half,
            Advice.USE_CRITERIA: self.accuracy is not None and self.accuracy < CLOSE_FROM,
        }
        return next((advice for advice, needed in needs.items() if needed), Advice.PRIORITISE)


def scheme_of(activity: Activity) -> Scheme:
    feedback = db.get(Feedback, activity.id)
    return Scheme(feedback.weights, feedback.counts_labels, feedback.counted_usual_rating) if feedback else Scheme()


def reviewing_grades(activity: Activity) -> dict[int, float | None]:
    """By student."""
    scheme = scheme_of(activity)
    if scheme.weights == Weights():
        return _accuracies(activity, {})
    return {student: record.grade(activity, scheme) for student, record in records_of(activity).items()}


def _accuracies(activity: Activity, only: dict[str, int]) -> dict[int, float | None]:
    query = select(ReviewerRecord.person_id, cast(ReviewerRecord.record, Text))
    found, key = db.execute(query.filter_by(course_id=activity.course_id, **only)).all(), str(activity.id)
    # Plain JSON is several times quicker to read than the whole record.
    return {student: from_json(record)["reviewing_grades"].get(key) for student, record in found}


def progress_of(activity: Activity, student_id: int | None = None) -> dict[int, ReviewingRecord]:
    """Records with only the numbers of assigned and finished reviews."""
    records: dict[int, ReviewingRecord] = defaultdict(ReviewingRecord)
    only = {} if student_id is None else {"reviewer_id": student_id}
    counts = select(PeerReview.reviewer_id, func.count(), func.count().filter(PeerReview.finished))
    counts = counts.filter_by(activity_id=activity.id, withdrawn=False, **only).group_by(PeerReview.reviewer_id)
    for student, assigned, finished in db.execute(counts).all():
        records[student] = ReviewingRecord(assigned, finished)
    if (feedback := db.get(Feedback, activity.id)) and feedback.reviews_each:
        for student in db.scalars(select(Author.student_id).filter_by(activity_id=activity.id)):
            if student_id in (None, student):
                records[student].assigned = max(records[student].assigned, feedback.reviews_each)
    return records


def records_of(activity: Activity, student_id: int | None = None) -> dict[int, ReviewingRecord]:
    records = progress_of(activity, student_id)
    ours = {"activity_id": activity.id} | ({} if student_id is None else {"reviewer_id": student_id})
    # What a file or a recording says is not known.
    judged = select(PeerReview.labels).filter_by(finished=True, withdrawn=False, has_files=False, **ours)
    judged = judged.where(~IS_UNDESCRIBED)
    counts = judged.with_only_columns(PeerReview.reviewer_id, func.count(), func.count().filter(_IS_UNHELPFUL))
    for student, described, unhelpful in db.execute(counts.group_by(PeerReview.reviewer_id)).all():
        records[student].described, records[student].unhelpful = described, unhelpful
    if student_id in records:
        records[student_id].labels = Counter(" ".join(db.scalars(judged)).split())
    ratings = select(PooledRating.reviewer_id, PooledRating.latest, PooledRating.counted).filter_by(**ours)
    for student, latest, counted in db.execute(ratings).all():
        records[student].latest_rating, records[student].counted_rating = latest, counted
    for student, accuracy in _accuracies(activity, {} if student_id is None else {"person_id": student_id}).items():
        if accuracy is not None:
            records[student].accuracy = accuracy
    return dict(records)
