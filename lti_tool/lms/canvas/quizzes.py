"""Classic and New Quizzes, as `Quizzes`."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

from engines.messages import _, sentences
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.roster import Member
from lti_tool.lms.canvas import new_quizzes, reports
from lti_tool.lms.canvas.catalogue import Catalogue, ModulePlacement, date_sets, is_in_dates
from lti_tool.lms.canvas.client import Client, Record, seconds
from lti_tool.lms.canvas.errors import ConsentExpired, JobTooSlow
from lti_tool.lms.canvas.new_quizzes import NewQuiz
from lti_tool.lms.canvas.questions import ClassicQuiz, FinishedAttempt
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.canvas.submissions import submissions_of
from lti_tool.lms.quizzes import ONLY_AFTER_FIRST, Attempt, Availability, Question, Quiz, QuizStatus, Scoring

_RULES = ("hide_results", "one_time_results", "allowed_attempts", "only_visible_to_overrides", "post_manually")
_POLICIES = {
    "keep_highest": Scoring.HIGHEST,
    "keep_latest": Scoring.LAST,
    "keep_average": Scoring.AVERAGE,
    "keep_first": Scoring.FIRST,
}
_OBSTACLES = {
    "access_code": _("It needs an access code."),
    "has_access_code": _("It needs an access code."),
    "ip_filter": _("It can only be taken from certain networks."),
    "require_lockdown_browser": _("It needs LockDown Browser."),
}


class CanvasQuizzes:
    def __init__(self, client: Client, catalogue: Catalogue) -> None:
        self._client, self._catalogue = client, catalogue
        self._listed: dict[str, Record] = {}
        self._results: dict[str, tuple[dict[str, list[FinishedAttempt]], dict[str, Record] | None]] = {}
        self._questions: dict[str, list[Question]] = {}
        self._patience = new_quizzes.REPORT_SECONDS

    def quizzes(self) -> list[Quiz]:
        # A graded survey gives full marks for finishing, which says nothing of what a student knows.
        classic = [quiz for quiz in self._client.rows(Api.QUIZZES) if not reports.is_survey(quiz)]
        found = sorted(classic + new_quizzes.listed(self._client), key=lambda q: self._placement(q).position)
        self._listed = {f"new-{quiz['id']}" if _is_new(quiz) else str(quiz["id"]): quiz for quiz in found}
        self._results.clear()
        return [self._quiz(key, quiz) for key, quiz in self._listed.items()]

    def statuses(self, students: Sequence[Member]) -> list[QuizStatus]:
        return [self._status(key, student) for key in self._listed for student in students]

    def questions(self, attempts: Sequence[Attempt]) -> Iterator[list[Question]]:
        return (self._questions.get(attempt.id, []) for attempt in attempts)

    def preview(self, quiz: Quiz) -> list[Question]:
        record = self._listed[quiz.id]
        if not _is_new(record):
            return ClassicQuiz(self._client, record).preview()
        try:
            return NewQuiz(self._client, record).preview()
        except ConsentExpired:
            raise
        except LmsError:
            return []

    def _quiz(self, key: str, quiz: Record) -> Quiz:
        dates = [(each.get("unlock_at"), each.get("lock_at")) for each in date_sets(quiz)]
        grading = _scoring(quiz).name, _last_safe_moment(quiz)
        placement = self._placement(quiz)
        unread = self._read_error(key) if _is_new(quiz) else None
        rules = [quiz.get(name) for name in _RULES] + (["unread"] if unread else [])
        return Quiz(
            id=key,
            title=quiz["title"],
            url=self._client.address(f"{'assignments' if _is_new(quiz) else 'quizzes'}/{quiz['id']}"),
            visible=bool(quiz["published"]),
            groups=self._catalogue.sections,
            rules=_digest(rules, dates, grading, placement.closed, placement.conditions),
            obstacle=next((text for name, text in _OBSTACLES.items() if quiz.get(name)), unread),
            unchecked_restriction=self._unknown_restriction(quiz),
            restriction_conditions=", ".join(placement.conditions),
            grade_risk=_scoring(quiz).risk(_is_limited(quiz)),
            grade_note=_grade_note(quiz),
            total_marks=quiz.get("points_possible") or None,
        )

    def _placement(self, quiz: Record) -> ModulePlacement:
        return self._catalogue.placement("Assignment" if _is_new(quiz) else "Quiz", quiz["id"])

    def _read_error(self, key: str) -> str | None:
        """New Quizzes is a service of its own, and its failures must not keep the other quizzes from being read."""
        try:
            self._results_of(key)
        except ConsentExpired:
            raise
        except LmsError as error:
            if isinstance(error, JobTooSlow):
                self._patience = new_quizzes.BRIEF_SECONDS
            self._results[key] = {}, {}
            return sentences(_("Its results could not be read."), str(error))
        return None

    def _unknown_restriction(self, quiz: Record) -> str | None:
        if self._placement(quiz).conditions:
            return _("Its module has requirements, or is assigned to some students only.")
        # Only a graded quiz shows, by its submissions, whom it is assigned to.
        if quiz.get("only_visible_to_overrides") and not quiz.get("assignment_id"):
            return _("It is assigned to some students only.")
        return None

    def _status(self, key: str, student: Member) -> QuizStatus:
        quiz = self._listed[key]
        by_student, submissions = self._results_of(key)
        finished = sorted(by_student.get(student.id, []), key=lambda each: each.finished_at)
        attempts = tuple(self._attempt(key, each) for each in finished)
        submission = submissions.get(student.id) if submissions else None
        if not quiz["published"] or (submissions is not None and submission is None):
            return QuizStatus(key, student.id, attempts, None, None)

        used = max((int(each.number or 1) for each in finished), default=0)
        spent = 0 <= (quiz.get("allowed_attempts") or 1) <= used
        # Canvas does not say which of several sets of dates is this student's, so all of them must allow it.
        in_dates = all(map(is_in_dates, date_sets(quiz))) and not self._placement(quiz).closed
        done = spent or bool(submission and submission.get("excused"))
        until = _last_safe_moment(quiz)
        safe = _scoring(quiz).is_safe(_is_limited(quiz), bool(finished)) and (until is None or time.time() < until)
        may_attempt = (
            Availability(until, self._unknown_restriction(quiz) is not None) if in_dates and safe and not done else None
        )

        hiding = quiz.get("hide_results")
        shown = not quiz.get("one_time_results") and (not hiding or (hiding == "until_after_last_attempt" and spent))
        posted = submission is None or not finished or bool(submission.get("posted_at"))
        return QuizStatus(key, student.id, attempts, may_attempt, Availability() if shown and posted else None)

    def _attempt(self, key: str, finished: FinishedAttempt) -> Attempt:
        attempt_id = f"{key}-{finished.student}-{finished.number}"
        self._questions[attempt_id] = finished.questions
        return Attempt(
            attempt_id, finished.finished_at, _digest([(each.key, each.scores) for each in finished.questions])
        )

    def _results_of(self, key: str) -> tuple[dict[str, list[FinishedAttempt]], dict[str, Record] | None]:
        """The class's attempts and, for a graded quiz, its submissions. Canvas gives them only for a whole class."""
        if key not in self._results:
            finished, submissions = self._read(self._listed[key])
            by_student = defaultdict(list)
            for each in finished:
                by_student[each.student].append(each)
            self._results[key] = by_student, submissions
        return self._results[key]

    def _read(self, quiz: Record) -> tuple[list[FinishedAttempt], dict[str, Record] | None]:
        if not quiz["published"]:
            return [], None
        if "read_error" in quiz:
            raise LmsError(quiz["read_error"])
        if _is_new(quiz):
            submissions = submissions_of(self._client, quiz["id"])
            attempted = any(each.get("submitted_at") for each in submissions.values())
            return NewQuiz(self._client, quiz).from_report(self._patience) if attempted else [], submissions
        classic = ClassicQuiz(self._client, quiz)
        if not quiz.get("assignment_id"):
            return classic.from_report(), None
        submissions = submissions_of(self._client, quiz["assignment_id"], "submission_history")
        return [each for submission in submissions.values() for each in classic.from_history(submission)], submissions


