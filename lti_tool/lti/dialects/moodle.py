"""Moodle's LTI. Its ids are the same as its web services'."""

import re
from collections.abc import Mapping
from typing import ClassVar

from engines.messages import _
from lti_tool.core.documents.written import written_text
from lti_tool.lti.dialects.dialect import Dialect, Endpoints

_FROM_THE_EDITOR = re.compile(r"(?s)<(p|div|ul|ol|h\d)[ >].*</(p|div|ul|ol|h\d)>\s*")
_MORE_THAN_TEXT = re.compile(r"<(?!/?(?:p|br|div|span|ul|ol|li|h\d|blockquote|pre|code|strong|b|em|i|u|a)[ />])")
_PAGE = re.compile(r"(?<!/)/(login|my|((login|my|admin|course|mod/lti)/)?\w+\.php)$")


class Moodle(Dialect):
    custom_parameters: ClassVar[Mapping[str, str]] = {"context_history": "$Context.id.history"}
    results_on_column_scale = True
    refuses_outdated_scores = True
    score_refusals: ClassVar[Mapping[int, str]] = {400: _("Moodle does not grade this person in this course.")}
    next_steps = (
        _("Press Activate on the CourseLens card: a new tool is pending until then."),
        _(
            "In the tool's settings, set “Tool configuration usage” to “Show in activity chooser and as a "
            "preconfigured tool”."
        ),
        _("Give CourseLens a web-service token with “courselens platform token”, then run “courselens doctor”."),
    )
    keys_advice = _(
        "Moodle blocks private addresses, and ports other than 80 and 443, unless they are allowed under "
        "Site administration › General › Security › HTTP security. Its server must also trust the tool's "
        "certificate."
    )
    unseen_advice = (
        "Teachers see CourseLens once it is activated under Manage tools, and shown in the activity chooser."
    )

    def site_of(self, page_url: str) -> str:
        """Moodle may live in a folder, so only the pages that people usually copy are taken off."""
        return _PAGE.sub("", page_url)

    def endpoints(self, site_url: str) -> Endpoints:
        module = f"{site_url}/mod/lti"
        return Endpoints(site_url, f"{module}/auth.php", f"{module}/token.php", f"{module}/certs.php")

    def comment_to_repeat(self, comment: str) -> str:
        """Moodle shows it as plain text. With a picture, a table or the like it stays HTML, to lose nothing."""
        is_text = _FROM_THE_EDITOR.fullmatch(comment) and not _MORE_THAN_TEXT.search(comment)
        return written_text(comment) if is_text else comment
