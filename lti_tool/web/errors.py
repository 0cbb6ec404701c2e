"""The one place that turns errors into pages."""

from flask import Flask, g, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException

from engines.errors import UserError
from engines.messages import _, sentences
from lti_tool.core.database import db
from lti_tool.core.lms_errors import LmsUnavailable
from lti_tool.web.forms import back

REOPEN = _("Open CourseLens again from the course page.")
EXPLANATIONS = {
    400: (_("That did not work"), _("Go back, reload the page and try again.")),
    401: (_("Your visit has ended"), REOPEN),
    403: (_("This page is not open to you"), _("Your role in this course does not allow it.")),
    404: (_("There is no such page"), _("It may have been deleted from the course.")),
    410: (_("This feature is switched off"), _("Your administrator has switched it off for this site.")),
    413: (_("That is too large"), _("An upload can be 100 MB at most.")),
    429: (_("That is too many requests"), _("Wait a minute, then try again.")),
    500: (_("Something went wrong"), _("Try again. If it happens again, tell your administrator.")),
}


def error_page(title: str, advice: str | None, status: int) -> tuple[str, int]:
    db.rollback()
    return render_template("error.html", title=title, advice=advice, status=status), status


def install(app: Flask) -> None:
    @app.errorhandler(UserError)
    def user_error(error: UserError) -> ResponseReturnValue:
        if "visit" in g and request.method == "POST" and request.referrer:
            db.rollback()
            return back(str(error), "error")
        advice = (
            sentences(str(error), _("Try again in a few minutes.")) if isinstance(error, LmsUnavailable) else str(error)
        )
        return error_page(_("That did not work"), advice, 400)

    @app.errorhandler(CSRFError)
    def stale_form(error: CSRFError) -> tuple[str, int]:
        return error_page(_("This form is out of date"), sentences(_("Nothing was changed."), REOPEN), 400)

    @app.errorhandler(HTTPException)
    def http_error(error: HTTPException) -> tuple[str, int]:
        status = error.code or 500
        # An administrator's first check is to open the tool's own address.
        if (status, request.path) == (404, "/"):
            return error_page(_("CourseLens is running"), _("It opens from a course in Moodle or Canvas."), 200)
        return error_page(*EXPLANATIONS.get(status, (error.name, error.description)), status)
