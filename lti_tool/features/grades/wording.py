"""The grades feature's sentences and labels, for the command line, the pages and exports."""

from collections.abc import Callable
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING

from engines.grades.records import (
    Account,
    Basis,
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
    from lti_tool.features.grades.rows import GradeRow

METHOD_NAMES = {"auto": "Automatic", "mean": "Plain mean", "gat-siroan": "GAT-SIROAN"}
SIGN_TITLES = {
    SignKind.SAME_MARK: "Same mark for all",
    SignKind.MUTUAL_HIGH_MARKS: "Mutual high marks",
    SignKind.FAR_FROM_OTHERS: "Far from other reviewers",
}
_NOTES = {
    ReasonNote.ONE_REVIEW: "One review is thin evidence.",
    ReasonNote.DISAGREEMENT: "The reviewers disagree widely.",
    ReasonNote.DISCOUNTED_REVIEW: "A review counted for less because of its writer's pattern of marks.",
    ReasonNote.STRICT_REVIEWERS: "These reviewers tend to be strict.",
    ReasonNote.GENEROUS_REVIEWERS: "These reviewers tend to be generous.",
    ReasonNote.FEW_TEACHER_GRADES: "The teacher's scale rests on few grades so far.",
}
SHEETS = {Sheet.ACTIVITY: "the activity", Sheet.COLUMN: "a gradebook column", Sheet.REVIEWING: "the reviewing grade"}
# A badge is its text and its tone.
ACTIONS = {
    Action.SEND: ("Will be sent", ""),
    Action.UNCHANGED: ("Already there", "good"),
    Action.KEEP: ("A teacher's grade stays", "plain"),
    Action.WAIT: ("Waits for you", "warn"),
    Action.NO_GRADE: ("No grade", "plain"),
    Action.SUSPENDED: ("Not enrolled", "plain"),
}
OUTCOMES = {
    Outcome.PENDING: ("Being sent", ""),
    Outcome.SENT: ("Confirmed", "good"),
    Outcome.KEPT: ("Left alone", "plain"),
    Outcome.REFUSED: ("Refused", "bad"),
    Outcome.FAILED: ("Failed", "bad"),
}
HOLD_REASONS = {
    HoldReason.FEW_REVIEWS: "It has fewer than two peer reviews.",
    HoldReason.UNCERTAIN: "The grade is very uncertain.",
    HoldReason.MOVED: "The grade is far from the plain average.",
    HoldReason.LOWERED: "It would lower a grade that the student has seen.",
    HoldReason.REMOVED: "Someone changed or removed the grade that was sent.",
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
    GradeStatus.NOT_SENT: ("Not sent", "plain"),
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
    if grade.account is None or grade.peer_mean is None:
        return "No peer has reviewed this work, so it needs the teacher's grade."
    if grade.peer_reviews == 1:
        sentences = [f"One peer review gave {grade.peer_mean:.1f}."]
    else:
        sentences = [f"{grade.peer_reviews} peer reviews average {grade.peer_mean:.1f}."]
    moves = {
        "Allowing for each reviewer's habits": _reviewed(grade.account) - grade.peer_mean,
        "Moderation against the rest of the class": grade.account.moderation,
        "Matching the teacher's scale": grade.account.shift,
    }
    sentences += [
        f"{step} {'adds' if points > 0 else 'takes off'} {abs(points):.1f}."
        for step, points in moves.items()
        if abs(points) >= 0.05
    ]
    sentences += [_NOTES[note] for note in grade.reason.notes]
    if grade.reason.basis is Basis.PEERS:
        sentences.append("No teacher grade sets the scale yet.")
    return " ".join(sentences)


def row_reason(row: "GradeRow") -> str:
    """Why the student has this grade, for the teacher."""
    if row.source == GradeSource.MARK and not row.entry.mark_calibrates:
        return "Set by a teacher here. It does not calibrate the other grades."
    if row.by_teacher:
        return _SOURCES[row.source]
    if not row.entry.submission:
        return "Nothing was handed in."
    estimate = row.entry.estimate
    if estimate is None or (estimate.account is None and estimate.grade is not None):
        return "Being worked out."
    return reason(in_points(estimate, row.activity.max_points()))


def in_points(grade: Grade, max_points: float) -> Grade:
    """The same grade on the activity's own scale, which is the one that people know."""
    factor = max_points / 100

    def scaled(percent: float | None) -> float | None:
        return None if percent is None else percent * factor

    account = grade.account and Account(
        tuple(Contribution(c.score * factor, c.correction * factor, c.share) for c in grade.account.contributions),
        grade.account.moderation * factor,
        grade.account.shift * factor,
    )
    value, low, high, peer_mean = map(scaled, (grade.grade, grade.low, grade.high, grade.peer_mean))
    return replace(grade, grade=value, low=low, high=high, peer_mean=peer_mean, account=account)


def account_lines(account: Account) -> list[tuple[str, float]]:
    """The lines of a sum that comes to the grade, to show under a student's reviews."""
    return [
        ("The reviews, corrected and weighted", _reviewed(account)),
        ("Moderation against the rest of the class", account.moderation),
        ("Move to the teacher's scale", account.shift),
    ]


def expected_error(expected: ExpectedError, max_points: float = 100) -> str:
    before, after = (error * (max_points / 100) for error in (expected.error_now, expected.error_after))
    now = f"A grade is typically about {before:.1f} points from the one that you would give."
    further = "one" if expected.further_grades == 1 else expected.further_grades
    if before - after < 0.1:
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


def _reviewed(account: Account) -> float:
    return sum(part.share * (part.score + part.correction) for part in account.contributions)
