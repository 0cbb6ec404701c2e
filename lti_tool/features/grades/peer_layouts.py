"""Who rated whom in a peer-assessment sheet. Headings suggest it, and the cells must bear that out."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.spelling import name_key
from lti_tool.core.spreadsheets import Kind, Sheet, headings

NUMBER = r"(\d+(?:[.,]\d+)?)"
MAXIMUM = re.compile(
    rf"(?i)(?:/|out of|\bmax(?:imum)?\W*|满分)\s*{NUMBER}|[(\[（]\s*(?:[01]\s*(?:-|–|to)\s*)?{NUMBER}\s*"
    r"(?:points?|pts?|marks?|分)?\s*[)\]）]"
)
NOBODY = ""
"""The grader of a form that does not ask who is filling it in."""
WORK = re.compile(r"group|team|student|project|grupo|equipo|équipe|小组|组别|学生")
REVIEWER = re.compile(r"\b(?:peer|judge|reviewer|assessor|rater|grader|evaluator)\b|评委")
_ASSESSED = re.compile(
    r"assessee|reviewee|evaluatee|ratee|present|speaker|author|submission|being|\b(?:rated|evaluated|reviewed|assessed)\b"
    r"(?! by)|(?:you|to)\W+(?:are |re )?(?:rat|evaluat|review|assess|grad)|(?:mate|member)\W*s? name|evaluad[oa]|évalué"
    r"|被评|汇报"
)
_ASSESSOR = re.compile(
    r"assessor|reviewer|evaluator|\brater|grader|marker|respondent|\bby\b|\b(?:your|tu|su|votre|ihr|dein) (?:\w+ )?"
    r"(?:name|nombre|nom|e-?mail|id|number)|evaluador|évaluateur|评价人|评分人|评阅人|[你您]的(?:姓名|学号)"
)
_OWN_GROUP = re.compile(r"\b(?:your|my) (?:own )?(?:group|team)|[你您]的小?组|所在")
_IN_A_GRID = re.compile(r"(.*?)\s*\[([^\[\]]+)\]")
_NAMING = (Kind.NAME, Kind.ADDRESS, Kind.ID, Kind.LABEL, Kind.CHOICE, Kind.NAME_OR_PROSE)
_ROWS_COMPARED = 5_000
_FEW_ROWS = 6
"""Fewer show no pattern."""


class ScoreColumn(NamedTuple):
    """Who gave the scores and who got them is in the column at that position, or is that text."""

    position: int
    submission: int | str
    grader: int | str
    criterion: str = ""


class UnclearLayout(UserError):
    def __init__(self, problem: str, **known: int | None) -> None:
        super().__init__(problem)
        self.roles = {place: role for role, place in known.items() if place is not None}


class _People:
    """The columns that could name someone, and how their cells go together."""

    def __init__(self, sheet: Sheet, free: Sequence[int], found: Mapping[str, int]) -> None:
        self.sheet, self.words = sheet, [headings.words_of(each) for each in sheet.header]
        unfit = (Kind.EMPTY, Kind.TIME, Kind.DURATION, Kind.FILE)
        self.places = [place for place in free if sheet.kinds[place] not in unfit and self._is_short(place)]
        self._apart = [found[name] for name in ("assignment", "criterion") if name in found]
        self.is_form = Kind.TIME in sheet.kinds

    def _is_short(self, place: int) -> bool:
        if self.sheet.kinds[place] is not Kind.PROSE:
            return True
        return not headings.invites_writing(self.sheet.header[place]) and max(map(len, self.sheet.sample(place))) < 100

    def distinct(self, *places: int) -> int:
        cells = (self.sheet.cells.to_series(place).head(_ROWS_COMPARED) for place in dict.fromkeys(places))
        return pl.DataFrame([each.str.to_lowercase().str.strip_chars() for each in cells]).n_unique()

    @property
    def rows(self) -> int:
        return min(len(self.sheet.rows), _ROWS_COMPARED)

    def are_one(self, first: int, second: int) -> bool:
        """As a person's name and address are. Columns that never repeat would agree by accident."""
        counts = self.distinct(first), self.distinct(second)
        return 1 < min(counts) < 0.8 * self.rows and self.distinct(first, second) <= 1.15 * min(counts)

    def tell_rows_apart(self, work: int, grader: int) -> bool:
        """Few people rate the same work twice. A reviewer's own team is the same in all their rows."""
        return self.rows < _FEW_ROWS or self.distinct(work, grader, *self._apart) > 0.6 * self.rows

    def is_anonymous(self, work: int) -> bool:
        """A form on which each work is rated several times, and no other column could say by whom."""
        naming = (Kind.NAME, Kind.ADDRESS, Kind.ID, Kind.LABEL, Kind.NAME_OR_PROSE)
        others = (place for place in self.places if place != work and self.sheet.kinds[place] in naming)
        # Some forms number their rows.
        named = any(self.distinct(place) > 1 and not "".join(self.sheet.sample(place)).isdigit() for place in others)
        return self.is_form and self.distinct(work) < self.rows and not named

    def best(self, places: Sequence[int]) -> list[int]:
        """One column for each thing that they name. A name can be matched to the work's, and an address cannot."""
        kept: list[int] = []
        for place in sorted(places, key=lambda each: self.sheet.kinds[each] in (Kind.ADDRESS, Kind.ID)):
            if not any(self.are_one(place, other) for other in kept):
                kept.append(place)
        return kept


