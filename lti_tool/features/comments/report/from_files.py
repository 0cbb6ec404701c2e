"""The report of a survey's file, for the command."""

from collections import Counter
from collections.abc import Sequence

from engines.comments.records import Triage
from engines.comments.theme_keys import Side
from lti_tool.features.comments.files import SurveyFile
from lti_tool.features.comments.findings import QuotedPart, findings_in
from lti_tool.features.comments.report.names import NameScreen
from lti_tool.features.comments.report.records import Quote, Results
from lti_tool.features.comments.report.results import distinct, quotation, topic_counts

_QUOTES = 2


def file_results(title: str, read: SurveyFile, triage: Triage, with_quotes: bool = False) -> Results:
    comments, ratings, names = read.survey.comments, read.ratings, NameScreen(read.names)
    written = {row: comment for row, comment in enumerate(comments) if comment.text.strip()}
    quoted: set[str] = set()

    def quotes(key: str, parts: Sequence[QuotedPart]) -> list[Quote]:
        safe = (part for part in parts if with_quotes and not (part.urgent or part.names_person))
        texts = ((part, quotation(comments[int(part.answer_id)].text, part.start, part.end, names)) for part in safe)
        chosen = distinct(Quote(text, answer_id=part.answer_id) for part, text in texts if text)
        fresh = [each.text for each in chosen if each.text not in quoted][:_QUOTES]
        quoted.update(fresh)
        return [Quote(text) for text in fresh]

    if ratings.responses is None:
        responses = writers = max(Counter(each.target for each in written.values()).values(), default=0)
    else:
        responses = ratings.responses
        writers = min(responses, len({comment.respondent or row for row, comment in written.items()}))
    findings = findings_in(read.survey, triage)
    praise, criticism = (topic_counts(findings, side, names, quotes) for side in (Side.PRAISE, Side.CRITICISM))
    is_exact = ratings.responses is not None
    return Results(title, responses, is_exact, ratings.questions, len(written), writers, praise, criticism)
