"""Notices about an activity's grades. Staff who are limited to groups are told only of their own students."""

from collections.abc import Callable, Collection

from sqlalchemy import func, select
from sqlalchemy.orm import joinedload

from engines.messages import _, ngettext, sentences
from lti_tool.core import notices
from lti_tool.core.courses import Person, staff_of
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.grades.enums import Outcome, Sheet
from lti_tool.features.grades.models import Activity, Delivery, Publication
from lti_tool.features.grades.recovery import students_with_recovered_grades
from lti_tool.features.grades.rows import class_rows, rows_of


def tell(activity: Activity, cause: str, students: Collection[Person], words: Callable[[int], str], page: str) -> None:
    """Tell those who may publish how many of these students they see. With none, the notice is withdrawn."""
    key, groups = f"grades.{activity.id}.{cause}", activity.details.groups
    staff = staff_of(activity.course_id)
    limited = [] if groups is None else [person for person in staff if not person.may(Right.ALL_GROUPS)]

    def put(key: str, count: int, readers: list[int] | None) -> None:
        text = activity.notice(words(count)) if count else None
        notices.put(
            activity.course_id, key, Right.PUBLISH, text, f"grades/{activity.id}{page}", readers, activity.details.url
        )

    put(key, len(students), None if groups is None else [person.id for person in staff if person not in limited])
    if not students:
        notices.withdraw_all(activity.course_id, f"{key}.")
        return
    for person in staff:
        seen = sum(person.can_see(student, groups) for student in students) if person in limited else 0
        put(f"{key}.{person.id}", seen if person.may(Right.PUBLISH) else 0, [person.id])


def outstanding(activity: Activity) -> dict[str, list[Delivery]]:
    """Of each student's latest delivery to each sheet, the "unsent" and the "unconfirmed" ones."""
    latest = select(func.max(Delivery.id)).join(Publication).where(Publication.activity_id == activity.id)
    query = select(Delivery).where(Delivery.id.in_(latest.group_by(Delivery.student_id, Publication.sheet)))
    query = query.where(Delivery.outcome.in_((Outcome.REFUSED, Outcome.FAILED, Outcome.UNKNOWN)))
    deliveries = db.scalars(query.options(joinedload(Delivery.student), joinedload(Delivery.publication))).all()
    unsent = [each for each in deliveries if each.outcome != Outcome.UNKNOWN]
    rows = class_rows(activity, {each.student_id for each in unsent})
    # Where the earlier grade has since been released or kept, publishing again would rightly send nothing.
    settled = {row.student.id for row in rows if row.standing and row.sent}

    def is_moot(delivery: Delivery) -> bool:
        asked = delivery.publication
        return delivery.student_id in settled and asked.sheet == activity.route and not (asked.undo or asked.regrade)

    return {
        "unsent": [each for each in unsent if not is_moot(each)],
        "unconfirmed": [
            each for each in deliveries if each.outcome == Outcome.UNKNOWN and each.publication.finished_at
        ],
    }


def report_outcomes(activity: Activity) -> None:
    deliveries = outstanding(activity)

    def unsent(count: int) -> str:
        return ngettext("{count} grade could not be sent.", "{count} grades could not be sent.", count)

    def unconfirmed(count: int) -> str:
        return ngettext(
            "{count} grade may or may not have arrived. CourseLens keeps checking.",
            "{count} grades may or may not have arrived. CourseLens keeps checking.",
            count,
        )

    for cause, words in (("unsent", unsent), ("unconfirmed", unconfirmed)):
        tell(activity, cause, [each.student for each in deliveries[cause]], words, f"/history/{cause}")


def remind_to_close(activity: Activity) -> None:
    """A correction in a reopened activity reaches the gradebook only when it is closed again."""
    rows = rows_of([activity]) if activity.details.close_step and activity.details.writable else ()

    def words(count: int) -> str:
        return ngettext(
            "close it again, so that {count} new grade reaches the gradebook.",
            "close it again, so that {count} new grades reach the gradebook.",
            count,
        )

    tell(activity, "correcting.close", [row.student for row in rows if row.awaits_closing], words, "")

    def unrecorded(count: int) -> str:
        return sentences(
            ngettext(
                "CourseLens has lost its record of {count} grade that it sent, as happens when it is restored "
                "from a backup.",
                "CourseLens has lost its record of {count} grades that it sent, as happens when it is restored "
                "from a backup.",
                count,
            ),
            _("Teachers' marks may be among them: check the preview, and mark again, before you publish."),
        )

    tell(activity, "recovered", students_with_recovered_grades(activity), unrecorded, "")


def warn_before_closing(activity: Activity) -> None:
    """Closing gives work without a grade the average of its reviews, and zero if it has none."""
    details = activity.details
    closing = details.averages and details.writable and activity.route == Sheet.ACTIVITY and not details.unscored_note
    unreviewed, removed = [], []
    for row in rows_of([activity]) if closing else ():
        cell = row.cells.get(Sheet.ACTIVITY)
        if not row.entry.submission or not row.student.active or row.overridden or (cell and cell.value is not None):
            continue
        if row.entry.lms_grade is None:
            unreviewed.append(row.student)
        elif cell and cell.removed:
            removed.append(row.student)

    def zero(count: int) -> str:
        return ngettext(
            "{count} submission has no review, and will get zero when you close it. Mark and publish that work first.",
            "{count} submissions have no review, and will get zero when you close it. Mark and publish that "
            "work first.",
            count,
        )

    def average(count: int) -> str:
        return sentences(
            ngettext(
                "{count} grade that CourseLens sent is no longer there.",
                "{count} grades that CourseLens sent are no longer there.",
                count,
            ),
            _(
                "Saving feedback there can clear a grade. Publish again before you close it, or the plain average "
                "counts."
            ),
        )

    tell(activity, "closing.unreviewed", unreviewed, zero, "")
    tell(activity, "closing.removed", removed, average, "")
