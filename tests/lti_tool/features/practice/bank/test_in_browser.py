"""The bank's pages in Chromium, by a teacher in New York."""

from datetime import UTC, datetime

from playwright.sync_api import expect
from sqlalchemy import select

from lti_tool.core.database import db
from lti_tool.features.practice.bank.models import Category
from sample_lms.synthetic.question_export import sample_export
from support.browser import page_faults, serving
from support.installation import run_jobs


def test_a_teacher_uploads_opens_everything_from_a_date_and_tries_a_question(no_quizzes, teacher, app, page):
    cookie = teacher.client.get_cookie("courselens", path="/courses/1/")
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "domain": "localhost", "path": cookie.path}])
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "America/New_York"})
    with serving(app) as port:
        page.goto(f"http://localhost:{port}/courses/1/practice/bank")
        page.set_input_files("#files", {"name": "bank.xml", "mimeType": "text/xml", "buffer": sample_export()})
        page.get_by_role("button", name="Upload", exact=True).click()
        expect(page.get_by_text("Reading the questions")).to_be_visible()
        run_jobs()
        expect(page.get_by_text("29 questions read")).to_be_visible()

        # A fresh page, since a press soon after a form's result is taken for a double click.
        page.reload()
        page.get_by_label("All 6").check()
        expect(page.get_by_label("Loops")).to_be_checked()
        page.get_by_label("From (optional)").fill("2099-07-01T09:00")
        page.get_by_role("button", name="Open for practice").click()
        expect(page.get_by_text("6 categories will open")).to_be_visible()
        assert set(db.scalars(select(Category.opens_at))) == {datetime(2099, 7, 1, 13, tzinfo=UTC)}
        faults = page_faults(page, "bank")

        page.get_by_role("link", name="(Searching)").click()
        faults += page_faults(page, "bank-questions")
        page.get_by_role("link", name="Binary search looks for 42").click()
        page.wait_for_function("() => document.querySelector('main img')?.naturalWidth > 0")
        page.get_by_role("radio", name="3", exact=True).check()
        page.get_by_role("button", name="Check").click()
        expect(page.get_by_text("It earns 0% of the mark")).to_be_visible()
        faults += page_faults(page, "bank-question")
    assert faults == []
