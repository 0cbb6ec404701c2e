"""Uploaded sheets as activities beside the LMS's own, so that pulling and publishing treat both alike."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from engines.messages import _, pgettext
from engines.progress import Progress
from lti_tool.core.courses import groups_in
from lti_tool.core.database import db
from lti_tool.features.grades.models import Activity
from lti_tool.features.grades.uploads.models import SheetUpload, UploadedAuthor, UploadedReview, upload_in_use
from lti_tool.lms.feedback import OVERALL, AssignedReview, Authorship, PeerFeedback, ReviewComment
from lti_tool.lms.peer_review import (
    Column,
    Counting,
    CriterionScore,
    GradebookEntry,
    Grades,
    GradeSheet,
    PeerActivity,
    PeerReviews,
    PeerWork,
    Review,
    Submission,
)

_ONLY_A_COLUMN = _("An uploaded sheet's grades go into a gradebook column.")


def details_of(key: str, title: str, max_points: float, groups: tuple[str, ...] | None) -> PeerActivity:
    return PeerActivity(
        id=key,
        title=title,
        url="",
        visible=True,
        groups=groups,
        max_points=max_points,
        max_reviewing_points=0.0,
        review_deadline=None,
        stage=pgettext("stage", "Uploaded"),
        reviews_over=True,
        writable=False,
        released=False,
        write_note=_ONLY_A_COLUMN,
        undo_note=_ONLY_A_COLUMN,
        averages=False,
        uploaded=True,
    )


def groups_of(course_id: int) -> tuple[str, ...] | None:
    """A sheet has no group mode, so staff who are kept to their own groups anywhere are kept to them here."""
    return groups_in(course_id)


class WithUploads:
    """`PeerReviews`."""

    def __init__(self, course_id: int, lms: PeerReviews) -> None:
        self._course_id, self._lms = course_id, lms
        self._upload_ids: dict[str, int] = {}

    def activities(self) -> list[PeerActivity]:
        listed = self._lms.activities()
        query = select(Activity.details, SheetUpload.id).filter_by(course_id=self._course_id).join(SheetUpload)
        in_use = db.execute(query.where(SheetUpload.in_use).order_by(Activity.id)).all()
        self._upload_ids = {details.id: upload_id for details, upload_id in in_use}
        groups = groups_of(self._course_id) if in_use else None
        return listed + [replace(details, groups=groups) for details, _id in in_use]

    def work(self, activity: PeerActivity, progress: Progress, known: Collection[str] = ()) -> PeerWork:
        """Of the file that was in use when the activities were listed."""
        if not activity.uploaded:
            return self._lms.work(activity, progress, known)
        own = {"upload_id": self._upload_ids[activity.id]}
        authors = db.scalars(select(UploadedAuthor).filter_by(**own).options(joinedload(UploadedAuthor.student)))
        submissions = [Submission(each.submission, each.student.lms_id, each.title, "", None, None) for each in authors]
        reviews = db.scalars(select(UploadedReview).filter_by(**own).options(joinedload(UploadedReview.reviewer)))
        return PeerWork(submissions, list(map(_review, reviews)))

    def gradebook(
        self, activity: PeerActivity, column: Column | None = None, students: Sequence[str] | None = None
    ) -> dict[str, GradebookEntry]:
        return {} if activity.uploaded and column is None else self._lms.gradebook(activity, column, students)

    def counting(self, activity: PeerActivity, column: Column | None, reviewing: bool = False) -> Counting:
        return Counting(False, "") if activity.uploaded else self._lms.counting(activity, column, reviewing)

    def feedback(self, activity: PeerActivity, progress: Progress, known: Collection[str] = ()) -> PeerFeedback:
        return self._lms.feedback(activity, progress, known)

    def has_new_reviews(self, activity: PeerActivity, since: datetime) -> bool:
        return self._lms.has_new_reviews(activity, since)

    def activity_sheet(self, activity: PeerActivity, reviewing: bool = False) -> GradeSheet:
        return self._lms.activity_sheet(activity, reviewing)

    def close(self, activity: PeerActivity, expected: Grades, teacher: str) -> bool:
        return self._lms.close(activity, expected, teacher)

    def column(self, activity: PeerActivity, reviewing: bool = False) -> Column:
        return self._lms.column(activity, reviewing)

    def column_sheet(self, column: Column) -> GradeSheet:
        return self._lms.column_sheet(column)

    def columns(self) -> list[Column]:
        return self._lms.columns()

    def column_counts(self, column: Column) -> bool | None:
        return self._lms.column_counts(column)


def uploaded_feedback(activity: Activity) -> PeerFeedback:
    """Nothing if the sheet has no comments, or every review in it would be labelled as empty."""
    upload = upload_in_use(activity)
    own = {"upload_id": upload and upload.id}
    reviews = db.scalars(select(UploadedReview).filter_by(**own).options(joinedload(UploadedReview.reviewer))).all()
    if not any(each.comment for each in reviews):
        return PeerFeedback()
    authors = db.scalars(select(UploadedAuthor).filter_by(**own).options(joinedload(UploadedAuthor.student)))
    return PeerFeedback(
        [Authorship(each.student.lms_id, each.submission, "") for each in authors], list(map(_written, reviews))
    )


def _written(row: UploadedReview) -> AssignedReview:
    comments = (ReviewComment(OVERALL, row.comment),) if row.comment else ()
    return AssignedReview(row.submission, row.reviewer.lms_id, True, row.percent, comments)


def _review(row: UploadedReview) -> Review:
    """Its id is the same in every file, so that a review which a teacher left out stays out."""
    criteria = tuple(CriterionScore(name, percent, 100) for name, percent in row.criteria)
    key = f"{row.submission} {row.reviewer_id}"
    return Review(key, row.submission, row.reviewer.lms_id, row.percent, row.weight, criteria)
