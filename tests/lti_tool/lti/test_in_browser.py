"""The tool in a cross-site frame of real Chromium, with third-party cookies blocked."""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from lti_tool.core.settings import settings
from lti_tool.lti.claims import CLAIM
from support.browser import axe_faults, serving

STUDENT_PAGE = "essays.mine for Sample Student in Programming"


@pytest.fixture(autouse=True)
def tool(app, monkeypatch):
    with serving(app) as port:
        monkeypatch.setattr(settings(), "url", f"http://localhost:{port}")
        yield


@pytest.fixture
def without_partitions(app):
    """As in a browser that does not know the attribute, such as an older Safari."""
    real = app.wsgi_app

    def stripping(environ, start_response):
        def start(status, headers):
            return start_response(status, [(name, value.replace("; Partitioned", "")) for name, value in headers])

        return real(environ, start)

    app.wsgi_app = stripping


def open_course(page, lms, claims=None):
    page.goto(f"{lms.url}/course?{urlencode({'claims': json.dumps(claims or {})})}")
    return page.frame_locator("iframe")


def pause_at(page, script):
    """A page that passes by itself waits until `check_passing` has looked at it."""
    held = f"import real from './{script}?real'; export default (element) => {{ window.goOn = () => real(element) }}"
    page.route(
        lambda url: script in url and not url.endswith("?real"),
        lambda route: route.fulfill(content_type="text/javascript", body=held),
    )


def check_passing(page, selector):
    page.frame_locator("iframe").locator(selector).wait_for()
    page.frames[1].wait_for_function("() => window.goOn")
    assert axe_faults(page.frames[1], selector) == []
    page.frames[1].evaluate("() => { setTimeout(goOn) }")


def test_two_tabs_launch_in_their_frames_and_stay_apart(page, lms):
    first = open_course(page, lms)
    second = open_course(page.context.new_page(), lms, {CLAIM + "context": {"id": "8", "title": "Algebra"}})
    expect(second.locator("h1")).to_contain_text("in Algebra")
    first.get_by_role("link", name="My drills").click()
    expect(first.locator("h1")).to_have_text("drills.mine for Sample Student in Programming")


def test_without_cookies_one_click_completes_the_launch_in_a_new_window(page, lms, without_partitions):
    link = open_course(page, lms).get_by_role("link", name="Open CourseLens in a new window")
    link.wait_for()
    assert axe_faults(page.frames[1], "new-window") == []
    with page.context.expect_page() as opened:
        link.click()
    expect(opened.value.locator("h1")).to_have_text(STUDENT_PAGE)


def test_a_picked_link_reaches_the_lms(page, lms):
    pause_at(page, "lti-send.js")
    frame = open_course(page, lms, lms.deep_linking())
    frame.get_by_role("button", name="Add My drills").wait_for()
    assert axe_faults(page.frames[1], "picker") == []
    frame.get_by_role("button", name="Add My drills").click()
    check_passing(page, "[data-module*=lti-send]")
    expect(frame.locator("h1")).to_have_text("Link added")
    assert [link["custom"] for link in lms.links] == [{"feature": "drills"}]


def test_platform_storage_launches_and_keeps_working_without_cookies(page, canvas, without_partitions):
    pause_at(page, "lti-storage.js")
    frame = open_course(page, canvas)
    for step in ("put", "get", "enter"):
        check_passing(page, f"[data-step={step}]")
    expect(frame.locator("h1")).to_have_text(STUDENT_PAGE)
    frame.get_by_role("link", name="My drills").click()
    expect(frame.locator("h1")).to_contain_text("drills.mine")
    assert page.context.cookies() == []


def test_the_frame_is_fitted_to_the_page(page, canvas):
    open_course(page, canvas)
    expect(page.locator("iframe")).to_have_attribute("height", "480")


def test_silent_platform_storage_falls_back_to_a_new_window(page, canvas, without_partitions):
    canvas.answers_storage = False
    with page.context.expect_page() as opened:
        open_course(page, canvas).get_by_role("link", name="Open CourseLens in a new window").click()
    expect(opened.value.locator("h1")).to_have_text(STUDENT_PAGE)
