"""Reading the grades that the LMS holds for an activity, and storing them in its cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import select

from engines.messages import _
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.lms_errors import LmsNotFound, LmsUnavailable
from lti_tool.features.grades import counting, unconfirmed
from lti_tool.features.grades.cells import cell_for, cells_of, record_absence, record_lms_value
from lti_tool.features.grades.enums import Sheet
from lti_tool.features.grades.models import Activity, Entry
from lti_tool.lms.peer_review import Column, Counting, GradebookEntry, Grades, PeerActivity, PeerReviews, PeerWork


@dataclass(frozen=True)
class SheetValues:
    grades: Grades
    """Those who have no place on the sheet are left out."""
    overdue: set[int] = field(default_factory=set)
    """The attempts that could no longer arrive when the sheet was read."""
    max_points: float | None = None


@dataclass(frozen=True)
class LmsGrades:
    gradebook: Mapping[str, GradebookEntry]
    column_entries: Mapping[str, GradebookEntry]
    sheets: Mapping[Sheet, SheetValues]
    counting: Counting | None
    deleted_columns: Sequence[Column]


def overdue_in_activity(lms: PeerReviews, details: PeerActivity, activity: Activity | None) -> set[int]:
    if activity is None or details.uploaded:
        return set()
    own = [Sheet.ACTIVITY, Sheet.REVIEWING] if details.max_reviewing_points else [Sheet.ACTIVITY]
    sheets = {sheet: lms.activity_sheet(details, reviewing=sheet == Sheet.REVIEWING) for sheet in own}
    return {each for name, sheet in sheets.items() for each in unconfirmed.overdue(activity, name, sheet)}


def values_in(work: PeerWork, details: PeerActivity, overdue: set[int]) -> dict[Sheet, SheetValues]:
    """The activity's own sheets, which come with its work."""
    sheets = {}
    # An activity that has been switched back to reviewing hides its overrides, and still holds them.
    if details.writable or details.reviews_over:
        sheets[Sheet.ACTIVITY] = SheetValues({each.author: each.override for each in work.submissions}, overdue)
    if details.max_reviewing_points and details.reviews_over and work.reviewing is not None:
        sheets[Sheet.REVIEWING] = SheetValues(work.reviewing, overdue)
    return sheets


def read_lms_grades(
    lms: PeerReviews,
    details: PeerActivity,
    activity: Activity | None,
    students: Sequence[str],
    already_read: Mapping[Sheet, SheetValues],
) -> LmsGrades:
    """The gradebook, and our columns."""
    sheets, deleted = dict(already_read), []
    columns = {Sheet.COLUMN: activity.column, Sheet.REVIEWING: activity.reviewing_column} if activity else {}
    for name, column in columns.items():
        if activity is None or column is None:
            continue
        sheet = lms.column_sheet(column)
        overdue = unconfirmed.overdue(activity, name, sheet)
        try:
            sheets[name] = SheetValues(sheet.read(students), overdue, sheet.max_points)
        except LmsNotFound:
            if any(each.url == column.url for each in lms.columns()):
                raise LmsUnavailable(_("The LMS lists the CourseLens column, but could not find its grades.")) from None
            sheets[name] = SheetValues(dict.fromkeys(students), overdue)
            deleted.append(column)
    column = None if columns.get(Sheet.COLUMN) in deleted else columns.get(Sheet.COLUMN)
    counts = lms.counting(details, column) if activity and counting.is_watched(activity) else None
    return LmsGrades(lms.gradebook(details), lms.gradebook(details, column) if column else {}, sheets, counts, deleted)


def store_lms_grades(activity: Activity, lms_grades: LmsGrades, people: Mapping[str, Person]) -> None:
    lms_ids = {person.id: lms_id for lms_id, person in people.items()}
    entries = db.scalars(select(Entry).where(Entry.activity_id == activity.id)).all()
    cells = cells_of([activity.id])
    for sheet, values in lms_grades.sheets.items():
        for entry in entries:
            lms_id = lms_ids[entry.student_id]
            if values.grades.get(lms_id) is None and (activity.id, entry.student_id, sheet) not in cells:
                continue
            cell = cell_for(cells, activity, entry.student_id, sheet)
            if lms_id in values.grades:
                record_lms_value(activity, cell, values.grades[lms_id], values.max_points)
                unconfirmed.give_up_on(cell, values.overdue)
            else:
                record_absence(cell)
    for entry in entries:
        lms_id = lms_ids[entry.student_id]
        store_entry(activity, entry, lms_grades.gradebook.get(lms_id), lms_grades.column_entries.get(lms_id))
    activity.counting = lms_grades.counting
    if activity.column in lms_grades.deleted_columns:
        activity.column, activity.counts_once_confirmed = None, False
    if activity.reviewing_column in lms_grades.deleted_columns:
        activity.reviewing_column = None


def store_entry(activity: Activity, entry: Entry, own: GradebookEntry | None, in_column: GradebookEntry | None) -> None:
    entry.gradebook, entry.in_column = own, in_column
    # The route in use comes last, so that its grade is the one remembered.
    for shown in (own, in_column) if activity.route == Sheet.COLUMN else (in_column, own):
        if shown and shown.percent is not None and not shown.hidden:
            entry.seen = shown.percent
