"""What the grades engine takes and gives. Every score, grade and correction is in points out of 100."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

METHODS = ("auto", "mean", "gat-siroan")
LABELS_TO_TRAIN = 4
"""The fewest teacher grades on which GAT-SIROAN trains."""
LABELS_TO_COMPARE = 10
"""The fewest teacher grades on which the methods can be cross-validated."""
WORTHWHILE_GAIN = 0.25
"""The points by which the next few teacher grades must lower the expected error to be worth the work."""


@dataclass(frozen=True, slots=True)
class Review:
    """One student's assessment of one submission. Leave out a review that should not count."""

    assignment: str
    submission: str
    grader: str
    """The same id in every assignment, so that the reviewer's record carries across the course."""
    score: float
    is_self: bool = False
    """A review by one of the submission's authors is a self-assessment whatever this says."""
    weight: float = 1.0
    """Positive; it says how much this review counts against the others of the same submission."""
    criteria: tuple[tuple[str, float], ...] = ()
    """Each criterion's name and score, where the form has several."""


@dataclass(frozen=True, slots=True)
class TeacherGrade:
    assignment: str
    submission: str
    score: float
    marker: str = ""
    calibrates: bool = True
    """False for a grade, such as a penalty, that stands but says nothing about the teacher's scale."""
    confirmed: bool = False
    """The teacher has checked that it is their judgement of the work, so it calibrates however far from the reviews."""


@dataclass(frozen=True, slots=True)
class Submission:
    assignment: str
    submission: str
    authors: tuple[str, ...] = ()


@dataclass(frozen=True)
class CourseReviews:
    """All that the engine knows of one course."""

    reviews: Sequence[Review]
    teacher_grades: Sequence[TeacherGrade] = ()
    submissions: Sequence[Submission] = ()
    """Needed only to name authors, and work that nobody has reviewed."""
    lead_marker: str | None = None
    """Whose scale the class is put on. By default, and until they have graded, whoever graded most."""
    max_fall: float | None = None
    max_rise: float | None = None
    """With `max_fall`, how far a grade may lie from its plain peer mean. A teacher's own grades are not capped."""


class Basis(StrEnum):
    """What a grade rests on."""

    TEACHER = "teacher"
    NO_REVIEWS = "no_reviews"
    PEER_MEAN = "peer_mean"
    PEERS = "peers"
    """Adjusted reviews, on the peers' own scale, since there is no teacher grade to calibrate with."""
    CALIBRATED = "calibrated"


class ReasonNote(StrEnum):
    """Something about a submission's reviews that its reason should mention."""

    ONE_REVIEW = "one_review"
    DISAGREEMENT = "disagreement"
    DISCOUNTED_REVIEW = "discounted_review"
    STRICT_REVIEWERS = "strict_reviewers"
    GENEROUS_REVIEWERS = "generous_reviewers"
    FEW_TEACHER_GRADES = "few_teacher_grades"
    AT_LOWEST_REVIEW = "at_lowest_review"


class Concern(StrEnum):
    """Why the teacher should look at a submission. Not for its author, who could tell their reviewers from it."""

    ODD_MARK = "odd_mark"
    """The teacher's grade is far from the reviews, and calibrates nothing until it is confirmed or borne out."""
    RING = "ring"
    """Its reviewers and its author review only each other. A teacher's grade of it calibrates nothing."""
    SPLIT_REVIEWS = "split_reviews"
    """The reviews disagree so widely that the grade hangs on one of them."""


@dataclass(frozen=True, slots=True)
class GradeReason:
    basis: Basis
    notes: tuple[ReasonNote, ...] = ()


@dataclass(frozen=True, slots=True)
class Contribution:
    """One peer review's part in a grade. It names no reviewer, so the author may see it."""

    score: float
    correction: float
    """Added to the score: positive if the reviewer tends to be strict."""
    share: float
    """Of the weight; a submission's shares add up to 1."""


