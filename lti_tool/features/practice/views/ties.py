"""Which concepts each question practises, and correcting that for many questions at once."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from flask import abort, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import select

from engines.errors import UserError
from engines.messages import _, ngettext
from lti_tool.core.database import db
from lti_tool.features.practice import jobs
from lti_tool.features.practice.bank.models import HostedQuestion
from lti_tool.features.practice.classroom import Classroom
from lti_tool.features.practice.ties import ProblemTies, correct, corrections_of
from lti_tool.features.practice.views.common import blueprint, for_editors, page
from lti_tool.features.practice.visible_map import open_concepts
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back, text_field
from lti_tool.web.names import searched
from lti_tool.web.paging import page_of
from lti_tool.web.sorting import alphabetical
from lti_tool.web.undo import require_unchanged, undo_by

MAX_NAME = 100
_CORRECTIONS = TypeAdapter(dict[str, list[str] | None])


class Row(NamedTuple):
    problem: str
    excerpt: str
    activity: str
    concepts: list[str]
    is_guess: bool
    is_corrected: bool


def _rows() -> list[Row]:
    """A correction shows at once, though the fit that learns from it is still to come."""
    sources, corrections = Classroom(current_person()).sources, corrections_of(current_course().id)
    tied = ProblemTies
    query = select(tied.source_id, tied.problem, tied.excerpt, tied.activity, tied.concepts, tied.is_guess)
    stored = db.execute(query.filter_by(course_id=current_course().id).order_by(tied.position))
    return [
        Row(problem, excerpt, activity, corrections[problem], False, True)
        if problem in corrections
        else Row(problem, excerpt, activity, concepts, is_guess, False)
        for source, problem, excerpt, activity, concepts, is_guess in stored
        if source is None or source in sources
    ]


def _shown(rows: list[Row]) -> list[Row]:
    show, concept = request.args.get("show", ""), request.args.get("concept")
    kept = (
        row
        for row in rows
        if {"guessed": row.is_guess, "none": not row.concepts, "corrected": row.is_corrected}.get(show, True)
        and (not concept or concept in row.concepts)
    )
    return searched(kept, lambda row: " ".join((row.excerpt, row.activity, *row.concepts)))


def _known_names(rows: list[Row]) -> list[str]:
    in_use = {name for row in rows for name in row.concepts}
    return sorted({*in_use, *(each.name for each in open_concepts(current_course()))}, key=alphabetical)


@blueprint.get("/ties")
@for_editors
def ties() -> str:
    rows = _rows()
    table = page_of(_shown(rows))
    hosted = select(HostedQuestion.problem, HostedQuestion.content).filter_by(course_id=current_course().id)
    contents = dict(db.execute(hosted.where(HostedQuestion.problem.in_(row.problem for row in table.rows))).all())
    return page("ties", table=table, hosted=contents, names=_known_names(rows), max_name=MAX_NAME)


@blueprint.post("/ties")
@for_editors
def correct_ties() -> ResponseReturnValue:
    rows, ticked, action = _rows(), set(request.form.getlist("problem")), request.form.get("action")
    chosen = _shown(rows) if "all" in request.form else [row for row in rows if row.problem in ticked]
    if not chosen:
        raise UserError(_("Tick the questions first."))
    count = len(chosen)
    if action == "confirm":
        return _apply(
            {row.problem: row.concepts for row in chosen},
            ngettext(
                "Confirmed the concepts of {count} question.", "Confirmed the concepts of {count} questions.", count
            ),
        )
    if action == "clear":
        return _apply(
            {row.problem: [] for row in chosen},
            ngettext("Removed the concepts of {count} question.", "Removed the concepts of {count} questions.", count),
        )
    if action == "reset":
        return _apply(
            {row.problem: None for row in chosen},
            ngettext(
                "Took back your corrections to {count} question.",
                "Took back your corrections to {count} questions.",
                count,
            ),
        )
    if not (typed := " ".join(text_field("concept", _("A concept's name"), MAX_NAME).split())):
        raise UserError(_("Type or choose the concept."))
    name = next((each for each in _known_names(rows) if each.casefold() == typed.casefold()), typed)
    if action == "add":
        added = {row.problem: list(dict.fromkeys([*row.concepts, name])) for row in chosen}
        return _apply(
            added,
            ngettext("Added “{name}” to {count} question.", "Added “{name}” to {count} questions.", count, name=name),
        )
    if action == "remove":
        having = [row for row in chosen if name in row.concepts]
        if not having:
            raise UserError(_("None of those questions is tied to “{name}”.", name=name))
        left = {row.problem: [each for each in row.concepts if each != name] for row in having}
        return _apply(
            left,
            ngettext(
                "Removed “{name}” from {count} question.",
                "Removed “{name}” from {count} questions.",
                len(having),
                name=name,
            ),
        )
    return _apply(
        {row.problem: [name] for row in chosen},
        ngettext(
            "Tied {count} question to “{name}” alone.", "Tied {count} questions to “{name}” alone.", count, name=name
        ),
    )


@blueprint.post("/ties/undo")
@for_editors
def restore_ties() -> ResponseReturnValue:
    try:
        before = _CORRECTIONS.validate_json(request.form.get("before", ""))
    except ValidationError:
        abort(400)
    if not before.keys() <= {row.problem for row in _rows()}:
        raise UserError(_("Some of those questions are no longer in the course, so nothing was done."))
    corrections = corrections_of(current_course().id)
    require_unchanged({problem: corrections.get(problem) for problem in before}, _("One of those questions"))
    return _apply(
        before,
        ngettext(
            "Put back the concepts of {count} question.", "Put back the concepts of {count} questions.", len(before)
        ),
    )


def _apply(changes: Mapping[str, list[str] | None], message: str) -> ResponseReturnValue:
    course_id = current_course().id
    corrections = corrections_of(course_id)
    before = json.dumps({problem: corrections.get(problem) for problem in changes}, ensure_ascii=False)
    correct(course_id, changes)
    jobs.refit(course_id)
    return back(message, undo=undo_by(url_for("practice.restore_ties"), changes, before=before))
