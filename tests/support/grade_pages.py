"""A teacher's steps through the grades pages in a browser."""

import re

from playwright.sync_api import expect


def open_activity(live, page, course, activity):
    page.set_default_timeout(45_000)
    frame = live.enter(page, course, course.teacher)
    go_to_activity(frame, activity)
    expect(frame.locator(".grades").get_by_text("peer reviews average").first).to_be_visible()
    return frame


def go_to_activity(frame, activity):
    tab = frame.get_by_role("navigation").get_by_role("link", name="Peer grades")
    tab.click()
    # The home page names the activity too, in links that lead elsewhere.
    expect(tab).to_have_attribute("aria-current", "page")
    frame.get_by_role("link", name=activity.title).click()


def confirm(frame, verb, outcome):
    frame.get_by_role("button", name=re.compile(rf"{verb} \d+ grades")).click()
    expect(frame.get_by_text(re.compile(rf"\d+ grades {outcome}, and read back"))).to_be_visible()


def publish_undo_publish(frame, activity, held):
    """`held` reads what the LMS holds."""
    before = held()
    confirm(frame, "Publish", "sent")
    published = held()
    assert len(published) > len(before) + 8

    frame.get_by_role("link", name=activity.title).click()
    frame.get_by_role("link", name="Undo").click()
    confirm(frame, "Undo", "undone")
    assert held() == before

    frame.get_by_role("link", name=activity.title).click()
    frame.get_by_role("button", name="Preview and publish").click()
    confirm(frame, "Publish", "sent")
    assert held() == published
