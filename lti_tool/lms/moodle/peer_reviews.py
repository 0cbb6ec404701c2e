"""Workshops, as `PeerReviews`."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from engines.messages import _
from engines.progress import Progress
from lti_tool.core.courses import Course
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.rights import Role
from lti_tool.lms import columns
from lti_tool.lms.feedback import PeerFeedback
from lti_tool.lms.marking import Rubric
from lti_tool.lms.moodle import gradebook, phases, written_reviews
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.counting import column_counts, counting
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.criteria import SUMMED_STRATEGIES, criteria, form_digest, rubric_of
from lti_tool.lms.moodle.errors import CallFailure
from lti_tool.lms.moodle.modules import Module, modules
from lti_tool.lms.moodle.people import People
from lti_tool.lms.moodle.phases import Phase
from lti_tool.lms.moodle.sheets import CorrectionSheet, ReviewingSheet, SubmissionSheet, holds, reviewing_overrides
from lti_tool.lms.moodle.workshop import Record, Workshop, listing_call
from lti_tool.lms.peer_review import (
    Column,
    Counting,
    CriterionScore,
    GradebookEntry,
    Grades,
    GradeSheet,
    PeerActivity,
    PeerWork,
    Review,
    Submission,
)

_CLOSE, _CORRECT = "local/courselens:closeworkshop", "local/courselens:correctgrade"


class Workshops:
    def __init__(self, course: Course, client: CourseClient) -> None:
        self._course = course
        self._client = client
        self._book = gradebook.Gradebook(client, self._students)

    def activities(self) -> list[PeerActivity]:
        listing = listing_call(self._client)
        found = modules(self._client, "workshop", listing, "workshops", ["mod/workshop:view"], (_CLOSE, _CORRECT))
        return [_activity(module) for module in found]

    def work(self, activity: PeerActivity, progress: Progress, known: Collection[str] = ()) -> PeerWork:
        progress(_("Reading submissions"), 0)
        workshop = Workshop.read(self._client, activity.id)
        submissions, assessments = [], []
        for submission, received in zip(workshop.submissions, workshop.finished_assessments(), strict=True):
            submissions.append(self._submission(workshop, submission, received))
            assessments += received
            progress(_("Reading reviews"), len(submissions) / len(workshop.submissions))
        reviewing = reviewing_overrides(self._client, assessments)
        # Moodle gives the form only along with a review.
        summed = workshop.settings["strategy"] in SUMMED_STRATEGIES
        form = next(workshop.forms(assessments[:1])) if summed and assessments else None
        reviews = _reviews(workshop, assessments, form, known, progress)
        return PeerWork(submissions, reviews, reviewing, rubric_of(form) if form else Rubric())

    def feedback(self, activity: PeerActivity, progress: Progress, known: Collection[str] = ()) -> PeerFeedback:
        return written_reviews.read_feedback(self._client, activity, progress, known)

    def has_new_reviews(self, activity: PeerActivity, since: datetime) -> bool:
        return written_reviews.has_new_reviews(self._client, activity, since)

    def gradebook(
        self, activity: PeerActivity, column: Column | None = None, students: Sequence[str] | None = None
    ) -> dict[str, GradebookEntry]:
        wanted = gradebook.column_item(column) if column else gradebook.workshop_item(activity.id)
        rows = self._book.column(wanted, students or self._book.students())
        return {student: gradebook.entry(item, (column or activity).max_points) for student, item in rows.items()}

    def activity_sheet(self, activity: PeerActivity, reviewing: bool = False) -> GradeSheet:
        if reviewing:
            return ReviewingSheet(self._client, activity.id)
        if activity.correctable:
            return CorrectionSheet(self._client, activity.id, self._book)
        return SubmissionSheet(self._client, activity.id)

    def close(self, activity: PeerActivity, expected: Grades, teacher: str) -> bool:
        workshop = Workshop.read(self._client, activity.id)
        if workshop.phase == Phase.EVALUATION and holds(workshop, expected):
            call = Call("local_courselens_close_workshop", {"workshopid": int(activity.id), "userid": int(teacher)})
            self._book.forget()
            (reply,) = self._client.client.write([call])
            if isinstance(reply, CallFailure) and reply.code != "wrongphase":
                raise LmsError(phases.NOT_CLOSED) if reply.forbidden else reply.error()
            workshop = Workshop.read(self._client, activity.id)
        return workshop.phase == Phase.CLOSED

    def column(self, activity: PeerActivity, reviewing: bool = False) -> Column:
        self._book.forget()
        return columns.column_for(self._course, "workshop", activity, reviewing)

    def column_sheet(self, column: Column) -> GradeSheet:
        return gradebook.OurColumn(self._course, column, self._book)

    def columns(self) -> list[Column]:
        return columns.our_columns(self._course)

    def column_counts(self, column: Column) -> bool | None:
        return column_counts(self._client, self._book, column)

    def counting(self, activity: PeerActivity, column: Column | None, reviewing: bool = False) -> Counting:
        return counting(self._client, self._book, activity.id, column, reviewing)

    def _students(self) -> list[str]:
        roster = People(self._client, self._course.platform.role_rights).roster()
        return [member.id for member in roster if member.role == Role.STUDENT]

    def _submission(self, workshop: Workshop, submission: Record, received: Sequence[Record]) -> Submission:
        stored = submission.get("grade")
        return Submission(
            id=str(submission["id"]),
            author=str(submission["authorid"]),
            title=submission["title"],
            url=workshop.url(submission),
            lms_grade=_weighted_mean(received) if stored is None else stored,
            override=submission.get("gradeover"),
            override_is_ours=submission.get("gradeoverby") == self._client.account_id,
        )


def _activity(module: Module) -> PeerActivity:
    settings = module.settings
    phase, graded = Phase(settings["phase"]), bool(settings["grade"])
    corrects = graded and _CORRECT in module.granted
    correctable = corrects and phase == Phase.CLOSED
    reopens = graded and phase >= Phase.EVALUATION and not correctable
    return PeerActivity(
        id=str(settings["id"]),
        title=module.title,
        url=module.url,
        visible=module.visible,
        groups=module.groups,
        max_points=float(settings["grade"] or 0),
        max_reviewing_points=float(settings["gradinggrade"] or 0),
        review_deadline=datetime.fromtimestamp(end, UTC) if (end := settings["assessmentend"]) else None,
        stage=phases.STAGES[phase],
        reviews_over=phase >= Phase.EVALUATION,
        writable=graded and phase == Phase.EVALUATION,
        released=module.visible and phase == Phase.CLOSED,
        write_note=phases.write_note(phase, corrects) if graded else phases.WORTH_NOTHING,
        undo_note=phases.undo_note(phase, corrects),
        unscored_note=phases.COMMENTS_ONLY if settings["strategy"] == "comments" else None,
        # With decimals, the form finds no such choice in its menu, and clears the override instead.
        form_rounds=not settings["gradedecimals"],
        reopen_step=phases.REOPEN if reopens else None,
        close_step=phases.CLOSE_AGAIN if reopens else None,
        # The plugin can re-calculate only by Moodle's own method of grading reviews.
        closable=graded
        and _CLOSE in module.granted
        and phase != Phase.CLOSED
        and settings.get("evaluation", "best") in ("best", ""),
        correctable=correctable,
    )


def _reviews(
    workshop: Workshop, assessments: Sequence[Record], form: Record | None, known: Collection[str], progress: Progress
) -> list[Review]:
    # Under "comments" every review is worth 100%, which says nothing about the work.
    if workshop.settings["strategy"] == "comments":
        return []
    if form is None:
        return [_review(each, (), "") for each in assessments]
    # Each review's criteria take a call, which is most of a pull's time. Editing the form touches no review.
    digest = form_digest(form)
    revisions = {each["id"]: f"{each['id']} {each['timemodified']} {each['grade']} {digest}" for each in assessments}
    unknown = [each for each in assessments if revisions[each["id"]] not in known]
    scores: dict[int, tuple[CriterionScore, ...]] = {}
    for assessment, filled in zip(unknown, workshop.forms(unknown), strict=True):
        scores[assessment["id"]] = criteria(filled, assessment["grade"])
        progress(_("Reading criteria"), len(scores) / len(unknown))
    return [_review(each, scores.get(each["id"]), revisions[each["id"]]) for each in assessments]


def _review(assessment: Record, scores: tuple[CriterionScore, ...] | None, revision: str) -> Review:
    review_id, submission, reviewer = (str(assessment[key]) for key in ("id", "submissionid", "reviewerid"))
    percent, weight = float(assessment["grade"]), float(assessment["weight"])
    return Review(review_id, submission, reviewer, percent, weight, scores, revision)


def _weighted_mean(assessments: Sequence[Record]) -> float | None:
    """Moodle's own rule, for the time before the teacher has had it calculate."""
    weight = sum(assessment["weight"] for assessment in assessments)
    return round(sum(each["weight"] * each["grade"] for each in assessments) / weight, 5) if weight else None
