"""The bank's categories: opening, closing and deleting them."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from flask import request, url_for
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter
from sqlalchemy import select

from engines.errors import UserError
from engines.messages import _, sentences
from lti_tool.core.database import db, now
from lti_tool.core.rights import Right
from lti_tool.features.practice import jobs
from lti_tool.features.practice.bank import holds, listing, wording
from lti_tool.features.practice.bank.categories import (
    Opening,
    categories_of,
    deleted_categories,
    opening_of,
    set_opening,
)
from lti_tool.features.practice.bank.models import Category
from lti_tool.features.practice.bank.tasks import waiting
from lti_tool.features.practice.deleted_uploads import KEPT_FOR
from lti_tool.features.practice.models import ProblemSource, lock_student_states
from lti_tool.features.practice.views.bank.common import bank_page, chosen, undo_field
from lti_tool.features.practice.views.bank.imports import import_form, latest_import
from lti_tool.features.practice.views.common import blueprint, for_editors
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back
from lti_tool.web.names import searched
from lti_tool.web.paging import page_of
from lti_tool.web.undo import require_unchanged, undo_by

_OPENINGS = TypeAdapter(list[Opening])


def _found() -> list[Category]:
    return searched(categories_of(current_course().id), lambda each: " ".join([*each.parents, each.name]))


def _known_to_viewer(quizzes: Sequence[ProblemSource]) -> list[ProblemSource]:
    return [each for each in quizzes if each.details.visible or current_person().may(Right.HIDDEN)]


@blueprint.get("/bank")
@for_editors
def bank() -> str:
    course_id, table = current_course().id, page_of(_found())
    return bank_page(
        "categories",
        table=table,
        states=listing.states_by_category([each.id for each in table.rows]),
        waiting=waiting(course_id),
        unseen=_known_to_viewer(holds.unseen_quizzes(course_id)),
        unaccepted=_known_to_viewer(holds.unaccepted(course_id)),
        knows_pools=holds.knows_pools(course_id),
        deleted=deleted_categories(course_id),
        kept_days=KEPT_FOR.days,
        now=now(),
        **import_form(),
    )


@blueprint.post("/bank/categories")
@for_editors
def set_categories() -> ResponseReturnValue:
    course_id, action = current_course().id, request.form.get("action", "")
    if action not in ("open", "close", "delete", "restore"):
        raise UserError(_("Choose Open, Close or Delete."))
    lock_student_states(course_id)
    if action == "open":
        # Opening vouches for the questions that the page counted.
        require_unchanged(latest_import(course_id), _("The bank"))
    listed = {each.id: each for each in (deleted_categories(course_id) if action == "restore" else _found())}
    categories = [listed[each] for each in chosen(list(listed), _("Tick a category first."))]
    # A course's export holds its exams too, and opening one would release its questions from every category.
    spare_quizzes = action == "open" and "all" in request.form and not all(each.is_quiz for each in categories)
    note = wording.QUIZZES_SPARED if spare_quizzes and any(each.is_quiz for each in categories) else ""
    categories = [each for each in categories if not (spare_quizzes and each.is_quiz)]
    before, at = [opening_of(each) for each in categories], now()
    opens_at = max(_opening_time() or at, at) if action == "open" else None
    after = [Opening(each.id, opens_at, at if action == "delete" else None) for each in categories]
    if action == "open":
        _accept_unseen()
    _set(categories, after)
    undo = undo_by(url_for(".undo_categories"), _state(categories), before=_OPENINGS.dump_json(before).decode())
    said = "later" if opens_at and opens_at > at else action
    return back(sentences(wording.opened(said, len(categories), categories[0].name), note), undo=undo)


@blueprint.post("/bank/categories/undo")
@for_editors
def undo_categories() -> ResponseReturnValue:
    lock_student_states(current_course().id)
    ours = {each.id: each for each in db.scalars(select(Category).filter_by(course_id=current_course().id))}
    before = [each for each in undo_field(_OPENINGS) if each.id in ours]
    categories = [ours[each.id] for each in before]
    require_unchanged(_state(categories), _("The bank"))
    _set(categories, before)
    return back(_("That is undone."))


@blueprint.post("/bank/unseen")
@for_editors
def accept_unseen() -> ResponseReturnValue:
    _accept_unseen()
    holds.update_notice(current_course().id)
    return back(_("The categories stay open. You will be told if such a quiz gains a question."))


def _accept_unseen() -> None:
    """Only those that the page named."""
    for quiz in _known_to_viewer(holds.unseen_quizzes(current_course().id)):
        quiz.unseen_accepted |= quiz.id in request.form.getlist("unseen", int)


def _state(categories: Sequence[Category]) -> object:
    return latest_import(current_course().id), [opening_of(each) for each in categories]


def _set(categories: Sequence[Category], openings: Sequence[Opening]) -> None:
    for category, opening in zip(categories, openings, strict=True):
        set_opening(category, opening)
    holds.update_holds(current_course().id)
    jobs.refit(current_course().id)


def _opening_time() -> datetime | None:
    """The page's script adds how many minutes the teacher's clock is behind UTC on that day."""
    if not (text := request.form.get("opens_at", "")):
        return None
    try:
        behind = timedelta(minutes=request.form.get("minutes_behind", 0, type=int))
        return datetime.strptime(text[:16], "%Y-%m-%dT%H:%M").replace(tzinfo=UTC) + behind
    except (ValueError, OverflowError):
        raise UserError(_("Give the opening as a date and a time, or leave it empty to open now.")) from None
