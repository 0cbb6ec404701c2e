"""Undoing an action from its notice, and refusing a form whose item has changed since the page was shown."""

import hmac
import json
from dataclasses import dataclass

from flask import request

from engines.errors import UserError
from engines.messages import _
from lti_tool.core import vault


@dataclass(frozen=True)
class Undo:
    """The form behind a notice's Undo button. It posts to an ordinary route, which has its own access rule."""

    url: str
    fields: dict[str, str]


def undo_by(url: str, state: object, /, **fields: object) -> Undo:
    """`state` is the item as the action has left it. The route hands its current state to `require_unchanged`."""
    return Undo(url, {name: str(value) for name, value in fields.items()} | {"seen": fingerprint(state)})


def fingerprint(state: object) -> str:
    """For a form's `seen` field. It is keyed, so that it shows nothing of a state that the reader may not see."""
    text = json.dumps(state, sort_keys=True, default=str)
    return hmac.digest(vault.derived_key("seen"), text.encode(), "sha256").hex()[:32]


def require_unchanged(state: object, item: str) -> None:
    """Refuse a form whose `seen` field is of another state. Lock the item's row before reading `state`."""
    if "seen" in request.form and request.form["seen"] != fingerprint(state):
        raise UserError(_("{item} has been changed in the meantime, so nothing was done. Look at it again.", item=item))
