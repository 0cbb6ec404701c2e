"""A page takes a stored outline only while it is what the rows would give."""

from dataclasses import replace

import pytest
from sqlalchemy import delete, select, update

from engines.messages import speaking
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.languages import language_for
from lti_tool.features.grades import stored_outlines
from lti_tool.features.grades.enums import Outcome, Sheet
from lti_tool.features.grades.models import (
    Activity,
    Cell,
    Delivery,
    Entry,
    Publication,
    ReviewerRecord,
    StoredOutline,
    grading_of,
)
from lti_tool.features.grades.stored_outlines import outlines_of, publishing_steps, store_outlines, undoing_steps
from support.installation import on_both_databases


@pytest.fixture
def read(desk, course, monkeypatch):
    """All that the pages take from outlines, and how many rows they had to work out for it."""
    worked_out, class_rows = set(), stored_outlines.class_rows

    def counting(activity, student_ids):
        worked_out.update(student_ids)
        return class_rows(activity, student_ids)

    def read():
        db.commit()
        db.remove()
        worked_out.clear()
        activity = db.get_one(Activity, int(desk.path.rpartition("/")[2]))
        teacher = db.scalars(select(Person).filter_by(lms_id=str(course.teacher.id))).one()
        given = activity, grading_of(activity.course_id), teacher
        plans = [(sheet, regrade) for sheet in Sheet for regrade in (False, True)]
        shown = outlines_of(*given), undoing_steps(*given), [publishing_steps(*given, *plan) for plan in plans]
        return shown, len(worked_out)

    monkeypatch.setattr(stored_outlines, "class_rows", counting)
    return read


@on_both_databases
def test_any_change_to_what_an_outline_came_from_outdates_it(desk, course, read):
    desk.publish()
    activity_id, student = (int(path.rpartition("/")[2]) for path in (desk.path, desk.work(course.students[0])))
    own, details = {"activity_id": activity_id, "student_id": student}, db.get_one(Activity, activity_id).details
    before, worked_out = read()
    assert worked_out == 0
    with speaking(language_for("zh")):
        assert read()[1] == 0
    everyone = len(before[0])
    changes = [
        (update(Entry).filter_by(**own).values(seen=99), 1),
        (update(Delivery).filter_by(student_id=student).values(value=12, outcome=Outcome.UNKNOWN), 1),
        (update(Cell).filter_by(**own).values(revised=True), 1),
        (update(Person).filter_by(id=student).values(name="Renamed"), 0),
        (update(Person).filter_by(id=student).values(active=False), 1),
        (update(Activity).filter_by(id=activity_id).values(details=replace(details, max_points=7)), everyone),
        (update(Activity).filter_by(id=activity_id).values(route=Sheet.COLUMN), everyone),
        (delete(ReviewerRecord).filter_by(person_id=student), 1),
        # The database itself empties the cells' references.
        (delete(Publication), len(db.scalars(select(Delivery.id)).all())),
        (delete(Cell).filter_by(**own), 1),
    ]
    for change, outdated in changes:
        db.execute(change)
        after, worked_out = read()
        assert worked_out == outdated, change
        db.execute(delete(StoredOutline))
        assert read() == (after, everyone)
        store_outlines(grading_of(desk.visitor.course_id))
        assert read() == (after, 0)


def test_holds_follow_the_switch_and_the_limits_before_any_job_has_run(desk, read):
    def held():
        return sum(bool(each.hold) for each in read()[0][0])

    assert held() == 0
    grading_of(desk.visitor.course_id).automatic = True
    at_first = held()
    store_outlines(grading_of(desk.visitor.course_id))
    grading_of(desk.visitor.course_id).hold_wider_than = 0
    assert held() > at_first > 0


def test_an_upgrade_outdates_them_all(read, monkeypatch):
    before, worked_out = read()
    monkeypatch.setattr(stored_outlines, "_VERSION", "later")
    assert worked_out == 0 and read() == (before, len(before[0]))
