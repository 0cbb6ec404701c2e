"""Every page that a teacher's or a student's links lead to, with all four features in use."""

import os

from axe_playwright_python.sync_playwright import Axe

from benchmarks.tool.tour import touring
from lti_tool.demo.server import listen
from lti_tool.settings import settings

DOWNLOADS = (".csv", ".xlsx", ".svg")


def test_no_page_has_a_serious_accessibility_fault_or_overflows_a_phone(installation, page, monkeypatch):
    listener, axe, faults, seen = listen(), Axe(), [], set()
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
                page.set_viewport_size({"width": 1200, "height": 800})
                page.goto(url)
                violations = axe.run(page).response["violations"]
                serious = [each for each in violations if each["impact"] in ("serious", "critical")]
                faults += [(name, each["id"], each["nodes"][0]["html"][:120]) for each in serious]
                if folder := os.environ.get("SCREENSHOTS"):
                    page.screenshot(path=f"{folder}/{who}-{name}.png", full_page=True)
                page.set_viewport_size({"width": 360, "height": 740})
                if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                    faults.append((name, "wider than a phone"))
    assert {"grades.preview", "grades.mine", "practice.mine", "comments.index", "concepts.index"} <= seen
    assert faults == []
