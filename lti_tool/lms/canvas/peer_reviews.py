"""Peer-reviewed assignments, as `PeerReviews`."""

from collections.abc import Collection, Sequence
from datetime import datetime

from engines.messages import _, pgettext, sentences
from engines.progress import Progress
from lti_tool.core.lms_errors import LmsError, LmsNotFound
from lti_tool.lms import columns
from lti_tool.lms.canvas import review_period, rubrics, sheets, written_reviews
from lti_tool.lms.canvas.catalogue import Catalogue
from lti_tool.lms.canvas.client import Client, Record, by_id
from lti_tool.lms.canvas.errors import ScopeMissing, included
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.canvas.submissions import entered_percent, gradebook_entry, shared_work_ids, submissions_of
from lti_tool.lms.feedback import PeerFeedback
from lti_tool.lms.peer_review import (
    Column,
    Counting,
    GradebookEntry,
    Grades,
    GradeSheet,
    PeerActivity,
    PeerWork,
    Submission,
)

_NO_RUBRIC = _("It has no rubric with points, so its reviews are comments only. Attach one before reviewing starts.")
_ANONYMOUS = _(
    "It is graded anonymously. CourseLens will read it once its grades are posted and Canvas shows the names."
)
_UNDO = _("You can undo this for as long as Canvas takes grades: until the grading period closes or the course ends.")
_MODERATED = _("Its grading is moderated. Release the moderated grades in Canvas first, or use a gradebook column.")
_INTO_ASSIGNMENT = _("The grades go into the assignment, and Canvas takes off any late penalty.")
_HIDDEN_UNTIL_POSTED = _("A grade that is not yet posted stays hidden until you post it.")


