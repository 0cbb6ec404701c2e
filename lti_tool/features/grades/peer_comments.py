"""The written comments in a peer-assessment sheet, and which review each belongs to."""

import re
from collections import defaultdict
from collections.abc import Sequence

from lti_tool.core.spreadsheets import ColumnSpec, Kind, Sheet, headings
from lti_tool.features.grades.peer_layouts import ScoreColumn

COMMENT = ColumnSpec("comment", required=False, aliases=("comments", "feedback", "评语"))
ReviewKey = tuple[int | str, int | str]
"""The submission and the grader of a `ScoreColumn`."""


def comment_columns(sheet: Sheet, free: Sequence[int]) -> list[int]:
    """Comments that repeat, such as "Good", look like choices from a list."""
    short = (Kind.CHOICE, Kind.LABEL, Kind.NAME_OR_PROSE)
    return [
        place
        for place in free
        if sheet.kinds[place] is Kind.PROSE
        or (sheet.kinds[place] in short and headings.invites_writing(sheet.header[place]))
    ]


def by_review(sheet: Sheet, layout: Sequence[ScoreColumn], comments: Sequence[int]) -> dict[ReviewKey, list[int]]:
    """Where a row holds several reviews, a comment that could be about any of them belongs to none."""
    reviews = list(dict.fromkeys((each.submission, each.grader) for each in layout))
    if len(reviews) == 1:
        return {reviews[0]: list(comments)}
    found, following = defaultdict(list), defaultdict(list)
    for place in comments:
        if len(named := [each for each in reviews if _names(sheet.header[place], each)]) == 1:
            found[named[0]].append(place)
        elif before := [each for each in layout if each.position < place]:
            last = max(before, key=lambda each: each.position)
            following[last.submission, last.grader].append(place)
    # Each review's scores may be followed by its comments, and the last one's also by some on the whole form.
    if len(following) > 1:
        usual = min(map(len, following.values()))
        for review, places in following.items():
            found[review] += places[:usual]
    return found


def _names(heading: str, review: ReviewKey) -> bool:
    names = (each for each in review if isinstance(each, str))
    return any(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", heading[:500]) for name in names)
