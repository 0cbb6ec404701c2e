"""Peer-assessment sheets, with a column for each criterion, reviewer or submission, as a row for each score."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import polars as pl

from engines.errors import UserError
from lti_tool.core.spreadsheets import SKIP, ColumnSpec, ColumnUse, Kind, Overrides, Sheet, Source, headings, read_sheet
from lti_tool.core.spreadsheets.contents import IDENTIFYING
from lti_tool.features.grades.typed_names import name_key

SENT = "sent"
"""The column of times, which tells the later of two copies of a review."""

_ASSESSED = re.compile(
    r"assessee|reviewee|evaluatee|ratee|present|speaker|author|submission|being|\b(?:rated|evaluated|reviewed|assessed)\b"
    r"(?! by)|(?:you|to)\W+(?:are |re )?(?:rat|evaluat|review|assess|grad)|(?:mate|member)\W*s? name|evaluad[oa]|évalué"
    r"|被评|汇报"
)
_ASSESSOR = re.compile(
    r"assessor|reviewer|evaluator|\brater|grader|marker|\bby\b|\b(?:your|tu|su|votre|ihr|dein) (?:\w+ )?"
    r"(?:name|nombre|nom|e-?mail|id|number)|evaluador|évaluateur|评价人|评分人|评阅人|[你您]的(?:姓名|学号)"
)
_OWN_GROUP = re.compile(r"\b(?:your|my) (?:own )?(?:group|team)|[你您]的小?组|所在")
_WORK = re.compile(r"group|team|student|project|grupo|equipo|équipe|小组|组别|学生")
_PERSON = re.compile(r"\b(?:peer|judge|reviewer|assessor|rater|grader|evaluator)\b|评委")
_TOTAL = re.compile(r"\b(?:total|sum|average|avg|mean|gesamt)\b|总分|合计|平均")
_NO_SCORE = re.compile(r"^(?:no|year|section|attempt|week|age|rank|progress|finished|status|location \w+)\W*$")
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_MAXIMUM = re.compile(
    rf"(?i)(?:/|out of|\bmax(?:imum)?\W*|满分)\s*{_NUMBER}|[(\[（]\s*(?:[01]\s*(?:-|–|to)\s*)?{_NUMBER}\s*"
    r"(?:points?|pts?|marks?|分)?\s*[)\]）]"
)
_IN_A_GRID = re.compile(r"(.*?)\s*\[([^\[\]]+)\]")


class _Score(NamedTuple):
    """A column of scores. Who gave them and who got them is in the column at that position, or is that text."""

    position: int
    submission: int | str
    grader: int | str
    criterion: str = ""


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
    scores = [place for place, role in chosen.items() if role == "score"]
    found = sheet.positions(columns, chosen | dict.fromkeys(scores[1:], SKIP))
    times = [place for place, kind in enumerate(sheet.kinds) if kind is Kind.TIME and place not in chosen]
    sent = {SENT: times[-1]} if times else {}
    if all(each.name in found for each in columns if each.required) and not scores[1:]:
        uses = sheet.uses(chosen | {place: name for name, place in found.items()})
        return ReviewColumns(sheet, found | sent, uses, False, True)

    if not len(sheet.rows):
        raise UserError(f"{sheet.name} has no reviews under its header.")
    free = [place for place in range(len(sheet.header)) if place not in chosen and place not in found.values()]
    if not scores:
        scores = [found["score"]] if "score" in found else _score_columns(sheet, free, max_score)
    if not scores:
        raise UserError(f"{sheet.name} has no column named score, and no other that holds scores.")
    layout = _layout(sheet, scores, [place for place in free if place not in scores], found)
    long = _lengthened(sheet, layout, found | sent, max_score)
    roles = {place: name for name, place in found.items()} | dict.fromkeys(scores, "score")
    for each in layout:
        roles |= {who: role for role in ("submission", "grader") if isinstance(who := getattr(each, role), int)}
    totals = {place: "is a total" for place in free if _TOTAL.search(headings.words_of(sheet.header[place]))}
    positions = {name: place for place, name in enumerate(long.header)}
    return ReviewColumns(long, positions, sheet.uses(chosen | roles, totals), True, "assignment" in found)


def _maximum(heading: str) -> str | None:
    match = _MAXIMUM.search(heading[:500])
    return (match[1] or match[2]).replace(",", ".") if match else None


def _score_columns(sheet: Sheet, free: Sequence[int], max_score: float | None) -> list[int]:
    def holds_scores(place: int) -> bool:
        words, sample = headings.words_of(sheet.header[place]), sheet.sample(place)
        numbers = sum(bool(re.match(rf"-?{_NUMBER}(?:$|[eE][-+]?\d| ?%| ?[-–:=(] ?\D)", cell)) for cell in sample)
        if sheet.kinds[place] in IDENTIFYING or not sample or numbers < len(sample) / 2 or not words:
            return False
        # "Group" or "Which team presented?" may be answered with a number, but "Presentation skills" is a criterion.
        names_someone = _WORK.search(words) and re.search(r"\b(?:which|number|no)\b|#|^\w+$|号", words)
        is_role = re.fullmatch(r"(?:assess|review|evaluat|rat|present)(?:ee|or|er)|author", words)
        return bool(_maximum(sheet.header[place])) or not (names_someone or is_role or _NO_SCORE.search(words))

    scores = [place for place in free if holds_scores(place)]
    totals = [place for place in scores if _TOTAL.search(headings.words_of(sheet.header[place]))]
    parts = [place for place in scores if place not in totals]
    complete = max_score or all(_maximum(sheet.header[place]) for place in parts)
    with_maximum = [place for place in totals if _maximum(sheet.header[place])]
    return parts if parts and (complete or not with_maximum) else (with_maximum or totals)[:1]


def _layout(sheet: Sheet, scores: list[int], free: list[int], found: Mapping[str, int]) -> list[_Score]:
    words = [headings.words_of(each) for each in sheet.header]
    unfit = (Kind.EMPTY, Kind.TIME, Kind.DURATION, Kind.FILE)
    people = [place for place in free if sheet.kinds[place] not in unfit and _is_short(sheet, place)]
    pairs = {} if "grader" in found else _numbered_reviewers(words, scores, people)
    people = [place for place in people if place not in pairs.values() and not _OWN_GROUP.search(words[place])]

    assessed = [place for place in people if _ASSESSED.search(words[place])]
    assessors = [place for place in people if place not in assessed and _ASSESSOR.search(words[place])]
    rest = [place for place in people if place not in assessed + assessors]
    works = [place for place in rest if _WORK.search(words[place])]
    names = [place for place in rest if place not in works and sheet.kinds[place] in (Kind.NAME, Kind.ADDRESS)]
    names = [
        place for place in names if set(sheet.sample(place)) != {"anonymous"} and not headings.asks_group(words[place])
    ]
    if "submission" not in found and len(assessed or works) > 1:
        raise _unclear(sheet, f"the work could be named in column {' or '.join(map(sheet.label, assessed or works))}")
    submission = found.get("submission", next(iter(assessed or works), None))
    # A name can be matched to the work's, and an address cannot.
    graders = sorted(assessors or names, key=lambda place: sheet.kinds[place] in (Kind.ADDRESS, Kind.ID))
    if submission is None and (pairs or all(_PERSON.search(words[place]) for place in scores)) and names:
        submission, graders = graders[0], []
    grader = found.get("grader", next(iter(graders), None))
    if "grader" not in found and not pairs and sum(sheet.kinds[place] is Kind.NAME for place in graders) > 1:
        raise _unclear(sheet, f"the reviewer could be named in column {' or '.join(map(sheet.label, graders))}")

    header = sheet.header
    if submission is not None and pairs:
        return [_Score(place, submission, pairs[place], re.sub(r"\d+", "", header[place], count=1)) for place in scores]
    if submission is not None and grader is not None:
        return [_Score(place, submission, grader, header[place]) for place in scores]
    grid = [_IN_A_GRID.fullmatch(header[place][:500]) for place in scores]
    who = grader if submission is None else submission
    if who is not None:
        known = set(map(name_key, sheet.column(who).drop_nulls()))
        bare = [_MAXIMUM.sub("", header[each]).strip() for each in scores]
        are_people = sum(name_key(each) in known for each in bare) > len(bare) / 2
        if submission is not None and (are_people or all(_PERSON.search(words[place]) for place in scores)):
            return [_Score(place, submission, name) for place, name in zip(scores, bare, strict=True)]
        if submission is None and (assessors or "grader" in found):
            if all(grid):
                return [_Score(place, each[2], who, each[1]) for place, each in zip(scores, grid, strict=True) if each]
            if are_people or all(_WORK.search(words[place]) for place in scores):
                return [_Score(place, name, who) for place, name in zip(scores, bare, strict=True)]
    raise _unclear(sheet, f"no column clearly names {'the work' if submission is None else 'the reviewer'}")


def _is_short(sheet: Sheet, place: int) -> bool:
    sample = sheet.sample(place)
    return sheet.kinds[place] is not Kind.PROSE or (
        not headings.invites_writing(sheet.header[place]) and max(map(len, sample)) < 100
    )


def _unclear(sheet: Sheet, problem: str) -> UserError:
    return UserError(f"{sheet.name}: {problem}. Say which with --column submission=LETTER and --column grader=LETTER.")


def _numbered_reviewers(words: Sequence[str], scores: Sequence[int], people: Sequence[int]) -> dict[int, int]:
    """For "Grade 1", "Peer 1", "Grade 2", "Peer 2": the column that names who gave each column's scores."""
    numbers = [match[0] if (match := re.search(r"\d+", each)) else "" for each in words]
    by_number = defaultdict(list)
    for place in people:
        if numbers[place] and _PERSON.search(words[place]):
            by_number[numbers[place]].append(place)
    if len(by_number) < 2 or any(numbers[place] not in by_number for place in scores):
        return {}
    return {place: by_number[numbers[place]][0] for place in scores}


