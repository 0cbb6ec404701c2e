"""What only a site with the plugin can do."""

import os
import re

import pytest
from playwright.sync_api import expect

from support.real_moodle import enter, gradebook, name_of, open_activity, open_workshop, own_grade, press, settle, undo

pytestmark = pytest.mark.skipif(not os.environ.get("REAL_MOODLE_PLUGIN"), reason="the site has no plugin")
TUTOR_ROLE = 4


def test_a_tutor_who_is_barred_from_one_feedback_cannot_read_it(teacher, sign_in, link):
    tutor = sign_in("TUTOR")
    tool = tutor.launch(link)
    enter(tool, "Comments")
    surveys = tool.locator("main section h2 a")
    barred, other = surveys.all_inner_texts()[:2]
    address = surveys.first.evaluate("link => link.href")
    tutor.photograph("tutor")

    page = sign_in("ADMIN").go("/mod/feedback/index.php", id=os.environ["REAL_MOODLE_COURSE"])
    page.goto(page.locator("#region-main").get_by_role("link", name=barred).first.get_attribute("href"))
    page.wait_for_function("M.util.pending_js.length === 0")
    override = {"contextid": page.evaluate("M.cfg.contextid"), "roleid": TUTOR_ROLE, "prevent": 1, "confirm": 1}
    fields = {**override, "capability": "mod/feedback:viewreports", "sesskey": page.evaluate("M.cfg.sesskey")}
    assert page.request.post(f"{os.environ['REAL_MOODLE_URL']}/admin/roles/permissions.php", form=fields).ok

    tool = tutor.launch(link)
    expect(tool.locator("main")).not_to_contain_text(barred)
    enter(tool, "Comments")
    expect(tool.locator("main")).to_contain_text(other)
    expect(tool.locator("main")).not_to_contain_text(barred)
    tutor.photograph("tutor-barred")
    tool.locator("main").evaluate("(main, address) => location.assign(address)", address)
    expect(tool.get_by_role("heading", name="There is no such page")).to_be_visible()
    enter(tool := teacher.launch(link), "Comments")
    expect(tool.locator("main")).to_contain_text(barred)


def test_automatic_passback_closes_the_workshop_and_one_grade_is_corrected(teacher, student, link, course_id):
    workshop = os.environ["REAL_MOODLE_WORKSHOP_TO_CLOSE"]
    title, name = open_workshop(teacher, workshop), name_of(student)
    tool = open_activity(teacher, link, title)
    tool.get_by_text("Automatic passback is off").click()
    tool.locator("#switch").select_option("on")
    tool.locator("#closes-itself").check()
    teacher.photograph("ask-to-close")
    press(tool, tool.locator("#save-automatic").inner_text())
    if not tool.get_by_text("Automatic passback closed it").count():
        assert own_grade(student, course_id, f"{title} (submission)") is None
        press(tool, "Preview and publish")
        press(tool, re.compile(r"^Publish \d+ grade"))
        press(tool, title, "link")
    expect(tool.get_by_text("Automatic passback closed it")).to_be_visible()
    teacher.photograph("closed-by-itself")
    assert own_grade(student, course_id, f"{title} (assessment)") > 0

    before, tool = gradebook(teacher, course_id), open_activity(teacher, link, title)
    tool.get_by_role("searchbox").fill(name)
    tool.get_by_role("searchbox").press("Enter")
    settle(tool)
    press(tool, name, "link")
    tool.locator("#points").fill("12.25")
    press(tool, re.compile("^Save$"))
    press(tool, title, "link")
    teacher.photograph("corrected")
    after = gradebook(teacher, course_id)
    assert [after[cell] for cell in before if after[cell] != before[cell]] == ["12.25"]
    undo(open_activity(teacher, link, title), title)
    assert gradebook(teacher, course_id) == before
