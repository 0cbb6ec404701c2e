"""The words for a student's standing and for each step of publishing, on the pages and in exports."""

from dataclasses import replace

from engines.grades.records import Account, Contribution, Grade, Outlook
from lti_tool.features.grades import wording
from lti_tool.features.grades.cells import TOLERANCE, our_delivery, same
from lti_tool.features.grades.models import Outcome, Sheet
from lti_tool.features.grades.plans import SETTLED_DRIFT, Hold, Step
from lti_tool.features.grades.rows import Row, Source

SHEETS = {Sheet.ACTIVITY: "the activity", Sheet.COLUMN: "a gradebook column", Sheet.REVIEWING: "the reviewing grade"}
STEPS = {
    Step.SEND: ("Will be sent", ""),
    Step.UNCHANGED: ("Already there", "good"),
    Step.KEEP: ("A teacher's grade stays", "plain"),
    Step.WAIT: ("Waits for you", "warn"),
    Step.NO_GRADE: ("No grade", "plain"),
    Step.SUSPENDED: ("Not enrolled", "plain"),
}
OUTCOMES = {
    Outcome.PENDING: ("Being sent", ""),
    Outcome.SENT: ("Confirmed", "good"),
    Outcome.KEPT: ("Left alone", "plain"),
    Outcome.REFUSED: ("Refused", "bad"),
    Outcome.FAILED: ("Failed", "bad"),
}
HOLDS = {
    Hold.FEW_REVIEWS: "It has fewer than two peer reviews.",
    Hold.UNCERTAIN: "The grade is very uncertain.",
    Hold.MOVED: "The grade is far from the plain average.",
    Hold.LOWERED: "It would lower a grade that the student has seen.",
    Hold.REMOVED: "Someone changed or removed the grade that was sent.",
}
_SOURCES = {
    Source.COLUMN: "A teacher changed this grade in the gradebook column, so it stands.",
    Source.GRADEBOOK: "A teacher overrode this grade in the gradebook, so it stands.",
    Source.OVERRIDE: "A teacher overrode this grade in the activity, so it stands.",
    Source.MARK: "Marked by a teacher here.",
    Source.ASSESSMENT: "A teacher assessed this work in the activity.",
}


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


def outlook(expected: Outlook, max_points: float) -> str:
    factor = max_points / 100
    return wording.outlook(Outlook(expected.error_now * factor, expected.error_after * factor, expected.further_grades))


def reason(row: Row) -> str:
    if row.source == Source.MARK and not row.entry.mark_calibrates:
        return "Set by a teacher here. It does not calibrate the other grades."
    if row.by_teacher:
        return _SOURCES[row.source]
    if not row.entry.submission:
        return "Nothing was handed in."
    estimate = row.entry.estimate
    if estimate is None or (estimate.account is None and estimate.grade is not None):
        return "Being worked out."
    return wording.reason(in_points(estimate, row.activity.max_points()))


def status(row: Row) -> tuple[str, str]:
    """A badge's text and tone: where this student's grade has got to."""
    sheet = row.activity.route
    standing = our_delivery(row.cells.get(sheet))
    if not row.student.active:
        return STEPS[Step.SUSPENDED]
    if standing and standing.value is not None:
        if standing.provisional:
            return "Provisional", "warn"
        if row.grade is None or abs(row.grade - standing.value) > (TOLERANCE if row.by_teacher else SETTLED_DRIFT):
            return "Changed since sent", "warn"
        if sheet == Sheet.COLUMN or (row.entry.gradebook and same(row.entry.gradebook.entered, standing.read_back)):
            return "In the gradebook", "good"
        return ("Not in the gradebook", "bad") if row.activity.details.released else ("Staged", "good")
    if row.overridden:
        return "Override", "plain"
    if row.waits:
        return STEPS[Step.WAIT]
    return ("Not sent", "plain") if row.entry.submission else ("No submission", "plain")
