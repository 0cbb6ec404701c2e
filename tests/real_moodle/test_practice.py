"""From marking a quiz for practice to the student's link into it."""

import os

import pytest
from playwright.sync_api import expect

PATIENCE_MS = 120_000


@pytest.fixture
def quiz():
    return os.environ.get("REAL_MOODLE_QUIZ") or pytest.skip("REAL_MOODLE_QUIZ names no quiz")


def test_a_student_is_led_into_a_practice_quiz(quiz, teacher, student, link):
    tool = teacher.launch(link)
    tool.get_by_role("navigation").get_by_role("link", name="Practice").click()
    tool.get_by_role("link", name="Choose the quizzes").click()
    tool.get_by_role("checkbox", name=quiz, exact=True).check()
    tool.get_by_role("button", name="Save").click()
    expect(tool.get_by_text("Saved.")).to_be_visible(timeout=PATIENCE_MS)
    teacher.photograph("practice-quizzes")

    widget = student.launch(link)
    widget.get_by_role("navigation").get_by_role("link", name="Practice").click()
    widget.get_by_role("button", name="Update", exact=True).click()
    expect(widget.get_by_text("Updated just now")).to_be_visible(timeout=PATIENCE_MS)
    expect(widget.locator(".strengths > li").first).to_be_visible()
    student.photograph("practice-widget")
    with student.page.context.expect_page() as opened:
        widget.get_by_role("link", name="Open the quiz").click()
    expect(opened.value.locator("#page-header h1")).to_have_text(quiz, timeout=PATIENCE_MS)
    expect(opened.value.locator(".quizstartbuttondiv button")).to_be_visible()
