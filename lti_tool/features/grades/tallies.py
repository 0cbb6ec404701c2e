"""Counts for the pages that list every activity. Jobs store flags on each entry, and the database counts them."""

import json
from dataclasses import dataclass

from sqlalchemy import Text, cast, func, select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades import passback, plans
from lti_tool.features.grades.cells import our_delivery
from lti_tool.features.grades.enums import Action, Sheet
from lti_tool.features.grades.models import Activity, Entry, Grading, Recheck
from lti_tool.features.grades.rows import activities_of
from lti_tool.features.grades.summary import summarise


@dataclass
class Tally:
    activity: Activity
    automatic: bool
    submissions: int = 0
    teacher_graded: int = 0
    sent: int = 0
    unsent: int = 0
    waiting: int = 0


def update_tallies(grading: Grading) -> None:
    for activity in activities_of(grading.course_id):
        summary = summarise(grading, activity)
        for planned in plans.publishing(activity, Sheet(activity.route), summary.rows).grades:
            row, entry = planned.row, planned.row.entry
            flags = row.by_teacher, row.sent, _is_unsent(planned), summary.is_held_up(row)
            if flags != (entry.tally_by_teacher, entry.tally_sent, entry.tally_unsent, entry.tally_waiting):
                entry.tally_by_teacher, entry.tally_sent, entry.tally_unsent, entry.tally_waiting = flags


def _is_unsent(planned: plans.PlannedGrade) -> bool:
    """A first grade, or a teacher's new one. Every refit moves the staged ones, which is no reason to publish."""
    if planned.action != Action.SEND or planned.value is None:
        return False
    cell = planned.row.cells.get(planned.row.activity.route)
    delivery = our_delivery(cell)
    if delivery is None:
        return not (cell and cell.removed)
    return planned.is_correction


def tallies_of(grading: Grading, viewer: Person) -> list[Tally]:
    """Groups, enrolments and requests for a re-check are as of now, and the rest as of the last job."""
    activities = activities_of(grading.course_id, viewer)
    tallies = {each.id: Tally(each, passback.is_on(each, grading)) for each in activities}
    asked = (Recheck.activity_id == Entry.activity_id) & (Recheck.student_id == Entry.student_id)
    counts = (
        func.count(Entry.submission),
        func.count().filter(Entry.tally_by_teacher),
        func.count().filter(Entry.tally_sent),
        func.count().filter(Entry.tally_unsent),
        func.count().filter(Entry.tally_waiting | Recheck.id.is_not(None)),
    )
    # PostgreSQL can't group by JSON.
    keys = Entry.activity_id, cast(Person.groups, Text)
    query = (
        select(*keys, *counts)
        .join(Entry.student)
        .outerjoin(Recheck, asked & Recheck.answered_at.is_(None))
        .where(Entry.activity_id.in_(tallies), Entry.submission.is_not(None) | Person.active)
        .group_by(*keys)
    )
    for activity_id, groups, submissions, teacher_graded, sent, unsent, waiting in db.execute(query):
        tally = tallies[activity_id]
        if viewer.can_see_member_of(json.loads(groups), tally.activity.details.groups):
            tally.submissions += submissions
            tally.teacher_graded += teacher_graded
            tally.sent += sent
            tally.unsent += unsent
            tally.waiting += waiting
    return list(tallies.values())
