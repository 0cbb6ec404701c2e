"""What the commands share: their common options, and progress on the terminal."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from engines.progress import Progress, silent

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write every row to this CSV, TSV or XLSX file instead of showing a summary."),
]
Compare = Annotated[
    bool, typer.Option("--compare", help="Cross-validate the methods on your labels, and let auto use the verdict.")
]

# Markup is off because users' text passes through both.
out = Console(markup=False, highlight=False, emoji=False)
messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def open_database() -> None:
    from lti_tool import migrations

    migrations.upgrade()


def print_rows(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.table import Column, Table

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None)
    for row in rows:
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    out.print(table)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    if not messages.is_terminal:
        yield silent
        return
    import rich.progress

    with rich.progress.Progress(console=messages, transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda step, done: bar.update(task, description=step, completed=done)
