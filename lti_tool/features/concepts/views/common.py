"""What every view of the concept map starts from."""

from typing import Any

from flask import Blueprint, render_template

from lti_tool.core.rights import Right
from lti_tool.features.concepts import layout, wording
from lti_tool.features.concepts.editing import MapEditor
from lti_tool.features.concepts.models import map_of
from lti_tool.web.access import current_course, current_person, for_staff

blueprint = Blueprint("concepts", __name__)

# The map quotes hidden pages.
for_editors = for_staff(Right.EDIT, Right.HIDDEN)


def page(template: str, suffix: str = "html", **values: Any) -> str:
    box = {"width": layout.BOX_WIDTH, "height": layout.BOX_HEIGHT}
    return render_template(
        f"concepts/{template}.{suffix}", stored=map_of(current_course().id), wording=wording, box=box, **values
    )


def editor() -> MapEditor:
    return MapEditor(current_course().id, current_person().id)
