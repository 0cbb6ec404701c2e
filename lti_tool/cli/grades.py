"""`courselens grades`."""

from collections import Counter
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from engines.errors import UserError
from engines.grades import engine
from engines.grades.records import METHODS, Basis, Concern, Grade, GradingResult
from lti_tool.cli.output import Compare, Output, check_outputs, save
from lti_tool.cli.reading import ColumnRoles, Encoding, HeaderRows, overrides, tell_uses
from lti_tool.cli.terminal import out, print_rows, printable, progress_bar, tell
from lti_tool.features.grades import files, wording

SHOWN, QUERIED = 5, 10


def grades(
    reviews: Annotated[
        Path, typer.Argument(help="A peer sheet, or: assignment, submission, grader, score, max_score.")
    ],
    teacher: Annotated[
        Path | None, typer.Option(help="The teacher's grades: assignment, submission, score and max_score.")
    ] = None,
    authors: Annotated[Path | None, typer.Option(help="Who wrote what: assignment, submission and author.")] = None,
    reviewers: Annotated[Path | None, typer.Option(help="Also write each reviewer's record to this file.")] = None,
    lead: Annotated[
        str | None, typer.Option(help="The marker whose scale counts. By default, the one who graded most.")
    ] = None,
    max_fall: Annotated[
        float | None, typer.Option(min=0, max=100, help="The most points, out of 100, below the peer mean.")
    ] = None,
    max_rise: Annotated[
        float | None, typer.Option(min=0, max=100, help="The most points, out of 100, above the peer mean.")
    ] = None,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = "auto",
    max_score: Annotated[
        float | None, typer.Option(min=0.001, help="What the scores are out of, where the reviews do not say.")
    ] = None,
    feedback: Annotated[
        bool, typer.Option("--feedback", help="Describe what each review says, from its comment column, instead.")
    ] = False,
    column: ColumnRoles = None,
    header: HeaderRows = None,
    encoding: Encoding = None,
    compare: Compare = False,
    output: Output = None,
) -> None:
    if feedback:
        if teacher or authors or reviewers or compare:
            raise UserError("--feedback reads only the reviews. Run the other options in a command of their own.")
        from lti_tool.cli.feedback import describe_feedback

        describe_feedback(reviews, overrides(column, encoding, header), max_score, output)
        return
    with progress_bar("Reading the files") as progress:
        check_outputs([output, reviewers], [reviews, teacher, authors])
        read = files.read_course(reviews, teacher, authors, lead, overrides(column, encoding, header), max_score)
        tell_uses(reviews.name, read.uses)
        tell(*read.notices)
        verdict = engine.compare(read.course, progress) if compare else None
        result = engine.grade(replace(read.course, max_fall=max_fall, max_rise=max_rise), method, verdict, progress)
        tell(*_queries(result))
        if reviewers:
            progress("Assessing the reviewers", 0)
            save(reviewers, files.reviewer_columns(engine.assess_reviewers(read.course)), progress)
        if output:
            save(output, files.grade_columns(result.grades), progress)
    if not output:
        _summarise(result)
    if verdict:
        errors = ((method, f"{error:.1f}") for method, error in verdict.errors.items())
        print_rows(("Method", "Typical error (points)"), errors, "Methods compared")
        out.print(wording.verdict(verdict))


def _queries(result: GradingResult) -> list[str]:
    odd = [grade for grade in result.grades if Concern.ODD_MARK in grade.concerns]
    if not odd:
        return []
    queries = [
        f"{each.assignment}, {each.submission}: you gave {each.grade:.1f} out of 100, and the reviews average "
        f"{each.peer_mean:.1f}. Is that a typo or a penalty?"
        for each in odd[:QUERIED]
    ]
    more = [f"{len(odd) - QUERIED:,} more are marked in the output's look_at column."] if odd[QUERIED:] else []
    advice = (
        "Such a grade stands, but moves no other. If it is your judgement of the work, put yes beside it in a column "
        "called confirmed."
    )
    return [*queries, *more, advice]


def _summarise(result: GradingResult) -> None:
    rows = []
    for assignment, group in groupby(result.grades, key=lambda grade: grade.assignment):
        own = list(group)
        bases = Counter(grade.reason.basis for grade in own)
        means = _mean([grade.peer_mean for grade in own]), _mean([grade.grade for grade in own])
        rows.append((assignment, len(own), bases[Basis.TEACHER], bases[Basis.NO_REVIEWS], *means))
    headings = "Assignment", "Submissions", "Graded by you", "No review", "Peer mean", "Mean grade"
    print_rows(headings, rows, "Grades, out of 100")
    for assignment, shift in result.class_shifts.items():
        source = "" if assignment in result.calibrating_by_assignment else " They are all in other assignments."
        out.print(printable(f"{assignment}: {wording.class_shift(shift)}{source}"))
    for marker, offset in result.marker_offsets.items():
        out.print(printable(wording.marker_offset(marker, offset)))

    waiting = sorted((grade for grade in result.grades if grade.check_next), key=lambda grade: grade.check_next or 0)
    if waiting:
        queue = ((each.assignment, each.submission, _with_interval(each), _why(each)) for each in waiting[:SHOWN])
        print_rows(("Assignment", "Submission", "Grade", "Reason"), queue, "Grade these next (with 90% intervals)")
    out.print()
    if result.expected_error:
        out.print(wording.expected_error(result.expected_error))
    if flagged := sum(bool(grade.concerns) for grade in result.grades):
        out.print(f"The output's look_at column points out {flagged:,} of the submissions.")
    out.print("Add -o grades.xlsx (or .csv) for every grade.")


def _why(grade: Grade) -> str:
    return " ".join([wording.reason(grade), *(wording.CONCERNS[concern] for concern in grade.concerns)])


def _with_interval(grade: Grade) -> str:
    return "" if grade.grade is None else f"{grade.grade:.1f}\n{grade.low:.0f}–{grade.high:.0f}"


def _mean(points: list[float | None]) -> str:
    known = [value for value in points if value is not None]
    return f"{fmean(known):.1f}" if known else ""
