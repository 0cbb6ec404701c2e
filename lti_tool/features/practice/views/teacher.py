"""The class's gaps: mastery, students who are stuck, and questions that behave oddly."""

from collections.abc import Callable
from dataclasses import replace

from flask import abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select, update

from engines.practice.records import MasteryLevel, TopicSummary
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.practice import jobs
from lti_tool.features.practice.bank import activity
from lti_tool.features.practice.bank.holds import has_bank
from lti_tool.features.practice.bank.offering import open_categories
from lti_tool.features.practice.classroom import Classroom, ListedStudent
from lti_tool.features.practice.models import ProblemSource, StudentState
from lti_tool.features.practice.stuck import stuck_problems
from lti_tool.features.practice.views.bank.question import common_mistakes
from lti_tool.features.practice.views.bank.questions import category_in_query
from lti_tool.features.practice.views.common import blueprint, for_teachers, page
from lti_tool.features.practice.widget import widget_of
from lti_tool.jobs.retrying import retry_failed
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back, table_download
from lti_tool.web.names import distinct_name, searched
from lti_tool.web.paging import Page, page_of
from lti_tool.web.sorting import by_name

_TOPICS_A_PAGE, _STUCK_SHOWN, _MISTAKES_SHOWN, _ANSWERS_SHOWN = 12, 5, 3, 20
_FILTERS: dict[str, Callable[[ListedStudent], object]] = {
    "stuck": lambda each: each.stuck_tries,
    "unserved": lambda each: not each.suggestion_count,
    "practised": lambda each: each.has_practised,
    "unpractised": lambda each: not each.has_practised,
}


def _too_early_for_all(topic: TopicSummary) -> bool:
    return topic.students[MasteryLevel.TOO_EARLY] == sum(topic.students.values())


@blueprint.get("/")
@for_teachers
def index() -> str:
    classroom = Classroom(current_person())
    students, only = classroom.students(), classroom.only()
    stuck = sorted((each for each in students if each.stuck_tries), key=lambda each: -each.stuck_tries)
    most_stuck = classroom.rows(stuck[:_STUCK_SHOWN])
    mistaken = activity.most_mistaken(classroom.course_id, only)
    return page(
        "index",
        sources=classroom.sources,
        has_bank=has_bank(classroom.course_id),
        bank_is_open=bool(open_categories(classroom.course_id)),
        students=len(students),
        topics=page_of(sorted(classroom.mastery(), key=_too_early_for_all), _TOPICS_A_PAGE),
        stuck=len(stuck),
        most_stuck=most_stuck,
        problems=stuck_problems(classroom, (row.report for row in most_stuck)),
        practised=sum(each.has_practised for each in students),
        mistaken=len(mistaken),
        mistakes=common_mistakes(mistaken[:_MISTAKES_SHOWN], only),
        without_problems=sum(not each.suggestion_count for each in students),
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
    found = [each for each in searched(classroom.students(), lambda each: each.name) if _FILTERS.get(show, bool)(each)]
    if category := category_in_query():
        if not (category.opens_at or category.was_open or current_person().may(Right.EDIT)):
            abort(404)
        practised = activity.who_practised(category.id)
        found = [each for each in found if each.id in practised]
    found.sort(key=lambda each: by_name(each.name))
    if topic:
        found = classroom.weak_in(topic, found)
    table = page_of(found)
    rows, ids = classroom.rows(table.rows), [each.id for each in table.rows]
    return page(
        "students",
        table=Page(rows, table.number, table.count, table.total),
        problems=stuck_problems(classroom, (row.report for row in rows)),
        has_bank=has_bank(classroom.course_id),
        category=category,
        tallies=activity.by_student(ids, category.id if category else None),
        by_category={} if category else activity.by_category(ids),
    )


@blueprint.get("/students/<int(max=2147483647):student_id>")
@for_teachers
def student(student_id: int) -> str:
    person, classroom = db.get(Person, student_id), Classroom(current_person())
    if person is None or not classroom.sees(person):
        abort(404)
    widget = widget_of(person, for_teacher=True)
    report = db.scalar(select(StudentState.report).filter_by(student_id=student_id)) if widget.content else None
    return page(
        "student",
        student=person,
        widget=widget,
        problems=stuck_problems(classroom, [report] if report else []),
        report=report,
        by_category=activity.by_category([person.id])[person.id],
        answers=activity.latest_answers(person.id, _ANSWERS_SHOWN),
    )


@blueprint.get("/mastery.<any(csv, xlsx):suffix>")
@for_teachers
def export(suffix: str) -> ResponseReturnValue:
    from lti_tool.features.practice.files import mastery_columns

    classroom = Classroom(current_person())
    rows = classroom.rows(classroom.students())
    reports = (replace(row.report, student=distinct_name(row.student.id, row.student.name)) for row in rows)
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
