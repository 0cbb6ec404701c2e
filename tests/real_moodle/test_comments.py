"""A survey that is made, answered and cleared in Moodle's own pages."""

import re

from playwright.sync_api import expect

PATIENCE = {"timeout": 180_000}
ANSWER = 'The lectures are far too fast & I am lost: is "x < y" true? 太快了'


def test_an_anonymous_answer_waits_for_the_survey_to_close_and_goes_when_it_is_deleted(
    teacher, student, course_id, link
):
    page = teacher.go("/course/modedit.php", add="feedback", course=course_id, section=0)
    page.fill("#id_name", title := f"Survey {link}")
    page.click("#id_submitbutton")
    page.wait_for_url("**/mod/feedback/view.php*")
    survey = re.search(r"id=(\d+)", page.url)[1]
    teacher.act("/mod/feedback/edit_item.php", cmid=survey, typ="textarea")
    page.fill("#id_name", "What should change?")
    page.click("#id_save_item")
    page.wait_for_url("**/mod/feedback/edit.php*")
    form = student.go("/mod/feedback/complete.php", id=survey)
    form.get_by_role("textbox", name="What should change?").fill(ANSWER)
    form.click("#id_savevalues")
    form.get_by_role("button", name="Continue").wait_for()

    def refreshed():
        tool = teacher.launch(link)
        tool.get_by_role("navigation", name="Features").get_by_role("link", name="Comments").click()
        tool.get_by_role("heading", name="Comments", level=1).wait_for()
        with page.expect_response("**/comments/pull"):
            tool.get_by_role("button", name="Refresh").click()
        tool.get_by_role("link", name=title).click(**PATIENCE)
        return tool

    expect(refreshed().get_by_text("responses come in at least 5 at a time")).to_be_visible(**PATIENCE)

    teacher.go("/course/modedit.php", update=survey)
    page.get_by_role("button", name="Expand all").click()
    page.check("#id_timeclose_enabled")
    page.select_option("#id_timeclose_year", "2020")
    page.click("#id_submitbutton")
    page.wait_for_url("**/mod/feedback/view.php*")
    expect(refreshed().get_by_role("region", name="Read these first").get_by_text(ANSWER)).to_be_visible(**PATIENCE)
    teacher.photograph("comments")

    teacher.go("/mod/feedback/show_entries.php", id=survey)
    page.goto(page.locator("#showentryanontable a[href*='delete=']").get_attribute("href"))
    expect(refreshed().get_by_text("No answers to show yet")).to_be_visible(**PATIENCE)
