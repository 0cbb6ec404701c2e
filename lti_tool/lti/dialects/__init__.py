"""Where each LMS's LTI differs from the standard's plain reading."""

from engines.errors import UserError
from engines.messages import _
from lti_tool.lti.dialects.canvas import Canvas
from lti_tool.lti.dialects.dialect import Dialect
from lti_tool.lti.dialects.moodle import Moodle

DIALECTS: dict[str, Dialect] = {"moodle": Moodle(), "canvas": Canvas()}
"""By `Platform.kind`, which is also the product family code that the LMS reports."""


def dialect_of(kind: str) -> Dialect:
    if kind not in DIALECTS:
        raise UserError(
            _("CourseLens works with {known}, not with {kind}.", known=list(DIALECTS), kind=kind or _("this LMS"))
        )
    return DIALECTS[kind]
