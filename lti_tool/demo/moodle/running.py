"""A sample Moodle that is up on loopback."""

from collections.abc import Iterator
from contextlib import contextmanager

from lti_tool.demo.moodle.app import create_app
from lti_tool.demo.moodle.site import SampleMoodle
from lti_tool.demo.school.records import School
from lti_tool.demo.server import address, listen, serving


@contextmanager
def running_moodle(school: School, port: int = 0) -> Iterator[SampleMoodle]:
    with listen(port) as listener:
        moodle = SampleMoodle(school, address(listener))
        with serving(create_app(moodle), listener):
            yield moodle
