"""`courselens worker`."""

from typing import Annotated

import typer

from engines.errors import UserError
from lti_tool.app.worker import run_worker
from lti_tool.jobs.broker import Queue


def worker(
    queue: Annotated[list[str] | None, typer.Option(help="lms, engines or slow. Repeat it; by default, all.")] = None,
    threads: Annotated[int | None, typer.Option(min=1, help="How many jobs run at once.")] = None,
) -> None:
    if unknown := set(queue or ()) - set(Queue):
        raise UserError(f"There is no queue {unknown.pop()!r}. Choose from {', '.join(Queue)}.")
    run_worker([Queue(name) for name in queue or Queue], threads)
