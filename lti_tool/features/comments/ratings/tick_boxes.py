"""Questions that a form spreads over a column for each box, as SurveyMonkey does. A ticked cell holds its label."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import polars as pl

from lti_tool.core.spreadsheets import Sheet
from lti_tool.features.comments.ratings.tallies import Rating, tally
from lti_tool.lms.surveys import RatingQuestion


def box_columns(sheet: Sheet, places: Iterable[int]) -> dict[str, dict[int, str]]:
    """For each such question, the label of each of its columns."""
    found = defaultdict[str, dict[int, str]](dict)
    for place in sorted(places):
        if len(labels := set(sheet.sample(place))) == 1:
            label = labels.pop()
            found[sheet.header[place].removesuffix(f" - {label}")][place] = label
    return {
        question: labels
        for question, labels in found.items()
        if len(labels) > 1 and any(sheet.header[place] != question for place in labels)
    }


def box_rating(sheet: Sheet, question: str, labels: Mapping[int, str], rows: pl.Series | None) -> Rating | None:
    ticks = pl.DataFrame({label: sheet.column(place) == label for place, label in labels.items()}).fill_null(False)
    ticks = ticks if rows is None else ticks.filter(rows)
    answered = int((ticks.sum_horizontal() > 0).sum())
    return tally(RatingQuestion(question, tuple(ticks.columns), several=True), ticks.sum().row(0, named=True), answered)
