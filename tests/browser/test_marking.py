"""The marking screen by keyboard alone, inside the LMS's frame."""

from playwright.sync_api import expect

from support.grade_pages import open_activity
from support.sample_lms import peer_assignment


def test_the_rubric_adds_up_and_save_and_next_leads_on_and_undo_leads_back(live, page):
    course = live.add_course()
    essay = peer_assignment(course, "accumulative")
    frame = open_activity(live, page, course, essay)
    # The width of Moodle's frame on a laptop.
    size = page.viewport_size
    page.set_viewport_size(size | {"width": size["width"] - frame.locator("html").evaluate("innerWidth") + 885})
    assert frame.locator(".grades td.wide:not([colspan])").first.bounding_box()["width"] > 400
    frame.get_by_role("link", name="Start marking").or_(frame.get_by_role("link", name="Mark these")).press("Enter")
    expect(frame.locator("#criterion-1")).to_be_focused()
    first = frame.get_by_role("heading", level=1).inner_text()

    for criterion in essay.criteria:
        page.keyboard.type(f"{criterion.maximum * 0.75:g}")
        page.keyboard.press("Enter")
    expect(frame.locator("#points")).to_have_value("60")
    page.keyboard.press("Tab")
    page.keyboard.type("Well argued.")
    page.keyboard.press("Control+Enter")
    expect(frame.get_by_text(f"{first} is marked 60 out of 80")).to_be_visible()
    expect(frame.get_by_text("2 of 5 in your queue")).to_be_visible()
    expect(frame.locator("#criterion-1")).to_be_focused()
    expect(frame.locator("#comment")).to_be_empty()

    page.keyboard.press("Control+Enter")
    expect(frame.locator("form[aria-busy], .toast.error")).to_have_count(0)
    page.keyboard.press("Control+z")
    expect(frame.get_by_role("heading", level=1)).to_have_text(first)
    expect(frame.locator("#points")).to_be_empty()
    expect(frame.locator("#comment")).to_have_value("Well argued.")
