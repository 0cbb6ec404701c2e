"""The student's concept map."""

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.messages import _
from lti_tool.features.practice.student_map import StudentMap
from lti_tool.features.practice.views.common import blueprint, page
from lti_tool.features.practice.views.student import own_widget
from lti_tool.web.access import current_course, current_person, for_students
from lti_tool.web.feature import without_job_status
from lti_tool.web.forms import notify


@blueprint.get("/mine/map")
@for_students
@without_job_status
def my_map() -> ResponseReturnValue:
    return _show(None)


@blueprint.get("/mine/concept")
@for_students
@without_job_status
def my_concept() -> ResponseReturnValue:
    return _show(request.args.get("name", ""))


def _show(name: str | None) -> ResponseReturnValue:
    widget = own_widget()
    if not widget.has_map:
        notify(_("Your teacher is not showing the concept map at the moment."))
        return redirect(url_for(".mine"))
    hosted = widget.menu.concepts if widget.menu else ()
    own = StudentMap(current_course(), current_person(), widget.content, hosted) if widget.content else None
    if own and name is not None and name not in own.concepts:
        notify(_("That concept is not in your map."))
        return redirect(url_for(".my_map"))
    return page("map", widget=widget, map=own, concept=own.concepts[name] if own and name else None)
