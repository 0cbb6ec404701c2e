"""Classic banks, Classic quizzes and New Quizzes, as `QuestionBanks`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from html import unescape
from urllib.parse import urljoin

from engines.messages import _, sentences
from lti_tool.core.http import origin
from lti_tool.core.lms_errors import LmsError, LmsNotFound
from lti_tool.core.question_banks import limits
from lti_tool.core.question_banks.records import Bank
from lti_tool.lms.canvas import new_quizzes, reports
from lti_tool.lms.canvas.client import Client, Record
from lti_tool.lms.canvas.downloads import file_content
from lti_tool.lms.canvas.errors import ApiError, ConsentExpired
from lti_tool.lms.canvas.questions import key_of
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.question_banks import ExamQuestions, Source, Sources

_BANK, _NEW = "bank-", "new-"
_IMAGE = re.compile(r"""<img\s[^<>]*?(?<![\w-])src=["']([^"'<>]*/files/([\d~]+)[^"'<>]*)""", re.IGNORECASE)


@dataclass
class Contents:
    """What a source holds or can draw, as Canvas gives it, by each question's key."""

    source: Source
    questions: dict[str, Record] = field(default_factory=dict)
    unlisted_banks: int = 0
    complete: bool = True


class CanvasQuestionBanks:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._banks: dict[str, dict[str, Record]] = {}

    def sources(self) -> Sources:
        unavailable: list[str] = []
        banks = []
        with _noting(unavailable, _("The course's question banks could not be listed.")):
            banks = self._client.rows(Api.BANKS, query=banks_query(self._client))
        listed = [
            Source(f"{_BANK}{e['id']}", e["title"], False, count=e.get("assessment_question_count")) for e in banks
        ]
        return Sources((*listed, *self._quizzes(unavailable)), tuple(unavailable))

    def read(self, source_ids: Sequence[str]) -> Bank:
        # Only a job needs the readers, and they are slow to import.
        from lti_tool.core.question_banks.reader import read_apart
        from lti_tool.lms.canvas.drafts import Download, build

        # A teacher's token also opens the banks of their other courses.
        listed = self.sources()
        by_id = {each.id: each for each in listed.sources}
        if not by_id.keys() >= set(source_ids):
            raise LmsError(sentences(_("Canvas no longer lists one of those banks or quizzes."), *listed.unavailable))
        contents = [self._contents(by_id[each]) for each in dict.fromkeys(source_ids)]
        return read_apart(build, Download(contents, self._images(contents)))

    def exam_questions(self) -> ExamQuestions:
        unavailable: list[str] = []
        contents = []
        for quiz in self._quizzes(unavailable):
            with _noting(unavailable, quiz.title):
                contents.append(self._contents(quiz))
        keys = {each.source.id: tuple(key for key, q in each.questions.items() if not is_text(q)) for each in contents}
        return ExamQuestions(keys, not unavailable and all(each.complete for each in contents))

    def _quizzes(self, unavailable: list[str]) -> list[Source]:
        found = [
            Source(str(each["id"]), each["title"], True, bool(each.get("assignment_id")), each.get("question_count"))
            for each in self._client.rows(Api.QUIZZES)
            if not reports.is_survey(each)
        ]
        new = new_quizzes.listed(self._client)
        unavailable += {
            sentences(_("New Quizzes could not be listed."), e["read_error"]) for e in new if "read_error" in e
        }
        return found + [
            Source(f"{_NEW}{each['id']}", each["title"], True, each.get("grading_type") != "not_graded")
            for each in new
            if "read_error" not in each
        ]

    def _contents(self, source: Source) -> Contents:
        if source.id.startswith(_BANK):
            return Contents(source, self._bank(source.id.removeprefix(_BANK)))
        if source.id.startswith(_NEW):
            return self._new_quiz(source)
        contents = Contents(source, {key_of(each): each for each in self._client.rows(Api.QUESTIONS, source.id)})
        try:
            pages = list(self._client.pages(Api.QUESTION_GROUPS, source.id))
        except (ApiError, LmsNotFound):
            contents.complete = False
            return contents
        groups = [group for page in pages for group in (page["quiz_groups"] if isinstance(page, dict) else page)]
        for bank_id in filter(None, (each.get("assessment_question_bank_id") for each in groups)):
            try:
                contents.questions = self._bank(str(bank_id)) | contents.questions
            except (ApiError, LmsNotFound):
                contents.unlisted_banks, contents.complete = contents.unlisted_banks + 1, False
        return contents

    def _bank(self, bank_id: str) -> dict[str, Record]:
        if bank_id not in self._banks:
            rows = self._client.rows(Api.BANK_QUESTIONS, bank_id)
            self._banks[bank_id] = {key_of({"assessment_question_id": each["id"]}): each for each in rows}
        return self._banks[bank_id]

    def _new_quiz(self, source: Source) -> Contents:
        items = self._client.rows(Api.NEW_QUIZ_ITEMS, source.id.removeprefix(_NEW))
        stimuli = {str(each["id"]): each["entry"] for each in items if each["entry_type"] == "Stimulus"}
        questions = {
            new_quizzes.key_of(each): new_quizzes.entry_of(each)
            | {"stimulus": stimuli.get(str(each.get("stimulus_quiz_entry_id")))}
            for each in items
            if new_quizzes.is_question(each)
        }
        pools = sum(each["entry_type"] == "Bank" for each in items)
        return Contents(source, questions, pools, complete=not pools)

    def _images(self, contents: list[Contents]) -> dict[str, bytes | None]:
        """By address. Only Canvas's own files are fetched, and only through its API."""
        platform, files, images = self._client.course.platform, dict[str, bytes | None](), dict[str, bytes | None]()
        texts = (text for each in contents for text in _strings(each.questions))
        for address, file_id in ((unescape(a), file_id) for text in texts for a, file_id in _IMAGE.findall(text)):
            with suppress(ValueError):
                if origin(urljoin(platform.site_url, address)) in platform.origins:
                    if file_id not in files:
                        files[file_id] = self._file(file_id)
                        if sum(len(each or b"") for each in files.values()) > limits.MAX_IMAGES_BYTES:
                            raise limits.too_many_images()
                    images[address] = files[file_id]
        return images

    def _file(self, file_id: str) -> bytes | None:
        """None if it is gone, and empty if it is too large."""
        try:
            return file_content(self._client, file_id, limits.MAX_IMAGE_BYTES) or b""
        except (ApiError, LmsNotFound):
            return None


def banks_query(client: Client) -> Record:
    return {"context_type": "Course", "context_id": client.course.lms_id, "include_question_count": "true"}


def is_text(question: Record) -> bool:
    return question.get("question_type") == "text_only_question"


@contextmanager
def _noting(unavailable: list[str], what: str) -> Iterator[None]:
    try:
        yield
    except ConsentExpired:
        raise
    except LmsError as error:
        unavailable.append(sentences(what, str(error)))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
