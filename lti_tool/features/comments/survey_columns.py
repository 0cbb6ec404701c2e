"""Which columns of a survey's file hold comments."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engines.messages import _
from lti_tool.core.spreadsheets import SKIP, ColumnSpec, ColumnUse, Kind, Sheet, UnclearColumns, cells, headings
from lti_tool.core.spreadsheets.choices import typed_under_other, write_ins
from lti_tool.core.spreadsheets.columns import header_positions
from lti_tool.core.spreadsheets.contents import IDENTIFYING
from lti_tool.features.comments.lms_exports import Layout
from lti_tool.features.comments.ratings.columns import RATED, RATING, rated_places
from lti_tool.features.comments.ratings.tallies import asks_gender_or_age
from lti_tool.features.comments.ratings.tick_boxes import box_columns

TEXT = ColumnSpec("text", allow_blank=True, aliases=("comment", "comments", "answer", "feedback", "review", "response"))
WRITE_INS = "text, for its typed answers only"
RATING_AND_WRITE_INS = "rating, with its typed answers as text"
ROLE_NAMES = {
    WRITE_INS: _("Read only its typed answers"),
    RATING_AND_WRITE_INS: _("Count it, and read its typed answers"),
    "target": _("Read as the question"),
}
WRITTEN = (TEXT.name, WRITE_INS, RATING_AND_WRITE_INS)
COUNTED = (RATING, RATING_AND_WRITE_INS)
_SMALL_CLASS = 40
_OTHER_BOX = re.compile(
    r"(?i)(?:(?:^|[-–:_.\[] ?)(?:other|otro|autre|sonstiges)|其他|please specify)\W*"
    r"(?:please \w+\W*|[_\W]*text\W*|(?<=[._])\w+)?$"
)
_MISSING = ("NA", "NaN", "NULL")
"""What R, pandas and databases write for an empty cell."""


@dataclass(frozen=True)
class FormResponse:
    key: str
    """Made from the answers alone."""
    answers: list[str]
    ratings: list[str]


def as_plain_table(
    sheet: Sheet, layout: Layout, others: Sequence[ColumnSpec], chosen: Mapping[int, str]
) -> dict[str, int] | None:
    """Where our own columns stand, if the file has a row for each comment. None if it has a column a question."""
    named = [place for place, role in chosen.items() if role == TEXT.name]
    free = ["" if place in chosen else heading for place, heading in enumerate(sheet.header)]
    texts = named or header_positions(free, [TEXT, *others]).get(TEXT.name, [])
    if len(texts) != 1 or layout.from_lms:
        return None
    found = sheet.positions([TEXT, *others], chosen)
    text, about = texts[0], found.keys() - {TEXT.name, "id"}
    exact = sheet.header[text].casefold() == TEXT.name
    if named and (about & set(chosen.values()) or "id" in chosen.values()):
        return found
    if not named and sheet.kinds[text] in (
        {Kind.ADDRESS} if exact else {*IDENTIFYING, Kind.NAME_OR_PROSE, Kind.RATING, Kind.NUMBER}
    ):
        return None
    written = [
        sheet.header[place]
        for place, kind in enumerate(sheet.kinds)
        if kind in (Kind.PROSE, Kind.NAME_OR_PROSE) and place not in found.values() and place not in chosen
    ]
    if layout.form == "escaped" and not exact and len(found) == 1:
        return None
    asked = [place for place, kind in enumerate(sheet.kinds) if kind in RATED and place not in chosen]
    if len(found) == 1 and not exact and not named and _typed_answers(sheet, asked):
        return None
    if not written:
        return found if about or not named or header_positions([sheet.header[text]], [TEXT]) else None
    if exact and len(found) > 1:
        return found
    if any(headings.is_question(each) or headings.invites_writing(each) for each in written):
        return None
    # A program's field names, such as "title", are no form's questions.
    fields = all(re.fullmatch(r"[a-z\d_]+", each) for each in (sheet.header[text], *written))
    return found if exact or about or fields or ("id" in found and Kind.TIME not in sheet.kinds) else None


def question_roles(sheet: Sheet, layout: Layout, chosen: Mapping[int, str]) -> dict[int, str]:
    """The role of each column that is read as a question, beside those that the user chose."""
    kinds = {place: sheet.kinds[place] for place in layout.questions if place not in chosen}
    boxes = {place: RATING for labels in box_columns(sheet, kinds).values() for place in labels}
    kinds = {place: kind for place, kind in kinds.items() if not (place in boxes or _names_other_choices(sheet, place))}
    roles = {place: TEXT.name for place, kind in kinds.items() if kind is Kind.PROSE} | boxes | dict(chosen)
    listed = [
        place
        for place, kind in kinds.items()
        if kind in RATED or (kind is Kind.LABEL and headings.is_question(sheet.header[place]))
    ]
    if TEXT.name not in roles.values() and len(sheet.rows) <= _SMALL_CLASS:
        # A small class may well give the same few answers.
        invited = (place for place in listed if headings.invites_writing(sheet.header[place]))
        roles |= {place: TEXT.name for place in invited if kinds[place] is Kind.CHOICE and not _has_other(sheet, place)}
    listed = [place for place in listed if place not in roles and not asks_gender_or_age(sheet.header[place])]
    roles |= dict.fromkeys(rated_places(sheet, listed, layout.from_lms), RATING)
    for place in _typed_answers(sheet, [place for place in (*listed, *chosen) if roles.get(place, RATING) == RATING]):
        roles[place] = RATING_AND_WRITE_INS if place in roles else WRITE_INS
    if unclear := [place for place, kind in kinds.items() if kind is Kind.NAME_OR_PROSE]:
        message = _(
            "{file}: column {labels} could hold names or short answers.",
            file=sheet.name,
            labels=", ".join(map(sheet.label, unclear)),
        )
        raise UnclearColumns(message, column_uses(sheet, layout, roles))
    if not {*WRITTEN, *COUNTED} & set(roles.values()):
        message = _(
            "{file} has no column named text, and no other that holds written answers or ratings.", file=sheet.name
        )
        raise UnclearColumns(message, column_uses(sheet, layout, roles))
    return roles


def column_uses(sheet: Sheet, layout: Layout, roles: Mapping[int, str]) -> list[ColumnUse]:
    unasked = [place for place, kind in enumerate(sheet.kinds) if place not in layout.questions and kind is Kind.PROSE]
    others = [place for place in layout.questions if _names_other_choices(sheet, place)]
    reasons = dict.fromkeys(unasked, _("is not a question")) | dict.fromkeys(
        others, _("only names choices that a list lacked")
    )
    personal = [place for place, heading in enumerate(sheet.header) if asks_gender_or_age(heading)]
    return sheet.uses(roles, reasons | dict.fromkeys(personal, _("asks for gender or age")))


def responses(sheet: Sheet, layout: Layout, roles: Mapping[int, str], places: Sequence[int]) -> list[FormResponse]:
    """The answers in these columns, in an order that depends only on what they say."""
    typed = _typed_answers(sheet, [place for place in places if roles[place] != TEXT.name])
    written = [
        [cell if place not in typed else typed[place].get(cell, "") for cell in _answers(sheet, place)]
        for place in places
    ]
    rated = [
        _answers(sheet, place)
        for place in layout.questions
        if sheet.kinds[place] in RATED and roles.get(place) not in (TEXT.name, SKIP) and not _numbers_rows(sheet, place)
    ]
    found, identical = [], Counter[str]()
    for row in zip(*written, *rated, strict=True):
        answers, ratings = list(row[: len(written)]), list(row[len(written) :])
        digest = hashlib.blake2b(repr((answers, ratings)).encode(), digest_size=6).hexdigest()
        identical[digest] += 1
        found.append(FormResponse(f"{digest}-{identical[digest]}", answers, ratings))
    return sorted(found, key=lambda response: response.key)


def _names_other_choices(sheet: Sheet, place: int) -> bool:
    """An "Other" box in its own column. A subject or job typed there is no comment, and may identify its writer."""
    if sheet.kinds[place] not in (Kind.PROSE, Kind.NAME_OR_PROSE) or not _OTHER_BOX.search(sheet.header[place]):
        return False
    typed = {cell for cell in sheet.sample(place) if not cells.says_nothing(cell)}
    return not headings.invites_writing(_OTHER_BOX.sub("", sheet.header[place])) and (
        sum(map(cells.is_sentence, typed)) <= len(typed) / 3
    )


def _has_other(sheet: Sheet, place: int) -> bool:
    return any(typed_under_other(cell) for cell in sheet.sample(place))


def _numbers_rows(sheet: Sheet, place: int) -> bool:
    """A key that was made from the responses' numbers would give away their order."""
    return place == 0 and sheet.column(place).is_unique().all()


def _answers(sheet: Sheet, place: int) -> list[str]:
    column = sheet.column(place)
    missing = () if column.has_nulls() else _MISSING
    return ["" if cells.is_skipped(cell) or cell in missing else cell for cell in column.fill_null("").to_list()]


def _typed_answers(sheet: Sheet, places: Sequence[int]) -> dict[int, dict[str, str]]:
    """What was typed in each of these questions, by its cell. What two people gave is a choice that they share."""
    columns = {place: _answers(sheet, place) for place in places}
    people = Counter(answer for row in zip(*columns.values(), strict=True) for answer in set(row))
    found = {
        place: {cell: typed for cell, typed in write_ins(column).items() if people[cell] == 1 or cell != typed}
        for place, column in columns.items()
    }
    return {place: answers for place, answers in found.items() if answers}
