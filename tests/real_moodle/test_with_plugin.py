"""What only a site with the plugin can do."""

import os
import re

import pytest
import requests
from playwright.sync_api import expect

from lti_tool.lms.moodle.needs import PLUGIN_FUNCTIONS
from support.real_moodle import (
    enter,
    gradebook,
    name_of,
    open_activity,
    open_workshop,
    own_grade,
    press,
    run_php,
    settle,
    undo,
)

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


def test_categories_are_read_and_all_that_an_exam_can_ask_is_held_back(teacher, link, course_id):
    run_php("exam.php", course_id)
    enter(tool := teacher.launch(link), "Practice")
    press(tool, re.compile("^Bank"), "link")
    press(tool, "Choose banks", "link")
    tool.locator("#all").check()
    for other in tool.locator("label:has([name=source])").filter(has_not_text=re.compile("› (Week 1|Pool)")).all():
        other.uncheck()
    teacher.photograph("pick")
    press(tool, "Read their questions")
    expect(tool.get_by_role("checkbox", name=re.compile("^Week 1"))).to_have_count(2)
    tool.locator("#all").check()
    press(tool, "Open for practice")
    teacher.photograph("categories")

    def listed(which):
        press(tool, which, "link")
        return sorted(tool.locator("tbody input").evaluate_all("all => all.map(box => box.ariaLabel)"))

    assert listed("Offered") == ["Free", "Spare"]
    held = listed("Held back")
    teacher.photograph("held-back")
    assert len(held) == 5
    assert all(name.startswith("Asked") for name in held)


@pytest.mark.parametrize("role", ["TEACHER", "STUDENT"])
def test_a_persons_own_token_can_call_none_of_its_functions(tool_type, course_id, role):
    token = run_php("token.php", os.environ[f"REAL_MOODLE_{role}"].partition(":")[0])

    def call(function, arguments):
        fields = {"wstoken": token, "wsfunction": function, "moodlewsrestformat": "json", **arguments}
        return requests.post(f"{os.environ['REAL_MOODLE_URL']}/webservice/rest/server.php", fields, timeout=120).json()

    found = call("mod_workshop_get_workshops_by_courses", {"courseids[0]": course_id})["workshops"]
    course, workshop = {"courseid": course_id}, {"workshopid": found[0]["id"]}
    me = {"userid": call("core_webservice_get_site_info", {})["userid"]}
    calls = {
        "get_activity_rights": {**course, **me, "modnames[0]": "quiz", "capabilities[0]": "mod/quiz:view"},
        "close_workshop": {**workshop, **me},
        "correct_workshop_grade": {**workshop, "submissionid": 1, "gradeover": 1},
        "get_grade_setup": course,
        "get_question_sources": course,
        "export_questions": {**course, "questionids[0]": 1},
    }
    for function in PLUGIN_FUNCTIONS:
        assert call(function, calls[function.removeprefix("local_courselens_")])["errorcode"] == "nopermissions"