def _is_new(quiz: Record) -> bool:
    return bool(quiz["quiz_type"] == "new")


def _scoring(quiz: Record) -> Scoring:
    if not quiz.get("assignment_id") or quiz.get("grading_type") == "not_graded":
        return Scoring.UNGRADED
    # With one attempt, New Quizzes names no policy, and none is needed.
    only_attempt = (quiz.get("allowed_attempts") or 1) == 1
    return Scoring.HIGHEST if only_attempt else _POLICIES.get(quiz.get("scoring_policy", ""), Scoring.UNKNOWN)


def _is_limited(quiz: Record) -> bool:
    return bool((quiz.get("allowed_attempts") or 1) > 0)


def _last_safe_moment(quiz: Record) -> float | None:
    """An attempt after the due date marks graded work as late, and a late policy then takes marks off."""
    names = ("lock_at",) if _scoring(quiz) == Scoring.UNGRADED else ("lock_at", "due_at")
    return min((end for each in date_sets(quiz) for name in names if (end := seconds(each.get(name)))), default=None)


def _grade_note(quiz: Record) -> str | None:
    notes = [ONLY_AFTER_FIRST] if _scoring(quiz) == Scoring.FIRST else []
    if _scoring(quiz) != Scoring.UNGRADED and any(each.get("due_at") for each in date_sets(quiz)):
        notes.append(_("It is graded, so it is suggested only until its earliest due date: later attempts are late."))
    return sentences(*notes) or None


def _digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()
