"""Attempt logs, problem lists and concept maps as the engine's records, and its results as columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from engines.errors import UserError
from engines.practice.records import Concept, Course, Problem, StudentReport, Suggestion, Tries, Try
from lti_tool.core.spreadsheets import Columns, ColumnSpec, Source, read_table
from lti_tool.core.spreadsheets.columns import bare_id, folded
from lti_tool.features.practice import wording

_STUDENT = ColumnSpec("student", "id", aliases=("student_id", "user", "user_id", "username"))
_PROBLEM = ColumnSpec("problem", "id", aliases=("problem_id", "question", "question_id"))
_ATTEMPTS = (
    _STUDENT,
    _PROBLEM,
    ColumnSpec("time", "time", aliases=("timestamp", "date", "submit_time", "submitted_at")),
    ColumnSpec("score", "number", required=False, low=0, percent_of="max_score"),
    ColumnSpec("max_score", "number", required=False, low=0),
    ColumnSpec("verdict", required=False, aliases=("result", "status")),
)
_PROBLEMS = (
    ColumnSpec("problem", "id", aliases=(*_PROBLEM.aliases, "id")),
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

# Verdicts as judges write them, without case, spaces or punctuation.
_ACCEPTED = "ac|ok|accepted|correct|right|pass|passed|solved|答案正确|正确|通过"
_COMPILE_ERROR = "ce|compileerror|compilererror|compilationerror|编译错误"
_FAILED = (
    "wa|pe|re|rte|tle?|mle?|ole?|ile|ir|nzec|wrong|incorrect|fail|failed|rejected|unaccepted|wronganswer.*|nooutput"
    "|(presentation|runtime|run)error.*|(time|memory|output|idleness)limit.*|segmentationfault|pac?|partial.*"
    "|答案错误|错误|部分正确|格式错误|运行错误|运行超时|时间超限|内存超限|输出超限|段错误|多种错误"
)
_NOT_JUDGED = (
    "pending|queued?|inqueue|waiting|judging|running|compiling|testing|skipped|se|ie|(system|internal|judge)error"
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

    def __iter__(self) -> Iterator[Try]:
        for student, problem, *rest in zip(*(each.tolist() for each in vars(self.tries).values()), strict=True):
            yield Try(self.students[student], self.problems[problem], *rest)


def read_log(source: Source) -> AttemptLog:
    table = read_table(source, _ATTEMPTS)
    if "score" not in table and "verdict" not in table:
        raise UserError(f"{table.name} has no column named score or verdict. Add one of them to the header row.")
    score = table.numbers("score")
    if "max_score" in table:
        table.refuse(~np.isnan(score) & ~(table.numbers("max_score") > 0), "max_score", "must be above 0.")
        score = score / table.numbers("max_score")
    table.refuse(score > 1, "score", "is above full marks. Give scores from 0 to 1, or add a max_score column.")

    verdicts, verdict_of = table.codes("verdict")
    plain = [re.sub(r"[\W_]", "", verdict.casefold()) for verdict in verdicts]
    accepted, compile_error, failed, waiting = (
        np.array([bool(re.fullmatch(pattern, verdict)) for verdict in plain], bool)[verdict_of]
        for pattern in (_ACCEPTED, _COMPILE_ERROR, _FAILED, _NOT_JUDGED)
    )
    unknown = np.isnan(score) & ~(accepted | compile_error | failed | waiting)
    if "verdict" in table:
        table.refuse(unknown, "verdict", "does not say how the try went. Write AC, WA or CE, or give a score.")
    table.refuse(unknown, "score", "has no value. Fill it in, or delete the row if the try is not graded yet.")
    score = np.where(np.isnan(score), accepted, score)

    (students, student), (problems, problem) = table.codes("student"), table.codes("problem")
    # Sorted, so that the order in which students appear cannot change a result.
    order = sorted(range(len(students)), key=students.__getitem__)
    tries = Tries(np.argsort(order)[student], problem, table.numbers("time"), score, compile_error)
    kept, steps = np.flatnonzero(~waiting), np.diff(tries.time)
    # A judge lists its newest try first, and only the order of its rows separates tries in the same minute.
    if (steps <= 0).all() and steps.any():
        kept = kept[::-1]
    dated = table.has_dates("time")
    return AttemptLog(sorted(students), problems, tries.where(kept), dated, table.rows[kept], int(waiting.sum()))


def read_problems(source: Source) -> tuple[list[Problem], dict[str, str]]:
    """The problems in course order, and the links of those that have one."""
    table = read_table(source, _PROBLEMS)
    table.require_unique("problem")
    if not len(table):
        raise UserError(f"{table.name} lists no problems. Add a row for each.")
    difficulties = table.numbers("difficulty").tolist()
    names, links = table.texts("problem"), table.texts("link")
    unsafe = np.array([bool(link) and not re.fullmatch(r"(?i)https?://[^\s/]\S*", link) for link in links])
    table.refuse(unsafe, "link", "is not a web address. Start it with https://.")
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
    table = read_table(source, (_STUDENT, _PROBLEM))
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
            row = "".join(f" in row {each}" for each in log.rows[log.tries.problem == position][:1])
            raise UserError(f'The attempts have problem "{name}"{row}, but the list has "{twin}". Write both alike.')
    if len(listed) and (listed < 0).all():
        raise UserError(f'None of the attempted problems, such as "{log.problems[0]}", is in the list of problems.')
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


def mastery_columns(reports: Iterable[StudentReport]) -> Columns:
    rows = [
        (report.student, each.topic.name, each.share, wording.LEVEL_NAMES[each.level], each.tried, each.solved)
        for report in reports
        for each in report.mastery
    ]
    names = ("student", "topic", "mastery", "level", "tried", "solved")
    return {name: [row[position] for row in rows] for position, name in enumerate(names)}


def _split(tags: str) -> tuple[str, ...]:
    return tuple(tag.strip() for tag in re.split("[;；]", tags) if tag.strip())
