"""The commands that run the tool for real."""

import signal
from typing import Annotated

import typer

from engines.errors import UserError
from lti_tool.cli.common import messages


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    processes: Annotated[int, typer.Option(min=1, help="Web processes; about one for each core.")] = 2,
) -> None:
    """Run the web server. Without a broker URL it also starts its own workers and clock."""
    from lti_tool.app.processes import running_tool, until_stopped, wait_until_up, watch
    from lti_tool.lti.addresses import tool_url

    url = tool_url("")
    with until_stopped(), running_tool(host, port, processes) as children:
        wait_until_up(f"http://{host}:{port}/healthz", children)
        messages.print(f"CourseLens is listening on {host}:{port}, and calls itself {url}")
        watch(children)


def worker(
    queue: Annotated[list[str] | None, typer.Option(help="lms, engines or slow. Repeat it; by default, all.")] = None,
    threads: Annotated[int | None, typer.Option(min=1, help="How many jobs run at once.")] = None,
) -> None:
    """Run jobs."""
    from lti_tool.app.worker import run_worker
    from lti_tool.jobs.broker import Queue

    if unknown := set(queue or ()) - set(Queue):
        raise UserError(f"There is no queue {unknown.pop()!r}. Choose from {', '.join(Queue)}.")
    run_worker([Queue(name) for name in queue or Queue], threads)


def beat() -> None:
    """Run the clock that starts scheduled pulls and automatic passback, and recovers lost jobs."""
    from lti_tool.jobs.broker import run_beat

    try:
        run_beat()
    finally:
        # A service manager stops every process, and so does `serve`. Celery would raise again while Python exits.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