@dataclass(frozen=True, slots=True)
class Account:
    """How a grade came about: grade = sum(share × (score + correction)) + moderation + shift + cap."""

    contributions: tuple[Contribution, ...]
    """In order of score, which says nothing of who wrote them."""
    moderation: float
    """The move from setting the reviews beside the rest of the class's, before any teacher grade counts."""
    shift: float
    """The move to the teacher's scale; 0 without teacher grades."""
    cap: float = 0.0
    """What `max_fall` gave back, or `max_rise` took off."""


@dataclass(frozen=True, slots=True)
class Grade:
    assignment: str
    submission: str
    grade: float | None
    """None for work with neither a peer review nor a teacher grade."""
    low: float | None
    high: float | None
    """With `low`, a 90% interval for the grade that the teacher would give."""
    peer_mean: float | None
    """The plain mean of the peer reviews, by their weights."""
    peer_reviews: int
    check_next: int | None
    """1 for the work to grade next, counted over the course, unreviewed work first; None once graded."""
    reason: GradeReason
    account: Account | None
    """None unless the grade came from peer reviews."""
    concerns: tuple[Concern, ...] = ()


@dataclass(frozen=True, slots=True)
class ExpectedError:
    """The expected error (root mean square) of the grades that came from peer reviews."""

    error_now: float
    error_after: float
    further_grades: int
    """How many from the head of the queue the teacher grades to reach `error_after`: five, if there are that many."""

    @property
    def worth_marking(self) -> bool:
        return self.error_now - self.error_after >= WORTHWHILE_GAIN


@dataclass(frozen=True)
class GradingResult:
    method: str
    grades: Sequence[Grade]
    """One for each submission, sorted by assignment and submission."""
    expected_error: ExpectedError | None
    """For the whole course; None if no reviewed work is left to grade, and for `mean`, which learns nothing."""
    expected_errors: Mapping[str, ExpectedError] = field(default_factory=dict)
    """For each assignment with work left to grade, if the teacher follows the queue within it."""
    marker_offsets: Mapping[str, float] = field(default_factory=dict)
    """How far each other marker grades above the lead. Their own grades stand; the rest are on the lead's scale."""
    class_shifts: Mapping[str, float] = field(default_factory=dict)
    """For each assignment with reviewed work left to grade, how far teacher grades move that work on average.

    Empty while no teacher grade calibrates.
    """
    calibrating_grades: int = 0
    """How many submissions have a teacher grade that calibrates."""
    calibrating_by_assignment: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Verdict:
    """What cross-validation on the teacher grades found. `asdict` gives JSON, and `Verdict(**json)` reads it."""

    errors: Mapping[str, float]
    """Each method's root mean square error."""
    teacher_grades: int
    network_share: float
    """How much of GAT-SIROAN's answer `auto` blends in; 0 unless it clearly helped."""


class SignKind(StrEnum):
    SAME_MARK = "same_mark"
    MUTUAL_HIGH_MARKS = "mutual_high_marks"
    FAR_FROM_OTHERS = "far_from_others"
    RING = "ring"


@dataclass(frozen=True, slots=True)
class ComparedReview:
    """One review, beside what the submission's other peer reviewers gave on average."""

    assignment: str
    submission: str
    grader: str
    score: float
    others: float


@dataclass(frozen=True, slots=True)
class Sign:
    """A pattern worth a teacher's look. It is no proof of anything."""

    kind: SignKind
    evidence: tuple[ComparedReview, ...]
    partner: str | None = None
    """For mutual high marks, the other student."""
    ring_size: int = 0
    """For a ring, how many students are in it."""


@dataclass(frozen=True, slots=True)
class Reviewer:
    """A student's record as a peer reviewer, over the whole course."""

    grader: str
    reviews: int
    bias: float
    """How far above other reviewers they tend to mark."""
    consistency: float
    """The typical size of their error once the bias is taken off; smaller is steadier."""
    itsa_factor: float
    """|self-assessment ability| − |peer-assessment ability|, from −1 to 1; 0 where either is unknown."""
    reviewing_grades: Mapping[str, float]
    """For each assignment in which they reviewed, from 0 to 100."""
    signs: tuple[Sign, ...] = ()
