"""A survey's report in Chromium, with the real engine."""

import docx
from playwright.sync_api import expect

from sample_lms.synthetic.surveys import add_surveys
from support.browser import photograph

expect.set_options(timeout=60_000)


def test_a_teacher_approves_a_quote_replies_and_sends_the_report(live, page):
    page.set_default_timeout(120_000)
    course = live.add_course(16, parts=[add_surveys])
    frame = live.enter(page, course, course.teacher)
    frame.get_by_role("link", name="Mid-term survey: an answer looks urgent").click()
    frame.get_by_role("link", name="Report", exact=True).click()
    frame.get_by_label("You said (1)").fill("Lectures are too fast")
    frame.get_by_label("We did (1)").fill("Recursion now gets two weeks.")
    first, second = frame.locator(".quote").nth(0), frame.locator(".quote").nth(1)
    first.get_by_role("button", name="Approve").click()
    expect(first.get_by_role("button", name="Approved")).to_be_focused()
    expect(frame.get_by_label("We did (1)")).to_have_value("Recursion now gets two weeks.")
    frame.get_by_label("You said (1)").click()
    frame.get_by_role("button", name="Save and release to students").click()
    expect(frame.get_by_text("Students can read this.")).to_be_visible()
    photograph(page, "report", full_page=True)

    with page.expect_download() as download:
        frame.get_by_role("link", name="Download DOCX").click()
    said = " ".join(docx.Document(str(download.value.path())).element.xpath("//w:t/text()"))
    assert first.locator("blockquote").text_content() in said
    assert "Recursion now gets two weeks." in said

    page.emulate_media(media="print")
    expect(first).to_be_visible()
    expect(second).to_be_hidden()
    expect(frame.get_by_role("button")).to_have_count(0)
