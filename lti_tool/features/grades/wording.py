"""The grades feature's sentences and labels, for the command line, the pages and exports."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING

from engines.grades.records import (
    Account,
    Basis,
    Concern,
    Contribution,
    ExpectedError,
    Grade,
    ReasonNote,
    Sign,
    SignKind,
    Verdict,
)
from lti_tool.features.grades.enums import Action, GradeSource, GradeStatus, HoldReason, Outcome, Sheet

if TYPE_CHECKING:
    from lti_tool.features.grades.models import Publication
    from lti_tool.features.grades.rows import GradeRow

METHOD_NAMES = {"auto": "Automatic", "mean": "Plain mean", "gat-siroan": "GAT-SIROAN"}
SIGN_TITLES = {
    SignKind.SAME_MARK: "Same mark for all",
    SignKind.MUTUAL_HIGH_MARKS: "Mutual high marks",
    SignKind.FAR_FROM_OTHERS: "Far from other reviewers",
    SignKind.RING: "Reviewed only each other",
}
CONCERNS = {
    Concern.ODD_MARK: "Your grade is far from the reviews. It stands, but moves no other grade until you confirm it.",
    Concern.RING: "Its author and reviewers reviewed only each other, so nothing ties their marks to the class's.",
    Concern.SPLIT_REVIEWS: "The reviews are far apart, and the grade hangs on one of them.",
}
_NOTES = {
    ReasonNote.ONE_REVIEW: "One review is thin evidence.",
    ReasonNote.DISAGREEMENT: "The reviewers disagree widely.",
    ReasonNote.DISCOUNTED_REVIEW: "A review counted for less because of its writer's pattern of marks.",
    ReasonNote.FEW_TEACHER_GRADES: "The teacher's scale rests on few grades so far.",
    ReasonNote.AT_LOWEST_REVIEW: "The grade is not allowed below its lowest review.",
}
_HABITS = {ReasonNote.STRICT_REVIEWERS: (1, "strict"), ReasonNote.GENEROUS_REVIEWERS: (-1, "generous")}
_STEPS = ("Moderation against the rest of the class", "Matching the teacher's scale", "The teacher's cap on changes")
SHEETS = {Sheet.ACTIVITY: "the activity", Sheet.COLUMN: "a gradebook column", Sheet.REVIEWING: "the reviewing grade"}
# A badge is its text and its tone.
ACTIONS = {
    Action.SEND: ("Will be sent", ""),
    Action.UNCHANGED: ("Already there", "good"),
    Action.KEEP: ("A teacher's grade stays", "plain"),
    Action.RELEASED: ("The released grade stays", "plain"),
    Action.WAIT: ("Waits for you", "warn"),
    Action.NO_GRADE: ("No grade", "plain"),
    Action.SUSPENDED: ("Not enrolled", "plain"),
    Action.UNCONFIRMED: ("Not confirmed", "warn"),
}
OUTCOMES = {
    Outcome.PENDING: ("Being sent", ""),
    Outcome.SENT: ("Confirmed", "good"),
    Outcome.UNKNOWN: ACTIONS[Action.UNCONFIRMED],
    Outcome.KEPT: ("Left alone", "plain"),
    Outcome.REFUSED: ("Refused", "bad"),
    Outcome.FAILED: ("Failed", "bad"),
}
HOLD_REASONS = {
    HoldReason.FEW_REVIEWS: "It has fewer than two peer reviews.",
    HoldReason.UNCERTAIN: "The grade is very uncertain.",
    HoldReason.MOVED: "The grade is far from the plain average.",
    HoldReason.RING: CONCERNS[Concern.RING],
    HoldReason.SPLIT_REVIEWS: CONCERNS[Concern.SPLIT_REVIEWS],
    HoldReason.RELEASED: "The activity has released its own grade. Publish that one, or regrade the class.",
    HoldReason.LOWERED: "It would lower a grade that the student has seen.",
    HoldReason.REMOVED: "Someone changed or removed the grade that was sent.",
    HoldReason.ALTERED: "The grade that was sent has since been rounded, or given another maximum.",
    HoldReason.RECOVERED: "CourseLens sent the present grade, and has no record of why. It may have been a teacher's.",
}
_SOURCES = {
    GradeSource.COLUMN: "A teacher changed this grade in the gradebook column, so it stands.",
    GradeSource.GRADEBOOK: "A teacher overrode this grade in the gradebook, so it stands.",
    GradeSource.OVERRIDE: "A teacher overrode this grade in the activity, so it stands.",
    GradeSource.MARK: "Marked by a teacher here.",
    GradeSource.ASSESSMENT: "A teacher assessed this work in the activity.",
}
STATUSES = {
    GradeStatus.NOT_ENROLLED: ACTIONS[Action.SUSPENDED],
    GradeStatus.NO_SUBMISSION: ("No submission", "plain"),
    GradeStatus.NEEDS_TEACHER: ACTIONS[Action.WAIT],
    GradeStatus.OVERRIDDEN: ("Override", "plain"),
    GradeStatus.EXCUSED: ("Excused", "plain"),
    GradeStatus.RELEASED_UNADJUSTED: ("Released unadjusted", "plain"),
    GradeStatus.NOT_SENT: ("Not sent", "plain"),
    GradeStatus.UNCONFIRMED: ACTIONS[Action.UNCONFIRMED],
    GradeStatus.PROVISIONAL: ("Provisional", "warn"),
    GradeStatus.STAGED: ("Staged", "good"),
    GradeStatus.IN_GRADEBOOK: ("In the gradebook", "good"),
    GradeStatus.NOT_IN_GRADEBOOK: ("Not in the gradebook", "bad"),
    GradeStatus.CHANGED_SINCE_SENT: ("Changed since sent", "warn"),
}


def reason(grade: Grade) -> str:
    """Why the work has this grade. It names no reviewer, so the author may read it."""
    if grade.reason.basis is Basis.TEACHER:
        return "Graded by the teacher."
    if grade.account is None or grade.peer_mean is None or grade.grade is None:
        return "No peer has reviewed this work, so it needs the teacher's grade."
    account, notes = grade.account, grade.reason.notes
    # Each step is the difference of two rounded totals, so that the sentences add up as they are written.
    totals = [round(total, 1) for total in (grade.peer_mean, *_running_totals(account, grade.grade))]
    moves = [after - before for before, after in pairwise(totals)]
    habits = "Allowing for each reviewer's habits"
    for note, (side, word) in _HABITS.items():
        if note in notes and side * moves[0] > 0 and side * sum(moves) > 0:
            habits = f"Allowing for {word} reviewers"
    if grade.peer_reviews == 1:
        sentences = [f"One peer review gave {grade.peer_mean:.1f}."]
    else:
        sentences = [f"{grade.peer_reviews} peer reviews average {grade.peer_mean:.1f}."]
    sentences += [
        f"{step} {'adds' if points > 0 else 'takes off'} {abs(points):.1f}."
        for step, points in zip((habits, *_STEPS), moves, strict=True)
        if abs(points) >= 0.05
    ]
    sentences += [_NOTES[note] for note in notes if note in _NOTES]
    if grade.reason.basis is Basis.PEERS:
        sentences.append("No teacher grade sets the scale yet.")
    return " ".join(sentences)


def row_reason(row: "GradeRow") -> str:
    """Why the student has this grade, for the teacher."""
    if row.excused:
        return "A teacher excused this student, so they get no grade."
    if row.standing and not row.explanation:
        unadjusted = "The student has seen this grade in the gradebook, so it stands. It is not from CourseLens."
        return unadjusted if row.standing.unadjusted else "This grade was sent earlier, and stands as it is."
    if row.source == GradeSource.MARK and not row.entry.mark_calibrates:
        return "Set by a teacher here. It does not calibrate the other grades."
    if row.by_teacher:
        return _SOURCES[row.source]
    if not row.entry.submission:
        return "Nothing was handed in."
    estimate = row.explanation or row.entry.estimate
    if estimate is None or (estimate.account is None and estimate.grade is not None):
        return "Being worked out."
    return reason(in_points(estimate, row.activity.max_points()))


def publication_title(publication: "Publication") -> str:
    what = "Undo in" if publication.undo else "Regrade in" if publication.regrade else "Publication into"
    return f"{what} {SHEETS[Sheet(publication.sheet)]}"


def in_points(grade: Grade, max_points: float) -> Grade:
    """The same grade on the activity's own scale, which is the one that people know."""
    factor = max_points / 100

    def scaled(percent: float | None) -> float | None:
        return None if percent is None else percent * factor

    account = grade.account and Account(
        tuple(Contribution(c.score * factor, c.correction * factor, c.share) for c in grade.account.contributions),
        grade.account.moderation * factor,
        grade.account.shift * factor,
        grade.account.cap * factor,
    )
    value, low, high, peer_mean = map(scaled, (grade.grade, grade.low, grade.high, grade.peer_mean))
    return replace(grade, grade=value, low=low, high=high, peer_mean=peer_mean, account=account)


