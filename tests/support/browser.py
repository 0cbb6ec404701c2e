"""Real Chromium for tests, and a way to serve pages to it."""

import os
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from sample_lms import server

FLAGS = [
    "--test-third-party-cookie-phaseout",
    # Replaces Playwright's own list, which would switch off the partitioned storage that real browsers have.
    "--disable-features=HttpsUpgrades,PaintHolding,Translate",
    # A robot's click into a frame in another process can be lost. Cookies and storage stay partitioned.
    "--disable-site-isolation-trials",
]


def pytest_collection_modifyitems(items):
    """A lost click shows as a timeout or as a failed expectation, so either gets a second try, which is reported."""
    for item in items:
        if "page" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=1, only_rerun=["TimeoutError", "Locator expected"]))


def chromium_path():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not installed")
    return path


@contextmanager
def chromium():
    """Chromium with third-party cookies blocked. To it, localhost and 127.0.0.1 are two sites."""
    path = chromium_path()
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A tab in a fresh profile. The test fails if a script throws or a page breaks its Content-Security-Policy."""
    faults = []
    with browser.new_context() as context:
        context.on("weberror", lambda event: faults.append(str(event.error)))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield context.new_page()
    assert faults == []


def axe_faults(frame, name):
    return [(name, each["id"], each["nodes"][0]["html"][:120]) for each in Axe().run(frame).response["violations"]]


def page_faults(page, name):
    """What axe finds, and whether the page overflows a phone. It leaves the window at a phone's width."""
    page.set_viewport_size({"width": 1200, "height": 800})
    faults = axe_faults(page, name)
    photograph(page, name, full_page=True)
    page.set_viewport_size({"width": 360, "height": 740})
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append((name, "wider than a phone"))
    return faults


def photograph(page, name, **options):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", **options)


@contextmanager
def serving(app):
    """Serve a WSGI application on a free loopback port, and yield the port."""
    with server.listen() as listener, server.serving(app, listener):
        yield listener.getsockname()[1]
