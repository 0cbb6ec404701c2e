"""Tables to a survey, and a triage to a table."""

import html
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from engines.comments.records import LABELS, MAX_CHARACTERS, Comment, Label, Survey, Triage
from engines.errors import UserError
from lti_tool.core.documents.html import html_text, shared_limit
from lti_tool.core.spreadsheets import Columns, ColumnSpec, MissingColumn, Source, Table, read_grid, read_table
from lti_tool.core.spreadsheets.columns import bare_id, header_positions
from lti_tool.features.comments import wording
from lti_tool.features.comments.free_text import free_text_answers
from lti_tool.features.comments.lms_exports import LmsExport, read_export

_TEXT = ColumnSpec(
    "text", allow_blank=True, aliases=("comment", "comments", "answer", "feedback", "review", "response")
)
_ABOUT = [
    ColumnSpec("id", "id", required=False),
    ColumnSpec("respondent", "id", required=False),
    ColumnSpec("target", required=False, aliases=("question",)),
]
_FLAGS = [ColumnSpec(label, "flag", required=False) for label in LABELS]

# A closing tag, or one that has none. "a < b" and "List<String>" are left as they are.
_MARKUP = re.compile(
    r"</(?:p|div|span|b|i|u|a|em|strong|li|h\d|td|font|pre|code|script|style)>|<(?:br ?/?>|p>|img )", re.I
)
_ENTITY = re.compile(r"&(?:[a-z]{2,8}|#\d{1,7}|#x[0-9a-f]{1,6});", re.I)
_EXPORTS = "Moodle's Feedback responses (as CSV or Excel) and Canvas's Student Analysis report are read as they are."
_IF_EXPORT = 'If the file is a survey\'s export, make its first column "Response number", followed by the questions.'
_TOO_LONG = f"is longer than {MAX_CHARACTERS:,} characters. Shorten it, or check for a quotation mark left open."


@dataclass(frozen=True)
class SurveyFile:
    ids: list[str]
    survey: Survey
    notices: list[str] = field(default_factory=list)


def plain_text(text: str) -> str:
    """An answer as its writer saw it, whether or not it arrived as HTML."""
    return html_text(text) if _MARKUP.search(text) else _unescaped(text)


def read_survey(
    source: Source, labelled: Source | None = None, respondents: Source | None = None, own_labels: bool = True
) -> SurveyFile:
    """`own_labels` takes any label columns in `source` itself as the teacher's word."""
    read = _read_comments(source, [*_ABOUT, *_FLAGS] if own_labels else _ABOUT)
    if not read.ids:
        raise UserError(f"{source.name} holds no comments.")
    survey = _with_labels(read, labelled) if labelled else read.survey
    if respondents:
        survey = replace(survey, respondents=_read_respondents(respondents, survey))
    return replace(read, survey=survey)


def triage_columns(ids: Sequence[str], survey: Survey, triage: Triage) -> Columns:
    found = triage.results
    places = {row: place for place, row in enumerate(triage.read_first, 1)}
    columns: dict[str, Sequence[str | float | None]] = {"id": ids}
    for label in LABELS:
        columns[label] = [int(label in each.labels) for each in found]
        columns[f"p_{label}"] = [each.probabilities[label] for each in found]
    return columns | {
        "theme": ["" if each.theme is None else triage.themes[each.theme].name for each in found],
        "priority": [each.priority for each in found],
        "read_first": [places.get(row) for row in range(len(found))],
        "repeat_of": ["" if each.representative == row else ids[each.representative] for row, each in enumerate(found)],
        "reason": [wording.reason(each.reason) for each in found],
        "target": [comment.target for comment in survey.comments],
        "text": [comment.text for comment in survey.comments],
    }


@shared_limit()
def _read_comments(source: Source, others: Sequence[ColumnSpec]) -> SurveyFile:
    try:
        table = read_table(source, [_TEXT, *others])
    except UserError as error:
        if export := read_export(read_grid(source)):
            return _from_export(source, export)
        raise UserError(f"{error} {_EXPORTS}") if isinstance(error, MissingColumn) else error from None
    # The column of text may be just one of an export's questions. No export starts with a column of ours.
    export = None if header_positions(table.header[:1], [_TEXT, *others]) else read_export(read_grid(source))
    if not (export and header_positions(export.questions, [_TEXT])):
        return _from_table(table)
    if export.certain:
        return _from_export(source, export)
    unread = [each for each in free_text_answers(export).questions if not header_positions([each], [_TEXT, *others])]
    if header_positions(table.header, [ColumnSpec("text"), *others]):
        return replace(_from_table(table), notices=[f'"{each}" was not read. {_IF_EXPORT}' for each in unread])
    if unread:
        ambiguity = f'{source.name}: "{unread[0]}" may or may not hold comments.'
        raise UserError(f'{ambiguity} {_IF_EXPORT} Otherwise head the comments "text".')
    return _from_export(source, export)


