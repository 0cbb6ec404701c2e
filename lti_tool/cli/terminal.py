"""Text, tables and progress on the terminal."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console
from rich.table import Column, Table

from engines.progress import Progress, silent

# Markup is off because users' text passes through both.
out = Console(markup=False, highlight=False, emoji=False)
messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: object) -> str:
    """Without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]+", " ", str(text))


def tell(*sentences: str) -> None:
    """Say something that is not the result."""
    for sentence in sentences:
        messages.print(printable(sentence))


def print_rows(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None)
    for row in rows:
        table.add_row(*("" if cell is None else printable(cell) for cell in row))
    if title:
        out.print(f"\n{title}", style="bold")
    out.print(table)


@contextmanager
def progress_bar(first_step: str = "Starting") -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal. It pulses while a step cannot say how far it has got."""
    if not messages.is_terminal:
        yield silent
        return

    step_name = bars.TextColumn("{task.description}", markup=False)
    columns = step_name, bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=messages, transient=True) as bar:
        task = bar.add_task(first_step, total=None)

        def report(step: str, done: float) -> None:
            # A full bar would stop the clock.
            bar.tasks[0].total = 1 if 0 < done < 1 else None
            bar.update(task, description=step, completed=done)

        yield report
