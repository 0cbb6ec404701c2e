"""Written feedback inside the LMS's frame: a flag, a correction, a rating and a report."""

from playwright.sync_api import expect

from sample_lms.school.peer_work import Phase
from sample_lms.synthetic.peer_work import add_peer_work
from support.feedback import ABUSE, USEFUL, peer_reviews, write
from support.grade_pages import go_to_activity
from support.sample_lms import peer_assignment


def test_a_teacher_settles_a_flag_and_an_author_rates_and_reports(live, page):
    course = live.add_course(12, parts=(add_peer_work,))
    essay = peer_assignment(course, "accumulative")
    work = essay.submissions[0]
    for review, text in zip(peer_reviews(course, work), (ABUSE, USEFUL), strict=False):
        write(review, text)
    essay.switch_phase(course, Phase.CLOSED)
    page.set_default_timeout(60_000)

    frame = live.enter(page, course, course.teacher)
    go_to_activity(frame, essay)
    frame.get_by_role("link", name="Written feedback").click()
    frame.get_by_role("link", name="Flagged: 1").wait_for()
    expect(frame.locator("[data-job]")).to_have_count(0, timeout=60_000)
    frame.get_by_role("button", name="Dismiss the flag").click()
    expect(frame.get_by_role("link", name="Flagged: 0")).to_be_visible()

    frame = live.enter(page, course, live.lms.school.users[work.author_id])
    frame.get_by_role("link", name="Written feedback").click()
    expect(frame.get_by_text(ABUSE)).to_be_hidden()
    review = frame.locator(".reviews > li", has_text=USEFUL)
    review.get_by_text("Report this review").click()
    review.get_by_label("What is wrong with it?").fill("I have only one example.")
    review.get_by_role("button", name="Not helpful").click()
    expect(review.get_by_role("button", name="Not helpful")).to_have_attribute("aria-pressed", "true")
    expect(review.get_by_label("What is wrong with it?")).to_have_value("I have only one example.")
