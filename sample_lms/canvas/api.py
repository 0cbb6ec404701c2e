"""What every REST endpoint shares: tokens, scopes, throttling, paging, and ids as text."""

import json
import math
import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NoReturn, Protocol, TypeVar
from urllib.parse import urlencode

from flask import Blueprint, Response, abort, request

from sample_lms.canvas.records import BackgroundJob, Reply, Token
from sample_lms.canvas.site import site
from sample_lms.school.records import Course, Kind, User

blueprint = Blueprint("api", __name__)
COURSE = "/api/v1/courses/:course_id"
SCOPES: set[str] = set()
"""One for each endpoint."""
View = TypeVar("View", bound=Callable[..., Any])


class _Record(Protocol):
    @property
    def id(self) -> int: ...


Record = TypeVar("Record", bound=_Record)


@dataclass(frozen=True)
class Caller:
    user: User
    includes: list[str]
    course_id: int | None

    @property
    def course(self) -> Course:
        return find(site().school.courses, self.course_id)

    def can(self, permission: str) -> bool:
        return site().allows(self.user, permission, self.course)

    def require(self, permission: str) -> None:
        if not self.can(permission):
            deny()

    def activities(self, kind: type[Kind]) -> list[Kind]:
        return [each for each in self.course.all(kind) if each.visible or self.can("read_as_admin")]


def as_json(body: Any, status: int = 200) -> Response:
    if "canvas-string-ids" in request.headers.get("Accept", ""):
        body = _with_text_ids(body)
    return Response(json.dumps(body), status, content_type="application/json; charset=utf-8")


def _with_text_ids(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _with_text_ids(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_text_ids(each, key) for each in value]
    return str(value) if isinstance(value, int) and re.search(r"(^|_)ids?$", key) else value


def fail(status: int, message: str) -> NoReturn:
    abort(as_json({"errors": [{"message": message}]}, status))


def deny() -> NoReturn:
    body = {"status": "unauthorized", "errors": [{"message": "user not authorized to perform that action"}]}
    abort(as_json(body, site().denial_status))


def missing() -> NoReturn:
    fail(404, "The specified resource does not exist.")


def find(records: Iterable[Record], record_id: int | None) -> Record:
    return next((each for each in records if each.id == record_id), None) or missing()


def moment(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if seconds else None


def parameters() -> Reply:
    """The JSON body, or a form's bracketed names nested as Rails nests them."""
    nested: Reply = {}
    for name, value in request.values.items():
        *path, last = re.findall(r"[^\[\]]+", name)
        level = nested
        for key in path:
            level = level.setdefault(key, {})
        level[last] = value
    return nested | (request.get_json(silent=True) or {})


def is_true(value: object) -> bool:
    return str(value).lower() in ("true", "1", "yes", "on")


def paged(rows: Sequence[Any], wrap: Callable[[Sequence[Any]], Any] = list, most: int | None = None) -> Response:
    """The LTI services have a page size of their own, which is also their default."""
    asked = request.args.get("limit" if most else "per_page", most or 10, type=int)
    size = max(1, min(asked, most or site().most_per_page))
    page, last = request.args.get("page", 1, type=int), max(1, math.ceil(len(rows) / size))
    first = (page - 1) * size
    response = as_json(wrap(rows[max(0, first - site().repeats_rows) : first + size]))
    kept = [(name, value) for name, value in request.args.items(multi=True) if name != "page"]
    pages = {"current": page, "next": page + 1, "prev": page - 1, "first": 1}
    response.headers["link"] = ",".join(
        f'<{request.base_url}?{urlencode([*kept, ("page", number)])}>; rel="{relation}"'
        for relation, number in pages.items()
        if 1 <= number <= last
    )
    return response


def throttle() -> None:
    if site().throttled:
        status = site().throttled.pop(0)
        text = f"{status} {'Forbidden' if status == 403 else 'Too Many Requests'} (Rate Limit Exceeded)\n"
        abort(Response(text, status, {"X-Rate-Limit-Remaining": "0.0"}, content_type="text/plain; charset=utf-8"))


def bearer() -> str | None:
    return request.authorization.token if request.authorization else None


def authenticate() -> Token:
    key = site().api_key
    token = next((each for each in site().tokens if each.access == bearer()), None)
    # Taking a scope from the key ends the tokens that have it.
    if token and key.scopes is not None and not token.scopes <= key.scopes:
        token = None
    if token and key.active and token.expires_at > time.time():
        return token
    message = "Invalid access token." if bearer() else "user authorization required"
    response = as_json({"errors": [{"message": message}]}, 401)
    response.headers["WWW-Authenticate"] = 'Bearer realm="canvas-lms"'
    abort(response)


def endpoint(method: str, path: str, permission: str = "read") -> Callable[[View], View]:
    """Declares an endpoint under the path that its scope names. The view gets the caller, then the other ids."""
    scope = f"url:{method}|{path}"
    SCOPES.add(scope)

    def declare(view: View) -> View:
        def serve(course_id: int | None = None, **ids: int | str) -> Response:
            canvas = site()
            with canvas.lock:
                throttle()
                if path.startswith("/api/quiz/") and canvas.new_quizzes_status:
                    fail(canvas.new_quizzes_status, "New Quizzes is not available.")
                token, key = authenticate(), canvas.api_key
                if key.scopes is not None and scope not in token.scopes:
                    fail(401, "Insufficient scopes on access token.")
                includes = request.values.getlist("include[]") + request.values.getlist("include")
                if key.scopes is not None and not key.allow_includes:
                    includes = [each for each in includes if each == "uuid"]
                caller = Caller(token.user, includes, course_id)
                if course_id is not None:
                    caller.require(permission)
                canvas.advance_jobs()
                reply = view(caller, *ids.values())
            response = reply if isinstance(reply, Response) else as_json(reply)
            response.headers.update({"X-Request-Cost": "0.0421", "X-Rate-Limit-Remaining": "699.9579"})
            return response

        rule = re.sub(r":(\w+)", r"<int:\1>", path.replace(":url_or_id", "<url_or_id>"))
        blueprint.add_url_rule(rule, view.__name__, serve, methods=[method])
        return view

    return declare


def progress_json(job: BackgroundJob) -> Reply:
    return {
        "id": job.id,
        "context_type": "Course",
        "tag": job.tag,
        "completion": 100.0 if job.state == "completed" else None,
        "workflow_state": job.state,
        "message": job.message,
        "created_at": moment(job.created_at),
        "updated_at": moment(job.updated_at),
        "url": f"{site().url}/api/v1/progress/{job.id}",
        **({"results": job.results} if job.results else {}),
    }


@endpoint("GET", "/api/v1/progress/:id")
def progress(caller: Caller, job_id: int) -> Reply:
    return progress_json(find(site().jobs.values(), job_id))
