import time
from urllib.parse import urlencode

import pytest
import requests

from lti_tool.lti.dynamic_registration import registration_link
from sample_lms.school.records import ToolLink
from support.lti_platform import page_of, pick
from support.sample_lms import Visitor


@pytest.mark.parametrize(("pondering", "clock_offset"), [(600, 0), (0, -55), (0, 55)])
def test_canvas_takes_a_link_after_a_long_pause_or_with_another_clock(
    launch, canvas, course, monkeypatch, pondering, clock_offset
):
    teacher, before, real = launch(course.teacher), len(course.all(ToolLink)), time.time
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda: real() - pondering)
        picker = teacher.arrive(f"{canvas.url}/courses/{course.id}/external_tools/resource_selection")
    canvas.clock_offset = clock_offset
    (form,) = page_of(pick(teacher.client, picker, 0)).forms
    assert requests.post(form.action, dict(form.fields), timeout=30).ok
    assert len(course.all(ToolLink)) == before + 1


def test_registration_says_to_make_the_app_available(app, canvas, course):
    link = registration_link(canvas.url)
    page = Visitor(app, canvas).arrive(f"{canvas.url}/api/lti/registration_start?{urlencode({'url': link})}")
    assert "make CourseLens available" in page.text
    *_, registered = canvas.lti.tools.values()
    registered.active = True
    assert requests.get(canvas.launch_address(course, course.teacher), timeout=30).status_code == 404
