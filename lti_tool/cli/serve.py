"""`courselens serve` and `beat`."""

import signal
from typing import Annotated

import typer

from lti_tool.app.processes import running_tool, until_stopped, wait_until_up, watch
from lti_tool.cli.terminal import messages
from lti_tool.jobs.broker import run_beat
from lti_tool.lti.addresses import tool_url


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    processes: Annotated[int, typer.Option(min=1, help="Web processes; about one for each core.")] = 2,
) -> None:
    url = tool_url("")
    with until_stopped(), running_tool(host, port, processes) as children:
        wait_until_up(f"http://{host}:{port}/healthz", children)
        messages.print(f"CourseLens is listening on {host}:{port}, and calls itself {url}")
        watch(children)


def beat() -> None:
    try:
        with until_stopped():
            run_beat()
    finally:
        # A service manager stops every process, and so does `serve`. The second would raise while Python exits.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
