"""One hosted question with its key and its results, and the class's common mistakes."""

from collections.abc import Sequence
from typing import NamedTuple

from flask import abort, request
from markupsafe import Markup
from sqlalchemy import select

from engines.questions.layout import lay_out
from engines.questions.marking import Invalid, Marked, mark
from engines.questions.presenting import Presented, present
from engines.questions.records import GAP, Html, Question, Variant, with_images
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.practice.bank import activity, listing
from lti_tool.features.practice.bank.listing import State
from lti_tool.features.practice.bank.models import Answer, HostedQuestion, QuestionReport
from lti_tool.features.practice.bank.records import Change
from lti_tool.features.practice.classroom import Classroom
from lti_tool.features.practice.views.bank.common import bank_page
from lti_tool.features.practice.views.bank.imports import latest_import
from lti_tool.features.practice.views.bank.questions import quiz_titles
from lti_tool.features.practice.views.common import blueprint, for_teachers
from lti_tool.features.practice.views.images import image_url
from lti_tool.web.access import current_course, current_person
from lti_tool.web.paging import page_of

_STUDENTS_A_PAGE, _MISTAKES_A_PAGE, _REPORTS_SHOWN = 20, 10, 50


class Preview(NamedTuple):
    presented: Presented
    variant: Variant
    given: dict[str, list[str]]
    marked: Marked | None
    refused_field: str


@blueprint.get("/bank/questions/<int:question_id>")
@for_teachers
def bank_question(question_id: int) -> str:
    course_id, classroom = current_course().id, Classroom(current_person())
    query = select(HostedQuestion, listing.state()).filter_by(course_id=course_id, id=question_id)
    question, state = db.execute(query).first() or abort(404)
    # Other staff see a key only where students do.
    shows_key = state == State.OFFERED or current_person().may(Right.EDIT)
    students, seed = classroom.only(), request.args.get("version", 0, type=int) % 2**31
    last_answers = page_of(activity.last_answers_to(question, students), _STUDENTS_A_PAGE)
    answers = select(Answer, Person).join(Person).where(Answer.id.in_(dict(last_answers.rows)))
    reports = select(QuestionReport, Person).join(Person).where(QuestionReport.question_id == question.id)
    unsettled = db.execute(
        reports.where(QuestionReport.settled_at.is_(None)).order_by(QuestionReport.reported_at)
    ).all()
    if not (shows_key or last_answers.total):
        abort(404)
    earlier = question.earlier_content if question.change == Change.CHANGED else None
    return bank_page(
        "question",
        question=question,
        state=state,
        preview=_preview(question.content, seed) if shows_key else None,
        earlier=lay_out(earlier, seed, "en")[0] if earlier and shows_key else None,
        shown=_shown,
        seed=seed,
        categories=listing.categories_by_question([question.id])[question.id],
        quizzes=quiz_titles(),
        report_count=len(unsettled),
        reports=[each for each in unsettled if classroom.sees(each.Person)][:_REPORTS_SHOWN],
        analysis=question.analysis if students is None and current_person().may(Right.HIDDEN) else None,
        mistakes=activity.mistakes(course_id, [question.id], students).get(question.id),
        table=last_answers,
        answers=db.execute(answers.order_by(Answer.id.desc())).all(),
        tries=dict(last_answers.rows),
        latest_import=latest_import(course_id),
    )


@blueprint.get("/mistakes")
@for_teachers
def mistakes() -> str:
    students = Classroom(current_person()).only()
    table = page_of(activity.most_mistaken(current_course().id, students), _MISTAKES_A_PAGE)
    return bank_page("mistakes", table=table, rows=common_mistakes(table.rows, students), limited=students is not None)


def common_mistakes(ids: Sequence[int], students: activity.Students) -> list[tuple[int, Question, activity.Mistakes]]:
    """Each question's id and content, with its wrong answers."""
    asked = select(HostedQuestion.id, HostedQuestion.content).where(HostedQuestion.id.in_(ids))
    contents = dict(db.execute(asked).all())
    found = activity.mistakes(current_course().id, ids, students)
    return [(each, contents[each], found[each]) for each in ids if each in found and found[each].responses]


def _preview(question: Question, seed: int) -> Preview:
    """A teacher's try is in the address, and is never recorded."""
    given = request.args.to_dict(flat=False)
    outcome = mark(question, seed, given, image_url=image_url) if "try" in given else None
    marked, refused = (outcome, "") if not isinstance(outcome, Invalid) else (None, outcome.field)
    return Preview(
        present(question, seed, image_url=image_url), lay_out(question, seed, "en")[0], given, marked, refused
    )


def _shown(html: Html) -> Markup:
    """A reader has sanitised it."""
    return Markup(GAP.sub(lambda gap: f"<strong>[{int(gap[1]) + 1}]</strong>", with_images(html, image_url)))
