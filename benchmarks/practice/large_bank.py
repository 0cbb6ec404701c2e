"""The running tool with a class that has begun a bank of 5,000 questions, and a student who plays it over HTTP."""

import html
import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from datetime import timedelta
from random import Random
from urllib.parse import urljoin

from sqlalchemy import insert, select

from benchmarks.tool.browser import Browser
from benchmarks.tool.growth import open_categories
from benchmarks.tool.load import wait_for_jobs
from engines.practice.spacing import review
from lti_tool.app.processes import courselens, running_tool, started, wait_until_up
from lti_tool.core.courses import people_of
from lti_tool.core.database import db, now
from lti_tool.core.platforms import Platform
from lti_tool.core.question_banks.reader import read_bank
from lti_tool.features.practice import jobs
from lti_tool.features.practice.bank.exported import Export
from lti_tool.features.practice.bank.importing import store_exports
from lti_tool.features.practice.bank.models import Answer, HostedQuestion
from lti_tool.features.practice.player.models import Card
from lti_tool.features.practice.player.playing import Unmarked
from lti_tool.features.practice.player.wording import UNMARKED
from sample_lms.demo_practice import course_with_quizzes
from sample_lms.moodle.running import running_moodle
from sample_lms.school import records
from sample_lms.server import HOST, free_port
from sample_lms.synthetic.course import sample_school
from sample_lms.tool_setup import connect_moodle

CATEGORIES, PER_CATEGORY, EARLIER_ANSWERS, SHARE_RIGHT = 50, 100, 40, 0.7
_FORM = re.compile(r'action="([^"]+)"[^>]* id="answer">.*?name="question" value="(\d+)"(.*?)</form>', re.DOTALL)
_OPTION = re.compile(r'value="(\d+)"[^>]*><span>(\w+)')


@contextmanager
def practising_class(students: int, database_url: str = "", broker_url: str = "") -> Iterator[list[str]]:
    """Yields each student's launch. Without addresses, the tool runs on SQLite and its embedded broker."""
    port, school = free_port(), sample_school(students, [])
    with ExitStack() as stack:
        chosen = {"url": f"http://localhost:{port}", "data_dir": stack.enter_context(tempfile.TemporaryDirectory())}
        chosen |= {"secret_key": secrets.token_hex(32), "log_level": "warning", "requests_per_minute": "100000"}
        chosen |= {"database_url": database_url, "broker_url": broker_url}
        for name in [name for name in os.environ if name.startswith("COURSELENS_")]:
            del os.environ[name]
        os.environ.update({f"COURSELENS_{name.upper()}": value for name, value in chosen.items() if value})
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        moodle, tool = stack.enter_context(running_moodle(school)), stack.enter_context(running_tool(HOST, port, 2))
        if broker_url:
            workers = [courselens("worker", "--queue", queue) for queue in ("lms", "engines")]
            stack.enter_context(started([*workers, courselens("beat")], os.environ))
        (course,) = school.courses
        add_bank(connect_moodle(moodle), course)
        wait_until_up(f"http://{HOST}:{port}/healthz", tool)
        wait_for_jobs()
        yield [moodle.launch_address(course, student, None) for student in course.students]


def add_bank(platform: Platform, sample: records.Course) -> None:
    course = course_with_quizzes(platform, sample)
    store_exports(course.id, [Export("bank.gift", read_bank(_gift(), "bank.gift"))])
    open_categories(course.id)
    questions, people = db.scalars(select(HostedQuestion.id).order_by(HostedQuestion.id)).all(), people_of(course)
    random, answers, cards = Random(0), [], []
    for student in sample.students:
        for question in random.sample(questions[: 10 * PER_CATEGORY], EARLIER_ANSWERS):
            right, at = random.random() < SHARE_RIGHT, now() - timedelta(days=random.uniform(0.1, 6))
            key = {"student_id": people[str(student.id)].id, "question_id": question}
            answers.append({**key, "response": "Right" if right else "Wrong", "fraction": right, "answered_at": at})
            cards.append({**key, "topics": [], **asdict(review(None, right, right, at))})
    db.execute(insert(Answer), answers)
    db.execute(insert(Card), cards)
    jobs.pull.enqueue(course.id)
    db.commit()


def _gift() -> bytes:
    stem = "Question {}. Given what the lecture and the reading say of this case, which of these statements holds?"
    options = "{=Right#That is the one. ~Wrong#Read the definition. ~False ~Mistaken ####It follows from the rule.}"
    lines = []
    for category in range(CATEGORIES):
        lines.append(f"$CATEGORY: Topic {category + 1}")
        lines += [f"{stem.format(category * PER_CATEGORY + each)} {options}" for each in range(PER_CATEGORY)]
    return "\n\n".join(lines).encode()


class Student:
    def __init__(self, launch: str, seed: int) -> None:
        self.browser, self.random = Browser(), Random(seed)
        self.page = self.browser.open(launch)
        self.home = self.browser.url
        self._token = re.findall(r'name="csrf_token" value="([^"]+)"', self.page)[0]

    @property
    def has_question(self) -> bool:
        return 'id="answer"' in self.page

    def start_round(self) -> None:
        self.page = self.browser.open(f"{self.home}/rounds", {"csrf_token": self._token, "mode": "now"})
        if not self.has_question:
            raise RuntimeError("The round has no question")

    def prepare_answer(self) -> tuple[str, dict[str, str]]:
        """The address and the fields to send."""
        ((action, question, rest),) = _FORM.findall(self.page)
        wanted = "Right" if self.random.random() < SHARE_RIGHT else "Wrong"
        option = next(value for value, text in _OPTION.findall(rest) if text == wanted)
        return urljoin(self.home, html.unescape(action)), {
            "csrf_token": self._token,
            "question": question,
            "part0": option,
        }

    def take(self, page: str) -> None:
        # Answers are random, so a fit may suspect a key and withhold its question in the middle of a round.
        if 'id="verdict"' not in page and UNMARKED[Unmarked.WITHDRAWN] not in html.unescape(page):
            raise RuntimeError(f"The answer was not marked: {page}")
        self.page = page

    def open_summary(self) -> None:
        self.page = self.browser.open(self.browser.url.partition("?")[0])

    def ask_for_reading(self) -> None:
        tab = Browser()
        tab.cookies = self.browser.cookies
        tab.open(f"{self.home}/update", {"csrf_token": self._token})
