"""Every page of a course, for a teacher and a student, with all four features in use."""

from sqlalchemy import select

from benchmarks.tool.growth import open_categories
from benchmarks.tool.tour import touring
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.question_banks.reader import read_bank
from lti_tool.core.settings import settings
from lti_tool.features.grades.models import Publication
from lti_tool.features.practice import jobs as practice_jobs
from lti_tool.features.practice.bank.exported import Export
from lti_tool.features.practice.bank.importing import store_exports
from sample_lms.server import listen
from sample_lms.synthetic.question_export import sample_export
from support.browser import page_faults
from support.live import ROOT
from support.uploads import talks

DOWNLOADS = (".csv", ".xlsx", ".docx", ".svg")
NOT_PAGES = {"connection.state", "home.progress", "grades.feedback_progress", "practice.image", "concepts.find"}
TESTED_ELSEWHERE = {"practice.play"}


def add_what_the_tour_lacks(tour):
    """An open bank, and a released reply to a survey. Returns the pages that no link leads to."""
    course_id = db.scalars(select(Course.id)).one()
    store_exports(course_id, [Export("bank.xml", read_bank(sample_export(), "bank.xml"))])
    open_categories(course_id)
    practice_jobs.pull.enqueue(course_id)
    tour.run_jobs()
    report, reply = f"{tour.home}comments/1/report", {"said-0": "Too fast.", "did-0": "We pause.", "release": ""}
    tour.teacher.post(f"{report}/replies", tour.teacher.open(report), **reply)
    unsent = f"grades/{db.scalar(select(Publication.activity_id))}/history/unsent"
    return [tour.home + path for path in (unsent, "practice/mistakes", "practice/bank/pick", "comments/replies")]


def faults_of_previews(page, tour):
    """The pages on which an upload is confirmed."""
    uploads = {
        "grades/": ("file", talks(tour.school.courses[0].students[:4]).encode()),
        "practice/quizzes": ("log", (ROOT / "examples/attempts.csv").read_bytes()),
        "comments/": ("file", (ROOT / "examples/survey.csv").read_bytes()),
    }
    for path, (field, content) in uploads.items():
        page.goto(tour.home + path)
        chooser = page.locator(f"[type=file][name={field}]")
        chooser.set_input_files({"name": "upload.csv", "mimeType": "text/csv", "buffer": content})
        chooser.evaluate("input => input.form.requestSubmit()")
        page.get_by_role("heading", name="Check how upload.csv was read").wait_for()
        yield from page_faults(page, f"teacher-{path.partition('/')[0]}-upload")


def test_no_page_has_an_accessibility_fault_or_overflows_a_phone(installation, page, monkeypatch):
    listener, faults, seen = listen(), [], set()
    monkeypatch.setenv("COURSELENS_URL", f"http://localhost:{listener.getsockname()[1]}")
    settings.cache_clear()
    with touring(16, listener) as tour:
        tour.extra_pages.extend(add_what_the_tour_lacks(tour))
        for who, browser in {"student": tour.student, "teacher": tour.teacher}.items():
            page.context.add_cookies([{"name": "courselens", "value": browser.cookies["courselens"], "url": tour.home}])
            for name, url in (tour.pages(browser) | {"missing": f"{tour.home}grades/999"}).items():
                seen.add(name)
                if not url.partition("?")[0].endswith(DOWNLOADS):
                    page.goto(url)
                    faults += page_faults(page, f"{who}-{name}")
        faults += faults_of_previews(page, tour)
    rules = (rule for rule in tour.app.url_map.iter_rules() if "GET" in rule.methods and "course_id" in rule.arguments)
    assert ({rule.endpoint for rule in rules} - seen - NOT_PAGES - TESTED_ELSEWHERE, faults) == (set(), [])
