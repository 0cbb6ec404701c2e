"""Routes for load balancers and Prometheus, a line of log for each request, and the limit on requests."""

import hmac
import logging
import time
from collections.abc import Iterator

from flask import Blueprint, Response, abort, g, request, session
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from lti_tool.app import health
from lti_tool.core import rate_limits
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.installation import Installation
from lti_tool.core.settings import settings
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.models import Job, State
from lti_tool.web.access import public
from lti_tool.web.visits import Visit

log = logging.getLogger(__name__)
blueprint = Blueprint("monitoring", __name__)


@blueprint.get("/healthz")
@public
def alive() -> ResponseReturnValue:
    return {"faults": []}


@blueprint.get("/readyz")
@public
def ready() -> ResponseReturnValue:
    faults = health.faults()
    return {"faults": faults}, 503 if faults else 200


@blueprint.get("/metrics")
@public
def metrics() -> Response:
    """Open only to whoever has the token; without one in the settings, to nobody."""
    token, given = settings().metrics_token, request.authorization.token if request.authorization else None
    if not token or not hmac.compare_digest((given or "").encode(), token.get_secret_value().encode()):
        abort(404)
    return Response(generate_latest(_FromDatabase()), content_type=CONTENT_TYPE_LATEST)


class _FromDatabase(Collector):
    """The database knows of every worker and web process, so one scrape of any of them is enough."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        jobs = GaugeMetricFamily("courselens_jobs", "Jobs that are on record.", labels=["queue", "kind", "state"])
        by_kind = Job.queue, Job.kind, Job.state
        for queue, kind, state, count in db.execute(select(*by_kind, func.count()).group_by(*by_kind)):
            jobs.add_metric([queue, kind, state], count)
        yield jobs

        waits = GaugeMetricFamily("courselens_queue_wait_seconds", "The longest wait for a worker.", labels=["queue"])
        due = select(Job.queue, func.min(Job.not_before)).where(Job.state == State.QUEUED, Job.not_before <= now())
        oldest = dict(db.execute(due.group_by(Job.queue)).all())
        for queue in Queue:
            waits.add_metric([queue], (now() - oldest[queue]).total_seconds() if queue in oldest else 0)
        yield waits

        ticked_at = db.scalar(select(Installation.ticked_at))
        tick = ticked_at.timestamp() if ticked_at else 0
        yield GaugeMetricFamily("courselens_last_tick_timestamp_seconds", "When the clock last ran.", tick)
        yield GaugeMetricFamily("courselens_courses", "Courses stored.", db.scalar(select(func.count(Course.id))))
        visits = db.scalar(select(func.count()).where(Visit.expires_at > now()))
        yield GaugeMetricFamily("courselens_visits", "Launches in the last eight hours.", visits)


def start_request() -> None:
    g.started = time.perf_counter()
    if request.endpoint == "static" or request.blueprint == blueprint.name:
        return
    visit: Visit | None = getattr(session, "visit", None)
    per_person = settings().requests_per_minute
    # A whole lecture hall can launch from one address.
    caller, limit = (f"person {visit.person_id}", per_person) if visit else (request.remote_addr or "", 10 * per_person)
    if not rate_limits.within_limit(caller, limit):
        abort(429)


def log_request(response: Response) -> Response:
    """The route's name stands in for the address, which can hold a search or a one-time value."""
    if request.endpoint not in ("static", "home.progress") and request.blueprint != blueprint.name:
        milliseconds = round(1000 * (time.perf_counter() - g.get("started", time.perf_counter())))
        fields = {"route": request.endpoint, "course": g.get("course_id"), "status": response.status_code}
        log.info("request", extra={"fields": {**fields, "method": request.method, "ms": milliseconds}})
    return response
