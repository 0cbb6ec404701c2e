"""Peer-assessed activities, and the places that grades can be written to. Every grade here is a percentage."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from engines.progress import Progress
from lti_tool.core.stored_messages import StoredMessage
from lti_tool.lms.feedback import PeerFeedback
from lti_tool.lms.marking import Rubric

Grades = Mapping[str, float | None]
"""By student."""


@dataclass(frozen=True)
class PeerActivity:
    id: str
    title: str
    url: str
    visible: bool
    groups: tuple[str, ...] | None
    """The groups that the activity is divided by, or None if it has no group mode."""
    max_points: float
    max_reviewing_points: float
    """What reviewing is worth in the activity itself; 0 if it has no such grade."""
    review_deadline: datetime | None
    stage: StoredMessage
    """A label, such as "Evaluation phase"."""
    reviews_over: bool
    writable: bool
    """Whether the activity takes grades now."""
    released: bool
    """Whether students see a grade that is in the activity now."""
    write_note: StoredMessage
    """For the teacher: what publishing into the activity does at this stage, or what they must do first."""
    undo_note: StoredMessage
    """For the teacher: how long that can be undone."""
    unscored_note: StoredMessage | None = None
    """For the teacher: why the activity has no scores to adjust, if so."""
    averages: bool = True
    """Whether a student who has no grade in the activity gets the average of their reviews."""
    form_rounds: bool = False
    """Whether the LMS's own form rounds a grade to whole points when a teacher saves feedback beside it."""
    reopen_step: StoredMessage | None = None
    close_step: StoredMessage | None = None
    """With `reopen_step`, for the teacher: what comes before and after a correction, where release ends writing."""
    closable: bool = False
    """Whether `PeerReviews.close` can release its grades, once it takes them."""
    correctable: bool = False
    """It is closed and not `writable`, yet takes a grade for work, which goes straight to the gradebook."""
    uploaded: bool = False
    """It comes from a teacher's sheet. The LMS has only our columns for it."""


@dataclass(frozen=True)
class Submission:
    id: str
    """Shared by the members of a group who handed in together."""
    author: str
    title: str
    url: str
    lms_grade: float | None
    """What the LMS makes of the reviews, before any override."""
    override: float | None
    """The grade set on it in the activity, by a teacher or by us."""
    review_note: str | None = None
    """For the teacher: what was left out of its reviews. It names no reviewer."""
    override_is_ours: bool = False
    """Whether the LMS says that CourseLens's own account set it."""


@dataclass(frozen=True)
class CriterionScore:
    criterion: str
    score: float
    max_score: float


@dataclass(frozen=True)
class Review:
    """A finished review. Those that are allocated and not written are left out."""

    id: str
    submission: str
    reviewer: str
    percent: float
    weight: float
    criteria: tuple[CriterionScore, ...] | None = ()
    """If given, the scores' sum over the maxima's sum is the review's percentage. None if they are known already."""
    revision: str = ""
    """Changes with the criteria. Empty where they cost nothing to read."""


@dataclass(frozen=True)
class GradebookEntry:
    percent: float | None
    overridden: bool = False
    """A teacher set or excused it in the gradebook, where it beats the activity's grade."""
    hidden: bool = False
    """The student can't see it."""
    locked: bool = False
    """It takes no new grade. That says nothing of whose grade it holds."""
    penalty: float = 0.0
    """What the LMS took off the grade that was entered, for lateness."""
    excused: bool = False

    @property
    def entered(self) -> float | None:
        return None if self.percent is None else self.percent + self.penalty


@dataclass(frozen=True)
class PeerWork:
    submissions: Sequence[Submission]
    reviews: Sequence[Review]
    """Peers', authors' and teachers' alike."""
    reviewing: Grades | None = None
    """What the activity's sheet for reviewing holds, where that comes with the reviews."""
    rubric: Rubric | None = None


@dataclass(frozen=True)
class Refusal:
    cause: str
    certain: bool = True
    """False if the LMS broke over this grade, so that only a read can tell whether it was saved."""


OnQueued = Callable[[str], None]
"""Given a receipt as soon as the LMS has put a write in a queue of its own."""


