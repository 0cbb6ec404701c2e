"""What the engines' commands share: their common options, and writing the result."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from engines.errors import UserError
from engines.progress import Progress
from lti_tool.cli.terminal import tell
from lti_tool.core.spreadsheets import Columns, misread_by_excel, output_format, write_table
from lti_tool.core.wording import counted

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write every row to this XLSX, CSV or TSV file instead of showing a summary."),
]
Compare = Annotated[
    bool, typer.Option("--compare", help="Cross-validate the methods on your labels, and let auto use the verdict.")
]


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any long work, a file that cannot be written or that would replace another."""
    taken = [path.resolve() for path in inputs if path]
    for path in filter(None, outputs):
        output_format(path)
        if path.resolve() in taken:
            raise UserError(f"{path} is named twice, so it would be overwritten. Give the output another name.")
        taken.append(path.resolve())


def save(path: Path, columns: Columns, progress: Progress) -> None:
    progress(f"Writing {path.name}", 0)
    write_table(path, columns)
    tell(f"Wrote {counted(len(next(iter(columns.values()))), 'row')} to {path}.")
    if output_format(path) != "xlsx" and (text := misread_by_excel(columns)):
        tell(f'Excel would change "{text}" on opening it. For Excel, write {path.with_suffix(".xlsx").name} instead.')
