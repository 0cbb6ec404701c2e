"""One run of the demo: a throw-away installation of the tool, started as `serve` starts it, and two sample LMSs."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import getproxies

from sqlalchemy import select, update

from engines.text.folder import data_dir
from lti_tool.app.processes import Children, explaining_port_errors, running_tool, wait_until_up
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.settings import PREFIX, Settings, settings
from lti_tool.features.comments.forums import jobs as forum_jobs
from lti_tool.features.comments.forums.models import StoredForum
from lti_tool.features.comments.forums.pull import pull_forums
from lti_tool.lti.addresses import keys_url
from sample_lms.canvas.app import running_canvas
from sample_lms.demo_practice import add_practice
from sample_lms.moodle.running import running_moodle
from sample_lms.server import HOST, free_port
from sample_lms.synthetic.course import DEMO_PARTS, sample_school
from sample_lms.tool_setup import connect_canvas, connect_moodle


@contextmanager
def running_demo(port: int) -> Iterator[tuple[str, Children]]:
    """Yields the address of the Moodle course's page, which links to the Canvas one, and the tool's processes."""
    with ExitStack() as stack:
        with explaining_port_errors(port):
            moodle = stack.enter_context(running_moodle(sample_school(parts=DEMO_PARTS), port))
        # Each has a school of its own, so that a grade published in one does not turn up in the other.
        canvas = stack.enter_context(running_canvas(sample_school(parts=DEMO_PARTS)))
        moodle.school.other_lms_urls["Canvas"], canvas.school.other_lms_urls["Moodle"] = canvas.url, moodle.url
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="courselens-demo-")))
        _share_encoder_cache(folder)
        tool_port = free_port()
        # To a browser, localhost and 127.0.0.1 are two sites, so the frame is as foreign as in a real LMS.
        _use_only(url=f"http://localhost:{tool_port}", data_dir=str(folder), log_level="warning")
        children = stack.enter_context(running_tool(HOST, tool_port))
        add_practice(connect_moodle(moodle), moodle.school.courses[0])
        _watch_forums(db.scalars(select(Course)).one())
        connect_canvas(canvas)
        db.remove()
        wait_until_up(keys_url(), children)
        yield f"{moodle.url}/", children


def _watch_forums(course: Course) -> None:
    """As a teacher would have, so that the home page shows the posts that wait for staff."""
    pull_forums(course)
    db.execute(update(StoredForum).values(watched=True))
    forum_jobs.pull.enqueue(course.id)
    db.commit()


def _share_encoder_cache(folder: Path) -> None:
    """Preparing the text encoder is slow, so that one result outlives the demo if there is somewhere to keep it."""
    with suppress(OSError):
        data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
        (data_dir() / "encoder").mkdir(exist_ok=True)
        (folder / "encoder").symlink_to((data_dir() / "encoder").resolve())


def _use_only(**chosen: str) -> None:
    """Replace the user's settings, so that the demo can't reach their database, broker or mail server."""
    names = {f"{PREFIX}{name}".upper() for name in Settings.model_fields}
    for variable in [variable for variable in os.environ if variable.upper() in names]:
        del os.environ[variable]
    os.environ.update({f"{PREFIX}{name}".upper(): value for name, value in chosen.items()})
    # A proxy could not reach either server.
    os.environ.update(no_proxy=f"localhost,{HOST},{getproxies().get('no', '')}")
    settings.cache_clear()
