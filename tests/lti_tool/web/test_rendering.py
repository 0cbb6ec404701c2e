import gc
import weakref

from flask import g, render_template_string, url_for

from lti_tool.app.web import create_app


class Rows:
    pass


def test_a_pages_data_is_freed_without_the_garbage_collector():
    rows, page = Rows(), '{% import "parts.html" as parts with context %}{{ parts.figure(1, "a") }}'
    freed = weakref.ref(rows)
    gc.disable()
    try:
        with create_app().test_request_context():
            assert "<strong>1</strong>" in render_template_string(page, visit=None, rows=rows)
            del rows
        assert freed() is None
    finally:
        gc.enable()


def test_a_templates_addresses_are_flasks():
    app = create_app()
    cases = [
        ("grades.index", {}),
        ("grades.work", {"activity_id": 1, "student_id": 10}),
        ("grades.work", {"activity_id": 2, "student_id": 1, "page": 3}),
        ("grades.feedback", {"activity_id": 1, "q": "{a} &", "show": None}),
        ("static", {"filename": "base.css"}),
    ]
    for course_id, root in ((1, ""), (2, ""), (2, "/tool")):
        with app.test_request_context(base_url=f"http://localhost{root}"):
            g.course_id = course_id
            for endpoint, values in cases:
                assert app.jinja_env.globals["url_for"](endpoint, **values) == url_for(endpoint, **values)
