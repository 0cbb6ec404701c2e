"""`courselens practice`."""

from pathlib import Path
from typing import Annotated

import typer

from engines.errors import UserError
from engines.practice import engine
from engines.practice.engine import Recommender
from engines.practice.records import Course, MasteryLevel, StudentReport, SuggestionRequest
from engines.practice.summary import summarise
from engines.progress import Progress
from lti_tool.cli.output import Compare, Output, check_outputs, save
from lti_tool.cli.reading import ColumnRoles, Encoding, HeaderRows, overrides, tell_uses
from lti_tool.cli.terminal import out, print_rows, progress_bar, tell
from lti_tool.core.spreadsheets import Columns, Overrides
from lti_tool.features.practice import files, wording

SHOWN = 10


def practice(
    attempts: Annotated[
        Path, typer.Argument(help="A judge's log or a quiz's export, or: student, problem, time, score.")
    ],
    problems: Annotated[
        Path | None,
        typer.Option(help="The problems in course order: problem, and any of title, text, tags, difficulty, activity."),
    ] = None,
    concept_map: Annotated[Path | None, typer.Option("--map", help="A concept map: prerequisite and concept.")] = None,
    top: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="How many problems to suggest to each student.")
    ] = 10,
    target: Annotated[float, typer.Option(help="The chance of success to aim for, from 0.3 to 0.95.")] = 0.7,
    pairs: Annotated[
        Path | None, typer.Option(help="Instead of suggesting, give the chance for each student and problem here.")
    ] = None,
    ties: Annotated[
        bool, typer.Option("--ties", help="Instead of suggesting, list the concepts that each problem is tied to.")
    ] = False,
    mastery: Annotated[
        Path | None, typer.Option(help="Also write each student's mastery by topic to this file.")
    ] = None,
    method: Annotated[str, typer.Option(help="One of auto, lgcnr.")] = "auto",
    column: ColumnRoles = None,
    header: HeaderRows = None,
    encoding: Encoding = None,
    compare: Compare = False,
    output: Output = None,
) -> None:
    if ties and (pairs or mastery or compare):
        raise UserError("--ties lists concepts and fits nothing, so leave out --pairs, --mastery and --compare.")
    with progress_bar("Reading the files") as progress:
        check_outputs([output, mastery], [attempts, problems, concept_map, pairs])
        course = _read_course(attempts, problems, concept_map, overrides(column, encoding, header))
        if ties:
            return _list_ties(course, output, progress)
        asked = files.read_pairs(pairs, course) if pairs else None
        comparison = engine.compare(course, progress) if compare else None
        recommender = engine.fit(course, method, comparison, progress)
        if asked:
            columns: Columns = {
                "student": asked[0],
                "problem": asked[1],
                "p_success": recommender.p_success(*asked).round(4),
            }
            if unknown := set(asked[0]) - set(course.students):
                tell(f'Students with no attempts count as new: {len(unknown)}, such as "{min(unknown)}".')
        else:
            students = course.students if output else course.students[:SHOWN]
            lists = recommender.suggest([SuggestionRequest(each) for each in students], top, target, progress=progress)
            columns = files.suggestion_columns(students, lists)
        reports = (
            list(recommender.student_reports(course.students, progress)) if mastery or not (output or pairs) else []
        )
        if mastery:
            if not any(each.mastery for each in reports):
                tell("There are no topics to measure mastery of. Give the problems tags or an activity, or add --map.")
            save(mastery, files.mastery_columns(reports), progress)
        if output:
            save(output, columns, progress)
    if not output:
        if not pairs:
            _show_class(course, recommender, reports)
        _show_rows(columns)
    if comparison:
        out.print(wording.comparison(comparison))


def _read_course(attempts: Path, problems: Path | None, concept_map: Path | None, chosen: Overrides) -> Course:
    log = files.read_log(attempts, chosen)
    tell_uses(attempts.name, log.uses)
    tell(*log.notices)
    if not problems and not log.problems:
        raise UserError(f"{attempts.name} has no attempts, and so names no problems. List them with --problems.")
    concepts = files.read_map(concept_map) if concept_map else []
    course, unlisted = files.as_course(
        log, files.read_problems(problems)[0] if problems else log.own_problems(), concepts
    )
    if log.unjudged:
        tell(f"{attempts.name}: rows left out because they are not judged: {log.unjudged:,}.")
    if problems and unlisted:
        tell(
            f"{attempts.name}: rows left out because {problems.name} lacks their problem: {len(unlisted):,}, "
            f"starting at row {unlisted[0]}."
        )
    if not len(course.tries):
        tell(f"{attempts.name} has no attempts, so there is nothing to learn from yet.")
    elif (course.tries.score >= 1).all():
        tell("Every try has full marks, so the chances say little and suggestions go by relevance.")
    return course


def _list_ties(course: Course, output: Path | None, progress: Progress) -> None:
    ties = engine.tie(course, progress)
    if not course.concepts and not any(ties):
        raise UserError("There are no concepts to tie the problems to. Add --map, or give the problems tags.")
    tell(f"Problems with a concept: {sum(map(bool, ties)):,} of {len(ties):,}. The rest have no likely one.")
    if output:
        return save(output, files.tie_columns(course.problems, ties), progress)
    rows = [
        (problem.id, each.concept, f"{each.chance:.0%}" if each.chance else "tagged")
        for problem, own in zip(course.problems, ties, strict=True)
        for each in own
    ]
    print_rows(("Problem", "Concept", "Chance"), rows[:SHOWN], "First ties")
    out.print("\nAdd -o ties.xlsx (or .csv) for every row.")


def _show_class(course: Course, recommender: Recommender, reports: list[StudentReport]) -> None:
    out.print(f"Students: {len(course.students):,}. Problems: {len(course.problems):,}. Tries: {len(course.tries):,}.")
    weakest = sorted(summarise(reports), key=lambda each: -each.students[MasteryLevel.WEAK])[:SHOWN]
    topics = [
        (each.topic.name, f"{each.share:.0%}", *(each.students[level] for level in wording.LEVEL_NAMES))
        for each in weakest
    ]
    if topics:
        print_rows(
            ("Topic", "Mastery", *wording.LEVEL_NAMES.values()), topics, "Weakest topics, with students at each level"
        )
    stuck = [(each.student, wording.stuck(each.stuck)) for each in reports if each.stuck]
    odd = [(each.problem, wording.oddity(each)) for each in recommender.problem_reports() if each.oddity]
    for title, heading, rows in (("Stuck students", "Student", stuck), ("Problems to check", "Problem", odd)):
        if rows:
            print_rows((heading, "Why"), rows[:SHOWN], f"{title}: {len(rows):,}")
        else:
            out.print(f"\n{title}: none.")


def _show_rows(columns: Columns) -> None:
    headings = {"student": "Student", "problem": "Problem", "p_success": "Chance", "reason": "What the student is told"}
    names = [name for name in headings if name in columns]
    rows = zip(columns.get("rank", [1] * len(columns["student"])), *(columns[name] for name in names), strict=True)
    first = [[f"{cell:.0%}" if isinstance(cell, float) else cell for cell in row] for rank, *row in rows if rank == 1]
    print_rows(
        [headings[name] for name in names], first[:SHOWN], "First suggestions" if "rank" in columns else "First pairs"
    )
    out.print("\nAdd -o practice.xlsx (or .csv) for every row.")
