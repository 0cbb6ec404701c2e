"""What reviewers wrote in a peer-assessed activity, and which reviews are still to be written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

OVERALL = ""
"""The criterion of a comment on the work as a whole."""


@dataclass(frozen=True)
class ReviewComment:
    criterion: str
    text: str
    """Plain text."""
    private: bool = False
    """The LMS shows it to only some members of the group who handed in."""


@dataclass(frozen=True)
class AssignedReview:
    submission: str
    reviewer: str
    finished: bool
    percent: float | None = None
    comments: tuple[ReviewComment, ...] | None = ()
    """None if they are known already. An unfinished review can have some."""
    has_files: bool = False
    """It comes with a file or a recording, which is not read."""
    revision: str = ""
    """Changes with the comments. Empty where they cost nothing to read."""


@dataclass(frozen=True)
class Authorship:
    student: str
    submission: str
    url: str
    """Where staff see the work with its reviews."""
    withheld: bool = False
    """The LMS may hide the reviews from this student, even once it shows their classmates' reviews."""


@dataclass(frozen=True)
class PeerFeedback:
    authors: Sequence[Authorship] = ()
    reviews: Sequence[AssignedReview] = ()
    """They may include teachers' and authors' own assessments."""
    criteria: Mapping[str, str] = field(default_factory=dict)
    """Their names, in the form's order. Empty if the form did not have to be read."""
    reviews_each: int = 0
    """How many each author is to write, where they are assigned only when the student asks."""
