"""Attempt logs, problem lists and concept maps as the engine's records, and its results as columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from engines.errors import UserError
from engines.messages import _, sentences, worded
from engines.practice.records import Concept, Course, Problem, StudentReport, Suggestion, Tie, Tries, Try
from lti_tool.core.spelling import folded
from lti_tool.core.spreadsheets import (
    Columns,
    ColumnSpec,
    ColumnUse,
    Overrides,
    Source,
    Table,
    read_table,
    showing_columns,
)
from lti_tool.core.spreadsheets.columns import bare_id
from lti_tool.features.practice import wording
from lti_tool.features.practice.log_columns import ABOUT_PROBLEMS, ATTEMPTS, PROBLEM, STUDENT, LogColumns, find_columns
from lti_tool.features.practice.verdicts import Outcome, outcome

_PROBLEMS = (
    ColumnSpec("problem", "id", aliases=(*PROBLEM.aliases, "id")),
    ColumnSpec("title", required=False, aliases=("name",)),
    ColumnSpec("text", required=False, aliases=("statement", "description")),
    ColumnSpec("tags", required=False),
    ColumnSpec(
        "difficulty", "number", required=False, percent_of=1, words=("very easy", "easy", "medium", "hard", "very hard")
    ),
    ColumnSpec("activity", "id", required=False, aliases=("quiz",)),
    ColumnSpec("link", required=False, aliases=("url",)),
)
_MAP = (
    ColumnSpec("prerequisite", allow_blank=True),
    ColumnSpec("concept"),
    ColumnSpec("label", "flag", required=False, aliases=("predicted",)),
)


@dataclass(frozen=True)
class AttemptLog:
    """A file of attempts. Its `tries` index its own `students` and `problems`."""

    students: list[str]
    problems: list[str]
    tries: Tries
    dated: bool
    rows: NDArray[np.int64]
    """Each try's row in the file."""
    unjudged: int
    """Rows that were left out because the judge had not judged them."""
    titles_and_tags: list[tuple[str, str]]
    """Of each of `problems`, as far as the file gives them."""
    uses: list[ColumnUse]
    notices: list[str]

    def own_problems(self) -> list[Problem]:
        """In place of a list of problems: those that were tried, in the order in which the class came to them."""
        first = np.full(len(self.problems), np.inf)
        np.minimum.at(first, self.tries.problem, self.tries.time)
        named = [(name, *rest) for name, rest in zip(self.problems, self.titles_and_tags, strict=True)]
        ordered = (named[index] for index in np.argsort(first, kind="stable").tolist())
        return [Problem(name, title, tags=_split(tags)) for name, title, tags in ordered]

    def __iter__(self) -> Iterator[Try]:
        for student, problem, *rest in zip(*(each.tolist() for each in vars(self.tries).values()), strict=True):
            yield Try(self.students[student], self.problems[problem], *rest)


def read_log(source: Source, overrides: Overrides | None = None, match_by: str = "") -> AttemptLog:
    found = find_columns(source, overrides or Overrides(), match_by)
    with showing_columns(lambda: found.uses):
        return _log_in(found)


def _log_in(found: LogColumns) -> AttemptLog:
    if found.positions.keys().isdisjoint(["score", "verdict"]):
        raise UserError(
            _("{file} has no column named score or verdict. Add one of them to the header row.", file=found.sheet.name)
        )
    described = [each for each in ABOUT_PROBLEMS if each.name in found.positions]
    table = Table(found.sheet, [*ATTEMPTS, *described], found.positions, _check_scores)
    score = table.numbers("score") / (table.numbers("max_score") if "max_score" in table else 1)

    verdicts, verdict_of = table.codes("verdict")
    outcomes = np.array([outcome(verdict) for verdict in verdicts], np.int8)[verdict_of]
    unknown = np.isnan(score) & (outcomes == Outcome.UNKNOWN)
    if "verdict" in table:
        table.refuse(unknown, "verdict", _("does not say how the try went. Write AC, WA or CE, or give a score."))
    table.refuse(unknown, "score", _("has no value. Fill it in, or delete the row if the try is not graded yet."))
    score = np.where(np.isnan(score), outcomes == Outcome.ACCEPTED, score)
    compile_error, waiting = outcomes == Outcome.COMPILE_ERROR, outcomes == Outcome.NOT_JUDGED

    (students, student), (problems, problem) = table.codes("student"), table.codes("problem")
    # Sorted, so that the order in which students appear cannot change a result.
    order = sorted(range(len(students)), key=students.__getitem__)
    tries = Tries(np.argsort(order)[student], problem, table.numbers("time"), score, compile_error)
    kept, steps = np.flatnonzero(~waiting), np.diff(tries.time)
    # A judge lists its newest try first, and only the order of its rows separates tries in the same minute.
    if (steps <= 0).all() and steps.any():
        kept = kept[::-1]
    titles, tags = (
        table.first_texts(each.name, "problem") if each in described else [""] * len(problems)
        for each in ABOUT_PROBLEMS
    )
    counts = tries.where(kept), table.has_dates("time"), table.rows[kept], int(waiting.sum())
    about = list(zip(titles, tags, strict=True))
    return AttemptLog(sorted(students), problems, *counts, about, found.uses, found.notices)


def _check_scores(table: Table) -> None:
    score, maximum = table.numbers("score"), table.numbers("max_score") if "max_score" in table else np.ones(1)
    table.flag(~np.isnan(score) & ~(maximum > 0), "max_score", _("must be above 0."))
    problem = _("is above full marks. Give scores from 0 to 1, or add a max_score column.")
    table.flag((score > maximum) & (maximum > 0), "score", problem)


