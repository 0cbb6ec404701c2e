"""A request is one transaction: committed if its view succeeds, and rolled back if not."""

from flask import Flask, Response, session

from lti_tool.core.database import db


def install(app: Flask) -> None:
    """Call it last, so that the commit comes before the other handlers and they see its outcome."""
    app.after_request(_end)
    app.teardown_appcontext(lambda error: db.remove())


def _end(response: Response) -> Response:
    if response.status_code >= 400:
        db.rollback()
        return response
    try:
        db.commit()
    except Exception:
        # The view has already said "Saved".
        session.pop("_flashes", None)
        raise
    return response
