"""The baseline for a page's timing: a Flask route with one query."""

from flask import Flask
from sqlalchemy import select

from lti_tool.core.courses import Person
from lti_tool.core.database import db


def create_app() -> Flask:
    app = Flask(__name__)
    app.teardown_appcontext(lambda error: db.remove())
    app.add_url_rule("/", view_func=lambda: db.scalars(select(Person.name).filter_by(id=1)).one(), endpoint="name")
    return app
