"""Pages that connect an LMS, are waiting, have failed or have nothing to show, and forms that do not get through."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from sqlalchemy import delete

from lti_tool.app.web import create_app
from lti_tool.core.database import db
from lti_tool.core.settings import settings
from lti_tool.lti.dynamic_registration import registration_link
from lti_tool.web.visits import Visit
from sample_lms.school.records import School
from sample_lms.server import listen, serving
from sample_lms.synthetic.course import add_course
from support.browser import page_faults
from support.installation import run_jobs

EMPTY = {
    "": "Nothing needs you today",
    "grades/": "No peer-assessed activity yet",
    "practice/": "No quiz yet",
    "concepts/": "There is no map yet",
    "comments/": "No survey yet",
}


@pytest.fixture
def app(installation, monkeypatch):
    """Served from this process, so that jobs wait until the test runs them."""
    with listen() as listener:
        monkeypatch.setenv("COURSELENS_URL", f"http://localhost:{listener.getsockname()[1]}")
        settings.cache_clear()
        app = create_app()
        with serving(app, listener):
            yield app


@pytest.fixture
def enter(moodle, page):
    def enter(course):
        page.goto(f"{moodle.url}/mod/lti/launch.php?id={moodle.link(course).module_id}&user={course.teacher.id}")
        page.wait_for_url("**/courses/**")
        return page.url

    return enter


def test_registration_and_error_pages_have_no_accessibility_fault(app, start_moodle, page):
    moodle, tool, faults = start_moodle(School()), settings().url, []
    link = registration_link(moodle.url)
    db.commit()
    pages = {
        "invitation": (link, "Paste this page's address"),
        "registered": (f"{moodle.url}/mod/lti/startltiadvregistration.php?{urlencode({'url': link})}", "is registered"),
        "refused": (f"{tool}/lti/launch?error=login_required", "could not tell who you are"),
        "visit-ended": (f"{tool}/courses/1/", "Your visit has ended"),
        "no-page": (f"{tool}/nowhere", "There is no such page"),
    }
    for name, (url, heading) in pages.items():
        page.goto(url)
        expect(page.get_by_role("heading", level=1)).to_contain_text(heading)
        faults += page_faults(page, name)
    assert faults == []


def test_a_course_is_called_empty_only_once_it_has_been_read(school, moodle, enter, page):
    home, faults, tokens = enter(add_course(school, 12, parts=())), [], dict(moodle.tokens)

    def walk(state, under_axe, says=None):
        for path, verdict in EMPTY.items():
            page.goto(home + path)
            text = page.inner_text("main")
            assert (says or verdict) in text
            assert (verdict in text) == (state == "empty")
            if path == under_axe:
                faults.extend(page_faults(page, f"{state}-{path.strip('/') or 'home'}"))

    walk("waiting", under_axe="practice/", says="takes a few minutes")
    moodle.tokens.clear()
    run_jobs(allow_failure=True)
    expect(page.get_by_role("alert")).to_contain_text("Moodle refused")
    walk("failed", under_axe="grades/", says="make a new web-service token")

    moodle.tokens.update(tokens)
    for path in list(EMPTY)[1:]:
        page.goto(home + path)
        page.get_by_role("button", name="Try again").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    walk("empty", under_axe="")
    assert faults == []


def test_a_form_that_does_not_get_through_keeps_what_was_typed(school, enter, page):
    page.goto(enter(add_course(school, 12, parts=())) + "comments/")
    title, alert = page.get_by_label("Title"), page.get_by_role("alert")
    title.fill("Exit survey")
    page.get_by_label("File").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": b""})

    def upload_says(words):
        page.get_by_role("button", name="Upload").click()
        expect(alert).to_contain_text(words)
        expect(title).to_have_value("Exit survey")
        page.keyboard.press("Escape")
        expect(alert).to_have_count(0)

    upload_says("a.csv")
    page.route("**/upload*", lambda route: route.abort(), times=1)
    upload_says("may not have been saved")
    page.route("**/upload*", lambda route: route.fulfill(status=502, body="Bad Gateway"), times=1)
    upload_says("not answering")
    db.execute(delete(Visit))
    db.commit()
    upload_says("Your visit has ended")


def test_a_job_that_ends_in_the_middle_of_a_click_does_not_lose_it(school, enter, page):
    enter(add_course(school, 12, parts=()))
    page.get_by_role("navigation", name="Features").get_by_role("link", name="Comments").hover()
    page.mouse.down()
    with page.expect_response(page.url) as refresh:
        page.evaluate(
            "import(document.querySelector('[src$=\"/pages.js\"]').src).then((m) => { m.show('.', {}, true) })"
        )
    refresh.value.finished()
    page.wait_for_timeout(200)
    page.mouse.up()
    expect(page.get_by_role("heading", level=1)).to_have_text("Comments", timeout=5000)


def test_a_page_that_opens_in_place_has_its_own_styles_and_no_others(school, enter, page):
    home = enter(add_course(school, 12, parts=()))
    in_use = "[...document.styleSheets].filter(({ media }) => !media.length).map(({ href }) => href)"
    page.goto(home + "comments/")
    own = page.evaluate(in_use)
    for feature in ("Peer grades", "Comments"):
        # Without cookies, every link opens in place.
        page.locator(".tabs a", has_text=feature).evaluate("(link) => { link.dataset.stay = ''; link.click(); }")
        expect(page.locator("h1")).to_have_text(feature)
    page.wait_for_function(f"document.styleSheets.length > {len(own)}")
    assert page.evaluate(in_use) == own