def _unescaped(text: str) -> str:
    # Whole entities only: html.unescape would also rewrite the "&copy" of a link.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _from_table(table: Table) -> SurveyFile:
    texts = table.texts("text")
    for index, text in enumerate(texts):
        if len(text) > MAX_CHARACTERS:
            raise table.error(index, "text", _TOO_LONG)
    labels: list[dict[Label, bool]] = [{} for _ in texts]
    for label in (label for label in LABELS if label in table):
        for row, flag in zip(labels, table.flags(label), strict=True):
            if flag is not None:
                row[label] = flag
    comments = list(map(Comment, map(plain_text, texts), table.texts("respondent"), table.texts("target"), labels))
    ids = table.texts("id") if "id" in table else [str(number) for number in range(1, len(texts) + 1)]
    return SurveyFile(ids, Survey(comments))


def _from_export(source: Source, export: LmsExport) -> SurveyFile:
    ids, comments, straight_lining = [], [], {}
    free_text = free_text_answers(export)
    questions = [plain_text(question) for question in free_text.questions]
    forms: dict[str, Callable[[str], str]] = {"typed": str, "escaped": _unescaped, "html": plain_text}
    for number, response in enumerate(free_text.responses, 1):
        for place, (question, answer) in enumerate(zip(questions, response.answers, strict=True), 1):
            if len(answer) > MAX_CHARACTERS:
                raise UserError(f'{source.name}: an answer to "{question[:60]}" {_TOO_LONG}')
            if answer:
                ids.append(f"r{number}-q{place}")
                comments.append(Comment(forms[export.form](answer), response.key, question))
        ratings = Counter(filter(None, response.ratings))
        straight_lining[response.key] = [max(ratings.values()) / ratings.total() if ratings.total() > 2 else math.nan]
    notices = [f'"{plain_text(question)}" {cause}' for question, cause in free_text.left_out]
    return SurveyFile(ids, Survey(comments, respondents=straight_lining), notices)


def _with_labels(read: SurveyFile, source: Source) -> Survey:
    """A labelled row with a comment's own id and text labels that comment. The others are examples."""
    table = read_table(source, [_TEXT, *_ABOUT, *_FLAGS])
    if not any(label in table for label in LABELS):
        raise UserError(f"{source.name} has no label column. Add any of {', '.join(LABELS)}, filled with 1 or 0.")
    comments, examples = list(read.survey.comments), []
    rows = defaultdict(list)
    for row, (key, comment) in enumerate(zip(read.ids, comments, strict=True)):
        # Excel drops leading zeros from the ids of a file that is opened to be corrected.
        rows[bare_id(key), comment.text].append(row)
    for key, example in zip(table.texts("id"), _from_table(table).survey.comments, strict=True):
        alike = rows.get((bare_id(key), example.text), []) if key else []
        same = [row for row in alike if example.target in ("", comments[row].target)]
        for row in same:
            comments[row] = replace(comments[row], labels={**comments[row].labels, **example.labels})
        if not same:
            examples.append(example)
    return replace(read.survey, comments=comments, examples=examples)


def _read_respondents(source: Source, survey: Survey) -> dict[str, list[float]]:
    key = ColumnSpec("respondent", "id")
    headings = [each for each in read_table(source, [key]).header if each and not header_positions([each], [key])]
    texts = read_table(source, [key, *(ColumnSpec(each, required=False) for each in headings)])
    numeric = [each for each in headings if _mostly_numbers(texts.texts(each))]
    if not numeric:
        raise UserError(f"{source.name} has no column of numbers beside respondent.")
    table = read_table(source, [key, *(ColumnSpec(each, "number", required=False, percent_of=1) for each in numeric)])
    table.require_unique(key.name)
    writers = {comment.respondent for comment in survey.comments}
    table.require_spelling(key.name, writers - {""}, "the comments")
    if writers.isdisjoint(table.texts(key.name)):
        raise UserError(f"No respondent in {source.name} wrote any of the comments. Check that the ids match.")
    rows = zip(*(table.numbers(each).tolist() for each in numeric), strict=True)
    return {name: list(row) for name, row in zip(table.texts(key.name), rows, strict=True)}


def _mostly_numbers(cells: Sequence[str]) -> bool:
    numbers = sum(bool(re.fullmatch(r"[-+−]?[\d.,' ]+(?:[eE][-+]?\d+|%)?", cell)) for cell in cells)
    return numbers > sum(map(bool, cells)) / 2
