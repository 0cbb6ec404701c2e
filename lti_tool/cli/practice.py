"""`courselens practice`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from lti_tool.cli.common import Compare, Output, messages, out, progress_bar

if TYPE_CHECKING:
    from engines.practice.engine import Tutor
    from engines.practice.records import Course, Standing
    from lti_tool.tables import Columns

SHOWN = 10


def practice(
    attempts: Annotated[Path, typer.Argument(help="A row for each try: student, problem, time, and score or verdict.")],
    problems: Annotated[
        Path,
        typer.Option(help="The problems in course order: problem, and any of title, text, tags, difficulty, activity."),
    ],
    concept_map: Annotated[Path | None, typer.Option("--map", help="A concept map: prerequisite and concept.")] = None,
    top: Annotated[int, typer.Option(min=1, max=1000, help="How many problems to suggest to each student.")] = 10,
    target: Annotated[float, typer.Option(help="The chance of success to aim for, from 0.3 to 0.95.")] = 0.7,
    pairs: Annotated[
        Path | None, typer.Option(help="Instead of suggesting, give the chance for each student and problem here.")
    ] = None,
    mastery: Annotated[
        Path | None, typer.Option(help="Also write each student's mastery by topic to this file.")
    ] = None,
    method: Annotated[str, typer.Option(help="One of auto, lgcnr.")] = "auto",
    compare: Compare = False,
    output: Output = None,
) -> None:
    """Suggest each student's next problems, and show the class's gaps."""
    from engines.practice import engine
    from engines.practice.records import Learner
    from lti_tool.practice import files, wording
    from lti_tool.tables import output_format, write_table

    for path in filter(None, (output, mastery)):
        output_format(path)
    with progress_bar() as progress:
        progress("Reading the files", 0)
        course = _read_course(attempts, problems, concept_map)
        asked = files.read_pairs(pairs, course.problems) if pairs else None
        verdict = engine.compare(course, progress) if compare else None
        tutor = engine.fit(course, method, verdict, progress)
        if asked:
            columns: Columns = {"student": asked[0], "problem": asked[1], "p_success": tutor.chances(*asked).round(4)}
            if strangers := set(asked[0]) - set(course.students):
                messages.print(f'Students with no attempts count as new: {len(strangers)}, such as "{min(strangers)}".')
        else:
            students = course.students if output else course.students[:SHOWN]
            lists = tutor.suggest([Learner(each) for each in students], top, target, progress=progress)
            columns = files.suggestion_columns(students, lists)
        standings = list(tutor.standings(course.students, progress)) if mastery or not (output or pairs) else []
    if mastery:
        write_table(mastery, files.mastery_columns(standings))
    if output:
        write_table(output, columns)
    else:
        if not pairs:
            _show_class(course, tutor, standings)
        _show_rows(columns)
    if verdict:
        out.print(wording.verdict(verdict))


def _read_course(attempts: Path, problems: Path, concept_map: Path | None) -> "Course":
    from lti_tool.practice import files

    log = files.read_log(attempts)
    concepts = files.read_map(concept_map) if concept_map else []
    course, unlisted = files.as_course(log, files.read_problems(problems)[0], concepts)
    if log.unjudged:
        messages.print(f"{attempts.name}: rows left out because they are not judged: {log.unjudged:,}.")
    if unlisted:
        messages.print(
            f"{attempts.name}: rows left out because {problems.name} lacks their problem: {len(unlisted):,}, "
            f"starting at row {unlisted[0]}."
        )
    if not len(course.attempts):
        messages.print(f"{attempts.name} has no attempts, so there is nothing to learn from yet.")
    elif (course.attempts.score >= 1).all():
        messages.print("Every try has full marks, so the chances say little and suggestions go by relevance.")
    return course


def _show_class(course: "Course", tutor: "Tutor", standings: "list[Standing]") -> None:
    from engines.practice.records import Level
    from engines.practice.summary import summarise
    from lti_tool.practice import wording

    out.print(
        f"Students: {len(course.students):,}. Problems: {len(course.problems):,}. Tries: {len(course.attempts):,}."
    )
    topics = Table("Topic", "Mastery", *wording.LEVEL_NAMES.values(), title="Weakest topics")
    for each in sorted(summarise(standings), key=lambda each: -each.students[Level.WEAK])[:SHOWN]:
        topics.add_row(
            each.topic.name, f"{each.share:.0%}", *(str(each.students[level]) for level in wording.LEVEL_NAMES)
        )
    if topics.rows:
        out.print(topics)
    stuck = [(each.student, wording.stuck(each.stuck)) for each in standings if each.stuck]
    odd = [(each.problem, wording.oddity(each)) for each in tutor.problem_reports() if each.oddity]
    for title, heading, rows in (("Stuck students", "Student", stuck), ("Problems to check", "Problem", odd)):
        table = Table(heading, "Why", title=f"{title}: {len(rows):,}")
        for row in rows[:SHOWN]:
            table.add_row(*row)
        out.print(table if rows else f"{title}: none.")


def _show_rows(columns: "Columns") -> None:
    names = [name for name in columns if name != "rank"]
    rows = zip(columns.get("rank", [1] * len(columns["student"])), *(columns[name] for name in names), strict=True)
    table = Table(*names, title="First suggestions" if "rank" in columns else "First pairs")
    for row in [row for rank, *row in rows if rank == 1][:SHOWN]:
        table.add_row(*(f"{cell:.0%}" if isinstance(cell, float) else str(cell) for cell in row))
    out.print(table, "Add -o practice.csv for every row.")
