"""What the bank's pages share."""

from collections.abc import Sequence
from typing import Any, TypeVar

from flask import request
from pydantic import TypeAdapter, ValidationError

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.question_banks import wording as formats
from lti_tool.features.practice.bank import wording
from lti_tool.features.practice.views.common import page

Value = TypeVar("Value")


def bank_page(template: str, **values: Any) -> str:
    return page(f"bank/{template}", words=wording, formats=formats, **values)


def chosen(listed: Sequence[int], nothing: str) -> list[int]:
    """The ids that are ticked, or the whole list if that is ticked and is still as long as the page said."""
    if "all" in request.form:
        if request.form.get("all", type=int) != len(listed):
            raise UserError(_("The list has changed in the meantime, so nothing was done. Look at it again."))
        return list(listed)
    ticked = set(request.form.getlist("id", int))
    if found := [each for each in listed if each in ticked]:
        return found
    raise UserError(nothing)


def undo_field(kind: TypeAdapter[Value]) -> Value:
    try:
        return kind.validate_json(request.form.get("before", ""))
    except ValidationError:
        raise UserError(_("That can't be undone from here. Look at the page again.")) from None
