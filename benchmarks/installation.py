"""The tool in this process, for benchmarks that run its jobs and pages."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from lti_tool.app import models  # noqa: F401
from lti_tool.core import migrations
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from sample_lms.moodle.site import SampleMoodle
from sample_lms.tool_setup import connect_moodle


@contextmanager
def temporary_installation() -> Iterator[None]:
    """On an empty SQLite database. Jobs wait until the benchmark runs them."""
    with TemporaryDirectory() as folder:
        os.environ.update(
            COURSELENS_DATA_DIR=folder,
            COURSELENS_DATABASE_URL=f"sqlite:///{folder}/courselens.db",
            COURSELENS_BROKER_URL="memory://",
            COURSELENS_URL="http://localhost",
        )
        migrations.upgrade()
        yield


def connected_course(moodle: SampleMoodle) -> Course:
    """The site's only course, as a first launch would have stored it."""
    (sample,) = moodle.school.courses
    key = str(sample.id)
    course = Course(platform=connect_moodle(moodle), context_id=key, lms_id=key, title=sample.title)
    db.add(course)
    db.commit()
    return course
