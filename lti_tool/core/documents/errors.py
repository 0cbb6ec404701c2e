"""Why a file gave no text."""

from enum import StrEnum

from engines.errors import UserError
from engines.messages import _


class Cause(StrEnum):
    UNSUPPORTED = "unsupported"
    TOO_LARGE = "too_large"
    ENCRYPTED = "encrypted"
    CORRUPT = "corrupt"
    SCANNED = "scanned"
    EMPTY = "empty"


def _explanation(cause: Cause, name: str) -> str:
    match cause:
        case Cause.UNSUPPORTED:
            return _(
                "{name} is not a kind of file that can be read. Save it as PDF, DOCX, PPTX, Markdown, HTML or text.",
                name=name,
            )
        case Cause.TOO_LARGE:
            return _("{name} is over the size limit. Split it into smaller files.", name=name)
        case Cause.ENCRYPTED:
            return _("{name} is encrypted. Save a copy with no password.", name=name)
        case Cause.CORRUPT:
            return _("{name} is corrupt, or is not the kind of file that its name says. Save it again.", name=name)
        case Cause.SCANNED:
            return _(
                "{name} is scanned: its pages are pictures with no text. Run text recognition (OCR) on it.", name=name
            )
        case Cause.EMPTY:
            return _("{name} has no text.", name=name)


class Unreadable(UserError):
    def __init__(self, cause: Cause, name: str = "") -> None:
        super().__init__(_explanation(cause, name or _("The file")))
        self.cause = cause
