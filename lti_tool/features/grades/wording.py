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
from engines.messages import _, ngettext, pgettext, sentences
from lti_tool.features.grades.enums import Action, GradeSource, GradeStatus, HoldReason, Outcome, Sheet

if TYPE_CHECKING:
    from lti_tool.features.grades.models import Publication
    from lti_tool.features.grades.rows import GradeRow

METHOD_NAMES = {"auto": pgettext("grades", "Automatic"), "mean": _("Plain mean"), "gat-siroan": "GAT-SIROAN"}
SIGN_TITLES = {
    SignKind.SAME_MARK: _("Same mark for all"),
    SignKind.MUTUAL_HIGH_MARKS: _("Mutual high marks"),
    SignKind.FAR_FROM_OTHERS: _("Far from other reviewers"),
    SignKind.RING: _("Reviewed only each other"),
}
CONCERNS = {
    Concern.ODD_MARK: _(
        "Your grade is far from the reviews. It stands, but moves no other grade until you confirm it."
    ),
    Concern.RING: _("Its author and reviewers reviewed only each other, so nothing ties their marks to the class's."),
    Concern.SPLIT_REVIEWS: _("The reviews are far apart, and the grade hangs on one of them."),
}
_NOTES = {
    ReasonNote.ONE_REVIEW: _("One review is thin evidence."),
    ReasonNote.DISAGREEMENT: _("The reviewers disagree widely."),
    ReasonNote.DISCOUNTED_REVIEW: _("A review counted for less because of its writer's pattern of marks."),
    ReasonNote.FEW_TEACHER_GRADES: _("The teacher's scale rests on few grades so far."),
    ReasonNote.AT_LOWEST_REVIEW: _("The grade is not allowed below its lowest review."),
}
_HABITS = {
    ReasonNote.STRICT_REVIEWERS: (1, _("Allowing for strict reviewers")),
    ReasonNote.GENEROUS_REVIEWERS: (-1, _("Allowing for generous reviewers")),
}
_ANY_HABITS = _("Allowing for each reviewer's habits")
_STEPS = (
    _("Moderation against the rest of the class"),
    _("Matching the teacher's scale"),
    _("The teacher's cap on changes"),
)
SHEETS = {
    Sheet.ACTIVITY: _("the activity"),
    Sheet.COLUMN: _("a gradebook column"),
    Sheet.REVIEWING: _("the reviewing grade"),
}
# A badge is its text and its tone.
ACTIONS = {
    Action.SEND: (_("Will be sent"), ""),
    Action.UNCHANGED: (_("Already there"), "good"),
    Action.KEEP: (_("A teacher's grade stays"), "plain"),
    Action.RELEASED: (_("The released grade stays"), "plain"),
    Action.WAIT: (_("Waits for you"), "warn"),
    Action.NO_GRADE: (_("No grade"), "plain"),
    Action.SUSPENDED: (_("Not enrolled"), "plain"),
    Action.UNCONFIRMED: (_("Not confirmed"), "warn"),
}
OUTCOMES = {
    Outcome.PENDING: (_("Being sent"), ""),
    Outcome.SENT: (pgettext("grades", "Confirmed"), "good"),
    Outcome.UNKNOWN: ACTIONS[Action.UNCONFIRMED],
    Outcome.KEPT: (_("Left alone"), "plain"),
    Outcome.REFUSED: (pgettext("grades", "Refused"), "bad"),
    Outcome.FAILED: (pgettext("grades", "Failed"), "bad"),
}
HOLD_REASONS = {
    HoldReason.FEW_REVIEWS: _("It has fewer than two peer reviews."),
    HoldReason.UNCERTAIN: _("The grade is very uncertain."),
    HoldReason.MOVED: _("The grade is far from the plain average."),
    HoldReason.RING: CONCERNS[Concern.RING],
    HoldReason.SPLIT_REVIEWS: CONCERNS[Concern.SPLIT_REVIEWS],
    HoldReason.RELEASED: _("The activity has released its own grade. Publish that one, or regrade the class."),
    HoldReason.LOWERED: _("It would lower a grade that the student has seen."),
    HoldReason.REMOVED: _("Someone changed or removed the grade that was sent."),
    HoldReason.ALTERED: _("The grade that was sent has since been rounded, or given another maximum."),
    HoldReason.RECOVERED: _(
        "CourseLens sent the present grade, and has no record of why. It may have been a teacher's."
    ),
}
_SOURCES = {
    GradeSource.COLUMN: _("A teacher changed this grade in the gradebook column, so it stands."),
    GradeSource.GRADEBOOK: _("A teacher overrode this grade in the gradebook, so it stands."),
    GradeSource.OVERRIDE: _("A teacher overrode this grade in the activity, so it stands."),
    GradeSource.MARK: _("Marked by a teacher here."),
    GradeSource.ASSESSMENT: _("A teacher assessed this work in the activity."),
}
STATUSES = {
    GradeStatus.NOT_ENROLLED: ACTIONS[Action.SUSPENDED],
    GradeStatus.NO_SUBMISSION: (_("No submission"), "plain"),
    GradeStatus.NEEDS_TEACHER: ACTIONS[Action.WAIT],
    GradeStatus.OVERRIDDEN: (pgettext("grades", "Override"), "plain"),
    GradeStatus.EXCUSED: (_("Excused"), "plain"),
    GradeStatus.RELEASED_UNADJUSTED: (_("Released unadjusted"), "plain"),
    GradeStatus.NOT_SENT: (_("Not sent"), "plain"),
    GradeStatus.UNCONFIRMED: ACTIONS[Action.UNCONFIRMED],
    GradeStatus.PROVISIONAL: (_("Provisional"), "warn"),
    GradeStatus.STAGED: (_("Staged"), "good"),
    GradeStatus.IN_GRADEBOOK: (_("In the gradebook"), "good"),
    GradeStatus.NOT_IN_GRADEBOOK: (_("Not in the gradebook"), "bad"),
    GradeStatus.CHANGED_SINCE_SENT: (_("Changed since sent"), "warn"),
}


