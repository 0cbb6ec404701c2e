"""The real tool as processes, and a sample LMS in the test process, for browser tests.

    def test_something(live, page):
        course = live.add_course()
        frame = live.enter(page, course, course.teacher)

`live` is on Moodle, `live_canvas` on Canvas, and `live_lms` runs a test on each.
For another set-up: `with running_live(folder, COURSELENS_DATABASE_URL=..., COURSELENS_BROKER_URL=...) as live`.
"""

import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests

from lti_tool.app.processes import courselens, started, wait_until_up

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Live:
    lms: object
    url: str
    env: dict

    def run(self, *words, typed=None):
        """Run a `courselens` command in this installation, and return what it printed."""
        done = subprocess.run(
            courselens(*words), env=self.env, input=typed, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def add_course(self, students=16, **parts):
        """A course of its own keeps a test apart from the others that share the installation."""
        from sample_lms.synthetic.course import add_course

        return add_course(self.lms.school, students, **parts)

    def enter(self, page, course, user, link=None):
        """Open the tool as this person, and return its frame."""
        page.goto(self.tool_page(course, link) + f"user={user.id}")
        frame = page.frame(name="contentframe")
        frame.wait_for_url(f"{self.url}/courses/**")
        return frame

    def register(self, start):
        """Dynamic registration, step by step as an administrator does it."""
        link = self.run("platform", "link", self.lms.url)
        reply = requests.get(self.lms.url + start, {"url": link}, timeout=60)
        assert reply.ok, reply.text
        (tool,) = self.lms.lti.tools.values()
        tool.active = True


class LiveMoodle(Live):
    def open(self, page, course, path="/course/view.php"):
        """Go to one of a course's pages in the LMS. The gradebook is /grade/report/grader/index.php."""
        page.goto(f"{self.lms.url}{path}?id={course.id}")

    def tool_page(self, course, link):
        return f"{self.lms.url}/mod/lti/view.php?id={(link or self.lms.link(course)).module_id}&"

    def install(self):
        self.register("/mod/lti/startltiadvregistration.php")
        self.run("platform", "token", "1", typed=self.lms.token)
        self.run("platform", "allow-surveys", "1", "--yes")


class LiveCanvas(Live):
    def open(self, page, course, path=""):
        page.goto(f"{self.lms.url}/courses/{course.id}{path}")

    def tool_page(self, course, link):
        return f"{self.lms.url}/courses/{course.id}/{f'modules/items/{link.id}' if link else 'external_tools'}?"

    def install(self):
        """As the installation's second platform."""
        from lti_tool.lms.connect import needs

        self.register("/api/lti/registration_start")
        self.lms.unavailable.clear()
        key = self.lms.api_key
        key.scopes, key.redirect_urls = {need.name for need in needs("canvas")}, [f"{self.url}/consent/callback"]
        self.run("platform", "api-key", "2", key.client_id, typed=key.secret)

    def enter(self, page, course, user, link=None):
        """The teacher consents on their first visit."""
        frame = super().enter(page, course, user, link)
        if user is course.teacher and not any(token.user is user for token in self.lms.tokens):
            with self.consenting(page, frame):
                pass
        return frame

    @contextmanager
    def consenting(self, page, frame):
        """Yields the tab in which the teacher has just consented."""
        button = frame.get_by_role("link", name="Connect to Canvas")
        with page.context.expect_page() as opened:
            button.click()
        opened.value.get_by_role("button", name="Authorize").click()
        button.wait_for(state="detached")
        yield opened.value
        opened.value.close()


@contextmanager
def running_live(folder, **overrides):
    """The database must be empty. With a broker URL, one worker and the clock are started beside the server."""
    from sample_lms.moodle.running import running_moodle
    from sample_lms.school.records import School
    from sample_lms.server import free_port

    port = free_port()
    url = f"http://localhost:{port}"
    env = {name: value for name, value in os.environ.items() if not name.startswith("COURSELENS_")}
    env |= {"COURSELENS_URL": url, "COURSELENS_DATA_DIR": str(folder), "PYTHONPATH": str(ROOT), **overrides}
    others = [courselens("worker"), courselens("beat")] if env.get("COURSELENS_BROKER_URL") else []
    with (
        running_moodle(School()) as moodle,
        started([courselens("serve", f"--port={port}", "--processes=1")], env) as server,
    ):
        wait_until_up(f"{url}/lti/jwks", server)
        with started(others, env):
            live = LiveMoodle(moodle, url, env)
            live.install()
            yield live
