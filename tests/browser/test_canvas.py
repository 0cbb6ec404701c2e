"""Canvas in Chromium, without cookies, so that each launch goes through Platform Storage."""

import requests
from playwright.sync_api import expect

from sample_lms.synthetic.course import DEMO_PARTS
from support.browser import axe_faults, page_faults, photograph
from support.grade_pages import open_activity, publish_undo_publish
from support.live import Live
from support.sample_lms import peer_assignment

PATIENCE_MS = 120_000


def drop_cookies(route):
    """Chromium keeps a partitioned cookie even when it blocks others, so the login's trial cookie is taken away."""
    reply = requests.post(route.request.url, route.request.post_data_json, allow_redirects=False, timeout=60)
    route.fulfill(status=reply.status_code, headers={"Location": reply.headers["Location"]})


def consent(live, page, course):
    """The request for it and the page that ends it have no accessibility fault."""
    frame = Live.enter(live, page, course, course.teacher)
    frame.get_by_role("link", name="Connect to Canvas").wait_for()
    faults = axe_faults(frame, "not-connected")
    with live.consenting(page, frame) as tab:
        faults += page_faults(tab, "connected")
    assert faults == []


def test_from_consent_through_every_feature_to_the_students_pages(live_canvas, page):
    live, course = live_canvas, live_canvas.add_course(parts=DEMO_PARTS)
    essay, student = peer_assignment(course, "accumulative"), course.students[0]
    column = course.columns_of(essay)[0]
    live.lms.terms(essay.id).post_manually = True
    page.route(f"{live.url}/lti/login", drop_cookies)

    def visit(feature, text):
        frame.get_by_role("navigation", name="Features").get_by_role("link", name=feature).click()
        expect(frame.get_by_text(text).first).to_be_visible(timeout=PATIENCE_MS)
        photograph(page, f"canvas-{feature}")

    consent(live, page, course)
    frame = open_activity(live, page, course, essay)
    assert page.context.cookies() == []
    frame.get_by_role("button", name="Preview and publish").click()
    publish_undo_publish(frame, essay, lambda: {key: mark.points for key, mark in column.marks.items() if mark.points})
    photograph(page, "canvas-published")
    assert column.is_hidden(student.id)

    visit("Practice", "Choose the quizzes")
    visit("Comments", "Mid-term survey")
    visit("Concept map", "Must students know")
    frame.locator(".node[data-name='recursion']").click()
    with page.context.expect_page() as opened:
        frame.locator(".passage a").first.click()
    expect(opened.value.get_by_role("heading", name="Recursion")).to_be_visible()
    opened.value.close()
    expect(page.locator("#contentframe")).not_to_have_attribute("height", "600")

    points = f"{column.points(student.id):.2f}"
    frame = live.enter(page, course, student)
    frame.get_by_role("link", name="My grades").click()
    expect(frame.get_by_role("heading", name="My grades", level=1)).to_be_visible()
    expect(frame.get_by_text("out of 80")).to_have_count(0)

    live.open(page, course)
    photograph(page, "canvas-course")
    page.get_by_role("link", name="Gradebook").click()
    expect(page.locator(f'#user-{student.id} [data-column="{column.id}"]')).to_have_text(points)
    photograph(page, "canvas-gradebook")
    with page.expect_navigation():
        page.get_by_label(f"Post grades: {essay.title}").click()
    frame = live.enter(page, course, student)
    visit("My grades", "out of 80")
    visit("Practice", "Your progress")