def reason(grade: Grade) -> str:
    """Why the work has this grade. It names no reviewer, so the author may read it."""
    if grade.reason.basis is Basis.TEACHER:
        return _("Graded by the teacher.")
    if grade.account is None or grade.peer_mean is None or grade.grade is None:
        return _("No peer has reviewed this work, so it needs the teacher's grade.")
    account, notes = grade.account, grade.reason.notes
    # Each step is the difference of two rounded totals, so that the sentences add up as they are written.
    totals = [round(total, 1) for total in (grade.peer_mean, *_running_totals(account, grade.grade))]
    moves = [after - before for before, after in pairwise(totals)]
    habits = _ANY_HABITS
    for note, (side, words) in _HABITS.items():
        if note in notes and side * moves[0] > 0 and side * sum(moves) > 0:
            habits = words
    start = ngettext(
        "One peer review gave {mean:.1f}.",
        "{count} peer reviews average {mean:.1f}.",
        grade.peer_reviews,
        mean=grade.peer_mean,
    )
    steps = (
        _("{step} adds {points:.1f}.", step=step, points=points)
        if points > 0
        else _("{step} takes off {points:.1f}.", step=step, points=-points)
        for step, points in zip((habits, *_STEPS), moves, strict=True)
        if abs(points) >= 0.05
    )
    unscaled = _("No teacher grade sets the scale yet.") if grade.reason.basis is Basis.PEERS else None
    return sentences(start, *steps, *map(_NOTES.get, notes), unscaled)


def row_reason(row: "GradeRow") -> str:
    """Why the student has this grade, for the teacher."""
    if row.excused:
        return _("A teacher excused this student, so they get no grade.")
    if row.standing and not row.explanation:
        unadjusted = _("The student has seen this grade in the gradebook, so it stands. It is not from CourseLens.")
        return unadjusted if row.standing.unadjusted else _("This grade was sent earlier, and stands as it is.")
    if row.source == GradeSource.MARK and not row.entry.mark_calibrates:
        return _("Set by a teacher here. It does not calibrate the other grades.")
    if row.by_teacher:
        return _SOURCES[row.source]
    if not row.entry.submission:
        return _("Nothing was handed in.")
    estimate = row.explanation or row.entry.estimate
    if estimate is None or (estimate.account is None and estimate.grade is not None):
        return _("Being worked out.")
    return reason(in_points(estimate, row.activity.max_points()))


