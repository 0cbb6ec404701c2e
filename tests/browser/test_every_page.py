"""Every page that a teacher's or a student's links lead to, with all four features in use."""

from benchmarks.tool.tour import touring
from lti_tool.core.settings import settings
from sample_lms.server import listen
from support.browser import page_faults

DOWNLOADS = (".csv", ".xlsx", ".docx", ".svg")


def test_no_page_has_an_accessibility_fault_or_overflows_a_phone(installation, page, monkeypatch):
    listener, faults, seen = listen(), [], set()
    monkeypatch.setenv("COURSELENS_URL", f"http://localhost:{listener.getsockname()[1]}")
    settings.cache_clear()
    with touring(16, listener) as tour:
        for who, browser in {"teacher": tour.teacher, "student": tour.student}.items():
            page.context.add_cookies([{"name": "courselens", "value": browser.cookies["courselens"], "url": tour.home}])
            pages = tour.pages(browser) | {"missing": f"{tour.home}grades/999"}
            for name, url in pages.items():
                if url.partition("?")[0].endswith(DOWNLOADS):
                    continue
                seen.add(name)
                page.goto(url)
                faults += page_faults(page, f"{who}-{name}")
    assert {"grades.preview", "grades.mine", "practice.mine", "comments.index", "concepts.index"} <= seen
    assert {"concepts.link", "concepts.review", "concepts.preview_import", "practice.my_concept"} <= seen
    assert faults == []
