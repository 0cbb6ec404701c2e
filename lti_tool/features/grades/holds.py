"""Automatic passback's plan: a publication's, with the doubtful grades held back for the teacher."""

from collections.abc import Sequence
from dataclasses import replace

from engines.grades.records import Concern
from lti_tool.features.grades.cells import our_delivery, same_grade, sent_grade
from lti_tool.features.grades.enums import Action, GradeSource, HoldReason, Sheet
from lti_tool.features.grades.models import Activity, Grading
from lti_tool.features.grades.plans import PlannedGrade, PublicationPlan, publishing
from lti_tool.features.grades.rows import GradeRow
from lti_tool.features.grades.standing import NEGLIGIBLE_CHANGE, was_released

_CONCERNS = {Concern.RING: HoldReason.RING, Concern.SPLIT_REVIEWS: HoldReason.SPLIT_REVIEWS}


def automatic_plan(activity: Activity, grading: Grading, rows: Sequence[GradeRow]) -> PublicationPlan:
    sheet = Sheet(activity.route)
    return PublicationPlan(
        activity,
        sheet,
        [_with_automatic_rules(planned, sheet, grading) for planned in publishing(activity, sheet, rows).grades],
    )


def _with_automatic_rules(planned: PlannedGrade, sheet: Sheet, grading: Grading) -> PlannedGrade:
    """Automatic passback accepts the LMS's rounding, and holds doubtful grades for the teacher."""
    row, cell = planned.row, planned.row.cells.get(sheet)
    if planned.action not in (Action.SEND, Action.WAIT):
        return planned
    delivery = our_delivery(cell)
    if delivery and delivery.publication.recovered:
        return replace(planned, action=Action.WAIT, hold=HoldReason.RECOVERED)
    change = (
        abs(planned.value - sent_grade(cell, delivery)) if cell and delivery and planned.value is not None else None
    )
    small = change is not None and change < NEGLIGIBLE_CHANGE
    if delivery and row.standing and small and (row.entry.seen is not None or not delivery.provisional):
        return PlannedGrade(row, Action.UNCHANGED, planned.current, delivery.value, stands=True)

    # A teacher may have changed a column's maximum on purpose, to move the whole class.
    altered = delivery and not small and not same_grade(planned.current, delivery.read_back)
    hold = HoldReason.ALTERED if altered else _hold_reason(planned, grading, removed=bool(cell and cell.removed))
    if hold is None:
        return planned
    # Where students can't see it yet, a held grade is staged, so that none of the class is left on the raw average.
    unseen = sheet == Sheet.ACTIVITY and not row.activity.details.released and not was_released(row.entry)
    stage = (
        unseen
        and planned.value is not None
        and hold not in (HoldReason.LOWERED, HoldReason.REMOVED, HoldReason.ALTERED)
    )
    staged = delivery and delivery.provisional and same_grade(delivery.value, planned.value)
    return replace(planned, action=Action.SEND if stage and not staged else Action.WAIT, hold=hold)


def _hold_reason(planned: PlannedGrade, grading: Grading, removed: bool) -> HoldReason | None:
    row = planned.row
    if removed:
        return HoldReason.REMOVED
    if row.standing and not row.standing.delivery:
        return HoldReason.RELEASED
    # A teacher's own mark or override is their approval of a lower grade, but not of an empty one.
    approved = row.by_teacher and row.source != GradeSource.ASSESSMENT
    if (planned.lowers_seen and not approved) or (planned.value is None and planned.current is not None):
        return HoldReason.LOWERED
    if row.by_teacher or (row.standing and row.entry.seen is not None):
        return None
    estimate = row.explanation
    if row.too_few_reviews or not estimate or estimate.low is None or estimate.high is None:
        return HoldReason.FEW_REVIEWS
    if concern := next((_CONCERNS[each] for each in estimate.concerns if each in _CONCERNS), None):
        return concern
    if estimate.high - estimate.low > grading.hold_wider_than:
        return HoldReason.UNCERTAIN
    return HoldReason.MOVED if abs(row.change or 0) > grading.hold_moved_beyond else None
