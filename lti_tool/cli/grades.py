"""`courselens grades`."""

from collections import Counter
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from rich.table import Table

from engines.grades.records import METHODS, Basis, Result, Verdict
from lti_tool.cli.common import Compare, Output, messages, out, progress_bar
from lti_tool.grades import wording

SHOWN = 5


def grades(
    reviews: Annotated[Path, typer.Argument(help="A table of assignment, submission, grader, score and max_score.")],
    teacher: Annotated[
        Path | None, typer.Option(help="The teacher's grades: assignment, submission, score and max_score.")
    ] = None,
    authors: Annotated[Path | None, typer.Option(help="Who wrote what: assignment, submission and author.")] = None,
    reviewers: Annotated[Path | None, typer.Option(help="Also write each reviewer's record to this file.")] = None,
    lead: Annotated[
        str | None, typer.Option(help="The marker whose scale counts. By default, the one who graded most.")
    ] = None,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = "auto",
    compare: Compare = False,
    output: Output = None,
) -> None:
    """Adjust one course's peer grades, and say which work the teacher should grade next."""
    from engines.grades import engine
    from lti_tool.grades import files
    from lti_tool.tables import output_format, write_table

    for path in (output, reviewers):
        if path:
            output_format(path)
    read = files.read_course(reviews, teacher, authors, lead)
    for notice in read.notices:
        messages.print(notice)
    with progress_bar() as progress:
        verdict = engine.compare(read.course, progress) if compare else None
        result = engine.grade(read.course, method, verdict, progress)
    if reviewers:
        write_table(reviewers, files.reviewer_columns(engine.assess_reviewers(read.course)))
    if output:
        write_table(output, files.grade_columns(result.grades))
    else:
        _summarise(result)
    if verdict:
        _show_comparison(verdict)


def _summarise(result: Result) -> None:
    table = Table("Assignment", "Submissions", "Graded by teacher", "No review", "Peer mean", "Mean grade")
    for assignment, group in groupby(result.grades, key=lambda grade: grade.assignment):
        own = list(group)
        bases = Counter(grade.reason.basis for grade in own)
        counts = (len(own), bases[Basis.TEACHER], bases[Basis.NO_REVIEWS])
        means = _mean([grade.peer_mean for grade in own]), _mean([grade.grade for grade in own])
        table.add_row(assignment, *map(str, counts), *means)
    out.print(table)
    for marker, offset in result.marker_offsets.items():
        out.print(wording.marker_offset(marker, offset))

    waiting = sorted((grade for grade in result.grades if grade.check_next), key=lambda grade: grade.check_next or 0)
    if waiting:
        queue = Table("Assignment", "Submission", "Grade", "90% interval", "Reason", title="Grade these next")
        for grade in waiting[:SHOWN]:
            figures = ("", "") if grade.grade is None else (f"{grade.grade:.1f}", f"{grade.low:.0f}–{grade.high:.0f}")
            queue.add_row(grade.assignment, grade.submission, *figures, wording.reason(grade))
        out.print(queue)
    if result.outlook:
        out.print(wording.outlook(result.outlook))
    out.print("Add -o grades.csv for every grade.")


def _mean(points: list[float | None]) -> str:
    known = [value for value in points if value is not None]
    return f"{fmean(known):.1f}" if known else ""


def _show_comparison(verdict: Verdict) -> None:
    table = Table("Method", "Typical error (points)")
    for method, error in verdict.errors.items():
        table.add_row(method, f"{error:.1f}")
    out.print(table, wording.verdict(verdict))
