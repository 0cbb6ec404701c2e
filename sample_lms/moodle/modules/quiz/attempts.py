"""Lists and reviews of attempts, and previews."""

import time
from collections.abc import Iterator
from html import escape
from random import Random
from typing import Literal

from sample_lms.moodle.api import Caller, Flag, MoodleError, Reply, fields, function, missing_record, number
from sample_lms.school.quizzes import MOST_TRIES, Attempt, Feedback, Quiz, Response

_STATUS = {
    "correct": ("gradedright", "Correct"),
    "incorrect": ("gradedwrong", "Incorrect"),
    "partiallycorrect": ("mangrpartial", "Partially correct"),
    "requiresgrading": ("needsgrading", "Requires grading"),
    "notanswered": ("gaveup", "Not answered"),
}


@function("mod_quiz_get_user_attempts")
@function("mod_quiz_get_user_quiz_attempts", series=("5.1",))
def get_user_attempts(
    caller: Caller, /, quizid: int, userid: int, status: Literal["all", "finished"] = "finished"
) -> Reply:
    course, quiz = caller.activity(Quiz, quizid)
    caller.other_user(userid)
    caller.require("mod/quiz:viewreports", course)
    listed = [each for each in quiz.attempts_of(userid) if status == "all" or each.state != "inprogress"]
    return {"attempts": [_record(quiz, attempt) for attempt in listed], "warnings": []}


@function("mod_quiz_get_attempt_review")
def get_attempt_review(caller: Caller, /, attemptid: int) -> Reply:
    for course, quiz in caller.moodle.school.all(Quiz):
        if attempt := next((each for each in quiz.attempts if each.id == attemptid), None):
            caller.require("mod/quiz:viewreports", course)
            marked = quiz.marks_while_open or caller.can("moodle/grade:viewhidden", course)
            questions = [_question(quiz, attempt, slot, marked) for slot in range(1, len(attempt.responses) + 1)]
            record = _record(quiz, attempt)
            return {"grade": record["sumgrades"], "attempt": record, "questions": questions} | fields(
                [], "additionaldata warnings"
            )
    raise missing_record()


@function("mod_quiz_start_attempt")
def start_attempt(caller: Caller, /, quizid: int, forcenew: Flag = False) -> Reply:
    """Previews only. One takes its quiz's id, so nothing has to be kept."""
    course, quiz = caller.activity(Quiz, quizid)
    caller.require("mod/quiz:preview", course)
    if quiz.password:
        raise MoodleError("The password entered was incorrect", "quiz/The password entered was incorrect")
    return {"attempt": _record(quiz, _preview(caller, quiz)) | {"preview": 1}, "warnings": []}


@function("mod_quiz_get_attempt_data")
def get_attempt_data(caller: Caller, /, attemptid: int, page: int) -> Reply:
    _, quiz = caller.activity(Quiz, attemptid)
    preview = _preview(caller, quiz)
    questions = [_question(quiz, preview, slot, marked=False) for slot in range(1, len(quiz.slots) + 1)]
    return {
        "attempt": _record(quiz, preview),
        "nextpage": -1,
        "questions": questions,
        **fields([], "messages warnings"),
    }


def _preview(caller: Caller, quiz: Quiz) -> Attempt:
    responses = [Response(slot[0]) for slot in quiz.slots]
    return Attempt(quiz.id, caller.user.id, responses, int(time.time()), state="inprogress")


def _record(quiz: Quiz, attempt: Attempt) -> Reply:
    return {
        "id": attempt.id,
        "quiz": quiz.id,
        "userid": attempt.user_id,
        "attempt": 1 + sum(each.id < attempt.id for each in quiz.attempts_of(attempt.user_id)),
        "uniqueid": attempt.id,
        "layout": ",".join(map(str, [*range(1, len(attempt.responses) + 1), 0])),
        "state": attempt.state,
        "timestart": (attempt.finished_at or attempt.changed_at) - 600,
        "timefinish": attempt.finished_at,
        "timemodified": attempt.changed_at,
        "sumgrades": number(attempt.total),
        "gradeitemmarks": [],
        **fields(None, "timecheckstate gradednotificationsenttime"),
        **fields(0, "currentpage preview timemodifiedoffline"),
    }


def _question(quiz: Quiz, attempt: Attempt, slot: int, marked: bool) -> Reply:
    response = attempt.responses[slot - 1]
    question, outcome = response.question, _outcome(response)
    kind, mark = "multichoice" if question.choices else "essay", "" if response.mark is None else f"{response.mark:.2f}"
    choices = "".join(
        f'<div><input type="radio" name="q{attempt.id}:{slot}_answer"><div data-region="answer-label">'
        f'<span class="answernumber">{letter}. </span><div class="flex-fill ms-1">{escape(choice)}</div></div></div>'
        for letter, choice in zip(
            "abcdef", Random(attempt.id).sample(question.choices, len(question.choices)), strict=False
        )
    )
    html = (
        f'<div class="que {kind} {quiz.feedback} {outcome}"><div class="content"><div class="formulation clearfix">'
        f'<h4 class="accesshide">Question text</h4><div class="qtext"><p>{escape(question.text)}</p></div>'
        f'<div class="answer">{choices or escape("".join(response.tries))}</div></div>'
    )
    reply: Reply = {
        "slot": slot,
        "type": kind,
        "questionnumber": str(slot),
        "number": slot,
        "responsefileareas": [],
        "sequencecheck": 1 + len(response.tries),
        "lastactiontime": attempt.changed_at,
        "settings": None,
        **fields(0, "page") | fields(1, "maxmark") | fields(False, "hasautosavedstep flagged blockedbyprevious"),
    }
    if marked:
        steps = enumerate(_steps(quiz, response, _STATUS[outcome][1], mark), 1)
        rows = "".join(
            f"<tr><td>{n}</td><td></td><td>{'</td><td>'.join(map(escape, step))}</td></tr>" for n, step in steps
        )
        html += f'<div class="rightanswer">The correct answer is: {escape("".join(question.choices[:1]))}</div>'
        html += f'<div class="history"><table><tbody>{rows}</tbody></table></div>'
        reply |= {"state": _STATUS[outcome][0], "stateclass": outcome, "status": _STATUS[outcome][1], "mark": mark}
    return {**reply, "html": f"{html}</div></div><script>M.core_question_engine.init_form();</script>"}


def _outcome(response: Response) -> str:
    if response.mark is None:
        return "requiresgrading" if response.tries else "notanswered"
    if response.given is not None and 0 < response.given < 1:
        return "partiallycorrect"
    return "correct" if response.mark else "incorrect"


def _steps(quiz: Quiz, response: Response, status: str, mark: str) -> Iterator[tuple[str, str, str]]:
    """Each row of the response history: its action, state and mark."""
    yield "Started", "Not yet answered", ""
    for count, answer in enumerate(response.tries, 1):
        if quiz.feedback == Feedback.DEFERRED or not response.question.choices:
            yield f"Saved: {answer}", "Answer saved", ""
        elif count == len(response.tries):
            yield f"Submit: {answer}", status, mark
        elif quiz.feedback == Feedback.ADAPTIVE:
            yield f"Submit: {answer}", "Incorrect", "0.00"
        else:
            yield f"Submit: {answer}", f"Tries remaining: {MOST_TRIES - count}", ""
            yield "Try again", f"Tries remaining: {MOST_TRIES - count}", ""
    yield "Attempt finished", status, mark