@dataclass(frozen=True)
class ShownAccount:
    """An account to two decimals. Each figure follows from the others as they are shown, on any calculator."""

    rows: list[tuple[Decimal, Decimal, Decimal, Decimal]]
    """For each review: (score + correction) × weight = points."""
    lines: list[tuple[str, Decimal]]
    """The reviews' weighted average, and then each step that moved the grade. They add up to `grade`."""
    grade: Decimal


def shown_account(account: Account, grade: float) -> ShownAccount:
    # Weights are relative to the heaviest, since no rounded thirds add up to 1.
    heaviest = max(part.share for part in account.contributions)
    parts = [tuple(map(_cents, (part.score, part.correction, part.share / heaviest))) for part in account.contributions]
    rows = [(score, correction, weight, _cents((score + correction) * weight)) for score, correction, weight in parts]
    points, weights = sum(row[3] for row in rows), sum(row[2] for row in rows)
    average = _cents(points / weights)
    moves = [after - before for before, after in pairwise(map(_cents, _running_totals(account, grade)))]
    steps = [*zip(_STEPS, moves, strict=True), ("Rounding", _cents(grade) - average - sum(moves))]
    lines = [(f"Weighted average: {points} ÷ {weights}", average), *(step for step in steps if step[1])]
    return ShownAccount(rows, lines, _cents(grade))