def layout_of(sheet: Sheet, scores: Sequence[int], free: Sequence[int], found: Mapping[str, int]) -> list[ScoreColumn]:
    """`free` are the columns that have no role yet, and `found` those that have."""
    people = _People(sheet, free, found)
    if layout := _in_blocks(people, scores, found):
        return layout
    pairs = {} if "grader" in found else _numbered_reviewers(people, scores)
    people.places = [place for place in people.places if place not in pairs.values()]
    work, grader, is_sure = _work_and_grader(people, scores, found, bool(pairs))
    header = sheet.header
    if work is not None and pairs:
        return [ScoreColumn(place, work, pairs[place], re.sub(r"\d+", "", header[place], count=1)) for place in scores]
    if work is not None and grader is not None:
        return [ScoreColumn(place, work, grader, header[place]) for place in scores]
    if work is not None:
        bare = [MAXIMUM.sub("", header[place]).strip() for place in scores]
        known = _known(sheet, work)
        named = sum(name_key(each) in known for each in bare) > len(bare) / 2
        if named or all(REVIEWER.search(people.words[place]) for place in scores):
            return [ScoreColumn(place, work, name) for place, name in zip(scores, bare, strict=True)]
        if people.is_anonymous(work):
            return [ScoreColumn(place, work, NOBODY, header[place]) for place in scores]
    elif grader is not None and is_sure and (layout := _work_in_headings(people, scores, grader)):
        return layout
    problem = _("no column clearly names the work") if work is None else _("no column clearly names the reviewer")
    raise UnclearLayout(problem, submission=work, grader=grader if is_sure else None)


def own_teams(sheet: Sheet, grader: int) -> dict[str, str]:
    """The team that each reviewer last gave as their own, both by `name_key`."""
    asked = [place for place, each in enumerate(sheet.header) if _OWN_GROUP.search(headings.words_of(each))]
    # "How well did your team work together?" is a rating.
    asked = [place for place in asked if not re.search(r"(?i)\b(?:how|rate)\b", sheet.header[place])]
    naming = [place for place in asked if place != grader and not MAXIMUM.search(sheet.header[place][:500])]
    pairs = zip(sheet.column(grader), sheet.column(naming[0]), strict=True) if naming else ()
    return {name_key(who): name_key(team) for who, team in pairs if who and team}


def _work_and_grader(
    people: _People, scores: Sequence[int], found: Mapping[str, int], has_reviewers: bool
) -> tuple[int | None, int | None, bool]:
    """Also whether the grader is known as one, and is not just a column of names."""
    words, kinds = people.words, people.sheet.kinds
    places = [place for place in people.places if not _OWN_GROUP.search(words[place])]
    assessed = [place for place in places if _ASSESSED.search(words[place])]
    assessors = [place for place in places if place not in assessed and _ASSESSOR.search(words[place])]
    places = [place for place in places if set(people.sheet.sample(place)) != {"anonymous"}]
    if people.is_form and not assessors:
        # A form records the address of whoever filled it in.
        senders = [place for place in places if kinds[place] is Kind.ADDRESS and place not in assessed][:1]
        assessors = [place for place in places for each in senders if people.are_one(place, each)]
    rest = [place for place in places if place not in assessed + assessors]
    works = [place for place in rest if WORK.search(words[place])]
    names = [place for place in rest if place not in works and kinds[place] in (Kind.NAME, Kind.ADDRESS)]
    names = [place for place in names if not headings.asks_group(words[place])]
    graders = [found["grader"]] if "grader" in found else people.best(assessors or names)
    is_sure = "grader" in found or bool(assessors)

    if "submission" in found:
        candidates = [found["submission"]]
    else:
        others = [place for place in rest if kinds[place] in _NAMING and not headings.asks_group(words[place])]
        if is_sure and people.rows >= _FEW_ROWS:
            # Where everyone filled in one row, any column would tell the rows apart.
            others = others if people.distinct(graders[0]) < 0.6 * people.rows else []
            others = [place for place in others if 1 < people.distinct(place) < 0.8 * people.rows]
        tiers = [assessed, works, others if is_sure and people.rows >= _FEW_ROWS else []]
        if len(graders) == 1 and not has_reviewers:
            tiers = [[each for each in tier if people.tell_rows_apart(each, graders[0])] for tier in tiers] + tiers[:1]
        candidates = people.best(next(filter(None, tiers), []))
    if len(candidates) > 1:
        problem = _("the work could be named in column {labels}", labels=people.sheet.either(candidates))
        raise UnclearLayout(problem, grader=graders[0] if is_sure else None)
    work = next(iter(candidates), None)
    if work is None and names and (has_reviewers or all(REVIEWER.search(words[place]) for place in scores)):
        return graders[0], None, False
    if not has_reviewers and sum(kinds[place] is Kind.NAME for place in graders) > 1:
        raise UnclearLayout(
            _("the reviewer could be named in column {labels}", labels=people.sheet.either(graders)), submission=work
        )
    return work, next(iter(graders), None), is_sure or people.is_form


