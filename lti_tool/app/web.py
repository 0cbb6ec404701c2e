"""Puts the application together."""

from functools import cache
from importlib.resources import files
from typing import Any

from flask import Flask, current_app, g, request
from flask_wtf.csrf import CSRFProtect, generate_csrf
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import IntegerConverter

from lti_tool.app import consent, home, monitoring, plugin_views
from lti_tool.app.features import FEATURES
from lti_tool.app.lti_views import blueprint as lti_blueprint
from lti_tool.app.processes import tune_garbage_collector
from lti_tool.core import vault
from lti_tool.core.logs import start_logging
from lti_tool.core.rights import Right
from lti_tool.core.settings import settings
from lti_tool.jobs.status import job_status
from lti_tool.lms.connect import lms_name
from lti_tool.web import access, assets, errors, headers, languages, rendering, transactions
from lti_tool.web.paging import url_with
from lti_tool.web.undo import fingerprint
from lti_tool.web.visits import VisitSessions, tab_key

COURSE = "/courses/<int:course_id>"


class _RowId(IntegerConverter):
    """A longer number is no row's id, and would overflow the database's integers."""

    regex = r"[0-9]{1,9}"


def create_app() -> Flask:
    app = Flask("courselens", template_folder=str(files("templates")), static_folder=None)
    app.config.update(
        SECRET_KEY=vault.derived_key("forms"),
        MAX_CONTENT_LENGTH=100 * 2**20,
        # A form lasts as long as its visit. The token is enough, and behind a proxy the referrer can't be compared.
        WTF_CSRF_TIME_LIMIT=None,
        WTF_CSRF_SSL_STRICT=False,
    )
    app.wsgi_app = ProxyFix(app.wsgi_app, x_for=settings().proxies, x_proto=0)  # type: ignore[method-assign]
    app.url_map.converters["int"] = _RowId
    app.session_interface = VisitSessions(
        {each.name: each.student_tab_while for each in FEATURES if each.student_tab_while is not None}
    )
    app.url_value_preprocessor(access.take_course_id)
    app.url_defaults(access.add_course_id)
    languages.install(app)
    app.before_request(monitoring.start_request)
    app.before_request(access.enforce)
    # The LMS posts to these from its own pages; they are guarded by signatures and one-time values.
    csrf = CSRFProtect(app)
    csrf.exempt(lti_blueprint)
    csrf.exempt(plugin_views.blueprint)
    app.before_request(_read_job_status)
    app.after_request(headers.secure)
    app.after_request(monitoring.log_request)
    app.after_request(access.guard_export)
    transactions.install(app)
    errors.install(app)
    assets.install(app)
    rendering.install(app)

    app.register_blueprint(lti_blueprint)
    app.register_blueprint(plugin_views.blueprint)
    app.register_blueprint(monitoring.blueprint)
    app.register_blueprint(consent.callback_blueprint)
    app.register_blueprint(consent.blueprint, url_prefix=COURSE)
    app.register_blueprint(home.blueprint, url_prefix=COURSE)
    for feature in FEATURES:
        app.register_blueprint(feature.blueprint, url_prefix=f"{COURSE}/{feature.name}")

    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(Right=Right, fingerprint=fingerprint, tab_key=tab_key, url_with=url_with)
    app.context_processor(_page_context)
    return app


def create_server_app() -> Flask:
    start_logging(settings().log_level)
    app = create_app()
    tune_garbage_collector()
    return app


def _read_job_status() -> None:
    """Read before the page's data: a job that ends in between then still makes the page refresh itself."""
    if "visit" not in g or request.method != "GET" or request.blueprint in (None, home.blueprint.name):
        return
    if not hasattr(current_app.view_functions[str(request.endpoint)], "without_job_status"):
        g.status = job_status(g.visit.course_id, str(request.blueprint))


def _page_context() -> dict[str, Any]:
    if "visit" not in g:
        return {}
    visit = access.current_visit()
    return {
        "visit": visit,
        "course": visit.course,
        "me": visit.person,
        "lms": lms_name(visit.course.platform),
        "features": home.open_features(),
        "connection": consent.connection_of(visit),
        "status": g.get("status"),
        # Flask-WTF's own reads its settings again for every form.
        "csrf_token": cache(generate_csrf),
    }
