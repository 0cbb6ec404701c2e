"""The main job in Chromium, inside the LMS's frame, with third-party cookies blocked."""

import pytest
from playwright.sync_api import expect

from lti_tool.core.wording import number
from sample_lms.synthetic.peer_work import PENALISED
from support.grade_pages import open_activity, publish_undo_publish
from support.grading import our_column
from support.live import running_live
from support.sample_lms import peer_assignment

GRADEBOOK = "/grade/report/grader/index.php"
expect.set_options(timeout=45_000)


def check_gradebook_and_student(live, page, course, column, points):
    student = course.students[0]
    live.open(page, course, GRADEBOOK)
    assert column.points(student.id) == pytest.approx(points)
    expect(page.locator(f'#user-{student.id} [data-column="{column.id}"]')).to_contain_text(number(points, 2))

    frame = live.enter(page, course, student)
    frame.get_by_role("link", name="My grades").click()
    expect(frame.get_by_text(f"{number(points, 2)} out of 80")).to_be_visible()
    return frame


def test_into_the_activity_on_the_embedded_set_up(live, page):
    course = live.add_course()
    essay = peer_assignment(course, "accumulative")
    frame = open_activity(live, page, course, essay)

    field = frame.locator(".grades").get_by_label(f"Your grade for {course.students[1].name}")
    field.fill("61.5")
    field.press("Enter")
    expect(frame.get_by_role("row", name=course.students[1].name)).to_contain_text("Marked by a teacher")

    frame.get_by_role("button", name="Preview and publish").click()
    publish_undo_publish(frame, essay, lambda: {s.author_id: s.override for s in essay.submissions if s.override})
    live.open(page, course)
    page.get_by_label(f"Phase of {essay.title}").get_by_text("Closed").click()
    page.wait_for_load_state()

    column = course.columns_of(essay)[0]
    points = essay.submission_of(course.students[0].id).override * 0.8
    frame = check_gradebook_and_student(live, page, course, column, points)
    assert (column.points(course.students[1].id), column.points(course.students[PENALISED].id)) == (61.5, 32)
    expect(frame.get_by_text("Weighted average")).to_be_visible()


def test_into_a_column_on_postgresql_and_redis(tmp_path, postgres, redis, page):
    with running_live(
        tmp_path, COURSELENS_DATABASE_URL=postgres.new_database(), COURSELENS_BROKER_URL=redis.url
    ) as live:
        course = live.add_course()
        essay = peer_assignment(course, "accumulative")
        frame = open_activity(live, page, course, essay)
        frame.get_by_role("button", name="Preview and publish").click()
        frame.get_by_role("link", name="Into a gradebook column").click()
        frame.get_by_role("button", name="Make the column").click()
        expect(frame.get_by_text("Nothing can be sent yet")).to_be_visible()

        gradebook = page.context.new_page()
        live.open(gradebook, course, GRADEBOOK)
        with gradebook.expect_navigation():
            gradebook.get_by_label(f"Set weight to 0: {course.columns_of(essay)[0].label}").click()
        gradebook.close()
        page.bring_to_front()
        frame.get_by_role("button", name="Check again").click()

        column = our_column(course)
        publish_undo_publish(
            frame, essay, lambda: {key: mark.points for key, mark in column.marks.items() if mark.points}
        )
        check_gradebook_and_student(live, page, course, column, column.points(course.students[0].id))
        assert column.points(course.students[PENALISED].id) == 32
