"""The questions that Canvas's API gave, as a bank. This runs in the limited process, and calls nothing."""

from dataclasses import dataclass
from functools import partial

from lti_tool.core.question_banks.building import Builder, Draft, Heading
from lti_tool.core.question_banks.canvas_parts import question_name
from lti_tool.core.question_banks.records import UNLISTED_BANK, Bank, BrokenQuestion, Cause, Format, QuizUse
from lti_tool.lms.canvas.classic_drafts import classic_draft
from lti_tool.lms.canvas.client import Record
from lti_tool.lms.canvas.new_quiz_drafts import new_quiz_draft
from lti_tool.lms.canvas.question_banks import Contents


@dataclass(frozen=True)
class Download:
    contents: list[Contents]
    images: dict[str, bytes | None]

    def file(self, address: str) -> bytes | None:
        if address in self.images and self.images[address] is None:
            raise BrokenQuestion(Cause.MISSING_IMAGE, address.partition("?")[0])
        return self.images.get(address)


def build(download: Download) -> Bank:
    builder = Builder(Format.CANVAS)
    for contents in download.contents:
        source, fingerprints = contents.source, []
        for key, record in contents.questions.items():
            title = record.get("question_name") or record.get("title") or ""
            name = question_name(title, record.get("question_text") or record.get("item_body") or "")
            heading = Heading(name, (source.title,), lms_id=key, attempt_keys=(key,))
            if question := builder.add(heading, partial(_draft, record), download.file):
                fingerprints.append(question.fingerprint)
        if contents.unlisted_banks:
            builder.bank.left_out[UNLISTED_BANK] += contents.unlisted_banks
        if source.is_quiz:
            builder.add_quiz(QuizUse(source.title, source.graded, tuple(fingerprints)))
    return builder.bank


def _draft(record: Record) -> Draft:
    try:
        return new_quiz_draft(record) if "item_body" in record else classic_draft(record)
    except (KeyError, TypeError, AttributeError):
        # Canvas stores whatever an import or a script gave it.
        raise BrokenQuestion(Cause.MALFORMED) from None