def _in_blocks(people: _People, scores: Sequence[int], found: Mapping[str, int]) -> list[ScoreColumn]:
    """A form on which each student rates their teammates: a name and its scores, again and again."""
    sheet, blocks = people.sheet, defaultdict(list)
    named = sorted(place for place in people.places if sheet.kinds[place] not in (Kind.RATING, Kind.NUMBER))
    for score in scores:
        blocks[max((place for place in named if place < score), default=-1)].append(score)

    def wording(places: Sequence[int]) -> tuple[str, ...]:
        return tuple(re.sub(r"[\W\d]", "", people.words[place]) for place in places)

    last = max(blocks)
    alike = [place for place in blocks if place >= 0 and len(blocks[place]) == len(blocks[last])]
    alike = [place for place in alike if wording([place]) == wording([last])] or alike
    if len(alike) < 2 or "submission" in found:
        return []
    before = [place for place in named if place < alike[0] and not _OWN_GROUP.search(people.words[place])]
    senders = [place for place in before if _ASSESSOR.search(people.words[place])]
    if not senders and people.is_form:
        senders = [place for place in before if sheet.kinds[place] in (Kind.NAME, Kind.ADDRESS)]
    # Numbered reviewers beside a work make the same pattern.
    if (not senders and "grader" not in found) or any(_ASSESSOR.search(people.words[place]) for place in alike):
        return []
    grader = found.get("grader", min(senders, key=lambda place: sheet.kinds[place] is Kind.ADDRESS, default=0))
    criteria = [" ".join(re.sub(r"#?\d+", "", sheet.header[place], count=1).split()) for place in blocks[alike[0]]]
    return [
        ScoreColumn(score, place, grader, criterion)
        for place in alike
        for score, criterion in zip(blocks[place], criteria, strict=True)
    ]


def _numbered_reviewers(people: _People, scores: Sequence[int]) -> dict[int, int]:
    """For "Grade 1", "Peer 1", "Grade 2", "Peer 2": the column that names who gave each column's scores."""
    numbers = [match[0] if (match := re.search(r"\d+", each)) else "" for each in people.words]
    by_number = defaultdict(list)
    for place in people.places:
        if numbers[place] and REVIEWER.search(people.words[place]):
            by_number[numbers[place]].append(place)
    if len(by_number) < 2 or any(numbers[place] not in by_number for place in scores):
        return {}
    return {place: by_number[numbers[place]][0] for place in scores}


def _known(sheet: Sheet, place: int) -> set[str]:
    return set(map(name_key, sheet.column(place).drop_nulls().unique()))


def _work_in_headings(people: _People, scores: Sequence[int], grader: int) -> list[ScoreColumn]:
    """As in "Content [Ann]", "Team 2 [Content]" and "How much did Ann contribute?"."""
    sheet = people.sheet
    known, bare = _known(sheet, grader), [MAXIMUM.sub("", sheet.header[place][:500]).strip() for place in scores]

    def naming(texts: Sequence[str]) -> tuple[int, int]:
        """How many are a reviewer's name, and how many are like "Team 2"."""
        teams = sum(bool(WORK.search(headings.words_of(each))) and len(each.split()) <= 3 for each in texts)
        return sum(name_key(each) in known for each in texts), teams

    grid = [(match[2], match[1]) for each in bare if (match := _IN_A_GRID.fullmatch(each))]
    if len(grid) == len(bare):
        inside, outside = zip(*grid, strict=True)
        parts = [each[::-1] for each in grid] if len(set(outside)) > 1 and naming(outside) > naming(inside) else grid
    elif naming(bare)[0] > len(bare) / 2 or all(WORK.search(people.words[place]) for place in scores):
        parts = [(each, "") for each in bare]
    else:
        parts = _around_names(bare, sheet.column(grader).drop_nulls().unique().head(_ROWS_COMPARED).to_list())
    return [ScoreColumn(place, work, grader, what) for place, (work, what) in zip(scores, parts, strict=False) if work]


def _around_names(texts: Sequence[str], names: Sequence[str]) -> list[tuple[str, str]]:
    """The name in each heading, and the rest. Someone who sent no form is found by the words around the others."""
    anyone = re.compile(rf"(?i)(?<!\w)(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?!\w)")
    matches = [anyone.search(text) for text in texts]
    frames = {(each.string[: each.start()], each.string[each.end() :]) for each in matches if each}
    if len({name_key(each[0]) for each in matches if each}) < 2:
        return []
    parts = []
    for text in texts:
        fits = [(start, end) for start, end in frames if text.startswith(start) and text.endswith(end) and start + end]
        start, end = max(fits, key=lambda frame: len("".join(frame)), default=(text, ""))
        parts.append((text[len(start) : len(text) - len(end)].strip(), f"{start}…{end}"))
    return parts
