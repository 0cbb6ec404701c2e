import pytest
from sqlalchemy import inspect, select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades.models import Activity
from lti_tool.features.grades.rows import class_rows, rows_of
from lti_tool.features.grades.snapshots import LISTED_OF_PERSON
from support.grading import Desk


def test_a_pages_rows_are_the_sessions_and_cannot_be_changed(launch, course, essay):
    desk = Desk(launch(course.teacher), essay)
    desk.publish()
    db.remove()
    activity = db.scalars(select(Activity).filter_by(lms_id=str(essay.id))).one()
    teacher = db.scalars(select(Person).filter_by(lms_id=str(course.teacher.id))).one()
    copies, rows = class_rows(activity), rows_of([activity], teacher)
    assert any(row.sent for row in rows)
    for copy, row in zip(copies, rows, strict=True):
        assert (copy.grade, copy.status, copy.explanation) == (row.grade, row.status, row.explanation)
        pairs = [(copy.entry, row.entry)]
        assert all(getattr(copy.student, name) == getattr(row.student, name) for name in LISTED_OF_PERSON)
        for sheet, cell in row.cells.items():
            pairs += [(copy.cells[sheet], cell), (copy.cells[sheet].delivery, cell.delivery)]
        for copied, stored in pairs:
            for name in inspect(type(stored)).columns.keys() if stored else ():
                assert getattr(copied, name) == getattr(stored, name)
    with pytest.raises(AttributeError):
        copies[0].entry.mark = 50
