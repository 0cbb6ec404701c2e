"""Practice in Chromium: the teacher places the widget, and a student uses it on a phone and by keyboard."""

from playwright.sync_api import expect

from sample_lms.school.records import ToolLink
from support.practice import quiz_named

expect.set_options(timeout=60_000)


def test_a_student_is_suggested_problems_and_their_answers_change_the_list(live_lms, page):
    page.set_default_timeout(60_000)
    course = live_lms.add_course(12)
    sorting = quiz_named(course, "sorting")
    frame = live_lms.enter(page, course, course.teacher)
    frame.get_by_role("navigation").get_by_role("link", name="Practice").click()
    frame.get_by_role("link", name="Choose the quizzes").click()
    frame.get_by_role("checkbox", name=sorting.title).check()
    frame.get_by_role("button", name="Save").click()
    expect(frame.get_by_role("row").filter(has_text=sorting.title).locator("td").first).to_have_text("12 of 12")

    live_lms.open(page, course)
    page.get_by_role("link", name="Add a link to one of its pages").click()
    picker = page.frame_locator("#contentframe")
    picker.get_by_role("button", name="Add Practice").click()
    expect(picker.get_by_text("Content selected")).to_be_visible()
    link = course.all(ToolLink)[-1]

    page.set_viewport_size({"width": 380, "height": 760})
    live_lms.enter(page, course, course.students[0], link)
    widget = page.frame_locator("#contentframe")
    expect(widget.get_by_text("Updated just now")).to_be_visible()
    expect(widget.locator(".offers > li")).to_have_count(5)
    assert widget.locator("html").evaluate("page => page.scrollWidth <= page.clientWidth")

    first = widget.locator("[name=problem]").first.get_attribute("value")
    widget.get_by_role("button", name="Too easy").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(widget.get_by_text("You will get easier problems")).to_be_visible()
    expect(widget.get_by_text("Updated just now")).to_be_visible()
    expect(widget.locator(f"[name=problem][value='{first}']")).to_have_count(0)

    with page.context.expect_page() as opened:
        widget.get_by_role("link", name="Open the quiz").click()
    quiz = opened.value
    for slot in sorting.slots[:-1]:
        quiz.get_by_role("group").filter(has_text=slot[0].text).get_by_label(slot[0].choices[0], exact=True).check()
    quiz.get_by_role("button", name="Submit all and finish").click()
    expect(quiz.get_by_text("has finished an attempt")).to_be_visible()
    quiz.close()
    # A headless browser never hides a tab, so it does not announce the return by itself.
    widget.locator("html").dispatch_event("visibilitychange")
    expect(widget.get_by_text("You have solved this before").first).to_be_visible()
