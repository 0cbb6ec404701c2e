"""A Workshop's own overrides, as places to write grades.

Moodle resets whatever a call leaves out, so feedback, `published` and weights are read as stored and sent back.
"""

import html
import math
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from engines.messages import _, sentences
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.lms.moodle import phases
from lti_tool.lms.moodle.client import BATCH_SIZE, Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.errors import CallFailure, missing_capabilities
from lti_tool.lms.moodle.gradebook import Gradebook
from lti_tool.lms.moodle.workshop import Record, Workshop
from lti_tool.lms.peer_review import Grades, GradeSheet, OnQueued, Refusal, is_close, still_expected

_DECIMALS = 8
"""Enough for points to turn back into the same percentage, which Moodle keeps to five decimals."""
_REOPENED = _("The Workshop has been reopened since the preview. Look at the preview again.")
_PLUGIN_REFUSALS = {"teachersgrade": _("The grade is overridden or locked in the gradebook."), "wrongphase": _REOPENED}


@dataclass(frozen=True)
class _Change:
    student: str
    function: str
    kept: Mapping[str, Any]
    field: str
    percent: float | None

    def call(self, maximum: float, whole_points: bool) -> Call:
        return Call(self.function, {**self.kept, self.field: _points(self.percent, maximum, whole_points)}, raw=True)


class _WorkshopSheet(GradeSheet):
    _PHASE = phases.Phase.EVALUATION

    def __init__(self, course: CourseClient, workshop_id: str) -> None:
        self._course = course
        self._id = workshop_id

    @abstractmethod
    def _changes(
        self, workshop: Workshop, grades: Grades, expected: Grades | None
    ) -> tuple[list[_Change], dict[str, Refusal]]:
        """The calls that the Workshop, as it is now, needs for these grades; and the grades that it can't take."""

    def _write(self, grades: Grades, expected: Grades | None, setting: str) -> dict[str, Refusal]:
        """Moodle stops at the first error in a request. What is left goes in another, after another look."""
        refusals: dict[str, Refusal] = {}
        waiting = grades
        while waiting:
            workshop = _open_for_grades(self._course, self._id, self._PHASE)
            maximum = workshop.settings[setting]
            changes, refused = self._changes(workshop, waiting, expected)
            refusals |= refused
            for change in changes:
                if change.percent is not None and not (maximum and 0 <= change.percent <= 100):
                    refusals[change.student] = Refusal(_("The grade is outside the Workshop's range."))
            changes = [change for change in changes if change.student not in refusals]
            calls = [change.call(maximum, self.whole_points) for change in changes[:BATCH_SIZE]]
            replies = self._course.client.write(calls) if calls else []
            if replies and not self.whole_points and getattr(replies[-1], "code", None) == "invalidparameter":
                self.whole_points, replies = True, replies[:-1]
            for change, reply in zip(changes, replies, strict=False):
                if refusal := _refusal(reply):
                    refusals[change.student] = refusal
            waiting = {each.student: each.percent for each in changes[len(replies) :] if each.student not in refusals}
        return refusals


class SubmissionSheet(_WorkshopSheet):
    """The override on each student's submission. Moodle shows overrides from the evaluation phase on."""

    def read(self, students: Collection[str]) -> dict[str, float | None]:
        return {student: submission["gradeover"] for student, submission in self._shown(students).items()}

    def cleared(self, students: Collection[str]) -> set[str]:
        return {
            student
            for student, submission in self._shown(students).items()
            if submission["gradeover"] is None and submission["gradeoverby"] == self._course.account_id
        }

    def write(
        self, grades: Grades, expected: Grades | None = None, on_queued: OnQueued | None = None
    ) -> dict[str, Refusal]:
        return self._write(grades, expected, "grade")

    def _shown(self, students: Collection[str]) -> dict[str, Record]:
        workshop = Workshop.read(self._course, self._id)
        work = _by_author(workshop) if workshop.phase >= phases.Phase.EVALUATION else {}
        return {student: work[student] for student in students if student in work}

    def _changes(
        self, workshop: Workshop, grades: Grades, expected: Grades | None
    ) -> tuple[list[_Change], dict[str, Refusal]]:
        work = _by_author(workshop)
        present = {student: submission["gradeover"] for student, submission in work.items()}
        refusals, changes = {}, []
        for student, percent in still_expected(grades, expected, present).items():
            if (submission := work.get(student)) is None:
                refusals[student] = Refusal(_("They have no submission in the Workshop."))
            elif not _same(submission["gradeover"], percent):
                changes.append(self._change(student, submission, percent))
        return changes, refusals

    def _change(self, student: str, submission: Record, percent: float | None) -> _Change:
        kept = {
            "submissionid": submission["id"],
            "feedbacktext": submission["feedbackauthor"] or "",
            "feedbackformat": submission["feedbackauthorformat"],
            "published": submission["published"],
        }
        return _Change(student, "mod_workshop_evaluate_submission", kept, "gradeover", percent)


class CorrectionSheet(SubmissionSheet):
    """The same overrides once the Workshop is closed. The plugin sets each, and passes it on to the gradebook."""

    _PHASE = phases.Phase.CLOSED

    def __init__(self, course: CourseClient, workshop_id: str, book: Gradebook) -> None:
        super().__init__(course, workshop_id)
        self._book = book

    def write(
        self, grades: Grades, expected: Grades | None = None, on_queued: OnQueued | None = None
    ) -> dict[str, Refusal]:
        self._book.forget()
        return super().write(grades, expected)

    def _change(self, student: str, submission: Record, percent: float | None) -> _Change:
        which = {"workshopid": int(self._id), "submissionid": submission["id"]}
        return _Change(student, "local_courselens_correct_workshop_grade", which, "gradeover", percent)


