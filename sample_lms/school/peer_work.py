"""Assignments that students review for each other. Grades here are percentages."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from statistics import fmean

from sample_lms.school.records import Activity, Course

WORK, REVIEWING = 0, 1
"""The parts of an assignment's grade, each with a gradebook column."""


class Phase(IntEnum):
    SETUP = 10
    SUBMISSION = 20
    ASSESSMENT = 30
    EVALUATION = 40
    CLOSED = 50


class Form(StrEnum):
    ACCUMULATIVE = "accumulative"
    RUBRIC = "rubric"
    COMMENTS = "comments"


@dataclass(eq=False)
class Level:
    id: int
    points: float
    description: str


@dataclass(eq=False)
class Criterion:
    id: int
    description: str
    maximum: float
    weight: int = 1
    levels: list[Level] = field(default_factory=list)

    @property
    def minimum(self) -> float:
        return min((level.points for level in self.levels), default=0)


@dataclass(eq=False)
class Review:
    id: int
    reviewer_id: int
    scores: list[float] | None = None
    """Points for each criterion, or None while the review is allocated and not written."""
    comment: str = ""
    weight: int = 1
    grade: float | None = None
    """The grade for writing the review."""
    override: float | None = None
    overridden_by: int | None = None
    feedback: str = ""
    feedback_format: int = 1
    edited_at: int = 0
    criterion_comments: dict[int, str] = field(default_factory=dict)
    """Plain text, by the criterion's place in the form."""


@dataclass(eq=False)
class Submission:
    id: int
    author_id: int
    title: str
    text: str
    handed_in_at: int
    reviews: list[Review] = field(default_factory=list)
    grade: float | None = None
    """The reviews' weighted mean, as of the last recalculation."""
    override: float | None = None
    overridden_by: int | None = None
    feedback: str = ""
    feedback_format: int = 1
    published: bool = False


@dataclass(eq=False, kw_only=True)
class PeerAssignment(Activity):
    form: Form
    criteria: list[Criterion]
    phase: Phase
    max_points: float = 80
    max_reviewing_points: float = 20
    decimals: int = 0
    review_deadline: int = 0
    submissions: list[Submission] = field(default_factory=list)
    reviewing_grades: dict[int, float] = field(default_factory=dict)
    """By user id, as of the last recalculation."""

    def submission_of(self, user_id: int) -> Submission | None:
        return next((each for each in self.submissions if each.author_id == user_id), None)

    def percent(self, review: Review) -> float | None:
        if review.scores is None:
            return None
        if self.form == Form.COMMENTS:
            return 100
        scored = list(zip(self.criteria, review.scores, strict=True))
        if self.form == Form.RUBRIC:
            span = sum(criterion.maximum - criterion.minimum for criterion in self.criteria)
            return 100 * sum(score - criterion.minimum for criterion, score in scored) / span
        return _weighted_mean([(100 * score / criterion.maximum, criterion.weight) for criterion, score in scored])

    def mean_of(self, submission: Submission) -> float | None:
        return _weighted_mean([(percent, review.weight) for review, percent in self._scored(submission)])

    def _scored(self, submission: Submission) -> list[tuple[Review, float]]:
        return [(each, percent) for each in submission.reviews if (percent := self.percent(each)) is not None]

    def recalculate(self) -> None:
        """Grade the work by its reviews, and each review by how near it is to that grade."""
        written: defaultdict[int, list[float]] = defaultdict(list)
        for submission in self.submissions:
            submission.grade = self.mean_of(submission)
            for review, percent in self._scored(submission):
                review.grade = 100 - abs(percent - (percent if submission.grade is None else submission.grade))
                written[review.reviewer_id].append(review.grade if review.override is None else review.override)
        self.reviewing_grades = {user_id: fmean(grades) for user_id, grades in written.items()}

    def switch_phase(self, course: Course, phase: Phase) -> None:
        """Closing sends the grades to the gradebook, where they stay if the assignment is reopened."""
        self.phase = phase
        if phase != Phase.CLOSED:
            return
        # Work that nobody reviewed is sent as zero, as Moodle does.
        work = {
            each.author_id: (each.grade or 0) if each.override is None else each.override for each in self.submissions
        }
        feedback = {each.author_id: each.feedback for each in self.submissions}
        for column in course.columns_of(self):
            for user_id, percent in (work if column.part == WORK else self.reviewing_grades).items():
                if not column.is_locked(user_id):
                    mark = column.mark(user_id)
                    mark.sent, mark.changed_at = round(percent * column.maximum / 100, 5), int(time.time())
                    mark.feedback = feedback[user_id] if column.part == WORK else ""


def _weighted_mean(pairs: Sequence[tuple[float, int]]) -> float | None:
    total = sum(weight for _, weight in pairs)
    return sum(value * weight for value, weight in pairs) / total if total else None