def _lengthened(sheet: Sheet, layout: Sequence[_Score], found: Mapping[str, int], max_score: float | None) -> Sheet:
    given = None if max_score is None else f"{max_score:g}"
    maxima = {each.position: _maximum(sheet.header[each.position]) or given for each in layout}
    if "max_score" not in found and (lacking := [place for place, maximum in maxima.items() if not maximum]):
        labels = ", ".join(map(sheet.label, lacking[:8]))
        raise UserError(
            f"{sheet.name} does not say what the scores in column {labels} are out of. "
            'Add --max-score N or, if they differ, end each heading like "Content /5".'
        )
    shared = {name: sheet.column(place) for name, place in found.items() if name != "score"}
    parts = []
    for each in layout:
        made = {"assignment": PurePath(sheet.name).stem, "max_score": maxima[each.position]}
        if len(layout) > 1:
            # Two questions may be worded alike, and are then told apart by their columns.
            alike = sum(other[1:] == each[1:] for other in layout) > 1
            made["criterion"] = f"{each.criterion} ({each.position + 1})" if alike else each.criterion
        who = {"submission": each.submission, "grader": each.grader}
        part = pl.DataFrame({"row": sheet.rows, **shared}).with_columns(
            *(pl.lit(text, pl.String).alias(name) for name, text in made.items() if name not in shared),
            *((pl.lit(at) if isinstance(at, str) else sheet.column(at)).alias(name) for name, at in who.items()),
            # A form's choice may be worded "4 - Good".
            score=sheet.column(each.position).str.replace(rf"^{_NUMBER} ?[-–:=(] ?\D.*", "$1"),
        )
        if isinstance(each.grader, str) and _PERSON.search(headings.words_of(each.grader)):
            # "Peer 1" is somebody else in every row.
            part = part.with_columns(grader=pl.col("grader") + " of " + pl.col("submission"))
        # Where columns stand for people, a blank is no unfinished review.
        assigned = pl.col("grader").is_not_null() & all(isinstance(at, int) for at in who.values())
        parts.append(part.filter(pl.col("score").is_not_null() | (assigned & pl.col("submission").is_not_null())))
    rows = pl.concat(parts).sort("row", maintain_order=True)
    return Sheet.of(sheet.name, rows.drop("row").to_dict(), rows["row"].to_numpy().astype(np.int64))
