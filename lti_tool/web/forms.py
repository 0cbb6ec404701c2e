"""Reading what a form sent, and answering it."""

import math
from collections.abc import Collection
from dataclasses import asdict
from typing import Any
from urllib.parse import urlsplit

from flask import Response, flash, redirect, request, url_for
from werkzeug.wrappers import Response as Redirect

from engines.errors import UserError
from engines.messages import _
from lti_tool.web.undo import Undo


def number_field(name: str, label: str, low: float, high: float) -> float:
    try:
        value = float(request.form.get(name, "").replace(",", "."))
    except ValueError:
        value = math.nan
    if not low <= value <= high:
        raise UserError(_("{field} must be a number from {low:g} to {high:g}.", field=label, low=low, high=high))
    return value


def method_field(methods: Collection[str]) -> str:
    if (method := request.form.get("method", "")) not in methods:
        raise UserError(_("Choose one of the methods."))
    return method


def text_field(name: str, label: str, limit: int) -> str:
    text = request.form.get(name, "").replace("\r\n", "\n").replace("\0", "").strip()
    if len(text) > limit:
        raise UserError(_("{field} can be {limit} characters at most.", field=label, limit=limit))
    return text


def notify(message: str, category: str = "message", undo: Undo | None = None) -> None:
    """Show a notice on the next page. With an Undo, the message must name the item."""
    notice: Any = {"text": message, **asdict(undo)} if undo else message
    flash(notice, category)


def back(message: str | None = None, category: str = "message", undo: Undo | None = None) -> Redirect:
    """Return to the page that the form was on, with its sorting and search."""
    if message:
        notify(message, category, undo)
    home, previous = url_for("home.index"), urlsplit(request.referrer or "")
    if not previous.path.startswith(home):
        return redirect(home, 303)
    return redirect(f"{previous.path}?{previous.query}" if previous.query else previous.path, 303)


def table_download(name: str, columns: dict[str, Any], suffix: str) -> Response:
    """`name` is ours, never a user's text; `suffix` is csv or xlsx."""
    from lti_tool.core.spreadsheets import MEDIA_TYPES, Format, table_bytes

    kind: Format = "xlsx" if suffix == "xlsx" else "csv"
    response = Response(table_bytes(columns, kind), content_type=MEDIA_TYPES[kind])
    response.headers.set("Content-Disposition", "attachment", filename=f"{name}.{kind}")
    return response
