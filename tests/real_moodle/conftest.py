"""A real Moodle, driven through its own pages. Opt-in: README.md here lists the settings and what the course needs."""

import os
import re
from contextlib import ExitStack
from dataclasses import dataclass
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from lti_tool.app.processes import courselens
from support.browser import chromium
from support.live import ROOT, Live

PATIENCE_MS = 120_000


def setting(name):
    if not os.environ.get("REAL_MOODLE_URL"):
        pytest.skip("REAL_MOODLE_URL names no site to test on")
    return os.environ[f"REAL_MOODLE_{name}"]


@dataclass
class Tab:
    """One person, signed in to Moodle."""

    page: object

    def go(self, path, **query):
        self.page.goto(f"{setting('URL')}{path}?{urlencode(query)}")
        self.page.wait_for_function("M.util.pending_js.length === 0")
        return self.page

    def act(self, path, **query):
        """For an address that changes something."""
        return self.go(path, sesskey=self.page.evaluate("M.cfg.sesskey"), **query)

    def launch(self, link):
        self.go("/mod/lti/view.php", id=link)
        tool = self.page.frame_locator("#contentframe")
        expect(tool.locator(".masthead .course")).to_be_visible(timeout=PATIENCE_MS)
        return tool

    def photograph(self, name):
        if folder := os.environ.get("REAL_MOODLE_SCREENSHOTS"):
            self.page.screenshot(path=f"{folder}/{name}.png", full_page=True)


@pytest.fixture(scope="session")
def sign_in():
    setting("URL")
    with chromium() as browser, ExitStack() as stack:

        def sign_in(role):
            username, _, password = setting(role).partition(":")
            context = stack.enter_context(browser.new_context(viewport={"width": 1280, "height": 1400}))
            context.set_default_timeout(PATIENCE_MS)
            # Not through the page, whose script rebuilds the password field at some moment after it loads.
            address = f"{setting('URL')}/login/index.php"
            token = re.search(r'name="logintoken" value="(\w+)"', context.request.get(address).text())[1]
            fields = {"username": username, "password": password, "logintoken": token}
            reply = context.request.post(address, form=fields, max_redirects=0)
            assert "testsession" in reply.headers.get("location", ""), f"Moodle did not let {username} in"
            return Tab(context.new_page())

        yield sign_in


@pytest.fixture(scope="session")
def teacher(sign_in):
    return sign_in("TEACHER")


@pytest.fixture(scope="session")
def student(sign_in):
    return sign_in("STUDENT")


@pytest.fixture(scope="session")
def tool(tmp_path_factory):
    """A new installation on this machine. The tests share it, and each leaves its work there, as a term does."""
    from lti_tool.app.processes import started, wait_until_up
    from sample_lms.server import free_port

    setting("URL")
    port, folder = free_port(), tmp_path_factory.mktemp("tool")
    env = {name: value for name, value in os.environ.items() if not name.startswith("COURSELENS_")}
    env |= {"COURSELENS_URL": f"http://localhost:{port}", "COURSELENS_DATA_DIR": str(folder), "PYTHONPATH": str(ROOT)}
    with started([courselens("serve", f"--port={port}", "--processes=1")], env) as server:
        wait_until_up(f"{env['COURSELENS_URL']}/lti/jwks", server)
        yield Live(None, env["COURSELENS_URL"], env)


@pytest.fixture(scope="session")
def has_plugin():
    return bool(os.environ.get("REAL_MOODLE_PLUGIN"))


@pytest.fixture(scope="session")
def tool_type(tool, sign_in, has_plugin):
    """Connects the site as the manual has it. Gives Moodle's id for the tool, and removes it afterwards."""
    admin = sign_in("ADMIN")
    (connect_by_plugin if has_plugin else connect_by_hand)(admin, tool)
    number = deployment(tool)
    yield number
    admin.act("/mod/lti/typessettings.php", action="delete", id=number)


def deployment(tool):
    return re.search(r"Deployments: (\d+)", tool.run("platform", "list"))[1]


def connect_by_plugin(admin, tool):
    page = admin.go("/local/courselens/connect.php")
    page.get_by_label("One-time link").fill(tool.run("platform", "link", setting("URL")))
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Connect", exact=True).click()
    page.get_by_text(f"This site is connected to {tool.url}").wait_for()


def connect_by_hand(admin, tool):
    page = admin.go("/mod/lti/toolconfigure.php")
    page.fill("#tool-url", tool.run("platform", "link", setting("URL")))
    page.get_by_role("button", name="Add LTI Advantage").click()
    close = page.frame_locator("#external-registration-container iframe").get_by_role("button", name="Close and")
    close.wait_for()
    admin.photograph("registered")
    close.click()
    number = deployment(tool)
    card = page.locator(f".tool-card[data-type-id='{number}']")
    card.get_by_role("link", name="Activate").click()
    expect(card.get_by_role("link", name="Activate")).to_have_count(0, timeout=PATIENCE_MS)
    admin.act("/mod/lti/typessettings.php", action="update", id=number)
    page.select_option("#id_lti_coursevisible", label="Show in activity chooser and as a preconfigured tool")
    page.click("#id_submitbutton")
    page.wait_for_url(lambda url: "typessettings" not in url)
    tool.run("platform", "token", "1", typed=setting("TOKEN"))
    tool.run("platform", "allow-surveys", "1", "--yes")


@pytest.fixture(scope="session")
def course_id():
    return setting("COURSE")


@pytest.fixture(scope="session")
def link(tool_type, teacher, course_id):
    """The tool, added to the course by the teacher."""
    page = teacher.go("/course/modedit.php", add="lti", typeid=tool_type, course=course_id, section=0)
    page.fill("#id_name", "CourseLens")
    page.click("#id_submitbutton")
    page.wait_for_url("**/mod/lti/view.php*")
    return re.search(r"id=(\d+)", page.url)[1]


@pytest.fixture
def workshops():
    return setting("WORKSHOPS").split(",")
