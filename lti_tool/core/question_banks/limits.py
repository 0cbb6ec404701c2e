"""The limits on a bank. docs/question-formats.md states them."""

import re

from engines.errors import UserError
from engines.messages import _, ngettext

MB = 2**20
MAX_BYTES = 200 * MB
MAX_TEXT_BYTES = 100 * MB
MAX_FILES = 50_000
MAX_XML_TAGS = 4_000_000
MAX_QUESTIONS = 20_000
MAX_SECONDS = 90
MAX_IMAGE_BYTES = 10 * MB
MAX_IMAGES_BYTES = 200 * MB
MAX_HTML, MAX_HTML_TAGS = 200_000, 5000
MAX_TEX = 5000
MAX_PARTS, MAX_ANSWERS = 100, 200
MAX_SLOW_PATTERNS = 20
MAX_ROWS = 10
MAX_LANGUAGES = 10


class Refused(UserError):
    """The whole file can't be read."""


def too_much(what: str) -> Refused:
    return Refused(_("The bank has more than {what}. Export fewer questions at a time.", what=what))


def too_many_questions() -> Refused:
    return too_much(ngettext("{count} question", "{count} questions", MAX_QUESTIONS))


def too_much_text() -> Refused:
    return too_much(_("{size} MB of text", size=MAX_TEXT_BYTES // MB))


def too_many_images() -> Refused:
    return too_much(_("{size} MB of images", size=MAX_IMAGES_BYTES // MB))


def refuse_entities(xml: str) -> None:
    """No export declares any, and they are how a small file becomes a huge one."""
    if re.match(r"(?:\ufeff|\s|<\?[^>]*>|<!--.*?-->)*+<!DOCTYPE[^>]*<!ENTITY", xml, re.DOTALL):
        raise Refused(_("The file declares XML entities, which no export does. Export it again."))
