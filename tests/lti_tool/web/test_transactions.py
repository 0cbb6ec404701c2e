import pytest
from flask import abort

from engines.errors import UserError
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.web.access import public
from support.installation import add_course


def refuse():
    raise UserError("No.")


@pytest.mark.parametrize(
    ("ending", "title"),
    [(str, "Geometry"), (refuse, "Algebra"), (lambda: abort(404), "Algebra"), (lambda: ("", 409), "Algebra")],
)
def test_a_request_is_saved_whole_or_not_at_all(app, ending, title):
    course_id = add_course("Algebra").id

    @app.get("/rename")
    @public
    def rename():
        db.get(Course, course_id).title = "Geometry"
        db.flush()
        return ending()

    app.test_client().get("/rename")
    db.remove()
    assert db.get(Course, course_id).title == title
