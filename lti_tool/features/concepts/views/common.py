"""What every view of the concept map starts from."""

from typing import Any

from flask import Blueprint, redirect, render_template, url_for
from werkzeug.wrappers import Response

from engines.concepts.records import Edge
from engines.messages import _
from lti_tool.core.rights import Right
from lti_tool.features.concepts import history, jobs, wording
from lti_tool.features.concepts.editing import MapEditor
from lti_tool.features.concepts.models import map_of
from lti_tool.features.concepts.records import MAX_NAME
from lti_tool.web.access import current_course, current_person, for_staff
from lti_tool.web.forms import back, notify, text_field
from lti_tool.web.undo import undo_by

blueprint = Blueprint("concepts", __name__)

# The map quotes hidden pages.
for_editors = for_staff(Right.EDIT, Right.HIDDEN)


def page(template: str, suffix: str = "html", **values: Any) -> str:
    return render_template(
        f"concepts/{template}.{suffix}", stored=map_of(current_course().id), wording=wording, **values
    )


def name_field(field: str) -> str:
    return text_field(field, _("A concept's name"), MAX_NAME)


class Edit:
    """One request's change to the map, and its notice."""

    def __init__(self) -> None:
        self.before = history.MapState(current_course().id)
        self.editor = MapEditor(current_course().id, current_person().id)

    def done(self, summary: str, onward: str | None = None, question: Edge | None = None, **fields: str) -> Response:
        """`fields` go to the Undo."""
        change = history.record(self.before, summary, question)
        jobs.redraw(current_course().id)
        notify(
            summary, undo=undo_by(url_for(".undo", change_id=change.id), change.made_at, **fields) if change else None
        )
        return redirect(onward, 303) if onward else back()
