"""Styles and scripts. Their addresses change with their content, so a browser can keep them."""

import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

from flask import Flask, Response, send_from_directory

_FOLDER = files("templates") / "static"
_A_YEAR = 365 * 86_400


@cache
def _version() -> str:
    content = b"".join(each.read_bytes() for each in sorted(_FOLDER.iterdir(), key=str))
    return hashlib.sha256(content).hexdigest()[:12]


def install(app: Flask) -> None:
    # The version is a folder, so that one script's import of another has it too. An LMS keeps the logo's bare address.
    app.add_url_rule("/static/<version>/<filename>", "static", _send)
    app.add_url_rule("/static/<filename>", "static", _send)
    app.url_defaults(_add_version)


def _add_version(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint == "static":
        values["version"] = _version()


def _send(filename: str, version: str = "") -> Response:
    # In the middle of an upgrade, a page of one version can ask a process of the other.
    return send_from_directory(str(_FOLDER), filename, max_age=_A_YEAR if version == _version() else None)
