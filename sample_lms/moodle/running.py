"""A sample Moodle that is up on loopback."""

from collections.abc import Iterator
from contextlib import contextmanager

from sample_lms.moodle.app import create_app
from sample_lms.moodle.site import SampleMoodle
from sample_lms.school.records import School
from sample_lms.server import address, listen, serving


@contextmanager
def running_moodle(school: School, port: int = 0) -> Iterator[SampleMoodle]:
    with listen(port) as listener:
        moodle = SampleMoodle(school, address(listener))
        with serving(create_app(moodle), listener):
            yield moodle
