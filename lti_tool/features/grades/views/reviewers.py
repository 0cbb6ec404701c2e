"""Each reviewer's record over the course."""

from collections.abc import Callable
from functools import cache

from flask import abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from engines.messages import _, sentences
from lti_tool.core.database import db
from lti_tool.features.grades import wording
from lti_tool.features.grades.models import Entry, ReviewerRecord
from lti_tool.features.grades.rows import activities_of
from lti_tool.features.grades.snapshots import people_by_id, snapshots
from lti_tool.features.grades.views.common import blueprint, for_graders, page, sees_whole_course
from lti_tool.web.access import current_course
from lti_tool.web.forms import table_download
from lti_tool.web.names import distinct_name, searched
from lti_tool.web.paging import page_of
from lti_tool.web.sorting import by_name

_PAGE_SIZE = 25
"""Each of a row's signs lists its reviews."""
SORTS: dict[str, Callable[[ReviewerRecord], float]] = {
    "reviews": lambda each: each.record.reviews,
    "bias": lambda each: each.record.bias,
    "consistency": lambda each: each.record.consistency,
    "itsa": lambda each: each.record.itsa_factor,
    "signs": lambda each: len(each.record.signs),
}


def _records() -> tuple[list[ReviewerRecord], Callable[[str], str]]:
    """By name, and a way to name the people in their signs."""
    records = snapshots(ReviewerRecord, ReviewerRecord.course_id == current_course().id)
    people = people_by_id(current_course().id)
    for each in records:
        each.person = people[each.person_id]
    records.sort(key=lambda each: by_name(each.person.name))

    @cache
    def name(person_id: str) -> str:
        person = people.get(int(person_id)) if person_id.isdecimal() else None
        return (person and distinct_name(person.id, person.name)) or _("a former student")

    return records, name


@blueprint.get("/reviewers")
@for_graders
def reviewers() -> str:
    # A record draws on every group and activity, so it is shown whole or not at all.
    if not sees_whole_course():
        return page("reviewers", table=None)
    records, name = _records()
    sort, records = request.args.get("sort", "-signs"), searched(records, lambda each: each.person.name)
    if key := SORTS.get(sort.lstrip("-")):
        records.sort(key=key, reverse=sort.startswith("-"))
    elif sort.startswith("-"):
        records.reverse()
    activities = {str(activity.id): activity for activity in activities_of(current_course().id)}
    table = page_of(records, _PAGE_SIZE)
    cited = {review.submission for each in table.rows for sign in each.record.signs for review in sign.evidence}
    entries = select(Entry.activity_id, Entry.submission, Entry.student_id).where(Entry.submission.in_(cited))
    entries = entries.where(Entry.activity_id.in_([activity.id for activity in activities.values()]))
    authors = {(str(activity_id), submission): student for activity_id, submission, student in db.execute(entries)}
    return page("reviewers", table=table, sort=sort, name=name, activities=activities, authors=authors)


@blueprint.get("/reviewers.<any(csv, xlsx):suffix>")
@for_graders
def export_reviewers(suffix: str) -> ResponseReturnValue:
    if not sees_whole_course():
        abort(403)
    records, name = _records()
    columns = {
        "student": [distinct_name(each.person.id, each.person.name) for each in records],
        "student_id": [each.person.lms_id for each in records],
        "reviews": [each.record.reviews for each in records],
        "bias": [round(each.record.bias, 2) for each in records],
        "consistency": [round(each.record.consistency, 2) for each in records],
        "itsa_factor": [round(each.record.itsa_factor, 3) for each in records],
        "signs": [sentences(*(wording.sign(sign, name) for sign in each.record.signs)) for each in records],
    }
    return table_download("reviewers", columns, suffix)
