"""Tables to a survey, and a triage to a table."""

import html
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from engines.comments.records import LABELS, MAX_CHARACTERS, Comment, Label, Survey, Triage
from engines.errors import UserError
from engines.messages import _
from lti_tool.core.documents.html import html_text, shared_limit
from lti_tool.core.spreadsheets import (
    SKIP,
    Columns,
    ColumnSpec,
    ColumnUse,
    Kind,
    Overrides,
    Sheet,
    Source,
    Table,
    read_grid,
    read_sheet,
    read_table,
)
from lti_tool.core.spreadsheets.cells import is_skipped
from lti_tool.core.spreadsheets.columns import bare_id, header_positions
from lti_tool.core.spreadsheets.contents import holds_html
from lti_tool.features.comments import lms_exports, survey_columns, wording
from lti_tool.features.comments.lms_exports import Form, Layout
from lti_tool.features.comments.ratings.columns import RATING, rated_places, ratings_in
from lti_tool.features.comments.ratings.tallies import Ratings
from lti_tool.features.comments.survey_columns import COUNTED, TEXT, WRITTEN
from lti_tool.features.comments.theme_titles import theme_title

_ABOUT = [
    ColumnSpec("id", "id", required=False),
    ColumnSpec("respondent", "id", required=False),
    ColumnSpec("target", required=False, aliases=("question",)),
]
_FLAGS = [ColumnSpec(label, "flag", required=False) for label in LABELS]

_ENTITY = re.compile(r"&(?:[a-z]{2,8}|#\d{1,7}|#x[0-9a-f]{1,6});", re.I)
_TOO_LONG = _(
    "is longer than {limit} characters. Shorten it, or check for a quotation mark left open.", limit=MAX_CHARACTERS
)


@dataclass(frozen=True)
class SurveyFile:
    ids: list[str]
    survey: Survey
    uses: list[ColumnUse]
    ratings: Ratings
    names: Sequence[str] = field(default=(), repr=False)
    """Those in its columns of names, to keep them out of quotes. Never stored."""


def read_survey(
    source: Source,
    labelled: Source | None = None,
    respondents: Source | None = None,
    own_labels: bool = True,
    overrides: Overrides | None = None,
    is_html: bool | None = None,
) -> SurveyFile:
    """`own_labels` takes any label columns in `source` itself as the teacher's word."""
    overrides = overrides or Overrides()
    read = _read_comments(source, [*_ABOUT, *_FLAGS] if own_labels else _ABOUT, overrides, is_html)
    if not read.ids and not read.ratings.questions:
        raise UserError(_("{file} holds no comments.", file=source.name))
    survey = _with_labels(read, labelled, is_html) if labelled else read.survey
    if respondents:
        survey = replace(survey, respondents=_read_respondents(respondents, survey))
    return replace(read, survey=survey)


def triage_columns(ids: Sequence[str], survey: Survey, triage: Triage) -> Columns:
    found = triage.results
    places = {row: place for place, row in enumerate(triage.read_first, 1)}
    titles = [theme_title(theme.key, theme.subject) for theme in triage.themes]
    columns: dict[str, Sequence[str | float | None]] = {"id": ids}
    for label in LABELS:
        columns[label] = [int(label in each.labels) for each in found]
        columns[f"p_{label}"] = [each.probabilities[label] for each in found]
    return columns | {
        "topics": [";".join(each.topics) for each in found],
        "theme": ["" if each.theme is None else titles[each.theme] for each in found],
        "priority": [each.priority for each in found],
        "read_first": [places.get(row) for row in range(len(found))],
        "repeat_of": ["" if each.representative == row else ids[each.representative] for row, each in enumerate(found)],
        "reason": [wording.reason(each.reason) for each in found],
        "target": [comment.target for comment in survey.comments],
        "text": [comment.text for comment in survey.comments],
    }


@shared_limit()
def _read_comments(
    source: Source, others: Sequence[ColumnSpec], overrides: Overrides, is_html: bool | None
) -> SurveyFile:
    sheet = read_sheet(source, [TEXT, *others], overrides)
    if not len(sheet.rows):
        raise UserError(_("{file} holds no comments.", file=source.name))
    analysed = None
    if lms_exports.is_analysis(sheet):
        sheet, analysed = lms_exports.read_analysis(source.name, read_grid(source, overrides.encoding))
        layout = Layout(dict(enumerate(sheet.header)), from_lms=True)
    else:
        layout = lms_exports.layout_of(sheet)
    chosen = sheet.chosen(overrides, [*(each.name for each in (TEXT, *others)), RATING])
    if (found := survey_columns.as_plain_table(sheet, layout, others, chosen)) is None:
        if analysed and analysed.questions and not len(sheet.rows):
            return SurveyFile([], Survey([]), [], analysed)
        read = _from_questions(sheet, layout, chosen, is_html)
        return (
            replace(read, ratings=replace(analysed, questions=analysed.questions + read.ratings.questions))
            if analysed
            else read
        )
    table = Table(sheet, [TEXT, *others], found)
    form = _form(sheet.sample(found[TEXT.name]), "typed", is_html)
    ids = table.texts("id") if "id" in table else [str(number) for number in range(1, len(table) + 1)]
    unread = {place: _("is not the column of comments") for place, kind in enumerate(sheet.kinds) if kind is Kind.PROSE}
    roles = chosen | {place: name for name, place in found.items()}
    # Beside a target, a rating may be of one teacher or course among several, and the counts would mix them.
    if "target" not in found:
        roles |= dict.fromkeys(rated_places(sheet, set(range(len(sheet.header))) - roles.keys(), False), RATING)
    ratings = _row_ratings(sheet, roles, found)
    return SurveyFile(ids, Survey(_comments(table, form)), sheet.uses(roles, unread), ratings, _names(sheet))


