"""Peer-assessment sheets, with a column for each criterion, reviewer or submission, as a row for each score."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.spreadsheets import (
    SKIP,
    ColumnSpec,
    ColumnUse,
    Kind,
    Overrides,
    Sheet,
    Source,
    UnclearColumns,
    headings,
    read_sheet,
    showing_columns,
)
from lti_tool.core.spreadsheets.contents import IDENTIFYING
from lti_tool.core.spreadsheets.sheet import letter
from lti_tool.features.grades import peer_comments
from lti_tool.features.grades.peer_comments import COMMENT
from lti_tool.features.grades.peer_layouts import MAXIMUM, NUMBER, REVIEWER, WORK, ScoreColumn, UnclearLayout, layout_of

SENT = "sent"
"""The column of times, which tells the later of two copies of a review."""

UNNAMED = "anonymous, row "
"""Starts the id of a reviewer who gave no name."""
UNCLAIMED = _("holds comments that belong to no single review")

_ANONYMOUS = r"(?i)^\W*(?:anon(?:ym(?:ous|e|o)?|im[oa])?|anónim[oa]|匿名(?:用户)?)?\W*$"
_TOTAL = re.compile(r"\b(?:total|sum|average|avg|mean|gesamt)\b|总分|合计|平均")
_NO_SCORE = re.compile(r"^(?:no|year|section|attempt|week|age|rank|progress|finished|status|location \w+)\W*$")
_OPTIONS = "Say which with --column submission=LETTER and --column grader=LETTER."
_ROWS_COMPARED, _ROWS_FOR_A_PATTERN = 2_000, 5
_MOST_CRITERIA = 20


class MissingMaximum(UnclearColumns):
    def __init__(self, sheet: Sheet, places: Sequence[int], uses: list[ColumnUse]) -> None:
        labels = ", ".join(map(sheet.label, places[:8]))
        options = 'Add --max-score N or, if they differ, end each heading like "Content /5".'
        super().__init__(
            _("{file} does not say what the scores in column {labels} are out of.", file=sheet.name, labels=labels),
            uses,
            options,
        )
        self.letters = [letter(place) for place in places]


@dataclass(frozen=True)
class ReviewColumns:
    sheet: Sheet
    """With a row for each score."""
    positions: dict[str, int]
    uses: list[ColumnUse]
    from_form: bool
    """Whether the file is somebody's own sheet rather than the documented table."""
    names_assignment: bool


def find_columns(
    source: Source, columns: Sequence[ColumnSpec], overrides: Overrides, max_score: float | None
) -> ReviewColumns:
    sheet = read_sheet(source, columns, overrides)
    chosen = sheet.chosen(overrides, [each.name for each in columns])
    sheet.anonymous = False
    with showing_columns(lambda: sheet.uses(chosen)):
        return _arranged(sheet, columns, chosen, {"": max_score, **overrides.maxima})


