"""Two students write into an open Workshop while its teacher is away."""

import sqlite3
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect

from support.feedback import ABUSE, ALLEGATION
from support.real_moodle import CLOSED, EVALUATION, enter, open_activity, open_workshop, press, switch_phase

ASSESSMENT = 30
MINUTES, SKIPPED_MINUTES = 10, 6
CHINESE = "第三段没有说明复杂度是怎么来的，建议补一个推导。"
REPORT = "This is about another essay."


def reassess(student, workshop):
    """Opens the student's review of a classmate's work."""
    page = student.go("/mod/workshop/view.php", id=workshop)
    page.get_by_role("button", name="Re-assess").first.click()
    page.wait_for_url("**/assessment.php*")
    page.wait_for_function("M.util.pending_js.length === 0")
    return page


def save(page):
    page.get_by_role("button", name="Save and close").click()
    page.wait_for_url("**/view.php*")


@pytest.fixture
def skip_minutes(tool):
    """Makes the last look for new reviews that much older, so that the clock starts the next one that much sooner."""

    def skip_minutes(minutes):
        ageing = "UPDATE jobs SET created_at = datetime(created_at, ?) WHERE kind = 'grades.poll_feedback'"
        with closing(sqlite3.connect(f"{tool.env['COURSELENS_DATA_DIR']}/courselens.db", timeout=60)) as database:
            database.execute(ageing, [f"-{minutes} minutes"])
            database.commit()

    return skip_minutes


def test_abuse_and_an_allegation_reach_the_teacher_within_ten_minutes(
    teacher, student, sign_in, link, workshops, skip_minutes
):
    workshop = workshops[0]
    title = open_workshop(teacher, workshop)
    switch_phase(teacher, workshop, ASSESSMENT)
    tool = open_activity(teacher, link, title)
    press(tool, "Written feedback", "link")
    expect(tool.get_by_role("link", name="Flagged: 0")).to_be_visible(timeout=120_000)

    page = reassess(student, workshop)
    page.frame_locator("#id_feedbackauthor_editor_ifr").locator("body").fill(ABUSE)
    page.fill("#id_peercomment__idx_1", CHINESE)
    save(page)
    page = reassess(sign_in("OTHER_STUDENT"), workshop)
    page.fill("#id_peercomment__idx_0", ALLEGATION)
    save(page)

    skip_minutes(SKIPPED_MINUTES)
    deadline = time.monotonic() + 60 * (MINUTES - SKIPPED_MINUTES)
    # Opening a page inside the tool reads nothing from Moodle.
    task = tool.get_by_role("link", name="2 flagged reviews to read")
    while not task.count():
        assert time.monotonic() < deadline
        teacher.page.wait_for_timeout(10_000)
        press(tool, "Home", "link")
    press(tool, "2 flagged reviews to read", "link")
    teacher.photograph("flagged")
    expect(tool.locator(".reviews > li", has_text=ABUSE)).to_contain_text(CHINESE)
    for text, label in ((ABUSE, "Abusive"), (ALLEGATION, "Alleges cheating")):
        review = tool.locator(".reviews > li", has_text=text)
        expect(review.get_by_role("button", name=label)).to_have_attribute("aria-pressed", "true")
        with teacher.page.context.expect_page() as opened:
            review.get_by_role("link", name="Deal with it in Moodle").click()
        expect(opened.value.get_by_text(text)).to_be_visible()
        opened.value.close()
    open_workshop(teacher, workshop)
    switch_phase(teacher, workshop, EVALUATION)


def test_an_author_rates_and_reports_once_the_workshop_is_closed(teacher, student, link, workshops):
    title = open_workshop(teacher, workshops[0])
    switch_phase(teacher, workshops[0], CLOSED)
    open_activity(teacher, link, title)

    tool = student.launch(link)
    enter(tool, "My grades")
    press(tool, f"Written feedback in {title}", "link")
    review = tool.locator(".reviews > li").first
    review.get_by_role("button", name="Helpful", exact=True).click()
    expect(review.get_by_role("button", name="Helpful", exact=True)).to_have_attribute("aria-pressed", "true")
    review.get_by_text("Report this review").click()
    review.get_by_label("What is wrong with it?").fill(REPORT)
    press(tool, "Send to my teacher")
    expect(tool.get_by_text("Next time:")).to_be_visible()
    student.photograph("reviews-of-my-work")

    tool = open_activity(teacher, link, title)
    press(tool, "Written feedback", "link")
    expect(tool.get_by_text(REPORT)).to_be_visible()
