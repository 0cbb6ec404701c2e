"""The map, one concept, and the lists."""

from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.concepts.records import MAX_CONCEPTS
from lti_tool.features.concepts.models import terms_of
from lti_tool.features.concepts.showing import Shown
from lti_tool.features.concepts.views.common import blueprint, for_editors, page
from lti_tool.web.access import current_course
from lti_tool.web.paging import page_of

STEPS = {"1": 1, "2": 2, "all": MAX_CONCEPTS}


@blueprint.get("/")
@for_editors
def index() -> str:
    return page("index", shown=Shown(current_course().id))


@blueprint.get("/find")
@for_editors
def find() -> ResponseReturnValue:
    shown, text = Shown(current_course().id), request.args.get("q", "")
    matches = shown.matching(text)
    name = shown.named(text) or (matches[0].concept if len(matches) == 1 else None)
    return redirect(url_for(".concept", name=name) if name else url_for(".listing", q=text))


@blueprint.get("/concept")
@for_editors
def concept() -> ResponseReturnValue:
    shown, steps = Shown(current_course().id), request.args.get("steps", "2")
    name = shown.named(request.args.get("name", ""))
    if name is None:
        flash("That concept is no longer in the map.")
        return redirect(url_for(".index"))
    steps = steps if steps in STEPS else "2"
    return page("concept", shown=shown, name=name, steps=steps, layout=shown.around(name, STEPS[steps]))


@blueprint.get("/list")
@for_editors
def listing() -> str:
    shown = Shown(current_course().id)
    removed = sorted(term.name for term in terms_of(current_course().id) if term.removed)
    return page("list", shown=shown, lessons=page_of(shown.matching(request.args.get("q", ""))), removed=removed)


@blueprint.get("/order")
@for_editors
def order() -> str:
    shown = Shown(current_course().id)
    return page("order", shown=shown, early=page_of([each for each in shown.lessons.values() if each.used_earlier]))


@blueprint.get("/answers")
@for_editors
def answers() -> str:
    shown = Shown(current_course().id)
    return page("answers", shown=shown, rulings=page_of(shown.rulings[::-1]))
