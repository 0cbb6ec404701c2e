"""A table of reviews with their comments, described for `courselens grades --feedback`."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from engines.comments.reviews import WrittenReview, describe_reviews
from engines.errors import UserError
from engines.grades.feedback import Label, labels_of, pasted, predictions
from engines.progress import Progress
from lti_tool.core.spreadsheets import Columns, ColumnSpec, ColumnUse, Overrides, Source, Table
from lti_tool.features.grades import peer_sheets
from lti_tool.features.grades.files import REVIEWS
from lti_tool.features.grades.typed_names import Spellings

COMMENT = ColumnSpec("comment", required=False, aliases=("comments", "feedback", "评语"))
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
    """Those with a comment. A row with no score counts too, since an overall comment has none."""
    found = peer_sheets.find_columns(source, [*REVIEWS, COMMENT], overrides, max_score)
    if COMMENT.name not in found.positions:
        raise UserError(f"{found.sheet.name} has no column named comment. Say which with --column comment=LETTER.")
    columns = [replace(each, allow_blank=each.kind == "number") for each in REVIEWS]
    table = Table(found.sheet, [*columns, COMMENT, ColumnSpec(peer_sheets.SENT, required=False)], found.positions)
    for key in _KEYS:
        Spellings(found.from_form).unify(table, key)
    table.keep(~table.superseded([*_KEYS, "criterion"], peer_sheets.SENT))
    keys = list(zip(*map(table.texts, _KEYS), strict=True))
    if len(set(zip(table.rows.tolist(), keys, strict=True))) > len(set(table.rows.tolist())):
        raise UserError(f"{table.name} has several reviews in a row, and one comment. Give each review its own row.")

    reviews = {key: FileReview(*key) for key in keys}
    numbers = (table.numbers(name).tolist() for name in ("score", "max_score"))
    for key, comment, score, maximum in zip(keys, table.texts(COMMENT.name), *numbers, strict=True):
        review = reviews[key]
        review.comments += [comment] if comment.strip() else []
        if not math.isnan(score + maximum):
            review.score, review.max_score = review.score + score, review.max_score + maximum
    if not (written := [review for review in reviews.values() if review.comments]):
        raise UserError(f"The comment column of {table.name} is empty.")
    return written, found.uses


def describe(reviews: Sequence[FileReview], progress: Progress) -> None:
    """Fill in their labels."""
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
