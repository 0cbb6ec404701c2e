"""An uploaded sheet's reviews, and what is known of its teams. It loads polars, so import it late."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engines.errors import UserError
from engines.grades.records import Review
from engines.messages import _
from lti_tool.core.spelling import name_key
from lti_tool.core.spreadsheets import ColumnSpec, ColumnUse, Overrides, Upload, read_sheet, read_table, showing_columns
from lti_tool.features.grades import files, peer_layouts, peer_sheets
from lti_tool.features.grades.feedback.files import written_reviews
from lti_tool.features.grades.peer_comments import COMMENT
from lti_tool.features.grades.uploads.matching import REVIEWER, WORK

MAX_SCORES = 500_000
_TEAMS = (
    ColumnSpec("team", "id", aliases=("group", "submission")),
    ColumnSpec("student", "id", aliases=("author", "member", "name")),
)


@dataclass(frozen=True)
class SheetReviews:
    reviews: Sequence[Review]
    """Of one assignment."""
    comments: Mapping[tuple[str, str], str]
    """By submission and grader."""
    assignments: Sequence[str]
    notices: Sequence[str]
    uses: list[ColumnUse]
    own_teams: Mapping[str, Sequence[str]]
    """The reviewers who said that they are in each team, by its `name_key`."""

    @property
    def names(self) -> Counter[tuple[str, str]]:
        """There is no use in asking who is meant where a reviewer gave no name."""
        graders = (each.grader for each in self.reviews if not each.grader.startswith(peer_sheets.UNNAMED))
        return Counter([*((WORK, each.submission) for each in self.reviews), *((REVIEWER, each) for each in graders)])


def read_reviews(file: Upload, overrides: Overrides, max_score: float | None, assignment: str) -> SheetReviews:
    found = peer_sheets.find_columns(file, [*files.REVIEWS, COMMENT], overrides, max_score)
    with showing_columns(lambda: found.uses):
        read = files.course_in(found)
        if len(read.table) > MAX_SCORES:
            raise UserError(_("A sheet can have {limit} scores at most.", limit=MAX_SCORES))
    assignments = list(dict.fromkeys(review.assignment for review in read.course.reviews))
    chosen = assignment if assignment in assignments else next(iter(assignments), "")
    reviews = [review for review in read.course.reviews if review.assignment == chosen]
    written = written_reviews(found) if COMMENT.name in found.positions else []
    comments = {(each.submission, each.grader): each.text for each in written if each.assignment == chosen}
    sheet = read_sheet(file, files.REVIEWS, overrides)
    roles = sheet.chosen(Overrides([(use.role, use.letter) for use in read.uses if use.role == REVIEWER]), [REVIEWER])
    spelt, own_teams = {name_key(review.grader): review.grader for review in reviews}, defaultdict(list)
    for place in roles:
        for reviewer, team in peer_layouts.own_teams(sheet, place).items():
            own_teams[team].append(spelt.get(reviewer, ""))
    return SheetReviews(reviews, comments, assignments, read.notices, read.uses, own_teams)


def read_teams(file: Upload | None) -> dict[str, list[str]]:
    teams: dict[str, list[str]] = defaultdict(list)
    if file:
        table = read_table(file, _TEAMS)
        for team, student in zip(table.texts("team"), table.texts("student"), strict=True):
            teams[name_key(team)].append(student)
    return teams