def read_problems(source: Source) -> tuple[list[Problem], dict[str, str]]:
    """The problems in course order, and the links of those that have one."""
    table = read_table(source, _PROBLEMS)
    table.require_unique("problem")
    if not len(table):
        raise UserError(_("{file} lists no problems. Add a row for each.", file=table.name))
    difficulties = table.numbers("difficulty").tolist()
    names, links = table.texts("problem"), table.texts("link")
    unsafe = np.array([bool(link) and not re.fullmatch(r"(?i)https?://[^\s/]\S*", link) for link in links])
    table.refuse(unsafe, "link", _("is not a web address. Start it with https://."))
    columns = (table.texts(name) for name in ("title", "text", "tags", "activity"))
    problems = [
        Problem(name, title, text, _split(tags), None if np.isnan(difficulty) else difficulty, activity)
        for name, difficulty, title, text, tags, activity in zip(names, difficulties, *columns, strict=True)
    ]
    return problems, {name: link for name, link in zip(names, links, strict=True) if link}


def read_map(source: Source) -> list[Concept]:
    """What `courselens concepts` writes. A row with no prerequisite just names a concept."""
    table = read_table(source, _MAP)
    needs: dict[str, dict[str, None]] = {}
    spellings: dict[str, str] = {}
    befores, concepts = (
        [spellings.setdefault(folded(name), name) for name in table.texts(each)] for each in ("prerequisite", "concept")
    )
    for before, concept, label in zip(befores, concepts, table.flags("label"), strict=True):
        needs.setdefault(concept, {})
        if before:
            needs.setdefault(before, {})
            if label is not False and before != concept:
                needs[concept][before] = None
    return [Concept(name, prerequisites=tuple(before)) for name, before in needs.items()]


def read_pairs(source: Source, course: Course) -> tuple[list[str], list[str]]:
    table = read_table(source, (STUDENT, PROBLEM))
    known, names = {problem.id for problem in course.problems}, table.texts("problem")
    table.require_spelling("student", course.students, "the attempts")
    table.require_spelling("problem", known, "the list of problems")
    unknown = np.array([name not in known for name in names], bool)
    table.refuse(unknown, "problem", "is not in the list of problems. Add it there, or correct the id.")
    return table.texts("student"), names


def as_course(
    log: AttemptLog, problems: Sequence[Problem], concepts: Sequence[Concept] = ()
) -> tuple[Course, list[int]]:
    """The course, and the rows of the log that were left out because their problem is not listed."""
    index = {problem.id: position for position, problem in enumerate(problems)}
    listed = np.array([index.get(name, -1) for name in log.problems], np.int64)[log.tries.problem]
    bare = {bare_id(name).casefold(): name for name in index}
    for position, name in enumerate(log.problems):
        if name not in index and (twin := bare.get(bare_id(name).casefold())):
            rows = log.rows[log.tries.problem == position]
            if len(rows):
                clash = _(
                    'The attempts have problem "{name}" in row {row:d}, but the list has "{twin}".',
                    name=name,
                    row=rows[0],
                    twin=twin,
                )
            else:
                clash = _('The attempts have problem "{name}", but the list has "{twin}".', name=name, twin=twin)
            raise UserError(sentences(clash, _("Write both alike.")))
    if len(listed) and (listed < 0).all():
        raise UserError(
            _('None of the attempted problems, such as "{name}", is in the list of problems.', name=log.problems[0])
        )
    tries = replace(log.tries, problem=listed).where(listed >= 0)
    return Course(log.students, problems, tries, log.dated, concepts), sorted(log.rows[listed < 0].tolist())


def suggestion_columns(students: Sequence[str], lists: Iterable[Sequence[Suggestion]]) -> Columns:
    columns: dict[str, list[object]] = {name: [] for name in ("student", "rank", "problem", "p_success", "reason")}
    # Half a million rows share a few hundred sentences.
    reason = cache(lambda *grounds: wording.reason(Suggestion("", 0, *grounds)))
    for student, suggestions in zip(students, lists, strict=True):
        columns["student"] += [student] * len(suggestions)
        columns["rank"] += range(1, len(suggestions) + 1)
        columns["problem"] += [each.problem for each in suggestions]
        columns["p_success"] += [each.p_success for each in suggestions]
        columns["reason"] += [reason(*each[2:]) for each in suggestions]
    return columns


def tie_columns(problems: Sequence[Problem], ties: Iterable[Sequence[Tie]]) -> Columns:
    rows = [(problem.id, each) for problem, own in zip(problems, ties, strict=True) for each in own]
    return {
        "problem": [problem for problem, _tie in rows],
        "concept": [each.concept for _problem, each in rows],
        "source": ["guess" if each.chance else "teacher" for _problem, each in rows],
        "probability": [each.chance or 1.0 for _problem, each in rows],
    }


def mastery_columns(reports: Iterable[StudentReport]) -> Columns:
    levels = {level: worded(name) for level, name in wording.LEVEL_NAMES.items()}
    name_of = cache(lambda topic: worded(wording.topic_label(topic)))
    rows = [
        (report.student, name_of(each.topic.name), each.share, levels[each.level], each.tried, each.solved)
        for report in reports
        for each in report.mastery
    ]
    names = ("student", "topic", "mastery", "level", "tried", "solved")
    return {name: [row[position] for row in rows] for position, name in enumerate(names)}


def _split(tags: str) -> tuple[str, ...]:
    return tuple(tag.strip() for tag in re.split("[;；]", tags) if tag.strip())
