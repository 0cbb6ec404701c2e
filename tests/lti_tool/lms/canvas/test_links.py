import time

import pytest
import requests

from sample_lms.school.records import ToolLink
from support.lti_platform import page_of, pick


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
