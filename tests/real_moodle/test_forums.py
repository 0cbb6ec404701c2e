"""A student's call for help in a real forum, until the teacher replies."""

import re

from playwright.sync_api import expect

ASKED = "I can't open the exam, and it closes in one hour. Could someone please help?"


def write(page, text):
    page.fill("#id_subject", "Exam")
    page.evaluate("text => { window.tinymce?.remove(); document.querySelector('#id_message').value = text }", text)
    page.click("#id_submitbutton")
    page.wait_for_url(lambda url: "post.php" not in url)


def test_a_post_is_listed_until_the_teacher_replies(teacher, student, course_id, link):
    page = teacher.go("/course/modedit.php", add="forum", course=course_id, section=0)
    page.fill("#id_name", title := f"Forum {link}")
    page.click("#id_submitbutton")
    page.wait_for_url("**/mod/forum/view.php*")
    forum = page.locator("input[name=forum]").first.input_value()
    write(student.go("/mod/forum/post.php", forum=forum), ASKED)

    def refreshed():
        tool = teacher.launch(link)
        tool.get_by_role("navigation", name="Features").get_by_role("link", name="Comments").click()
        tool.get_by_role("link", name="Forums", exact=True).click()
        tool.get_by_role("link", name="Forums", exact=True).and_(tool.locator("[aria-current]")).wait_for()
        tool.get_by_role("button", name=re.compile("Refresh|Find the forums")).click()
        return tool

    tool = refreshed()
    tool.get_by_label(title).check()
    tool.get_by_role("button", name="Save").click()
    expect(tool.get_by_text(ASKED)).to_be_visible(timeout=120_000)
    teacher.photograph("forums")
    address = tool.get_by_role("link", name="Reply in Moodle").get_attribute("href")
    page.goto(address)
    expect(page.get_by_text(ASKED)).to_be_visible()
    write(teacher.go("/mod/forum/post.php", reply=address.rpartition("#p")[2]), "It is open now.")
    expect(refreshed().get_by_text("No post seems to be waiting for staff.")).to_be_visible(timeout=120_000)