class Assignments:
    def __init__(self, client: Client, catalogue: Catalogue) -> None:
        self._client, self._catalogue = client, catalogue
        self._listed: dict[str, Record] = {}

    def activities(self) -> list[PeerActivity]:
        return [self._activity(each) for each in self._list().values() if each.get("peer_reviews")]

    def work(self, activity: PeerActivity, progress: Progress, known: Collection[str] = ()) -> PeerWork:
        assignment = self._assignment(activity)
        sheets.AssignmentSheet(self._client, assignment).restore_edits()
        progress(_("Reading submissions"), 0)
        rows = list(submissions_of(self._client, activity.id, "group").values())
        progress(_("Reading reviews"), 0.5)
        assessments = rubrics.assessments_of(self._client, assignment) if rubrics.scored_criteria(assignment) else []
        work_ids = shared_work_ids(assignment, rows)
        reviews = rubrics.reviews(assignment, assessments, work_ids)
        notes = rubrics.impossible_points(assignment, assessments, work_ids)
        # Work on paper is reviewed without being handed in.
        handed_in = {work_ids[str(row["id"])] for row in rows if row.get("submitted_at")}
        handed_in |= {review.submission for review in reviews} | notes.keys()
        submissions = [
            Submission(
                id=work,
                author=str(row["user_id"]),
                title=(row.get("group") or {}).get("name") or activity.title,
                url=self._client.address(f"assignments/{activity.id}/submissions/{row['user_id']}"),
                # Canvas makes no grade out of peer reviews.
                lms_grade=None,
                override=entered_percent(row, activity.max_points),
                review_note=notes.get(work),
            )
            for row in rows
            if (work := work_ids[str(row["id"])]) in handed_in
        ]
        return PeerWork(submissions, reviews, rubric=rubrics.rubric_of(assignment))

    def feedback(self, activity: PeerActivity, progress: Progress, known: Collection[str] = ()) -> PeerFeedback:
        return written_reviews.read_feedback(self._client, self._assignment(activity), progress)

    def has_new_reviews(self, activity: PeerActivity, since: datetime) -> bool:
        """An assessment has no time, and no list of comments can be narrowed to the new ones."""
        return True

    def gradebook(
        self, activity: PeerActivity, column: Column | None = None, students: Sequence[str] | None = None
    ) -> dict[str, GradebookEntry]:
        return self._entries(self._assignment_behind(column) if column else self._assignment(activity))

    def activity_sheet(self, activity: PeerActivity, reviewing: bool = False) -> GradeSheet:
        if reviewing:
            raise LmsError(_("A Canvas assignment has no grade for reviewing."))
        return sheets.AssignmentSheet(self._client, self._assignment(activity))

    def close(self, activity: PeerActivity, expected: Grades, teacher: str) -> bool:
        """No assignment is `closable`: its posting policy decides when students see a grade."""
        return False

    def column(self, activity: PeerActivity, reviewing: bool = False) -> Column:
        return columns.column_for(self._client.course, "assignment", activity, reviewing)

    def column_sheet(self, column: Column) -> GradeSheet:
        return sheets.OurColumn(self._client, column, lambda: self._named_as(column))

    def columns(self) -> list[Column]:
        return columns.our_columns(self._client.course)

    def column_counts(self, column: Column) -> bool | None:
        ours = self._assignment_behind(column)
        return not ours.get("omit_from_final_grade") if ours else None

    def counting(self, activity: PeerActivity, column: Column | None, reviewing: bool = False) -> Counting:
        if reviewing:
            return Counting(False, "")
        ours = self.column_counts(column) if column else False
        theirs = not self._assignment(activity).get("omit_from_final_grade")
        leave_out = _(
            "In Canvas, edit {title} and tick “Do not count this assignment towards the final grade”.",
            title=activity.title,
        )
        restore = _(
            "In Canvas, edit {title} and untick “Do not count this assignment towards the final grade”.",
            title=activity.title,
        )
        twice = theirs and ours
        return Counting(twice, "" if twice is False else leave_out, theirs, ours, restore)

    def _list(self) -> dict[str, Record]:
        self._listed = by_id(self._client.rows(Api.ASSIGNMENTS, query={"include[]": "peer_review"}))
        return self._listed

    def _assignment(self, activity: PeerActivity) -> Record:
        if assignment := (self._listed or self._list()).get(activity.id):
            return assignment
        raise LmsNotFound(_("{title} is no longer in the course.", title=activity.title))

    def _named_as(self, column: Column) -> list[Record]:
        """Canvas makes an assignment for each column and does not say which, but keeps their names the same."""
        label = columns.present_label(self._client.course, column)
        return [each for each in self._list().values() if each["name"] == label and not each.get("peer_reviews")]

    def _assignment_behind(self, column: Column) -> Record | None:
        named = self._named_as(column)
        return named[0] if len(named) == 1 else None

    def _entries(self, assignment: Record | None) -> dict[str, GradebookEntry]:
        if assignment is None:
            return {}
        submissions = submissions_of(self._client, assignment["id"])
        points = assignment["points_possible"]
        return {student: gradebook_entry(each, points) for student, each in submissions.items()}

    def _activity(self, assignment: Record) -> PeerActivity:
        published, manual = bool(assignment["published"]), bool(assignment.get("post_manually"))
        unscored = _unscored(assignment)
        over = published and unscored != _ANONYMOUS and review_period.is_over(self._client, assignment)
        released = published and (not manual or any(not each.hidden for each in self._entries(assignment).values()))
        obstacle = _obstacle(assignment) or self._moderation_obstacle(assignment)
        seen = _HIDDEN_UNTIL_POSTED if manual else _("Students see each grade as soon as it is sent.")
        stage = _("Open for review") if published else pgettext("stage", "Unpublished")
        return PeerActivity(
            id=str(assignment["id"]),
            title=assignment["name"],
            url=self._client.address(f"assignments/{assignment['id']}"),
            visible=published,
            groups=self._catalogue.sections,
            max_points=float(assignment["points_possible"] or 0),
            max_reviewing_points=0.0,
            review_deadline=review_period.deadline(assignment),
            stage=_("Reviews finished") if over else stage,
            reviews_over=over,
            writable=obstacle is None,
            released=released,
            write_note=obstacle or sentences(_INTO_ASSIGNMENT, seen),
            undo_note=obstacle or _UNDO,
            unscored_note=unscored,
            averages=False,
        )

    def _moderation_obstacle(self, assignment: Record) -> str | None:
        if not assignment.get("moderated_grading"):
            return None
        # Only this route says whether the grades are released.
        query = {
            "include[]": ["assignments", "grades_published"],
            "exclude_response_fields[]": ["description", "rubric"],
        }
        try:
            groups = self._client.rows(Api.ASSIGNMENT_GROUPS, query=query)
        except ScopeMissing as missing:
            return sentences(_("Its grading is moderated."), str(missing), _("Until then, use a gradebook column."))
        listed = by_id([each for group in groups for each in included(group, "assignments")])
        return None if listed.get(str(assignment["id"]), {}).get("grades_published") else _MODERATED


def _unscored(assignment: Record) -> str | None:
    if assignment.get("anonymize_students"):
        return _ANONYMOUS
    return None if rubrics.scored_criteria(assignment) else _NO_RUBRIC


def _obstacle(assignment: Record) -> str | None:
    if not assignment["published"]:
        return _("Publish the assignment in Canvas first.")
    if assignment["grading_type"] in ("pass_fail", "not_graded") or not assignment["points_possible"]:
        return _(
            "Give the assignment points, and don't show them as complete or incomplete. Or use a gradebook column."
        )
    return None
