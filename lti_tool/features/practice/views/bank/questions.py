"""The list of hosted questions, and the teacher's decisions on them."""

from flask import abort, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter
from sqlalchemy import select

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.database import db
from lti_tool.features.practice import jobs
from lti_tool.features.practice.bank import decisions, holds, listing, wording
from lti_tool.features.practice.bank.decisions import Decision, Outcome
from lti_tool.features.practice.bank.models import Category, HostedQuestion
from lti_tool.features.practice.bank.tasks import waiting
from lti_tool.features.practice.classroom import Classroom
from lti_tool.features.practice.models import lock_student_states
from lti_tool.features.practice.views.bank.common import bank_page, chosen, undo_field
from lti_tool.features.practice.views.bank.imports import latest_import
from lti_tool.features.practice.views.common import blueprint, for_editors
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back
from lti_tool.web.names import searched
from lti_tool.web.paging import page_of
from lti_tool.web.undo import require_unchanged, undo_by

_OUTCOME = TypeAdapter(Outcome)


def category_in_query() -> Category | None:
    if not (number := request.args.get("category", "")):
        return None
    category = db.get(Category, int(number)) if number.isdecimal() and len(number) < 10 else None
    if category is None or category.course_id != current_course().id:
        abort(404)
    return category


def quiz_titles() -> dict[str, str]:
    """By the references in `found_in`. A hidden quiz is named only to those who may see it."""
    quizzes = db.scalars(select(Category).filter_by(course_id=current_course().id, is_quiz=True))
    sources = Classroom(current_person()).sources.values()
    return {holds.reference(each): each.name for each in quizzes} | {
        holds.reference(each): each.details.title for each in sources
    }


def _found(category: Category | None) -> list[int]:
    query = listing.listed(current_course().id, request.args.get("show", ""), category.id if category else None)
    query = query.order_by(HostedQuestion.id)
    if not request.args.get("q"):
        return list(db.scalars(query))
    rows = db.execute(query.add_columns(HostedQuestion.name, HostedQuestion.text, HostedQuestion.tags))
    return [row.id for row in searched(rows, lambda row: " ".join([row.name, row.text, *row.tags]))]


@blueprint.get("/bank/questions")
@for_editors
def bank_questions() -> str:
    course_id, category = current_course().id, category_in_query()
    table = page_of(_found(category))
    shown = select(HostedQuestion, listing.state()).where(HostedQuestion.id.in_(table.rows))
    return bank_page(
        "questions",
        table=table,
        rows=db.execute(shown.order_by(HostedQuestion.id)).all(),
        category=category,
        categories=listing.categories_by_question(table.rows),
        reports=listing.report_counts(table.rows),
        quizzes=quiz_titles(),
        waiting=waiting(course_id),
        latest_import=latest_import(course_id),
    )


@blueprint.post("/bank/questions")
@for_editors
def decide_questions() -> ResponseReturnValue:
    course_id = current_course().id
    if (name := request.form.get("decision", "")) not in wording.DECISIONS:
        raise UserError(_("Choose what to do with the questions."))
    lock_student_states(course_id)
    require_unchanged(latest_import(course_id), _("The bank"))
    ids = chosen(_found(category_in_query()), _("Tick a question first."))
    outcome = decisions.decide(course_id, ids, Decision(name))
    if not outcome.ids:
        return back(_("That changes none of these questions."))
    _follow_up(course_id)
    state, before = decisions.state_of(course_id, outcome.ids), _OUTCOME.dump_json(outcome).decode()
    first = db.scalars(select(HostedQuestion.name).filter_by(id=outcome.ids[0])).one()
    undo = undo_by(url_for(".undo_decision"), state, before=before)
    return back(wording.decided(Decision(name), len(outcome.ids), first), undo=undo)


@blueprint.post("/bank/questions/undo")
@for_editors
def undo_decision() -> ResponseReturnValue:
    course_id, outcome = current_course().id, undo_field(_OUTCOME)
    lock_student_states(course_id)
    require_unchanged(decisions.state_of(course_id, outcome.ids), _("One of those questions"))
    decisions.take_back(course_id, outcome)
    _follow_up(course_id)
    return back(_("That is undone."))


@blueprint.post("/bank/questions/<int:question_id>/version")
@for_editors
def swap_version(question_id: int) -> ResponseReturnValue:
    course_id = current_course().id
    lock_student_states(course_id)
    question = db.get(HostedQuestion, question_id)
    if question is None or question.course_id != course_id or question.earlier_content is None:
        abort(404)
    require_unchanged((question.fingerprint, question.change), f"“{question.name}”")
    decisions.swap_versions(question)
    _follow_up(course_id)
    if question.change:
        return back(_("That is undone."))
    undo = undo_by(request.path, (question.fingerprint, question.change))
    return back(_("“{name}” is as it was before the import.", name=question.name), undo=undo)


def _follow_up(course_id: int) -> None:
    holds.update_holds(course_id)
    jobs.refit(course_id)
