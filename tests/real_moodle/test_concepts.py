"""From the course's material to a passage's link back into it, for the teacher and for a student."""

import os

import pytest
from playwright.sync_api import expect

PATIENCE_MS = 180_000


@pytest.fixture
def concept():
    return os.environ.get("REAL_MOODLE_CONCEPT") or pytest.skip("REAL_MOODLE_CONCEPT names no concept")


def test_a_concept_leads_back_to_the_material_that_teaches_it(concept, teacher, link):
    tool = teacher.launch(link)
    tool.get_by_role("navigation").get_by_role("link", name="Concept map").click()
    tool.get_by_role("button", name="Yes").click(timeout=PATIENCE_MS)
    expect(tool.locator(".edge.own")).to_have_count(1, timeout=PATIENCE_MS)
    teacher.photograph("concept-map")

    tool.get_by_label("Find a concept").fill(concept)
    tool.get_by_role("button", name="Open").click()
    expect(tool.locator(".concept-name")).to_have_text(concept, timeout=PATIENCE_MS)
    with teacher.page.context.expect_page() as opened:
        tool.locator(".passage a").first.click()
    expect(opened.value.locator("#region-main")).to_contain_text(concept, ignore_case=True, timeout=PATIENCE_MS)


def test_a_student_opens_the_released_map_and_a_concepts_page(concept, teacher, student, link):
    tool = teacher.launch(link)
    tool.get_by_role("navigation").get_by_role("link", name="Concept map").click()
    # By keyboard, because a scripted click below the frame's edge misses while the page is still scrolling.
    tool.get_by_role("button", name="Release to students").press("Enter", timeout=PATIENCE_MS)
    expect(tool.get_by_role("heading", name="Students see this map")).to_be_visible()

    tool = student.launch(link)
    tool.get_by_role("navigation").get_by_role("link", name="Practice").click()
    tool.get_by_role("navigation").get_by_role("link", name="Concept map").click()
    box = tool.locator(f".node[data-name='{concept}']")
    expect(box).to_be_visible(timeout=PATIENCE_MS)
    student.photograph("student-map")
    box.get_by_role("link").press("Enter")
    with student.page.context.expect_page() as opened:
        tool.get_by_role("link", name="Read “").click()
    expect(opened.value.locator("#region-main")).to_contain_text(concept, ignore_case=True, timeout=PATIENCE_MS)