def class_shift(points: float, graded_here: bool = True) -> str:
    """How far the teacher's grades move the rest of one assignment's class."""
    yours, others = ("Your grades", "the others") if graded_here else ("Your grades in other activities", "these")
    if abs(points) < 0.05:
        return f"{yours} leave {others} where the peers put them, on average."
    return f"{yours} {'raise' if points > 0 else 'lower'} {others} by {abs(points):.1f} points on average."


def expected_error(expected: ExpectedError, max_points: float = 100) -> str:
    before, after = (error * (max_points / 100) for error in (expected.error_now, expected.error_after))
    now = f"A grade is typically about {before:.1f} points from the one that you would give."
    further = "one" if expected.further_grades == 1 else expected.further_grades
    if not expected.worth_marking or f"{before:.1f}" == f"{after:.1f}":
        return f"{now} Grading the next {further} would change that little."
    return f"{now} Grading the next {further} should bring that to about {after:.1f}."


def verdict(found: Verdict) -> str:
    tested = f"Tested on {found.teacher_grades} teacher grades, each hidden while it was predicted."
    if found.network_share:
        return f"{tested} GAT-SIROAN helped, so it makes up {found.network_share:.0%} of the automatic grade."
    return f"{tested} GAT-SIROAN did not clearly help, so the automatic grade does without it."


def marker_offset(marker: str, offset: float) -> str:
    side = "above" if offset > 0 else "below"
    return f"{marker or 'The unnamed marker'} grades about {abs(offset):.1f} points {side} the lead teacher."


def sign(found: Sign, name: Callable[[str], str] = str) -> str:
    """A sign and its evidence, for the teacher alone. `name` turns a student's id into their name."""
    evidence = found.evidence
    if found.kind is SignKind.RING:
        return (
            f"One of {found.ring_size} students who reviewed only each other's work, so nothing ties their marks to "
            "the rest of the class's. The allocation may explain it. Grade one of their submissions."
        )
    if found.kind is SignKind.SAME_MARK:
        others = [review.others for review in evidence]
        return (
            f"Gave {evidence[0].score:.0f} to all {len(evidence)} submissions, which other reviewers put between "
            f"{min(others):.0f} and {max(others):.0f}. The work may not have been read closely."
        )
    gap = fmean(abs(review.score - review.others) for review in evidence)
    if found.kind is SignKind.MUTUAL_HIGH_MARKS:
        return (
            f"This student and {name(found.partner or '')} marked each other's work {gap:.0f} points above its other "
            f"reviewers, on average over {len(evidence)} reviews. That can happen by chance."
        )
    return (
        f"Was {gap:.0f} points from the other reviewers, on average over {len(evidence)} reviews. "
        "They may read the criteria differently, or have seen what others missed."
    )


def _running_totals(account: Account, grade: float) -> list[float]:
    """The grade as it stands after the corrections, and then after each of `_STEPS`."""
    calibrated = grade - account.cap
    moderated = calibrated - account.shift
    return [moderated - account.moderation, moderated, calibrated, grade]


def _cents(points: float | Decimal) -> Decimal:
    """To two decimals. A float rounds as it does everywhere else on the page, and a product as it does by hand."""
    exact = points if isinstance(points, Decimal) else Decimal(f"{points:.2f}")
    return exact.quantize(Decimal("0.01"), ROUND_HALF_UP) + 0
