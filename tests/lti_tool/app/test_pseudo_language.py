"""Every page that links lead to, in a pseudo-language that also writes a decimal comma."""

import html
import re

import lxml.html
import pytest
from sqlalchemy import update

from benchmarks.tool.tour import touring
from lti_tool.core import languages
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.settings import settings
from sample_lms.server import listen
from support.pseudo_language import PseudoTranslations, phrases_left

NAMES = "CourseLens Moodle XLSX CSV DOCX SVG UTC HyperCPRL LGCNR GAT-SIROAN BERT-GCN TextCNN-FDC links.csv"
"""The same in every language."""
MACHINE_NUMBERS = "//input[@type='number']/@value | //progress/@value | //meter/@value | //@x | //@y | //@width | //@cx"


@pytest.fixture
def pseudo_language():
    """It takes the place of Chinese, in whose dates there are no ASCII letters."""
    languages.language_for.cache_clear()
    language = languages.language_for("zh")
    language.translations, language.separators = PseudoTranslations(), {ord(","): ".", ord("."): ","}
    yield "zh"
    languages.language_for.cache_clear()


def test_no_page_has_text_that_was_left_out(installation, pseudo_language, monkeypatch):
    listener, left, unreadable = listen(), {}, {}
    monkeypatch.setenv("COURSELENS_URL", f"http://localhost:{listener.getsockname()[1]}")
    settings.cache_clear()
    with touring(16, listener) as tour:
        db.execute(update(Person).values(language=pseudo_language))
        db.commit()
        names = " ".join(user.name for user in tour.school.users.values())
        data = html.unescape(re.sub(r"<[^<>]*>|\\n", " ", f"{tour.school!r} {names} {NAMES}"))
        data = " ".join(data.lower().split())
        for browser in (tour.teacher, tour.student):
            for name, url in tour.pages(browser).items():
                if (page := browser.open(url)).startswith("<!doctype html>"):
                    left[name] = sorted(phrase for phrase in phrases_left(page) if phrase not in data)
                    unreadable[name] = [
                        each for each in lxml.html.fromstring(page).xpath(MACHINE_NUMBERS) if "," in each
                    ]
    assert len(left) > 30
    assert {name: values for name, values in unreadable.items() if values} == {}
    assert {name: phrases for name, phrases in left.items() if phrases} == {}
