"""The pages that show the map, one concept, and the lists."""

from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.concepts.records import MAX_CONCEPTS
from engines.messages import _
from lti_tool.features.concepts.map_view import MapView
from lti_tool.features.concepts.models import edited_concepts_of
from lti_tool.features.concepts.overview import Arrow
from lti_tool.features.concepts.views.common import blueprint, for_editors, page
from lti_tool.web.access import current_course
from lti_tool.web.paging import page_of
from lti_tool.web.sorting import alphabetical

STEPS = {"1": 1, "2": 2, "all": MAX_CONCEPTS}


@blueprint.get("/")
@for_editors
def index() -> str:
    view = MapView(current_course().id)
    return page("index", view=view, layout=view.picture(view.core))


@blueprint.get("/find")
@for_editors
def find() -> ResponseReturnValue:
    view, text = MapView(current_course().id), request.args.get("q", "")
    matches = view.matching(text)
    name = view.resolve_name(text) or (matches[0].concept if len(matches) == 1 else None)
    return redirect(url_for(".concept", name=name) if name else url_for(".listing", q=text))


@blueprint.get("/concept")
@for_editors
def concept() -> ResponseReturnValue:
    view, steps = MapView(current_course().id), request.args.get("steps", "1")
    name = view.resolve_name(request.args.get("name", ""))
    if name is None:
        flash(_("That concept is no longer in the map."))
        return redirect(url_for(".index"))
    steps = steps if steps in STEPS else "1"
    return page("concept", view=view, name=name, steps=steps, layout=view.neighbourhood(name, STEPS[steps]))


@blueprint.get("/link")
@for_editors
def link() -> ResponseReturnValue:
    view, query = MapView(current_course().id), request.args
    arrow = Arrow(query.get("prerequisite", ""), query.get("concept", ""), tuple(query.getlist("through")))
    if len(edges := view.steps(arrow)) <= len(arrow.through):
        flash(_("That link is no longer in the map."))
        return redirect(url_for(".index"))
    return page("link", view=view, arrow=arrow, edges=edges)


@blueprint.get("/list")
@for_editors
def listing() -> str:
    view = MapView(current_course().id)
    removed = sorted((each.name for each in edited_concepts_of(current_course().id) if each.removed), key=alphabetical)
    return page("list", view=view, lessons=page_of(view.matching(request.args.get("q", ""))), removed=removed)


@blueprint.get("/order")
@for_editors
def order() -> str:
    view = MapView(current_course().id)
    return page("order", view=view, early=page_of([each for each in view.lessons.values() if each.used_earlier]))


@blueprint.get("/answers")
@for_editors
def answers() -> str:
    view = MapView(current_course().id)
    return page("answers", view=view, answers=page_of(view.answers[::-1]))
