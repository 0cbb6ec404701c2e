"""A reader's findings, in words."""

from lti_tool.core.question_banks.records import UNLISTED_BANK, Broken, Cause, Format

FORMATS = {
    Format.MOODLE_XML: "Moodle XML",
    Format.GIFT: "GIFT",
    Format.AIKEN: "Aiken",
    Format.QTI: "Canvas QTI",
    Format.CANVAS: "Canvas",
}
_CAUSES = {
    Cause.MALFORMED: "It is not written as its format requires.",
    Cause.NO_TEXT: "It has no text.",
    Cause.NO_RIGHT_ANSWER: "No answer to it earns full marks.",
    Cause.TOO_FEW_OPTIONS: "It has fewer than two options.",
    Cause.NOT_A_NUMBER: "Something that must be a number is not one.",
    Cause.BAD_GAP: "Its gaps don't fit its answers, or one lies inside a formula or a tag.",
    Cause.BAD_FORMULA: "Its formula can't be worked out.",
    Cause.NO_DATASET: "It has no stored values for its variables.",
    Cause.BAD_PATTERN: "Its regular expression is not valid, is too large, or does not accept the word in its blank.",
    Cause.BAD_MATHS: "Its maths can't be shown.",
    Cause.MISSING_IMAGE: "It needs an image that is missing.",
    Cause.REMOTE_IMAGE: "It needs an image from another site.",
    Cause.BAD_IMAGE: "It needs an image that is damaged, too large or of a type that can't be shown.",
    Cause.MEDIA: "It needs sound, video, an attached file or embedded content.",
    Cause.TOO_LARGE: "It is too large.",
}
_KINDS = {
    "essay": "Essay",
    "description": "Text without a question",
    "stack": "STACK",
    "coderunner": "CodeRunner",
    "ddimageortext": "Drag and drop onto image",
    "ddmarker": "Drag and drop markers",
    "randomsamatch": "Random short-answer matching",
    UNLISTED_BANK: "A random draw from a bank that Canvas did not give",
}


def cause(broken: Broken) -> str:
    return f"{_CAUSES[broken.cause]} ({broken.detail})" if broken.detail else _CAUSES[broken.cause]


def kind(name: str) -> str:
    return _KINDS.get(name, name.replace("_", " ").capitalize())
