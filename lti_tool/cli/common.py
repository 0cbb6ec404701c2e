"""What the commands share: their common options, their output, and progress on the terminal."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from engines.errors import UserError
from engines.progress import Progress, silent
from lti_tool.core.wording import counted

if TYPE_CHECKING:
    from lti_tool.core.spreadsheets import Columns

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write every row to this XLSX, CSV or TSV file instead of showing a summary."),
]
Compare = Annotated[
    bool, typer.Option("--compare", help="Cross-validate the methods on your labels, and let auto use the verdict.")
]

# Markup is off because users' text passes through both.
out = Console(markup=False, highlight=False, emoji=False)
messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def open_database() -> None:
    from lti_tool.core import migrations

    migrations.upgrade()


def printable(text: object) -> str:
    """Without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]+", " ", str(text))


def tell(*sentences: str) -> None:
    """Say something that is not the result."""
    for sentence in sentences:
        messages.print(printable(sentence))


def print_rows(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    from rich.table import Column, Table

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None)
    for row in rows:
        table.add_row(*("" if cell is None else printable(cell) for cell in row))
    if title:
        out.print(f"\n{title}", style="bold")
    out.print(table)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any long work, a file that cannot be written or that would replace another."""
    from lti_tool.core.spreadsheets import output_format

    taken = [path.resolve() for path in inputs if path]
    for path in filter(None, outputs):
        output_format(path)
        if path.resolve() in taken:
            raise UserError(f"{path} is named twice, so it would be overwritten. Give the output another name.")
        taken.append(path.resolve())


def save(path: Path, columns: "Columns", progress: Progress) -> None:
    from lti_tool.core.spreadsheets import misread_by_excel, output_format, write_table

    progress(f"Writing {path.name}", 0)
    write_table(path, columns)
    tell(f"Wrote {counted(len(next(iter(columns.values()))), 'row')} to {path}.")
    if output_format(path) != "xlsx" and (text := misread_by_excel(columns)):
        tell(f'Excel would change "{text}" on opening it. For Excel, write {path.with_suffix(".xlsx").name} instead.')


@contextmanager
def progress_bar(first_step: str = "Starting") -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal. It pulses while a step cannot say how far it has got."""
    if not messages.is_terminal:
        yield silent
        return
    from rich import progress

    step_name = progress.TextColumn("{task.description}", markup=False)
    columns = step_name, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=messages, transient=True) as bar:
        task = bar.add_task(first_step, total=None)

        def report(step: str, done: float) -> None:
            # A full bar would stop the clock.
            bar.tasks[0].total = 1 if 0 < done < 1 else None
            bar.update(task, description=step, completed=done)

        yield report
