"""The player beside a real Moodle: python -m benchmarks.practice.player_moodle QUIZ_ADDRESS STUDENT

The quiz must give immediate feedback, allow any number of attempts, and have single-choice questions, one to a page.
Use a test site: the student's attempts are real. Their password is asked for, or taken from MOODLE_PASSWORD.
"""

import time
from collections.abc import Callable
from statistics import median
from typing import Annotated, Any
from urllib.parse import urljoin

import lxml.html
import requests
import typer

from benchmarks.measure import print_table
from benchmarks.practice.large_bank import Student, practising_class

WARM_UP = 5


def timed(send: Callable[[], requests.Response]) -> tuple[float, requests.Response]:
    begun = time.perf_counter()
    reply = send()
    milliseconds = 1000 * (time.perf_counter() - begun)
    reply.raise_for_status()
    return milliseconds, reply


class MoodleStudent:
    def __init__(self, quiz: str, username: str, password: str) -> None:
        self._quiz, self._session = quiz, requests.Session()
        self._page = self._session.get(urljoin(quiz, "../../login/index.php"))
        self._submit("login/index.php", username=username, password=password)
        self._begin()

    def answer(self) -> tuple[float, float]:
        """The milliseconds to the feedback, and from there to the next question."""
        while not (buttons := self._find("//*[contains(@name, '_-submit')]/@name")):
            self._submit("processattempt.php", finishattempt="1")
            self._begin()
        option = self._find("//div[@class='answer']//input[@type='radio']")[0]
        feedback = self._submit("processattempt.php", **{option.name: option.get("value"), buttons[0]: "1"})
        if not self._find("//div[contains(@class, 'outcome')]"):
            raise RuntimeError("Moodle gave no feedback")
        return feedback, self._submit("processattempt.php", next="1")

    def _begin(self) -> None:
        self._page = self._session.get(self._quiz)
        self._submit("startattempt.php")
        if not self._find("//div[contains(@class, 'immediatefeedback')]"):
            raise RuntimeError("The quiz does not give immediate feedback")

    def _find(self, path: str) -> list[Any]:
        return list(lxml.html.fromstring(self._page.text).xpath(path))

    def _submit(self, script: str, **fields: str) -> float:
        forms = self._find(f"//form[contains(@action, '{script}')]")
        if not forms:
            raise RuntimeError(f"{self._page.url} has no form for {script}")
        sent = dict(forms[-1].form_values()) | fields
        milliseconds, self._page = timed(lambda: self._session.post(forms[-1].action, sent))
        return milliseconds


def answer_here(student: Student, session: requests.Session) -> float:
    if not student.has_question:
        student.start_round()
    address, fields = student.prepare_answer()
    milliseconds, reply = timed(
        lambda: session.post(address, fields, headers={"Cookie": student.browser.cookie_header})
    )
    student.take(reply.text)
    return milliseconds


def main(
    quiz: str,
    username: str,
    password: Annotated[str, typer.Option(envvar="MOODLE_PASSWORD", prompt=True, hide_input=True)],
    answers: int = 60,
) -> None:
    """The two take turns, so that they meet the same machine."""
    theirs, session = MoodleStudent(quiz, username, password), requests.Session()
    with practising_class(30) as launches:
        ours = Student(launches[0], 0)
        times = [(answer_here(ours, session), *theirs.answer()) for _ in range(WARM_UP + answers)][WARM_UP:]
    here = median(each[0] for each in times)
    steps = {
        "CourseLens: feedback and next question": here,
        "Moodle: feedback": median(each[1] for each in times),
        "Moodle: feedback and next question": median(each[1] + each[2] for each in times),
    }
    print_table(
        ("From an answer to", "Median ms", "Ratio"), ((k, f"{v:.1f}", f"{v / here:.1f}") for k, v in steps.items())
    )


if __name__ == "__main__":
    typer.run(main)