class GradeSheet(Protocol):
    """A place that holds one grade for each student."""

    max_points: float | None = None
    """What the grades were out of at the last read. None where the LMS keeps percentages."""
    whole_points: bool = False
    """Whether the LMS has refused decimals, so that grades are written in whole points."""

    def read(self, students: Collection[str]) -> dict[str, float | None]:
        """The present grades, never cached. A student who has no place here is left out."""

    def write(
        self, grades: Grades, expected: Grades | None = None, on_queued: OnQueued | None = None
    ) -> dict[str, Refusal]:
        """Set grades (None clears one), leaving feedback and all else as it is. One refusal does not stop the rest.

        A student whose grade is no longer the `expected` one is passed over: someone has just changed it. So every
        request follows a fresh look, and none is repeated. After an error, any of the grades may have been saved.
        """

    def cleared(self, students: Collection[str]) -> set[str]:
        """Those who have no grade, where the LMS shows that they had one which may have been ours."""

    def is_queued(self, receipt: str) -> bool:
        """Whether a write that the LMS queued has yet to end."""
        return False


def is_close(first: float | None, second: float | None, tolerance: float = 1e-4) -> bool:
    """Whether two grades are the same but for the LMS's rounding. None is close only to None."""
    return first is second if first is None or second is None else math.isclose(first, second, abs_tol=tolerance)


def still_expected(grades: Grades, expected: Grades | None, present: Grades) -> Grades:
    """The grades to write, without those of students whose present grade is no longer the expected one."""
    return {key: grade for key, grade in grades.items() if not expected or present.get(key) == expected.get(key)}


@dataclass(frozen=True)
class Column:
    """A gradebook column that belongs to us."""

    url: str
    label: str
    max_points: float


@dataclass(frozen=True)
class Counting:
    """Which of an activity and our column for it the course total counts. None is what the LMS can't tell us."""

    twice: bool | None
    advice: StoredMessage
    """For the teacher: the steps that leave the activity out."""
    activity_counts: bool | None = None
    column_counts: bool | None = None
    restore_advice: StoredMessage = ""
    """For the teacher: the steps that let the activity count again."""


class PeerReviews(Protocol):
    def activities(self) -> list[PeerActivity]: ...

    def work(self, activity: PeerActivity, progress: Progress, known: Collection[str] = ()) -> PeerWork:
        """Everything handed in and reviewed, by suspended students too. Raises rather than return part of it.

        `known` are the revisions of reviews whose criteria need not be read again.
        """

    def feedback(self, activity: PeerActivity, progress: Progress, known: Collection[str] = ()) -> PeerFeedback:
        """`known` are the revisions of reviews whose comments need not be read again. It writes nothing."""

    def has_new_reviews(self, activity: PeerActivity, since: datetime) -> bool:
        """False only where one cheap call shows that no review has been written or edited."""

    def gradebook(
        self, activity: PeerActivity, column: Column | None = None, students: Sequence[str] | None = None
    ) -> dict[str, GradebookEntry]:
        """The entries in the activity's own gradebook column, or in ours: everyone's, or at least these students'."""

    def activity_sheet(self, activity: PeerActivity, reviewing: bool = False) -> GradeSheet:
        """The activity's own grades for the work or, with `reviewing`, for the reviews that each student wrote."""

    def close(self, activity: PeerActivity, expected: Grades, teacher: str) -> bool:
        """Release a `closable` activity's grades, in this teacher's name. Returns whether it is closed afterwards.

        It looks first, and does nothing unless the activity's sheet still holds the `expected` grades.
        """

    def column(self, activity: PeerActivity, reviewing: bool = False) -> Column:
        """Our column for the activity, made if it is not there. The caller makes sure that two don't run at once."""

    def column_sheet(self, column: Column) -> GradeSheet: ...

    def columns(self) -> list[Column]:
        """All our columns in the course, even those whose activity is gone."""

    def counting(self, activity: PeerActivity, column: Column | None, reviewing: bool = False) -> Counting: ...

    def column_counts(self, column: Column) -> bool | None:
        """Whether the course total counts it."""
