"""A teacher's and a student's steps in a real Moodle, and in the tool inside it."""

import os
import re
import shlex
import subprocess

import pytest
from playwright.sync_api import expect

from support.live import ROOT

EVALUATION, CLOSED = 40, 50
JOBS_MS = 360_000
"""One press can start several jobs in a row: sending, closing, and reading back."""


def run_php(script, *arguments):
    """One of the scripts in tests/real_moodle, inside the site. Returns what it printed."""
    config = os.environ.get("REAL_MOODLE_CONFIG") or pytest.skip("REAL_MOODLE_CONFIG names no config.php")
    php = shlex.split(os.environ.get("REAL_MOODLE_PHP", "php"))
    done = subprocess.run(
        [*php, ROOT / "tests/real_moodle" / script, config, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, (done.stdout + done.stderr)[-2000:]
    return done.stdout


def settle(tool):
    """Wait until no job is under way but the slow one, which nothing waits for."""
    tool.locator("main h1:not([data-left])").wait_for()
    tool.locator("[data-job]", has_not_text="Comparing the methods").first.wait_for(state="detached", timeout=JOBS_MS)
    expect(tool.locator(".note.bad")).to_have_count(0)


def press(tool, name, role="button"):
    """Each of these leads to a new page, or to new content for this one."""
    tool.locator("main h1").evaluate("heading => heading.dataset.left = true")
    tool.get_by_role(role, name=name).first.click()
    settle(tool)


def enter(tool, feature):
    tool.get_by_label("Features").get_by_role("link", name=feature).click()
    tool.get_by_role("heading", name=feature, level=1).wait_for()
    settle(tool)


def open_activity(teacher, link, title):
    tool = teacher.launch(link)
    enter(tool, "Peer grades")
    press(tool, "Refresh")
    press(tool, title, "link")
    return tool


def send(tool, verb):
    press(tool, re.compile(rf"^{verb} \d+ grade"))
    expect(tool.locator(".note.good")).to_contain_text("and read back from Moodle")


def publish(tool, route, name):
    """Returns the points that this student was sent."""
    press(tool, "Preview and publish")
    press(tool, route, "link")
    send(tool, "Publish")
    row = tool.get_by_role("row", name=name)
    expect(row).to_contain_text("Confirmed")
    return float(row.locator("[data-label='Sent']").inner_text())


def undo(tool, title):
    """From the activity's page, and back to it."""
    press(tool, "Undo…", "link")
    send(tool, "Undo")
    press(tool, title, "link")


def open_workshop(teacher, workshop):
    page = teacher.go("/mod/workshop/view.php", id=workshop)
    return page.locator("#page-header h1").inner_text()


def switch_phase(teacher, workshop, phase):
    teacher.act("/mod/workshop/switchphase.php", cmid=workshop, phase=phase, confirm=1)


def overrides(teacher, workshop):
    """The overridden grades in the Workshop's own report, by row."""
    page = teacher.act("/mod/workshop/view.php", id=workshop, perpage=1000)
    rows = page.locator(".grading-report tr:has(.submissiongrade ins)").all()
    return {row.locator(".participant").inner_text(): row.locator(".submissiongrade ins").inner_text() for row in rows}


def own_grade(student, course_id, item):
    """The points in the student's gradebook, or None."""
    page = student.go("/grade/report/user/index.php", id=course_id)
    row = page.locator("tr", has=page.locator(".rowtitle", has_text=item))
    points = re.search(r"\d+\.\d+", row.locator(".column-grade").inner_text())
    return points and float(points[0])


def shown_grade(student, link, title):
    tool = student.launch(link)
    enter(tool, "My grades")
    card = tool.locator(".mine").filter(has_text=title)
    expect(card).to_be_visible()
    return float(card.locator(".score strong").inner_text()) if card.locator(".score").count() else None


def gradebook(teacher, course_id):
    """Every grade in the grader report but the totals, by its cell."""
    page = teacher.go("/grade/report/grader/index.php", id=course_id, perpage=100)
    cells = page.locator("#user-grades td.grade:not(.course, .cat)")
    return dict(cells.evaluate_all("all => all.map(td => [td.id, td.querySelector('.gradevalue')?.textContent])"))


def name_of(student):
    return student.go("/user/profile.php").locator("#page-header h1").inner_text()