def _names(sheet: Sheet) -> list[str]:
    places = (place for place, kind in enumerate(sheet.kinds) if kind is Kind.NAME)
    return [name for place in places for name in sheet.column(place).drop_nulls().unique()]


def _row_ratings(sheet: Sheet, roles: dict[int, str], found: dict[str, int]) -> Ratings:
    """In a table with a row for each comment, a respondent's ratings count once."""
    questions = {place: sheet.header[place] for place, role in roles.items() if role == RATING}
    if "respondent" in found:
        respondents = sheet.column(found["respondent"])
        firsts = respondents.is_first_distinct() | respondents.is_null()
        return Ratings(int(firsts.sum()), ratings_in(sheet, questions, firsts))
    one_each = "target" not in found or sheet.column(found["target"]).n_unique() == 1
    return Ratings(len(sheet.rows) if one_each else None, ratings_in(sheet, questions))


def _form(sample: Sequence[str], otherwise: Form, is_html: bool | None) -> Callable[[str], str]:
    """What turns a column's cells into the answers as their writers saw them."""
    if is_html is not None:
        return html_text if is_html else str
    if otherwise == "html" or holds_html(sample):
        return html_text
    return _unescaped if otherwise == "escaped" else str


def _unescaped(text: str) -> str:
    # Whole entities only: html.unescape would also rewrite the "&copy" of a link.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _comments(table: Table, form: Callable[[str], str]) -> list[Comment]:
    texts = table.texts("text")
    for index, text in enumerate(texts):
        if len(text) > MAX_CHARACTERS:
            raise table.error(index, "text", _TOO_LONG)
    labels: list[dict[Label, bool]] = [{} for _text in texts]
    for label in (label for label in LABELS if label in table):
        for row, flag in zip(labels, table.flags(label), strict=True):
            if flag is not None:
                row[label] = flag
    answers = ("" if is_skipped(text) else form(text) for text in texts)
    return list(map(Comment, answers, table.texts("respondent"), table.texts("target"), labels))


def _from_questions(sheet: Sheet, layout: Layout, chosen: dict[int, str], is_html: bool | None) -> SurveyFile:
    if other := next((role for role in chosen.values() if role not in (TEXT.name, RATING, SKIP)), None):
        raise UserError(
            _(
                "{file} has a column for each question, so it has no {other}. Name one column as text.",
                file=sheet.name,
                other=other,
            )
        )
    roles = survey_columns.question_roles(sheet, layout, chosen)
    places = sorted(place for place, role in roles.items() if role in WRITTEN)
    headings = {place: layout.questions.get(place, sheet.header[place]) for place in roles}
    wordings = {place: _unescaped(each) if layout.form == "escaped" else each for place, each in headings.items()}
    questions = [wordings[place] for place in places]
    forms = [_form(sheet.sample(place), layout.form, is_html) for place in places]
    ids, comments, straight_lining = [], [], {}
    for number, response in enumerate(survey_columns.responses(sheet, layout, roles, places), 1):
        for place, (question, form, answer) in enumerate(zip(questions, forms, response.answers, strict=True), 1):
            if len(answer) > MAX_CHARACTERS:
                raise UserError(
                    _(
                        '{file}: an answer to "{question}" {problem}',
                        file=sheet.name,
                        question=question[:60],
                        problem=_TOO_LONG,
                    )
                )
            if answer:
                ids.append(f"r{number}-q{place}")
                comments.append(Comment(form(answer), response.key, question))
        ratings = Counter(filter(None, response.ratings))
        straight_lining[response.key] = [max(ratings.values()) / ratings.total() if ratings.total() > 2 else math.nan]
    uses = survey_columns.column_uses(sheet, layout, roles)
    rated = ratings_in(sheet, {place: wordings[place] for place, role in roles.items() if role in COUNTED})
    return SurveyFile(
        ids, Survey(comments, respondents=straight_lining), uses, Ratings(len(sheet.rows), rated), _names(sheet)
    )


def _with_labels(read: SurveyFile, source: Source, is_html: bool | None) -> Survey:
    """A labelled row with a comment's own id and text labels that comment. The others are examples."""
    table = read_table(source, [TEXT, *_ABOUT, *_FLAGS])
    if not any(label in table for label in LABELS):
        raise UserError(f"{source.name} has no label column. Add any of {', '.join(LABELS)}, filled with 1 or 0.")
    comments, examples = list(read.survey.comments), []
    rows = defaultdict(list)
    for row, (key, comment) in enumerate(zip(read.ids, comments, strict=True)):
        # Excel drops leading zeros from the ids of a file that is opened to be corrected.
        rows[bare_id(key), comment.text].append(row)
    form = _form(list(filter(None, table.texts(TEXT.name))), "typed", is_html)
    for key, example in zip(table.texts("id"), _comments(table, form), strict=True):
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
