"""`courselens demo`, run as a user runs it."""

import os
import signal
import subprocess
import time

import pytest
from playwright.sync_api import expect

from lti_tool.app.processes import courselens
from sample_lms.server import free_port, listen
from support.browser import browser, page  # noqa: F401


@pytest.fixture
def start_demo(tmp_path):
    """The user's own settings name a database and a broker that the demo must leave alone."""
    (tmp_path / "temporary").mkdir()
    env = os.environ | {
        "TMPDIR": str(tmp_path / "temporary"),
        "COURSELENS_DATA_DIR": str(tmp_path / "data"),
        "COURSELENS_DATABASE_URL": f"sqlite:///{tmp_path}/data/real.db",
        "COURSELENS_BROKER_URL": "unusable://",
    }
    started = []

    def start(port):
        words = courselens("demo", f"--port={port}", "--no-browser")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(words, env=env, text=True, start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.terminate()
        process.wait(60)


def test_a_port_that_is_taken_gets_one_clear_sentence(start_demo):
    with listen() as taken:
        demo = start_demo(taken.getsockname()[1])
        errors = demo.communicate(timeout=120)[1]
    assert demo.returncode == 1
    assert "already in use). Choose another with --port." in errors
    assert "Traceback" not in errors


def test_being_stopped_while_starting_leaves_nothing(start_demo, tmp_path):
    demo = start_demo(free_port())
    while not list((tmp_path / "temporary").glob("*/broker.db")):
        assert demo.poll() is None
        time.sleep(0.1)
    demo.terminate()
    demo.communicate(timeout=60)
    assert (demo.returncode, list((tmp_path / "temporary").iterdir())) == (0, [])


def test_one_click_enters_the_tool_and_stopping_leaves_nothing(start_demo, tmp_path, page):  # noqa: F811
    port = free_port()
    demo = start_demo(port)
    assert f"http://127.0.0.1:{port}/" in demo.stdout.readline()

    page.goto(f"http://127.0.0.1:{port}/")
    page.get_by_role("link", name="Enter as the teacher").click()
    expect(page.frame_locator("iframe").locator(".masthead")).to_contain_text("(synthetic)", timeout=60_000)
    tool = page.frame(name="contentframe").url.partition("/courses/")[0]
    assert tool.startswith("http://localhost:")
    assert page.request.get(f"{tool}/webservice/rest/server.php").status == 404

    page.get_by_role("link", name="Course page").click()
    page.get_by_role("link", name="a stand-in for Canvas").click()
    page.get_by_role("link", name="Enter as the teacher").click()
    expect(page.frame_locator("#contentframe").get_by_role("link", name="Connect to Canvas")).to_be_visible(
        timeout=60_000
    )

    # Ctrl-C goes to every process in the terminal.
    os.killpg(demo.pid, signal.SIGINT)
    # The pipes close only when every process that the demo started has gone.
    farewells, errors = demo.communicate(timeout=60)
    assert (demo.returncode, farewells, "Traceback" in errors) == (0, "", False), errors
    assert list((tmp_path / "temporary").iterdir()) == []
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["encoder"]