def publication_title(publication: "Publication") -> str:
    sheet = SHEETS[Sheet(publication.sheet)]
    if publication.undo:
        return _("Undone in {sheet}", sheet=sheet)
    return _("Regraded in {sheet}", sheet=sheet) if publication.regrade else _("Published into {sheet}", sheet=sheet)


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
    steps = [*zip(_STEPS, moves, strict=True), (_("Rounding"), _cents(grade) - average - sum(moves))]
    division = _("Weighted average: {points:.2f} ÷ {weights:.2f}", points=float(points), weights=float(weights))
    lines: list[tuple[str, Decimal]] = [(division, average), *(step for step in steps if step[1])]
    return ShownAccount(rows, lines, _cents(grade))


def class_shift(points: float) -> str:
    """How far the teacher's grades move the rest of one assignment's class."""
    if abs(points) < 0.05:
        return _("Your grades leave the others where the peers put them, on average.")
    if points > 0:
        return _("Your grades raise the others by {points:.1f} points on average.", points=points)
    return _("Your grades lower the others by {points:.1f} points on average.", points=-points)


def expected_error(expected: ExpectedError, max_points: float = 100) -> str:
    before, after = (error * (max_points / 100) for error in (expected.error_now, expected.error_after))
    now = _("A grade is typically about {points:.1f} points from the one that you would give.", points=before)
    further = expected.further_grades
    if not expected.worth_marking or f"{before:.1f}" == f"{after:.1f}":
        gain = ngettext(
            "Grading the next one would change that little.",
            "Grading the next {count} would change that little.",
            further,
        )
    else:
        gain = ngettext(
            "Grading the next one should bring that to about {points:.1f}.",
            "Grading the next {count} should bring that to about {points:.1f}.",
            further,
            points=after,
        )
    return sentences(now, gain)


def verdict(found: Verdict) -> str:
    tested = _("Tested on {count} teacher grades, each hidden while it was predicted.", count=found.teacher_grades)
    if share := found.network_share:
        return sentences(
            tested, _("GAT-SIROAN helped, so it makes up {share:.0%} of the automatic grade.", share=share)
        )
    return sentences(tested, _("GAT-SIROAN did not clearly help, so the automatic grade does without it."))


def marker_offset(marker: str, offset: float) -> str:
    name = marker or _("The unnamed marker")
    if offset > 0:
        return _("{name} grades about {points:.1f} points above the lead teacher.", name=name, points=offset)
    return _("{name} grades about {points:.1f} points below the lead teacher.", name=name, points=abs(offset))


def sign(found: Sign, name: Callable[[str], str] = str) -> str:
    """A sign and its evidence, for the teacher alone. `name` turns a student's id into their name."""
    evidence = found.evidence
    if found.kind is SignKind.RING:
        return _(
            "One of {count} students who reviewed only each other's work, so nothing ties their marks to the "
            "rest of the class's. The allocation may explain it. Grade one of their submissions.",
            count=found.ring_size,
        )
    if found.kind is SignKind.SAME_MARK:
        others = [review.others for review in evidence]
        return _(
            "Gave {score:.0f} to all {count} submissions, which other reviewers put between {low:.0f} and "
            "{high:.0f}. The work may not have been read closely.",
            score=evidence[0].score,
            count=len(evidence),
            low=min(others),
            high=max(others),
        )
    gap = fmean(abs(review.score - review.others) for review in evidence)
    if found.kind is SignKind.MUTUAL_HIGH_MARKS:
        return _(
            "This student and {name} marked each other's work {gap:.0f} points above its other reviewers, on "
            "average over {count} reviews. That can happen by chance.",
            name=name(found.partner or ""),
            gap=gap,
            count=len(evidence),
        )
    return _(
        "Was {gap:.0f} points from the other reviewers, on average over {count} reviews. They may read "
        "the criteria differently, or have seen what others missed.",
        gap=gap,
        count=len(evidence),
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
