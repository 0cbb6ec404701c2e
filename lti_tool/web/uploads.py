"""The step that every uploaded table takes: the teacher sees how it was read, and confirms or changes that.

The file is sent again with each answer, so that none of it is kept until then. `confirm_upload.html` is the page.
"""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from flask import request

from engines.errors import UserError
from engines.messages import _, pgettext

if TYPE_CHECKING:
    from lti_tool.core.spreadsheets import ColumnUse, Overrides, Upload

ENCODINGS = {
    "": pgettext("encoding", "Detect it"),
    "utf-8": pgettext("encoding", "Unicode (UTF-8)"),
    "cp1252": pgettext("encoding", "Western European"),
    "cp1250": pgettext("encoding", "Central European"),
    "cp1251": pgettext("encoding", "Cyrillic"),
    "cp1253": pgettext("encoding", "Greek"),
    "cp1254": pgettext("encoding", "Turkish"),
    "cp1255": pgettext("encoding", "Hebrew"),
    "cp1256": pgettext("encoding", "Arabic"),
    "cp1257": pgettext("encoding", "Baltic"),
    "cp1258": pgettext("encoding", "Vietnamese"),
    "cp874": pgettext("encoding", "Thai"),
    "gb18030": pgettext("encoding", "Simplified Chinese"),
    "cp950": pgettext("encoding", "Traditional Chinese"),
    "cp932": pgettext("encoding", "Japanese"),
    "cp949": pgettext("encoding", "Korean"),
    "mac-roman": pgettext("encoding", "Western European (Mac)"),
}


def sent_file(field: str) -> "Upload | None":
    from lti_tool.core.spreadsheets import Upload

    file = request.files.get(field)
    return Upload(file.filename.replace("\0", ""), file.read()) if file and file.filename else None


@dataclass(frozen=True)
class SentTable:
    file: "Upload"
    overrides: "Overrides"
    roles: Mapping[str, str]
    """What a column can be read as, and the words for that."""

    def digest(self, uses: "Sequence[ColumnUse]", outcome: object = None) -> str:
        """Of this reading, and of whatever else the page shows as coming from it."""
        reading = self.overrides.encoding, [(use.letter, use.role) for use in uses], outcome
        return hashlib.sha256(repr(reading).encode() + self.file.data).hexdigest()

    def is_confirmed(self, uses: "Sequence[ColumnUse]", outcome: object = None) -> bool:
        """Whether the teacher has seen this very reading, and agreed to it."""
        return "confirm" in request.form and request.form.get("shown") == self.digest(uses, outcome)

    def for_page(self, uses: "Sequence[ColumnUse]", outcome: object = None, problem: str = "") -> dict[str, Any]:
        shown = {"name": self.file.name, "is_workbook": self.file.data.startswith(b"PK"), "ENCODINGS": ENCODINGS}
        return shown | {"uses": uses, "problem": problem, "digest": self.digest(uses, outcome), "ROLES": self.roles}


def sent_table(field: str, roles: Mapping[str, str], several: Collection[str] = ()) -> SentTable:
    """Choosing one more column for a role in `several` keeps those that the page showed in that role."""
    from lti_tool.core.spreadsheets import Overrides

    file, encoding = sent_file(field), request.form.get("encoding", "")
    if file is None:
        raise UserError(_("Choose a file to upload."))
    chosen = _by_letter("column", roles)
    shown = _by_letter("shown", set(several) & set(chosen.values()))
    columns = [(role, letter) for letter, role in sorted((shown | chosen).items(), key=lambda each: _order(each[0]))]
    return SentTable(file, Overrides(columns, encoding if encoding and encoding in ENCODINGS else None), roles)


def _by_letter(prefix: str, roles: Collection[str]) -> dict[str, str]:
    fields = ((key.partition("-"), role) for key, role in request.form.items() if role in roles)
    return {letter: role for (start, _dash, letter), role in fields if start == prefix}


def _order(letter: str) -> tuple[int, str]:
    return len(letter), letter
