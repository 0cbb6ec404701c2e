"""`courselens comments --report`."""

from pathlib import Path

from engines.comments import engine
from engines.comments.records import Triage
from engines.errors import UserError
from engines.progress import Progress
from lti_tool.cli.reading import tell_uses
from lti_tool.cli.terminal import tell
from lti_tool.core.wording import counted
from lti_tool.features.comments import files
from lti_tool.features.comments.report import wording
from lti_tool.features.comments.report.building import Additions, build_report
from lti_tool.features.comments.report.formats import FORMATS, report_bytes
from lti_tool.features.comments.report.from_files import file_results


def check_format(path: Path) -> None:
    if path.suffix.lower()[1:] not in FORMATS:
        raise UserError(f"Cannot write the report to {path.name}. End its name with .html, .docx or .xlsx.")


def read_earlier(path: Path) -> tuple[str, files.SurveyFile]:
    read = files.read_survey(path, own_labels=False)
    tell_uses(path.name, read.uses)
    return path.stem, read


def write(
    path: Path,
    title: str,
    read: files.SurveyFile,
    triage: Triage,
    earlier: tuple[str, files.SurveyFile] | None,
    invited: int | None,
    with_quotes: bool,
    progress: Progress,
) -> None:
    results = file_results(title, read, triage, with_quotes)
    if invited and invited < results.responses:
        raise UserError(f"--invited is {invited:,}, but the survey has {results.responses:,} responses.")
    before = file_results(*earlier, engine.triage(earlier[1].survey, progress=progress)) if earlier else None
    report = build_report(results, Additions(invited=invited, earlier=before, quotes_are_checked=False))
    if report is None:
        raise UserError(wording.TOO_FEW)
    try:
        path.write_bytes(report_bytes(report, path.suffix.lower()[1:]))
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None
    tell(f"Wrote the report to {path}.", *(["Read its quotes before you send it."] if with_quotes else []))
    if invited and not results.is_exact:
        tell("It has no response rate, because the file does not say which answers are one person's.")
    if urgent := sum("urgent" in each.labels for each in triage.results):
        tell(f"{counted(urgent, 'answer looks', 'answers look')} urgent. Run this without --report to read them.")