def _arranged(
    sheet: Sheet, columns: Sequence[ColumnSpec], chosen: dict[int, str], given: Mapping[str, float | None]
) -> ReviewColumns:
    """`given` has the user's maxima by column letter, and under "" for all the rest."""
    scores = [place for place, role in chosen.items() if role == "score"]
    comments = [place for place, role in chosen.items() if role == COMMENT.name]
    found = sheet.positions(columns, chosen | dict.fromkeys(scores[1:] + comments[1:], SKIP))
    if COMMENT.name in found:
        comments = sorted({*comments, found.pop(COMMENT.name)})
    times = [place for place, kind in enumerate(sheet.kinds) if kind is Kind.TIME and place not in chosen]
    sent = {SENT: times[-1]} if times else {}
    roles = chosen | {place: name for name, place in found.items()} | dict.fromkeys(comments, COMMENT.name)
    if all(each.name in found for each in columns if each.required) and not scores[1:]:
        uses = sheet.uses(roles)
        written = {COMMENT.name: sheet.add(_joined(sheet, comments))} if comments else {}
        return ReviewColumns(sheet, found | sent | written, uses, False, True)

    if not len(sheet.rows):
        raise UserError(_("{file} has no reviews under its header.", file=sheet.name))
    free = [place for place in range(len(sheet.header)) if place not in roles]
    totals: list[int] = []
    if not scores:
        scores, totals = ([found["score"]], []) if "score" in found else _score_columns(sheet, free, given)
    if not scores:
        raise UserError(_("{file} has no column named score, and no other that holds scores.", file=sheet.name))
    try:
        layout = layout_of(sheet, scores, [place for place in free if place not in scores + totals], found)
    except UnclearLayout as unclear:
        uses = sheet.uses(dict.fromkeys(scores, "score") | unclear.roles | roles)
        raise UnclearColumns(_("{file}: {problem}.", file=sheet.name, problem=unclear), uses, _OPTIONS) from None
    reasons = dict.fromkeys(scores, _("rates nobody whom the sheet names")) | dict.fromkeys(totals, _("is a total"))
    facts = [each for each in layout if each.position not in roles and _describes_a_person(sheet, each)]
    if len(facts) < len(layout) / 2 or len(facts) == 1 < len(layout):
        reasons |= {each.position: _("is the same in all of one person's rows") for each in facts}
        layout = [each for each in layout if each not in facts]
    roles = {place: role for place, role in roles.items() if role != "score"}
    for each in layout:
        roles |= {who: role for role in ("submission", "grader") if isinstance(who := getattr(each, role), int)}
        roles[each.position] = "score"
    if COMMENT in columns:
        comments += peer_comments.comment_columns(sheet, [each for each in free if each not in roles | reasons])
    written_in = peer_comments.by_review(sheet, layout, sorted(comments))
    reasons |= dict.fromkeys(comments, UNCLAIMED)
    roles |= dict.fromkeys(comments, "") | {place: COMMENT.name for own in written_in.values() for place in own}
    uses = sheet.uses(roles, reasons)
    maxima = {each.position: _out_of(sheet, each.position, given) for each in layout}
    if "max_score" not in found and (lacking := [place for place, maximum in maxima.items() if not maximum]):
        raise MissingMaximum(sheet, lacking, uses)
    long = _lengthened(sheet, layout, found | sent, maxima, written_in)
    positions = {name: place for place, name in enumerate(long.header)}
    return ReviewColumns(long, positions, uses, True, "assignment" in found)


def _out_of(sheet: Sheet, place: int, given: Mapping[str, float | None]) -> str | None:
    typed = given.get(letter(place)) or given[""]
    return _maximum(sheet.header[place]) or (f"{typed:g}" if typed else None)


def _maximum(heading: str) -> str | None:
    match = MAXIMUM.search(heading[:500])
    return (match[1] or match[2]).replace(",", ".") if match else None


def _score_columns(sheet: Sheet, free: Sequence[int], given: Mapping[str, float | None]) -> tuple[list[int], list[int]]:
    """Those to read, and the totals."""

    def holds_scores(place: int) -> bool:
        words, sample = headings.words_of(sheet.header[place]), sheet.sample(place)
        numbers = sum(bool(re.match(rf"-?{NUMBER}(?:$|[eE][-+]?\d| ?%| ?[-–:=(] ?\D)", cell)) for cell in sample)
        if sheet.kinds[place] in IDENTIFYING or not sample or numbers < len(sample) / 2 or not words:
            return False
        # "Group" or "Which team presented?" may be answered with a number, but "Presentation skills" is a criterion.
        names_someone = WORK.search(words) and re.search(r"\b(?:which|number|no)\b|#\W*$|^\w+$|号", words)
        is_role = re.fullmatch(r"(?:assess|review|evaluat|rat|present)(?:ee|or|er)|author", words)
        return bool(_maximum(sheet.header[place])) or not (names_someone or is_role or _NO_SCORE.search(words))

    scores = [place for place in free if holds_scores(place)]
    totals = _totals(sheet, scores)
    parts = [place for place in scores if place not in totals]
    complete = all(_out_of(sheet, place, given) for place in parts)
    with_maximum = [place for place in totals if _maximum(sheet.header[place])]
    return parts if parts and (complete or not with_maximum) else (with_maximum or totals)[:1], totals


def _totals(sheet: Sheet, scores: Sequence[int]) -> list[int]:
    """By their headings or, in any language, by being the sum or the mean of the scores beside them."""
    headed = [place for place in scores if _TOTAL.search(headings.words_of(sheet.header[place]))]
    parts = [place for place in scores if place not in headed]
    if not 3 <= len(parts) <= 3 * _MOST_CRITERIA:
        return headed
    columns = (sheet.column(place).head(_ROWS_COMPARED).str.replace(",", ".") for place in parts)
    values = pl.DataFrame([each.cast(pl.Float64, strict=False) for each in columns]).drop_nulls().to_numpy()
    beside = range(2, _MOST_CRITERIA)
    return headed + [
        place
        for at, place in enumerate(parts)
        if any(_sums_up(values[:, at], values[:, at - count : at]) for count in beside if count <= at)
        or any(
            _sums_up(values[:, at], values[:, at + 1 : at + 1 + count]) for count in beside if at + count < len(parts)
        )
    ]


