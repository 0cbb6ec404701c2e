import sys
from dataclasses import replace

import pytest
from sqlalchemy import delete

from lti_tool.core.database import db
from lti_tool.core.documents import html as html_module
from lti_tool.core.documents import limited
from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.html import html_text
from lti_tool.core.documents.reader import document_text
from lti_tool.core.spreadsheets import Upload
from lti_tool.features.comments.files import read_survey
from lti_tool.jobs.models import Job
from lti_tool.jobs.queueing import KINDS
from lti_tool.lms.moodle.questions import read_question
from support.installation import run_jobs

TAKES_ALL_MEMORY = "<p>" + "".join(f"<b id={number}>" for number in range(1900)) + "<p>x" * 20_000
TAKES_MINUTES = "<li><dd>" * 200_000


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("2 < 3 &amp; x&nbsp;&gt; 1", "2 < 3 & x > 1"),
        ("<p>photo<b>synthesis</b>\n in plants<br>and algae</p>after", "photosynthesis in plants\nand algae\nafter"),
        ("<ul><li>one<li>two</ul><table><tr><td>a<td>b</table>", "one\ntwo\na\nb"),
        ("<p>seen<script>run()</script><!-- note --></p><div hidden><p hidden>key</p></div>", "seen"),
        ("<pre>a = 1\nb = 2<pre>c</pre></pre>", "a = 1\nb = 2c"),
        ("<p>导<b>数</b></p>", "导数"),
        ("<frameset></frameset>", ""),
        ("<div>" * 5000 + "deep", "deep"),
    ],
    ids=range(9),
)
def test_text_is_what_a_reader_sees(html, text):
    assert html_text(html) == text


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(html_module, "SECONDS", 0.1)
    monkeypatch.setattr(html_module, "SECONDS_PER_MB", 0)


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize("html", [TAKES_ALL_MEMORY, TAKES_MINUTES], ids=["memory", "time"])
def test_a_costly_document_is_refused_and_the_next_is_read(impatient, name, html):
    with pytest.raises(Unreadable) as raised:
        document_text(name, html.encode())
    assert raised.value.cause == Cause.TOO_LARGE
    assert document_text(name, b"<p>word</p>" * 1000).count("word") == 1000


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a process's memory")
def test_memory_is_limited_however_much_time_there_is():
    with pytest.raises(Unreadable):
        limited.within_limits(bytearray, limited.MAX_MEMORY, 60)


def test_a_costly_answer_keeps_its_words_and_a_costly_question_is_left_out(impatient):
    assert html_text(f"I need help &amp; soon{TAKES_MINUTES}") == "I need help & soon"
    assert read_question({"type": "essay", "slot": 1, "html": f"<div class=formulation>{TAKES_ALL_MEMORY}"}) is None


def test_the_answers_of_one_file_share_a_limit(impatient, monkeypatch):
    parsed = []
    monkeypatch.setattr(html_module, "SPARE_SECONDS", 0.15)
    monkeypatch.setattr(limited, "_take_process", lambda take=limited._take_process: parsed.append(1) or take())
    rows = [f"Answer {number}<p>{'<li><dd>' * 20_000}" for number in range(20)]
    monkeypatch.setattr(html_module, "_ORDINARY_SECONDS_PER_MB", 0)
    read = read_survey(Upload("survey.csv", "\n".join(["text", *rows]).encode()), is_html=True)
    assert [each.text for each in read.survey.comments] == [f"Answer {number}" for number in range(20)]
    assert len(parsed) == 2
    assert document_text("a.html", b"<p>word</p>" * 1000).count("word") == 1000


def test_the_questions_of_one_job_share_a_limit_and_an_ordinary_one_is_still_read(
    impatient, launch, course, monkeypatch
):
    def pull(course, progress):
        for stem in [TAKES_MINUTES] * 20 + ["<div class=qtext>Why?</div>" + "<span>Because</span>" * 100]:
            read.append(read_question({"type": "essay", "slot": 1, "html": f"<div class=formulation>{stem}"}))
        parses.append(len(parsed))
        read.append(document_text("a.html", b"<p>word</p>" * 1000))

    course_id, read, parsed, parses = launch(course.teacher).course_id, [], [], []
    db.execute(delete(Job))
    monkeypatch.setattr(html_module, "SPARE_SECONDS", 0.15)
    monkeypatch.setattr(html_module, "_ORDINARY_SECONDS_PER_MB", 0)
    monkeypatch.setattr(limited, "_take_process", lambda take=limited._take_process: parsed.append(1) or take())
    monkeypatch.setitem(KINDS, "practice.pull", replace(KINDS["practice.pull"], work=pull))
    KINDS["practice.pull"].enqueue(course_id)
    run_jobs()
    assert (read[:20], parses) == ([None] * 20, [3])
    assert read[20] is not None and read[21].count("word") == 1000


def test_a_snippet_needs_no_process():
    limited._stop_idle()
    assert html_text("<p>Too <b>fast</b></p>") == "Too fast"
    assert limited._idle == []


def test_pages_share_one_process():
    html_text("<p>word</p>" * 1000)
    before = list(limited._idle)
    html_text("<p>word</p>" * 1000)
    assert limited._idle == before != []
