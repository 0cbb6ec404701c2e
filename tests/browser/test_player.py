"""A round in Chromium, on a phone and by keyboard, through a double click, a lost reply, a reload and Back."""

from playwright.sync_api import expect

from support.browser import axe_faults
from support.questions import answer, question, quiz

ORDER = ["first", "second", "third"]
BANK = quiz(
    *(question("multichoice", f"Is {n} odd?", answer("yes"), answer("no", 0, "Halve it.")) for n in (3, 5)),
    question("ordering", "Sort these.", *(answer(text, at + 1) for at, text in enumerate(ORDER))),
)


def assert_usable(frame):
    assert axe_faults(frame, "player") == []
    assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_round_survives_a_double_click_a_lost_reply_a_reload_and_back(live, page):
    page.set_default_timeout(60_000)
    course = live.add_course(12, parts=[])
    frame = live.enter(page, course, course.teacher)
    frame.goto(f"{frame.url}practice/bank")
    frame.set_input_files("#files", {"name": "bank.xml", "mimeType": "text/xml", "buffer": BANK.encode()})
    frame.get_by_role("button", name="Upload", exact=True).click()
    expect(frame.locator("[name=id]")).to_have_count(1, timeout=60_000)
    expect(frame.locator("[data-progress]")).to_have_count(0, timeout=60_000)
    frame.locator("[name=id]").check()
    frame.get_by_role("button", name="Open for practice").click()
    expect(frame.get_by_role("button", name="Undo")).to_be_visible()

    page.set_viewport_size({"width": 380, "height": 760})
    frame = live.enter(page, course, course.students[0])
    frame.get_by_role("button", name="Practise now").dblclick()
    asked, verdict = frame.locator("#asked"), frame.locator("#verdict")
    for number in (1, 2, 3):
        expect(asked.get_by_role("heading", name=f"Question {number} of 3")).to_be_focused()
        assert_usable(frame)
        if "Sort" in asked.inner_text():
            for text in reversed(ORDER):
                asked.get_by_role("button", name=f"Move up {text}").press("Enter")
                page.keyboard.press("Enter")
            expect(asked.get_by_role("listitem")).to_contain_text(ORDER)
        else:
            page.keyboard.press(str(asked.locator(".option").all_inner_texts().index("yes") + 1))
        if number == 1:
            page.route("**/rounds/*", lambda route: (route.fetch(), route.abort()), times=1)
            asked.get_by_role("button", name="Check").press("Enter")
            expect(frame.get_by_text("could not be reached")).to_be_visible()
        asked.get_by_role("button", name="Check").dblclick()
        expect(verdict).to_be_focused()
        expect(verdict).to_have_text("Right.")
        assert_usable(frame)
        if number == 2:
            frame.goto(frame.url)
            expect(verdict).to_be_focused()
        frame.locator("#next").press("Enter")
    expect(frame.locator("#outcome")).to_have_text("3 of 3 right")
    assert_usable(frame)
    frame.evaluate("history.back()")
    expect(frame.get_by_role("button", name="Practise now")).to_be_visible()
