"""`courselens comments`."""

import re
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from engines.comments.records import LABELS, METHODS, Kind, Survey, Triage
from lti_tool.cli.common import Compare, Output, messages, out, progress_bar
from lti_tool.comments import wording

_SHOWN_CHARACTERS = 240


def comments(
    comments: Annotated[
        Path,
        typer.Argument(help="A table with a text column, or Moodle's Feedback or Canvas's student-analysis export."),
    ],
    labelled: Annotated[
        Path | None, typer.Option(help=f"Comments with your labels, 1 or 0, in any of: {', '.join(LABELS)}.")
    ] = None,
    respondents: Annotated[
        Path | None, typer.Option(help="For bert-gcn: respondent, and numeric attributes that you hold lawfully.")
    ] = None,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = "auto",
    compare: Compare = False,
    output: Output = None,
) -> None:
    """Label survey answers, find their themes, and say which to read first."""
    from engines.comments import engine
    from lti_tool.comments import files
    from lti_tool.tables import output_format, write_table

    if output:
        output_format(output)
    read = files.read_survey(comments, labelled, respondents, own_labels=False)
    for notice in read.notices:
        messages.print(_one_line(notice))
    with progress_bar() as progress:
        verdict = engine.compare(read.survey, progress) if compare else None
        triage = engine.triage(read.survey, method, verdict, progress=progress)
    if output:
        write_table(output, files.triage_columns(read.ids, read.survey, triage))
    else:
        _summarise(read.ids, read.survey, triage)
    if verdict:
        out.print(wording.verdict(verdict))
    if not triage.tuned:
        messages.print(wording.UNTUNED_NOTE)


def _summarise(ids: list[str], survey: Survey, triage: Triage) -> None:
    found = triage.assessments
    counts = (f"{wording.LABEL_NAMES[label]}: {sum(label in each.labels for each in found):,}" for label in LABELS)
    out.print(f"Comments: {len(found):,}. {'. '.join(counts)}.")

    if triage.first:
        first = Table("id", "Comment", "Why", title="Read these first", show_lines=True)
        for row in triage.first:
            text, assessment = survey.comments[row].text, found[row]
            if len(text) > _SHOWN_CHARACTERS and "urgent" not in assessment.labels:
                text = assessment.excerpt
            limit = 10 * _SHOWN_CHARACTERS if "urgent" in assessment.labels else _SHOWN_CHARACTERS
            first.add_row(_one_line(ids[row]), _one_line(text, limit), wording.reason(assessment.reason))
        out.print(first)
    else:
        out.print("Nothing is urgent, and there are no complaints or suggestions.")

    if triage.themes:
        themes = Table("Theme", "Comments", "Of complaints", "For example", title="Themes")
        for theme in triage.themes:
            quote = found[theme.quotes[:2][-1]].excerpt
            themes.add_row(_one_line(theme.name), f"{theme.count:,}", f"{theme.share:.0%}", _one_line(quote))
        out.print(themes)
    elif triage.first:
        out.print("Too few comments agree for there to be themes.")
    if any(each.reason.kind is Kind.DISTRESS for each in found):
        out.print(wording.DISTRESS_NOTE)
    out.print("Add -o triage.csv for every comment.")


def _one_line(text: str, limit: int = _SHOWN_CHARACTERS) -> str:
    """Without control characters, which a terminal would obey."""
    line = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()
    return line[:limit] + "…" * (len(line) > limit)
