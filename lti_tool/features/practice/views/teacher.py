"""The class's gaps: mastery, students who are stuck, and questions that behave oddly."""

from dataclasses import replace

from flask import abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy import update

from engines.practice.records import MasteryLevel, TopicSummary
from engines.practice.summary import summarise
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.practice import jobs
from lti_tool.features.practice.classroom import Classroom, StudentRow
from lti_tool.features.practice.models import ProblemSource
from lti_tool.features.practice.views.common import blueprint, for_teachers, page
from lti_tool.features.practice.widget import widget_of
from lti_tool.jobs.retrying import retry_failed
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back, table_download
from lti_tool.web.names import plain, searched
from lti_tool.web.paging import Page, page_of

_TOPICS_A_PAGE = 12


def _too_early_for_all(topic: TopicSummary) -> bool:
    return topic.students[MasteryLevel.TOO_EARLY] == sum(topic.students.values())


def _how_stuck(row: StudentRow) -> int:
    return row.student.stuck_tries


@blueprint.get("/")
@for_teachers
def index() -> str:
    classroom = Classroom(current_person())
    rows = classroom.rows(classroom.students())
    return page(
        "index",
        sources=classroom.sources,
        rows=rows,
        topics=page_of(sorted(summarise(row.report for row in rows), key=_too_early_for_all), _TOPICS_A_PAGE),
        stuck=sorted(filter(_how_stuck, rows), key=_how_stuck, reverse=True),
        without_problems=sum(not row.student.suggestion_count for row in rows),
        odd=classroom.analyses(only_odd=True),
    )


@blueprint.post("/pull")
@for_teachers
def pull() -> ResponseReturnValue:
    db.execute(update(ProblemSource).filter_by(course_id=current_course().id).values(previewed_at=None))
    jobs.pull.enqueue(current_course().id)
    retry_failed(current_course().id, blueprint.name)
    return back()


@blueprint.get("/students")
@for_teachers
def students() -> str:
    show, topic, classroom = request.args.get("show", ""), request.args.get("topic"), Classroom(current_person())
    found = [
        each
        for each in searched(classroom.students(), lambda each: each.name)
        if {"stuck": each.stuck_tries, "unserved": not each.suggestion_count}.get(show, True)
    ]
    found.sort(key=lambda each: plain(each.name))
    if topic:
        found = [row.student for row in classroom.rows(found) if topic in row.weak]
    table = page_of(found)
    return page("students", table=Page(classroom.rows(table.rows), table.number, table.count, table.total))


@blueprint.get("/students/<int(max=2147483647):student_id>")
@for_teachers
def student(student_id: int) -> str:
    person = db.get(Person, student_id)
    if person is None or not Classroom(current_person()).sees(person):
        abort(404)
    return page("student", student=person, widget=widget_of(person, for_teacher=True))


@blueprint.get("/mastery.<any(csv, xlsx):suffix>")
@for_teachers
def export(suffix: str) -> ResponseReturnValue:
    from lti_tool.features.practice.files import mastery_columns

    classroom = Classroom(current_person())
    reports = (replace(row.report, student=row.student.name) for row in classroom.rows(classroom.students()))
    return table_download("mastery", dict(mastery_columns(reports)), suffix)


@blueprint.get("/questions")
@for_teachers
def questions() -> str:
    classroom = Classroom(current_person())
    analyses = searched(
        classroom.analyses(only_odd=request.args.get("show") == "odd"),
        lambda each: f"{classroom.sources[each.source_id].details.title} {each.details.label} {each.details.excerpt}",
    )
    return page("questions", sources=classroom.sources, table=page_of(analyses))
