"""`courselens comments`."""

from pathlib import Path
from typing import Annotated

import typer

from engines.comments import engine
from engines.comments.records import LABELS, METHODS, Kind, Survey, Triage
from engines.comments.theme_keys import Side
from engines.errors import UserError
from lti_tool.cli import survey_report
from lti_tool.cli.output import Compare, Output, check_outputs, save
from lti_tool.cli.reading import ColumnRoles, Encoding, HeaderRows, overrides, tell_uses
from lti_tool.cli.terminal import out, print_rows, progress_bar, tell
from lti_tool.core.documents.lines import shortened
from lti_tool.core.spreadsheets import UnclearColumns
from lti_tool.features.comments import files, wording
from lti_tool.features.comments.findings import Findings, findings_in
from lti_tool.features.comments.theme_titles import SIDE_NAMES

_SHOWN_CHARACTERS = 240
_SHOWN_THEMES = {Side.CRITICISM: 12, Side.PRAISE: 6}


def comments(
    comments: Annotated[
        Path,
        typer.Argument(help="A survey's export, or a table with a text column."),
    ],
    labelled: Annotated[
        Path | None, typer.Option(help=f"Comments with your labels, 1 or 0, in any of: {', '.join(LABELS)}.")
    ] = None,
    respondents: Annotated[
        Path | None, typer.Option(help="For bert-gcn: respondent, and numeric attributes that you hold lawfully.")
    ] = None,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = "auto",
    column: ColumnRoles = None,
    header: HeaderRows = None,
    encoding: Encoding = None,
    html: Annotated[
        bool | None, typer.Option(help="Whether the comments are HTML. By default, their cells decide.")
    ] = None,
    compare: Compare = False,
    output: Output = None,
    report: Annotated[
        Path | None, typer.Option(help="Write the survey's report to this HTML, DOCX or XLSX file.")
    ] = None,
    earlier: Annotated[Path | None, typer.Option(help="For the report: an earlier survey to compare with.")] = None,
    invited: Annotated[int | None, typer.Option(min=1, help="For the report: how many were asked to respond.")] = None,
    title: Annotated[str | None, typer.Option(help="For the report: its title. By default, the file's name.")] = None,
    quotes: Annotated[bool, typer.Option("--quotes", help="For the report: add quotes, which you must check.")] = False,
) -> None:
    if not report and (earlier or invited or title or quotes):
        raise UserError("--earlier, --invited, --title and --quotes are for the report. Add --report report.docx.")
    with progress_bar("Reading the files") as progress:
        if report:
            survey_report.check_format(report)
        check_outputs([output, report], [comments, labelled, respondents, earlier])
        try:
            read = files.read_survey(comments, labelled, respondents, False, overrides(column, encoding, header), html)
        except UnclearColumns as unclear:
            tell_uses(comments.name, unclear.uses)
            raise UserError(f"{unclear} Add --column text=LETTER to read a column, or skip=LETTER not to.") from None
        tell_uses(comments.name, read.uses)
        if not read.ids and (output or not report):
            raise UserError(f"{comments.name} has only ratings. For its report, give --report FILE and no -o.")
        before = survey_report.read_earlier(earlier) if earlier else None

        verdict = engine.compare(read.survey, progress) if compare else None
        triage = engine.triage(read.survey, method, verdict, progress=progress)
        if output:
            save(output, files.triage_columns(read.ids, read.survey, triage), progress)
        if report:
            survey_report.write(report, title or comments.stem, read, triage, before, invited, quotes, progress)
    if not output and not report:
        _summarise(read.ids, read.survey, triage)
    if verdict:
        out.print(wording.verdict(verdict))
    if not triage.tuned:
        tell(wording.UNTUNED_NOTE)


def _summarise(ids: list[str], survey: Survey, triage: Triage) -> None:
    found = triage.results
    counts = (f"{wording.LABEL_NAMES[label]}: {sum(label in each.labels for each in found):,}" for label in LABELS)
    nothing = sum(each.reason.kind is Kind.NOTHING for each in found)
    out.print(f"Comments: {len(found):,}. {'. '.join(counts)}. Nothing to add: {nothing:,}.")

    if triage.read_first:
        first = []
        for row in triage.read_first:
            text, result = survey.comments[row].text, found[row]
            if len(text) > _SHOWN_CHARACTERS and "urgent" not in result.labels:
                text = result.excerpt
            limit = 10 * _SHOWN_CHARACTERS if "urgent" in result.labels else _SHOWN_CHARACTERS
            first.append((_one_line(ids[row]), _one_line(text, limit), wording.reason(result.reason)))
        print_rows(("id", "Comment", "Why"), first, "Read these first")
    else:
        out.print("Nothing is urgent, and there are no complaints or suggestions.")

    _print_findings(findings_in(survey, triage))
    if triage.read_first and not triage.themes:
        out.print("\nToo few comments agree for there to be themes.")
    if any(each.reason.kind is Kind.DISTRESS for each in found):
        out.print(wording.DISTRESS_NOTE)
    out.print("\nAdd -o triage.xlsx (or .csv) for every comment.")


def _print_findings(findings: Findings) -> None:
    for side, heading in SIDE_NAMES.items():
        themes = [theme for theme in findings.themes if theme.side is side][: _SHOWN_THEMES[side]]
        rows = [
            (each.title, f"{each.tally.people:,}", _one_line(each.quotes[0].text if each.quotes else ""))
            for each in themes
        ]
        if rows:
            print_rows(("Theme", "People", "For example"), rows, heading)
    topics = []
    for topic in findings.topics:
        criticism = topic.criticism.tally
        counts = topic.answers, topic.praise.tally.answers, criticism.complaints, criticism.suggestions
        topics.append((topic.name, *(f"{count:,}" for count in counts)))
    if topics:
        print_rows(("Topic", "Comments", "Praise", "Complaints", "Suggestions"), topics, "Topics")


def _one_line(text: str, limit: int = _SHOWN_CHARACTERS) -> str:
    return shortened(" ".join(text.split()), limit)
