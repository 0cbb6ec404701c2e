"""A reader's findings, in words."""

from engines.messages import _, pgettext
from lti_tool.core.question_banks.records import UNLISTED_BANK, Broken, Cause, Format

FORMATS = {
    Format.MOODLE_XML: "Moodle XML",
    Format.GIFT: "GIFT",
    Format.AIKEN: "Aiken",
    Format.QTI: "Canvas QTI",
    Format.CANVAS: "Canvas",
}
_CAUSES = {
    Cause.MALFORMED: _("It is not written as its format requires."),
    Cause.NO_TEXT: _("It has no text."),
    Cause.NO_RIGHT_ANSWER: _("No answer to it earns full marks."),
    Cause.TOO_FEW_OPTIONS: _("It has fewer than two options."),
    Cause.NOT_A_NUMBER: _("Something that must be a number is not one."),
    Cause.BAD_GAP: _("Its gaps don't fit its answers, or one lies inside a formula or a tag."),
    Cause.BAD_FORMULA: _("Its formula can't be worked out."),
    Cause.NO_DATASET: _("It has no stored values for its variables."),
    Cause.BAD_PATTERN: _(
        "Its regular expression is not valid, is too large, or does not accept the word in its blank."
    ),
    Cause.BAD_MATHS: _("Its maths can't be shown."),
    Cause.MISSING_IMAGE: _("It needs an image that is missing."),
    Cause.REMOTE_IMAGE: _("It needs an image from another site."),
    Cause.BAD_IMAGE: _("It needs an image that is damaged, too large or of a type that can't be shown."),
    Cause.MEDIA: _("It needs sound, video, an attached file or embedded content."),
    Cause.TOO_LARGE: _("It is too large."),
}
_KINDS = {
    "essay": pgettext("question type", "Essay"),
    "description": _("Text without a question"),
    "stack": "STACK",
    "coderunner": "CodeRunner",
    "ddimageortext": _("Drag and drop onto image"),
    "ddmarker": _("Drag and drop markers"),
    "randomsamatch": _("Random short-answer matching"),
    UNLISTED_BANK: _("A random draw from a bank that Canvas did not give"),
}


def cause(broken: Broken) -> str:
    return f"{_CAUSES[broken.cause]} ({broken.detail})" if broken.detail else _CAUSES[broken.cause]


def kind(name: str) -> str:
    return _KINDS.get(name, name.replace("_", " ").capitalize())
