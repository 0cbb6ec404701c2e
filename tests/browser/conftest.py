"""One running tool for this folder. It stops after the last of these tests, since its clock keeps it busy."""

import pytest

from sample_lms.canvas.app import running_canvas
from sample_lms.school.records import School
from support.live import LiveCanvas, running_live


@pytest.fixture(scope="package")
def live(tmp_path_factory):
    with running_live(tmp_path_factory.mktemp("live")) as live:
        yield live


@pytest.fixture(scope="package")
def live_canvas(live):
    with running_canvas(School()) as canvas:
        live_canvas = LiveCanvas(canvas, live.url, live.env)
        live_canvas.install()
        yield live_canvas


@pytest.fixture(params=["live", "live_canvas"], ids=["moodle", "canvas"])
def live_lms(request):
    return request.getfixturevalue(request.param)