class ReviewingSheet(_WorkshopSheet):
    """A student's reviewing grade is the mean over their reviews, so it is set by overriding each of them."""

    def read(self, students: Collection[str]) -> dict[str, float | None]:
        present = reviewing_overrides(self._course, _assessments(Workshop.read(self._course, self._id)))
        return {student: present[student] for student in students if student in present}

    def cleared(self, students: Collection[str]) -> set[str]:
        written = _by_reviewer(_assessments(Workshop.read(self._course, self._id)))
        return {
            student
            for student in students
            for review in written.get(student, [])
            if review["gradinggradeover"] is None and review["gradinggradeoverby"] == self._course.account_id
        }

    def write(
        self, grades: Grades, expected: Grades | None = None, on_queued: OnQueued | None = None
    ) -> dict[str, Refusal]:
        return self._write(grades, expected, "gradinggrade")

    def _changes(
        self, workshop: Workshop, grades: Grades, expected: Grades | None
    ) -> tuple[list[_Change], dict[str, Refusal]]:
        assessments = _assessments(workshop)
        written, present = _by_reviewer(assessments), reviewing_overrides(self._course, assessments)
        refusals = {}
        changes: list[_Change] = []
        for student, percent in still_expected(grades, expected, present).items():
            reviews = written.get(student, [])
            if not reviews:
                refusals[student] = Refusal(_("They wrote no review in the Workshop."))
            elif _graded_by_teacher(self._course, reviews):
                refusals[student] = Refusal(_("A teacher has graded one of their reviews in Moodle, and that stands."))
            else:
                stale = (review for review in reviews if not _same(review["gradinggradeover"], percent))
                changes += (_review_change(student, review, percent) for review in stale)
        return changes, refusals


def _by_author(workshop: Workshop) -> dict[str, Record]:
    return {str(submission["authorid"]): submission for submission in workshop.submissions}


def holds(workshop: Workshop, overrides: Grades) -> bool:
    """Whether these are the overrides, with no other work beside them."""
    work = _by_author(workshop)
    return set(work) <= set(overrides) and all(_same(work[each]["gradeover"], overrides[each]) for each in work)


def _assessments(workshop: Workshop) -> list[Record]:
    return [assessment for received in workshop.finished_assessments() for assessment in received]


def _by_reviewer(assessments: Sequence[Record]) -> dict[str, list[Record]]:
    written = defaultdict(list)
    for assessment in sorted(assessments, key=lambda each: each["id"]):
        written[str(assessment["reviewerid"])].append(assessment)
    return dict(written)


def reviewing_overrides(course: CourseClient, assessments: Sequence[Record]) -> dict[str, float | None]:
    return {student: _reviewing_override(course, reviews) for student, reviews in _by_reviewer(assessments).items()}


def _graded_by_teacher(course: CourseClient, reviews: Sequence[Record]) -> bool:
    return any(r.get("gradinggradeover") is not None and r["gradinggradeoverby"] != course.account_id for r in reviews)


def _reviewing_override(course: CourseClient, reviews: Sequence[Record]) -> float | None:
    """Our override or, if a teacher has made one, what Moodle makes of these reviews when it re-calculates."""
    if not _graded_by_teacher(course, reviews):
        # We write them in order, so a write that was cut short shows the grade from before it, and no odd mean.
        return reviews[-1].get("gradinggradeover")
    counted = (r["gradinggrade"] if r["gradinggradeover"] is None else r["gradinggradeover"] for r in reviews)
    return round(fmean(grade for grade in counted if grade is not None), 5)


def _review_change(student: str, review: Record, percent: float | None) -> _Change:
    kept = {
        "assessmentid": review["id"],
        "feedbacktext": review["feedbackreviewer"] or "",
        "feedbackformat": review["feedbackreviewerformat"],
        "weight": review["weight"],
    }
    return _Change(student, "mod_workshop_evaluate_assessment", kept, "gradinggradeover", percent)


def _open_for_grades(course: CourseClient, workshop_id: str, phase: phases.Phase) -> Workshop:
    workshop = Workshop.read(course, workshop_id)
    # In any other phase Moodle can answer that all is well and store nothing.
    if workshop.phase != phase:
        raise LmsError(_REOPENED if phase == phases.Phase.CLOSED else phases.write_note(workshop.phase))
    if not workshop.may_override:
        raise missing_capabilities(["mod/workshop:overridegrades"], "Workshop")
    return workshop


def _refusal(reply: Any) -> Refusal | None:
    if reply is True:
        return None
    if not isinstance(reply, CallFailure):
        warnings = " ".join(html.unescape(warning["message"]) for warning in reply["warnings"])
        return None if reply["status"] else Refusal(sentences(_("Moodle refused it."), warnings))
    if reply.code == "accessexception":
        raise reply.error()
    if reply.code in _PLUGIN_REFUSALS:
        return Refusal(_PLUGIN_REFUSALS[reply.code])
    if reply.forbidden:
        return Refusal(_("Moodle refused it, perhaps because the Workshop has just left the evaluation phase."))
    error = reply.error()
    return Refusal(str(error), certain=not isinstance(error, LmsUnavailable))


def _points(percent: float | None, maximum: float, whole_points: bool) -> str:
    """Moodle refuses a decimal point but takes "615e-1". That is an accident, which a later version may end."""
    if percent is None:
        return ""
    exponent = 0 if whole_points else _DECIMALS
    digits = min(math.floor(percent * maximum / 100 * 10**exponent + 0.500001), math.floor(maximum * 10**exponent))
    while exponent and digits % 10 == 0:
        digits, exponent = digits // 10, exponent - 1
    return f"{digits}e-{exponent}" if exponent else str(digits)


def _same(stored: float | None, wanted: float | None) -> bool:
    return is_close(stored, wanted, 6e-6)
