"""The options that say how to read a command's main file, and the account of how it was read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

from engines.errors import UserError
from lti_tool.cli.terminal import tell
from lti_tool.core.documents.lines import shortened
from lti_tool.core.spreadsheets import ColumnUse, Overrides

_HEADING_SHOWN = 50

ColumnRoles = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=COLUMN",
        help="Read a column, by its heading or letter, as this; skip=C leaves one out.",
    ),
]
Encoding = Annotated[str | None, typer.Option(help="The main file's encoding, such as windows-1252 or gb18030.")]
HeaderRows = Annotated[
    str | None, typer.Option("--header", metavar="ROWS", help="The header's rows, such as 3 or 1-2.")
]


def overrides(columns: Sequence[str] | None, encoding: str | None, header: str | None) -> Overrides:
    roles = []
    for each in columns or ():
        role, _, column = each.partition("=")
        if not column.strip():
            raise UserError(f'--column "{each}" needs a role and a column, such as skip=C.')
        roles.append((role.strip().lower(), column.strip()))
    rows = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", header or "")
    if header and not rows:
        raise UserError(f'--header "{header}" is not a row or a range of rows. Write one such as 3 or 1-2.')
    return Overrides(roles, encoding, (int(rows[1]), int(rows[2] or rows[1])) if rows else None)


def tell_uses(name: str, uses: Iterable[ColumnUse]) -> None:
    as_headed, read, left_out = [], defaultdict(list), defaultdict(list)
    for use in uses:
        heading = " ".join(use.heading.split())
        label = f'{use.letter} "{shortened(heading, _HEADING_SHOWN)}"'
        if use.role and use.role == heading:
            as_headed.append(heading)
        elif use.role:
            read[f"Read as {use.role}"].append(label)
        else:
            left_out[f"Left out, as each {use.reason}"].append(label)
    lines = [f"  {what}: {', '.join(labels)}" for what, labels in (read | left_out).items()]
    first = f"{name}: read {', '.join(as_headed)}." if as_headed else f"{name}:"
    tell(first, *lines, *(["  To change this, add --column ROLE=COLUMN."] if lines else []))
