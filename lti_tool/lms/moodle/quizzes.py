"""Moodle's quizzes. No call lists a class's attempts, so it takes one for each student and quiz, sent in batches."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from lti_tool.core.roster import Member
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.errors import INACTIVE_USER, CallFailure, missing_capabilities
from lti_tool.lms.moodle.gradebook import items_call
from lti_tool.lms.moodle.modules import modules
from lti_tool.lms.moodle.needs import FORMER_NAMES
from lti_tool.lms.moodle.questions import read_question
from lti_tool.lms.moodle.quiz_rules import QuizRules, Record
from lti_tool.lms.moodle.restrictions import StudentFacts, restrictions
from lti_tool.lms.quizzes import Attempt, Question, Quiz, QuizStatus

_RELIED_ON = ("mod/quiz:view", "mod/quiz:viewreports", "mod/quiz:viewoverrides", "moodle/grade:viewhidden")
_LIST_ATTEMPTS = "mod_quiz_get_user_quiz_attempts"
_DELETED_MEANWHILE = (*INACTIVE_USER, "invalidrecord", "invalidrecordunknown")
_REVIEWS_AT_ONCE = 40
"""A review is about 15 kB for each question, and PHP holds the whole batch in memory."""


class MoodleQuizzes:
    def __init__(self, course: CourseClient) -> None:
        self._course = course
        self._rules: dict[str, QuizRules] = {}
        self._list_attempts = _LIST_ATTEMPTS

    def quizzes(self) -> list[Quiz]:
        listing = Call("mod_quiz_get_quizzes_by_courses", {"courseids": [self._course.id]})
        found = modules(self._course, "quiz", listing, "quizzes", _RELIED_ON)
        self._rules = {}
        if not found:
            return []
        restricted = restrictions(self._course)
        about = ("mod_quiz_get_quiz_access_information", "mod_quiz_get_overrides")
        calls = [Call(function, {"quizid": module.settings["id"]}) for module in found for function in about]
        site, *replies = self._course.fetch([Call("core_webservice_get_site_info"), *calls])
        if all(function["name"] != _LIST_ATTEMPTS for function in site["functions"]):
            self._list_attempts = FORMER_NAMES[_LIST_ATTEMPTS]
        for module, access, overrides in zip(found, replies[::2], replies[1::2], strict=True):
            if (restriction := restricted.get(module.settings["coursemodule"])) is not None:
                rules = QuizRules(module, restriction, access["activerulenames"], overrides["overrides"])
                self._rules[str(module.settings["id"])] = rules
        if any(rules.depends_on_groups for rules in self._rules.values()):
            # A student in a group that we can't see would escape a rule that shuts it out.
            list(self._course.fetch([], ["moodle/course:viewhiddengroups"]))
        return [rules.quiz() for rules in self._rules.values()]

    def statuses(self, students: Sequence[Member]) -> list[QuizStatus]:
        pairs = [(quiz, student) for student in students for quiz in self._rules]
        listed = self._ask(self._list_attempts, pairs, status="all")
        attempts = {pair: reply["attempts"] for pair, reply in listed.items()}
        unclear = [pair for pair, made in attempts.items() if made and self._rules[pair[0]].hides_review_options]
        combined = self._ask("mod_quiz_get_combined_review_options", unclear)
        facts = self._facts_about(students)
        return [
            QuizStatus(
                quiz,
                student.id,
                tuple(_attempt(each) for each in made if each["state"] == "finished"),
                self._rules[quiz].may_attempt(student, made, facts[student]),
                self._rules[quiz].may_review(student, made, facts[student], combined.get((quiz, student))),
            )
            for (quiz, student), made in attempts.items()
        ]

    def questions(self, attempts: Sequence[Attempt]) -> Iterator[list[Question]]:
        calls = [Call("mod_quiz_get_attempt_review", {"attemptid": int(attempt.id)}) for attempt in attempts]
        for review in self._course.fetch(calls, size=_REVIEWS_AT_ONCE, expecting=_DELETED_MEANWHILE):
            shown = review["questions"] if review else []
            if any("mark" not in question for question in shown):
                raise missing_capabilities(["moodle/grade:viewhidden"], "quiz")
            yield list(filter(None, map(read_question, shown)))

    def preview(self, quiz: Quiz) -> list[Question]:
        """It replaces the service account's last preview, and is in no report. Previews are optional."""
        client = self._course.client
        (started,) = client.attempt([Call("mod_quiz_start_attempt", {"quizid": int(quiz.id), "forcenew": 1})])
        if isinstance(started, CallFailure) or not started.get("attempt"):
            return []
        attempt = started["attempt"]
        pages = range(attempt["layout"].split(",").count("0"))
        calls = [Call("mod_quiz_get_attempt_data", {"attemptid": attempt["id"], "page": page}) for page in pages]
        replies = (reply for reply in client.attempt(calls) if not isinstance(reply, CallFailure))
        found = (read_question(question) for reply in replies for question in reply["questions"])
        return [replace(question, scores=()) for question in found if question]

    def _ask(self, function: str, pairs: Sequence[tuple[str, Member]], **more: str) -> dict[tuple[str, Member], Any]:
        calls = [Call(function, {"quizid": int(quiz), "userid": int(student.id), **more}) for quiz, student in pairs]
        replies = zip(pairs, self._course.fetch(calls, expecting=_DELETED_MEANWHILE), strict=True)
        return {pair: reply for pair, reply in replies if reply}

    def _facts_about(self, students: Sequence[Member]) -> dict[Member, StudentFacts]:
        kinds = {leaf["type"] for rules in self._rules.values() for leaf in rules.restriction.leaves()}
        ids, course, now = [int(student.id) for student in students], self._course, time.time()
        function = "core_completion_get_activities_completion_status"
        completion, grades = (
            list(course.fetch(calls, expecting=INACTIVE_USER)) if kind in kinds else [None] * len(ids)
            for kind, calls in (
                ("completion", [Call(function, {"courseid": course.id, "userid": each}) for each in ids]),
                ("grade", [items_call(course, each) for each in ids]),
            )
        )
        return {
            student: StudentFacts(
                now, student.groups, _states(done) if done else {}, _percentages(report) if report else {}
            )
            for student, done, report in zip(students, completion, grades, strict=True)
        }


def _attempt(record: Record) -> Attempt:
    return Attempt(str(record["id"]), record["timefinish"], f"{record['timemodified']} {record['sumgrades']}")


def _states(reply: Record) -> dict[int, int]:
    return {status["cmid"]: status["state"] for status in reply["statuses"]}


def _percentages(reply: Record) -> dict[int, float | None]:
    """Without the columns for which the course's report shows no grade or no range."""
    items = (item for user in reply["usergrades"] for item in user["gradeitems"])
    return {
        item["id"]: None if item["graderaw"] is None else 100 * (item["graderaw"] - item["grademin"]) / span
        for item in items
        if "graderaw" in item and (span := item.get("grademax", 0) - item.get("grademin", 0))
    }
