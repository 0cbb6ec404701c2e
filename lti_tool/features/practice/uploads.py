"""An online judge's log and problems, matched to the roster. It loads polars, so import it late."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import insert

from engines.errors import UserError
from engines.messages import _, worded
from engines.practice.records import Problem
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.rights import Role
from lti_tool.core.roster import Member, store_roster
from lti_tool.core.spelling import folded, written_forms
from lti_tool.core.spreadsheets import Overrides, Upload, showing_columns
from lti_tool.features.practice import files
from lti_tool.features.practice.deleted_uploads import deleted_uploads_of, set_aside, upload_named
from lti_tool.features.practice.models import Attempt, PendingUpload, ProblemSource, Question
from lti_tool.features.practice.records import UnmatchedName, UploadReport
from lti_tool.features.practice.wording import MATCH_BY
from lti_tool.lms.connect import connect
from lti_tool.lms.quizzes import Quiz

MAX_PROBLEMS = 10_000
MAX_TRIES = 2_000_000
MAX_ID_CHARACTERS = 500
"""PostgreSQL can't index a longer one."""
_UNMATCHED_SHOWN = 200
_NOT_LISTED = _("Not in the list of problems")
_YEAR_2000, _YEAR_2100 = 946_684_800, 4_102_444_800
# The teacher says which: a judge's own user numbers could otherwise pass for the LMS's, and name the wrong student.
_NAMES: dict[str, Callable[[Member], Iterable[str]]] = {
    "account": lambda member: member.identifiers,
    "name": lambda member: written_forms(member.name),
    "id": lambda member: [member.id],
}


def read_upload(
    file: Upload, listed: Upload | None, overrides: Overrides, match_by: str
) -> tuple[files.AttemptLog, list[Problem], dict[str, str]]:
    """The log, its problems, and their links."""
    log = files.read_log(file, overrides, match_by)
    with showing_columns(lambda: log.uses):
        problems, links = files.read_problems(listed) if listed else (log.own_problems(), {})
        if not problems:
            raise UserError(_("{file} has no tries, and so names no problems. Add a list of problems.", file=file.name))
        if len(problems) > MAX_PROBLEMS or len(log.tries) > MAX_TRIES:
            raise UserError(
                _(
                    "An upload can have {problems} problems and {tries} tries at most.",
                    problems=MAX_PROBLEMS,
                    tries=MAX_TRIES,
                )
            )
        if any(len(problem.id) > MAX_ID_CHARACTERS for problem in problems):
            where = (listed or file).name
            raise UserError(
                _(
                    "A problem's id in {where} can have {limit} characters at most.",
                    where=where,
                    limit=MAX_ID_CHARACTERS,
                )
            )
        # This refuses ids that differ only as a spreadsheet changes them, such as 007 and 7.
        files.as_course(log, problems)
    return log, problems, links


def store(course: Course, upload: PendingUpload, overrides: Overrides) -> None:
    """Store it, in place of any earlier upload of that title."""
    listed = Upload(upload.problems_name, upload.problems) if upload.problems_name else None
    log, problems, links = read_upload(Upload(upload.log_name, upload.log), listed, overrides, upload.match_by)
    listed_in = upload.problems_name or upload.log_name
    members = connect(course).roster()
    people = store_roster(course, members)
    matched, causes = _match(log.students, members, upload.match_by)
    if log.students and not matched:
        raise UserError(
            _(
                "No student in {file}, such as “{name}”, matches one in the course by {match_by}. Choose "
                "another way to match them.",
                file=upload.log_name,
                name=log.students[0],
                match_by=MATCH_BY[upload.match_by],
            )
        )

    earlier = upload_named(course.id, upload.title)
    source = _next_version(course, upload, earlier)
    keys = {problem.id: f"{source.position}:{problem.id}" for problem in problems}
    tries, counts, first_rows = defaultdict(list), Counter[tuple[str, str]](), dict[tuple[str, str], int]()
    for (student, problem, *result), row in zip(_dated(log), log.rows.tolist(), strict=True):
        if student in causes or problem not in keys:
            fault = (student, causes[student]) if student in causes else (problem, _NOT_LISTED)
            counts[fault] += 1
            first_rows.setdefault(fault, row)
        elif person := people.get(matched[student]):
            tries[person.id].append((keys[problem], *result))

    if earlier and earlier.upload and earlier.upload.tries and not tries:
        raise UserError(
            _(
                "{file} has no judged try by a student of this course at a problem in {listed_in}, so it "
                "cannot replace “{title}”. Check that these are the right files.",
                file=upload.log_name,
                listed_in=listed_in,
                title=upload.title,
            )
        )

    questions = [
        {"source_id": source.id, "key": keys[each.id], "position": position, "link": links.get(each.id, "")}
        | {"problem": replace(each, id=keys[each.id], title=each.title or worded(_("Problem {id}", id=each.id)))}
        for position, each in enumerate(problems)
    ]
    db.execute(insert(Question), questions)
    if tries:
        db.execute(
            insert(Attempt), [{"source_id": source.id, "student_id": who, "tries": own} for who, own in tries.items()]
        )
    source.upload = UploadReport(
        tries=sum(map(len, tries.values())),
        students=len(tries),
        problems=len(problems),
        unlinked=len(problems) - len(links),
        unjudged=log.unjudged,
        unmatched_rows=counts.total(),
        unmatched=tuple(
            UnmatchedName(*fault, rows, first_rows[fault]) for fault, rows in counts.most_common(_UNMATCHED_SHOWN)
        ),
    )


def _match(names: Sequence[str], members: Sequence[Member], match_by: str) -> tuple[dict[str, str], dict[str, str]]:
    """The LMS id for each name that fits one student, and for every other name the cause."""
    known = defaultdict(set)
    for member in members:
        for name in _NAMES[match_by](member):
            known[folded(name)].add(member)
    matched, causes = {}, dict[str, str]()
    for name in names:
        match list(known.get(folded(name), ())):
            case [member] if member.role == Role.STUDENT:
                matched[name] = member.id
            case [_staff]:
                causes[name] = _("Not a student")
            case []:
                causes[name] = _("Nobody in the course")
            case _:
                causes[name] = _("Fits more than one person")
    return matched, causes


def _dated(log: files.AttemptLog) -> files.AttemptLog:
    """Times that only give an order become seconds that end now, so that they can stand beside quiz attempts."""
    if log.dated:
        return log
    # Many judges write Unix time, in seconds or milliseconds.
    for seconds in (log.tries.time, log.tries.time / 1000):
        if ((seconds >= _YEAR_2000) & (seconds < _YEAR_2100)).all():
            return replace(log, tries=replace(log.tries, time=seconds))
    distinct, ranks = np.unique(log.tries.time, return_inverse=True)
    return replace(log, tries=replace(log.tries, time=ranks.astype(np.float64) + (time.time() - len(distinct))))


def _next_version(course: Course, upload: PendingUpload, earlier: ProblemSource | None) -> ProblemSource:
    """Its position is the id of that name's first upload, so problems keep their keys, and students' reactions."""
    source = ProblemSource(
        course_id=course.id, details=Quiz("", upload.title, "", True, None), practice=upload.practice
    )
    db.add(source)
    db.flush()
    if earlier:
        set_aside(earlier)
    first = next((each for each in deleted_uploads_of(course.id) if each.details.title == upload.title), source)
    source.position = first.position or first.id
    return source
