"""What holds for the forms of every page: no click, refresh or second tab loses a person's work."""

import re

from playwright.sync_api import expect

from sample_lms.synthetic.material import add_material
from support.browser import page_faults, photograph
from support.grade_pages import open_activity
from support.sample_lms import peer_assignment

PATIENCE_MS = 120_000


def go(frame, *tabs):
    for tab in tabs:
        frame.get_by_role("navigation").get_by_role("link", name=tab, exact=True).click()


def settle(frame):
    frame.wait_for_load_state()
    expect(frame.locator("[data-progress], form[aria-busy]")).to_have_count(0, timeout=PATIENCE_MS)


def test_typing_and_focus_outlive_other_forms_jobs_links_and_a_second_launch(live, page):
    course = live.add_course(12)
    frame = open_activity(live, page, course, peer_assignment(course, "accumulative"))
    settle(frame)
    forms = [frame.locator(".grades form.mark").nth(n) for n in range(3)]
    fields = [form.locator("[name=points]") for form in forms]
    for field, points in zip(fields, ("51", "52", "53"), strict=True):
        field.fill(points)
    forms[1].get_by_role("button").click()
    expect(fields[1]).to_have_attribute("value", "52")
    settle(frame)
    assert [field.input_value() for field in fields] == ["51", "52", "53"]
    expect(forms[1].get_by_role("button")).to_be_focused()

    second = page.context.new_page()
    live.enter(second, course, course.students[0]).wait_for_load_state()
    page.bring_to_front()
    fields[0].press("Enter")
    expect(fields[0]).to_have_attribute("value", "51")
    expect(fields[0]).to_be_focused()

    go(frame, "Practice")
    expect(frame.locator(".toast.unsaved")).to_contain_text("is not saved")
    go(frame, "Quizzes")
    frame.get_by_label("Name").first.fill("Contest")
    frame.locator("#match-by").select_option("id")
    frame.locator("#suggest").uncheck()
    frame.locator("#log").set_input_files({"name": "log.csv", "mimeType": "text/csv", "buffer": b"student"})
    frame.locator("#save-quizzes").click()
    expect(frame.locator(".toast")).to_contain_text("Saved")
    settle(frame)
    assert [frame.input_value(name) for name in ("#title", "#match-by")] == ["Contest", "id"]
    assert (frame.input_value("#log").endswith("log.csv"), frame.is_checked("#suggest")) == (True, False)
    frame.evaluate("history.go(-2)")
    expect(fields[2]).to_have_value("53")

    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.accept()


def test_a_repeated_press_acts_once_and_the_keyboard_undoes_it(live, page):
    page.set_default_timeout(PATIENCE_MS)
    course = live.add_course(12, parts=[add_material])
    frame = live.enter(page, course, course.teacher)
    go(frame, "Concept map")
    question, yes, notice = frame.locator("#question"), frame.locator("#answer-yes"), frame.locator(".toast")
    first = question.inner_text()
    settle(frame)
    page.set_default_timeout(30_000)
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))

    def once_and_undone(press, again):
        sent.clear()
        press()
        frame.wait_for_function("first => document.getElementById('question').innerText !== first", arg=first)
        again()
        settle(frame)
        assert len(sent) == 1
        expect(notice).to_contain_text(re.search("“.+?”", first)[0])
        photograph(page, "forms-undo")
        page.keyboard.press("Control+z")
        expect(question).to_have_text(first)
        expect(yes).to_be_focused()
        settle(frame)

    def click(count):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)

    def slow_second_click():
        page.wait_for_timeout(700)
        click(2)

    once_and_undone(yes.click, lambda: click(1))
    once_and_undone(yes.click, slow_second_click)
    page.keyboard.press("Shift")
    once_and_undone(lambda: yes.press("Enter"), lambda: page.keyboard.press("Enter"))

    go(frame, "List")
    settle(frame)
    buttons = frame.locator(".concept-list").get_by_role("button")
    removed, following = buttons.nth(4).text_content(), buttons.nth(5).text_content()
    buttons.nth(4).press("Enter")
    expect(frame.locator(":focus")).to_have_text(following)
    notice.get_by_role("button", name="Undo").click()
    expect(frame.locator(":focus")).to_have_text(removed)

    page.goto(live.lms.launch_address(course, course.teacher, None))
    go(page, "Concept map", "List")
    settle(page)
    page.locator(".concept-list").get_by_role("button").first.click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert page_faults(page, "forms-notice") == []
