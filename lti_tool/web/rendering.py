"""Makes templates quicker to render: their addresses, and freeing their data afterwards."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from flask import Flask, g, request
from jinja2.runtime import Context

_NO_ID = 10**15


class _RequestContext(Context):
    """A context and its macros refer to each other, which would leave a large class's rows to the garbage collector."""

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        # What is imported without context has no visit, and is kept for later requests.
        if "visit" in self.parent:
            g.setdefault("template_contexts", []).append(self)


def _release(error: BaseException | None) -> None:
    for context in g.pop("template_contexts", ()):
        context.parent, context.vars, context.blocks = {}, {}, {}


def _remembering_url_for(app: Flask) -> Callable[..., str]:
    """Building an address is slow, and a course's pages differ only in the rows' ids, which need no quoting."""

    @lru_cache(maxsize=4096)
    def pattern(root: str, course_id: int | None, endpoint: str, ids: tuple[str, ...]) -> str:
        stand_ins: dict[str, Any] = {name: _NO_ID + place for place, name in enumerate(ids)}
        address = app.url_for(endpoint, **stand_ins)
        for name, number in stand_ins.items():
            address = address.replace(str(number), f"{{{name}}}")
        return address

    @lru_cache(maxsize=256)
    def static(root: str, filename: str) -> str:
        return app.url_for("static", filename=filename)

    def url_for(endpoint: str, /, **values: Any) -> str:
        root = request.script_root
        if endpoint == "static" and len(values) == 1:
            return static(root, values["filename"])
        if endpoint.startswith(".") or not all(type(each) is int for each in values.values()):
            return app.url_for(endpoint, **values)
        return pattern(root, g.get("course_id"), endpoint, tuple(values)).format_map(values)

    return url_for


def install(app: Flask) -> None:
    app.jinja_env.globals.update(url_for=_remembering_url_for(app))
    app.jinja_env.context_class = _RequestContext
    app.teardown_request(_release)
