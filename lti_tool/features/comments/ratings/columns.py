"""Which columns of a survey's file hold ratings or choices, and their counts."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

import polars as pl

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.scales import is_aside, scale_of
from lti_tool.core.spreadsheets import Kind, Sheet, cells, choices, headings
from lti_tool.core.spreadsheets.contents import IDENTIFYING
from lti_tool.features.comments.ratings.tallies import Rating, asks_gender_or_age, number_in, tally
from lti_tool.features.comments.ratings.tick_boxes import box_columns, box_rating
from lti_tool.lms.surveys import RatingQuestion

RATING = "rating"
RATED = (Kind.RATING, Kind.NUMBER, Kind.CHOICE)
_MOST_CHOICES = 15
_NUMBERED_HEADING = re.compile(r"(?i)\(?q?\d+[_.\d]*[、.:)]|q\d")
_NOT_ASKED = re.compile(r"(?i)\b(?:total|points|status|progress|finished|priority|attempt|week|year|age)\b|总分")


def rated_places(sheet: Sheet, places: Collection[int], all_are_questions: bool) -> list[int]:
    """Those of these columns that respondents filled in by choosing, as opposed to what a form notes by itself."""
    return [
        place
        for place in places
        if sheet.kinds[place] in RATED
        and sheet.header[place]
        and not asks_gender_or_age(sheet.header[place])
        and not (place == 0 and _counts_rows(sheet))
        and _was_asked(sheet, place, all_are_questions)
    ]


def ratings_in(sheet: Sheet, questions: Mapping[int, str], rows: pl.Series | None = None) -> tuple[Rating, ...]:
    """The counts for these columns, given each one's wording. `rows` marks the rows to count."""
    boxes = box_columns(sheet, questions)
    found = {min(labels): box_rating(sheet, question, labels, rows) for question, labels in boxes.items()}
    for place in sorted(set(questions).difference(*boxes.values())):
        if sheet.kinds[place] in IDENTIFYING:
            raise UserError(
                _(
                    "{file}: column {column} identifies people, so it can't be read as ratings.",
                    file=sheet.name,
                    column=sheet.label(place),
                )
            )
        column = sheet.column(place) if rows is None else sheet.column(place).filter(rows)
        counted = column.drop_nulls().alias("cell").value_counts().iter_rows()
        answers = Counter({cell: count for cell, count in sorted(counted) if not cells.is_skipped(cell)})
        found[place] = _rating(questions[place], answers)
    return tuple(rating for place in sorted(found) if (rating := found[place]))


def _counts_rows(sheet: Sheet) -> bool:
    sample = sheet.sample(0)
    return len(set(sample)) == len(sample) and not headings.is_question(sheet.header[0])


def _was_asked(sheet: Sheet, place: int, is_question: bool) -> bool:
    heading, answers = sheet.header[place], Counter(sheet.sample(place))
    points = [each for each in answers if not is_aside(each) and not cells.is_skipped(each)]
    is_scale = scale_of(points) is not None
    if not is_scale and sum(map(cells.is_full_name, points)) >= 0.6 * len(points):
        return False
    # A form's codes for a box that was ticked.
    if set(points) <= {"0", "1"} and not is_question:
        return False
    if is_question or headings.is_question(heading) or _NUMBERED_HEADING.match(heading):
        return True
    is_small = all(number_in(each) in range(11) for each in points)
    if cells.length(heading) >= 4 and (is_scale or is_small or headings.offers_choices(heading)):
        return True
    # Under a word or two, it takes a scale on which the answers differ.
    varies = len(points) > 1 and max(answers.values()) < 0.95 * answers.total()
    is_flag = {each.casefold() for each in points} <= {"true", "false"}
    return (is_scale or is_small) and varies and not is_flag and not _NOT_ASKED.search(headings.words_of(heading))


def _rating(question: str, answers: Counter[str]) -> Rating | None:
    numbers = sum(count for cell, count in answers.items() if number_in(cell) is not None)
    aside = sum(count for cell, count in answers.items() if is_aside(cell))
    worded = [cell for cell in answers if number_in(cell) is None and not is_aside(cell)]
    if numbers >= 0.8 * (answers.total() - aside) and not any(cell[0].isdecimal() for cell in worded):
        rating = tally(RatingQuestion(question), answers, numbers)
        return rating and (replace(rating, aside=aside) if rating.answered else rating)
    ticked = choices.ticked(answers)
    counts: Counter[str] = Counter()
    for cell, count in answers.items():
        counts.update(dict.fromkeys(ticked[cell], count))
    several = any(len(each) > 1 for each in ticked.values())
    kept = _offered(counts, several)
    rare = sum(count for cell, count in answers.items() if not set(kept).issuperset(ticked[cell]))
    if not kept:
        return Rating(question)
    rating = tally(RatingQuestion(question, tuple(kept), several=several), counts, answers.total(), listed=False)
    return rating and (replace(rating, rare=rare) if rating.answered else rating)


def _offered(counts: Counter[str], several: bool) -> list[str]:
    """What only one person answered may have been typed, and may be a name, unless it has a place on the scale."""
    candidates = [label for label, _count in counts.most_common() if choices.typed_under_other(label) is None]
    kept = [label for label in candidates if counts[label] > 1][:_MOST_CHOICES]
    for label in (each for each in candidates[: 2 * _MOST_CHOICES] if counts[each] == 1 and not several):
        points = [each for each in (*kept, label) if not is_aside(each)]
        numbered = all(re.match(r"\d{1,2}\b", each) for each in points) and not cells.is_sentence(label)
        if numbered or is_aside(label) or (scale_of(points) and (scale_of([label]) or _shares_a_word(label, kept))):
            kept.append(label)
    return kept


def _shares_a_word(label: str, others: list[str]) -> bool:
    return any(label.casefold() in other.casefold() or other.casefold() in label.casefold() for other in others)
