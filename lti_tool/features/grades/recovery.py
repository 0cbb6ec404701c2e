"""Grades that the LMS says are ours, and of which we have no record, as after our database was restored."""

from collections.abc import Mapping

from sqlalchemy import select

from lti_tool.core.courses import Person
from lti_tool.core.database import db, now
from lti_tool.features.grades.cells import cells_of, our_delivery, teachers_value
from lti_tool.features.grades.enums import Outcome, Sheet
from lti_tool.features.grades.models import RECOVERED, Activity, Cell, Delivery, Publication
from lti_tool.lms.peer_review import PeerWork


def recover(activity: Activity, work: PeerWork, people: Mapping[str, Person]) -> None:
    """Record them as a publication, so that they can be replaced or undone. Call it once the cells are up to date."""
    ours = {people[each.author].id for each in work.submissions if each.override_is_ours and each.author in people}
    cells = [
        cell
        for cell in (cells_of([activity.id]).values() if ours else ())
        if cell.sheet == Sheet.ACTIVITY and cell.student_id in ours and teachers_value(cell) is not None
    ]
    if not cells:
        return
    publication = Publication(
        activity_id=activity.id, sheet=Sheet.ACTIVITY, finished_at=now(), method=RECOVERED, teacher_grades=0
    )
    for cell in cells:
        sent = {"value": cell.value, "read_back": cell.value, "outcome": Outcome.SENT}
        db.add(delivery := Delivery(publication=publication, student_id=cell.student_id, **sent))
        cell.delivery, cell.own_value = delivery, cell.value


def students_with_recovered_grades(activity: Activity) -> list[Person]:
    query = select(Cell).filter_by(activity_id=activity.id).join(Cell.delivery).join(Delivery.publication)
    cells = db.scalars(query.where(Publication.method == RECOVERED))
    return [delivery.student for cell in cells if (delivery := our_delivery(cell))]
