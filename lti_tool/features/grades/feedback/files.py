"""A table of reviews with their comments, described for `courselens grades --feedback`."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from engines.errors import UserError
from engines.grades.feedback import Label, labels_of, pasted, predictions
from engines.progress import Progress
from lti_tool.core.spreadsheets import Columns, ColumnSpec, ColumnUse, Overrides, Source, Table
from lti_tool.features.grades import peer_sheets
from lti_tool.features.grades.files import REVIEWS
from lti_tool.features.grades.peer_comments import COMMENT
from lti_tool.features.grades.typed_names import Spellings

_KEYS = ("assignment", "submission", "grader")


@dataclass
class FileReview:
    assignment: str
    submission: str
    grader: str
    comments: list[str] = field(default_factory=list)
    score: float = 0.0
    max_score: float = 0.0
    labels: set[Label] = field(default_factory=set)

    @property
    def text(self) -> str:
        """A sheet with a column for each criterion gives its one comment with every score."""
        return "\n".join(dict.fromkeys(self.comments))

    @property
    def percent(self) -> float | None:
        return 100 * self.score / self.max_score if 0 <= self.score <= self.max_score > 0 else None


def read_reviews(
    source: Source, overrides: Overrides, max_score: float | None
) -> tuple[list[FileReview], list[ColumnUse]]:
    found = peer_sheets.find_columns(source, [*REVIEWS, COMMENT], overrides, max_score)
    name = found.sheet.name
    if COMMENT.name not in found.positions:
        if any(use.reason == peer_sheets.UNCLAIMED for use in found.uses):
            raise UserError(f"{name} has several reviews in a row, and one comment. Give each review its own row.")
        raise UserError(f"{name} has no column named comment. Say which with --column comment=LETTER.")
    if not (written := written_reviews(found)):
        raise UserError(f"The comment column of {name} is empty.")
    return written, found.uses


def written_reviews(found: peer_sheets.ReviewColumns) -> list[FileReview]:
    """Those with a comment. A row with no score counts too, since an overall comment has none."""
    columns = [replace(each, allow_blank=each.kind == "number") for each in REVIEWS]
    table = Table(found.sheet, [*columns, COMMENT, ColumnSpec(peer_sheets.SENT, required=False)], found.positions)
    for key in _KEYS:
        Spellings(found.from_form).unify(table, key)
    table.keep(~table.superseded([*_KEYS, "criterion"], peer_sheets.SENT))
    keys = list(zip(*map(table.texts, _KEYS), strict=True))
    reviews = {key: FileReview(*key) for key in keys}
    numbers = (table.numbers(name).tolist() for name in ("score", "max_score"))
    for key, comment, score, maximum in zip(keys, table.texts(COMMENT.name), *numbers, strict=True):
        review = reviews[key]
        review.comments += [comment] if comment.strip() else []
        if not math.isnan(score + maximum):
            review.score, review.max_score = review.score + score, review.max_score + maximum
    return [review for review in reviews.values() if review.comments]


def describe(reviews: Sequence[FileReview], progress: Progress) -> None:
    """Fill in their labels."""
    from engines.comments.reviews import WrittenReview, describe_reviews  # An upload reads comments in the web process.

    descriptions = describe_reviews([WrittenReview(review.text) for review in reviews], progress=progress)
    by_grader = defaultdict(list)
    for review, description in zip(reviews, descriptions, strict=True):
        chances = cast(Mapping[str, float], description.probabilities)
        by_grader[review.assignment, review.grader].append((review, predictions(chances)))
    for own in by_grader.values():
        for (review, predicted), is_pasted in zip(own, pasted([review.text for review, _ in own]), strict=True):
            review.labels = labels_of(predicted, is_pasted, review.percent)


def review_columns(reviews: Sequence[FileReview]) -> Columns:
    return {
        **{key: [getattr(review, key) for review in reviews] for key in _KEYS},
        **{str(label): [int(label in review.labels) for review in reviews] for label in Label},
        "comment": [review.text for review in reviews],
    }
