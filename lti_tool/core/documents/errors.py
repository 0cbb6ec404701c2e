"""Why a file gave no text."""

from enum import StrEnum

from engines.errors import UserError


class Cause(StrEnum):
    UNSUPPORTED = "unsupported"
    TOO_LARGE = "too_large"
    ENCRYPTED = "encrypted"
    CORRUPT = "corrupt"
    SCANNED = "scanned"
    EMPTY = "empty"


_EXPLANATIONS = {
    Cause.UNSUPPORTED: "is not a kind of file that can be read. Save it as PDF, DOCX, PPTX, Markdown, HTML or text.",
    Cause.TOO_LARGE: "is over the size limit. Split it into smaller files.",
    Cause.ENCRYPTED: "is encrypted. Save a copy with no password.",
    Cause.CORRUPT: "is corrupt, or is not the kind of file that its name says. Save it again.",
    Cause.SCANNED: "is scanned: its pages are pictures with no text. Run text recognition (OCR) on it.",
    Cause.EMPTY: "has no text.",
}


class Unreadable(UserError):
    def __init__(self, cause: Cause, name: str = "The file") -> None:
        super().__init__(f"{name} {_EXPLANATIONS[cause]}")
        self.cause = cause