def _sums_up(total: NDArray[np.float64], parts: NDArray[np.float64]) -> bool:
    # Where a reviewer gives the same score throughout, every column is the mean.
    if (parts.min(axis=1, initial=np.inf) < parts.max(axis=1, initial=0)).sum() < _ROWS_FOR_A_PATTERN:
        return False
    return any(np.allclose(total, each, atol=0.06) for each in (parts.sum(axis=1), parts.mean(axis=1)))


def _describes_a_person(sheet: Sheet, column: ScoreColumn) -> bool:
    """A number that never changes beside a reviewer or a work, and is of many sizes, is their team or year."""
    values = sheet.column(column.position).head(_ROWS_COMPARED)
    if _maximum(sheet.header[column.position]) or values.n_unique() < 3:
        return False
    for who in (each for each in (column.submission, column.grader) if isinstance(each, int)):
        rows = pl.DataFrame({"who": sheet.column(who).head(_ROWS_COMPARED), "value": values}).drop_nulls()
        if rows.n_unique() == rows.n_unique("who") <= len(rows) - 3 * _ROWS_FOR_A_PATTERN:
            return True
    return False


def _joined(sheet: Sheet, places: Sequence[int]) -> pl.Series:
    cells = [sheet.column(place) for place in places] or [pl.repeat("", len(sheet.rows), eager=True)]
    return pl.select(pl.concat_str(cells, separator="\n", ignore_nulls=True)).to_series()


def _lengthened(
    sheet: Sheet,
    layout: Sequence[ScoreColumn],
    found: Mapping[str, int],
    maxima: Mapping[int, str | None],
    written_in: Mapping[peer_comments.ReviewKey, Sequence[int]],
) -> Sheet:
    shared = {name: sheet.column(place) for name, place in found.items() if name != "score"}
    parts, worded = [], Counter(each[1:] for each in layout)
    for each in layout:
        made = {"assignment": PurePath(sheet.name).stem, "max_score": maxima[each.position]}
        if len(layout) > 1:
            # Two questions may be worded alike, and are then told apart by their columns.
            alike = worded[each[1:]] > 1
            made["criterion"] = f"{each.criterion} ({each.position + 1})" if alike else each.criterion
        who = {"submission": each.submission, "grader": each.grader}
        part = pl.DataFrame({"row": sheet.rows, **shared}).with_columns(
            *(pl.lit(text, pl.String).alias(name) for name, text in made.items() if name not in shared),
            *((pl.lit(at) if isinstance(at, str) else sheet.column(at)).alias(name) for name, at in who.items()),
            # A form's choice may be worded "4 - Good".
            score=sheet.column(each.position).str.replace(rf"^{NUMBER} ?[-–:=(] ?\D.*", "$1"),
        )
        if any(written_in.values()):
            part = part.with_columns(comment=_joined(sheet, written_in.get((each.submission, each.grader), ())))
        if isinstance(each.grader, str) and REVIEWER.search(headings.words_of(each.grader)):
            # "Peer 1" is somebody else in every row.
            part = part.with_columns(grader=pl.col("grader") + " of " + pl.col("submission"))
        # Where columns stand for people, a blank is no unfinished review.
        assigned = pl.col("grader").is_not_null() & all(isinstance(at, int) for at in who.values())
        # A teammate's place on a form may be left empty, or filled with a word such as "none".
        if len({other.submission for other in layout}) > 1:
            part = part.filter(pl.col("submission").is_not_null())
            assigned = pl.lit(False)
        parts.append(part.filter(pl.col("score").is_not_null() | (assigned & pl.col("submission").is_not_null())))
    rows = pl.concat(parts).sort("row", maintain_order=True)
    # Where a review takes several rows, nothing says which unnamed rows go together.
    if "criterion" not in found:
        unnamed = pl.col("grader").fill_null("").str.contains(_ANONYMOUS)
        rows = rows.with_columns(grader=pl.when(unnamed).then(pl.format(UNNAMED + "{}", "row")).otherwise("grader"))
    return Sheet.of(sheet.name, rows.drop("row").to_dict(), rows["row"].to_numpy().astype(np.int64))
