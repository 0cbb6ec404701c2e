"""The real tool as processes, and a sample LMS in the test process, for browser tests.

    def test_something(live, page):
        course = live.add_course()
        frame = live.enter(page, course, course.teacher)

For another set-up: `with running_live(folder, COURSELENS_DATABASE_URL=..., COURSELENS_BROKER_URL=...) as live`.
"""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import requests

ROOT = Path(__file__).resolve().parents[2]


def command(*words):
    return [sys.executable, "-m", "lti_tool", *words]


@dataclass
class Live:
    moodle: object
    url: str
    env: dict

    def run(self, *words, typed=None):
        """Run a `courselens` command in this installation, and return what it printed."""
        done = subprocess.run(command(*words), env=self.env, input=typed, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def add_course(self, students=16):
        """A course of its own keeps a test apart from the others that share the installation."""
        from lti_tool.demo.synthetic.course import add_course

        return add_course(self.moodle.school, students)

    def open(self, page, course, path="/course/view.php"):
        """Go to one of a course's pages in the LMS. The gradebook is /grade/report/grader/index.php."""
        page.goto(f"{self.moodle.url}{path}?id={course.id}")

    def enter(self, page, course, user):
        """Open the tool as this person, and return its frame."""
        page.goto(f"{self.moodle.url}/mod/lti/view.php?id={self.moodle.link(course).module_id}&user={user.id}")
        frame = page.frame(name="contentframe")
        frame.wait_for_url(f"{self.url}/courses/**")
        return frame

    def register(self):
        """Dynamic registration, step by step as an administrator does it."""
        link = self.run("platform", "link", self.moodle.url)
        reply = requests.get(f"{self.moodle.url}/mod/lti/startltiadvregistration.php", {"url": link}, timeout=60)
        assert reply.ok, reply.text
        (tool,) = self.moodle.lti.tools.values()
        tool.active = True
        self.run("platform", "token", "1", typed=self.moodle.token)


@contextmanager
def running_live(folder, **overrides):
    """The database must be empty. With a broker URL, one worker and the clock are started beside the server."""
    from lti_tool.demo.moodle.running import running_moodle
    from lti_tool.demo.school.records import School
    from lti_tool.demo.server import free_port
    from lti_tool.demo.session import wait_until_up
    from lti_tool.processes import started

    port = free_port()
    url = f"http://localhost:{port}"
    env = {name: value for name, value in os.environ.items() if not name.startswith("COURSELENS_")}
    env |= {"COURSELENS_URL": url, "COURSELENS_DATA_DIR": str(folder), "PYTHONPATH": str(ROOT), **overrides}
    others = [command("worker"), command("beat")] if env.get("COURSELENS_BROKER_URL") else []
    with (
        running_moodle(School()) as moodle,
        started([command("serve", f"--port={port}", "--processes=1")], env) as server,
    ):
        wait_until_up(f"{url}/lti/jwks", server)
        with started(others, env):
            live = Live(moodle, url, env)
            live.register()
            yield live


@pytest.fixture(scope="session")
def live(tmp_path_factory):
    with running_live(tmp_path_factory.mktemp("live")) as live:
        yield live
