"""Starting the tool: the web server and, with the embedded broker, its workers and clock."""

import gc
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from engines.errors import UserError

STOP_SECONDS = 10


def collect_garbage_seldom() -> None:
    """For a process that has loaded. A large class's rows otherwise set off one full collection after another."""
    gc.freeze()
    gc.set_threshold(50_000)


def web_command(host: str, port: int, processes: int) -> list[str]:
    # No access log: the addresses of launches and searches hold one-time values and names.
    options = [f"--bind={host}:{port}", f"--workers={processes}", "--threads=8", "--preload", "--log-level=warning"]
    return [sys.executable, "-m", "gunicorn", *options, "--graceful-timeout=5", "lti_tool.web.app:create_server_app()"]


def courselens(*words: str) -> list[str]:
    return [sys.executable, "-m", "lti_tool", *words]


@contextmanager
def running_tool(host: str, port: int, processes: int = 1) -> Iterator[Sequence[subprocess.Popen[bytes]]]:
    """Migrate, start every process that this set-up needs, and stop them on the way out."""
    from lti_tool import migrations
    from lti_tool.jobs.broker import Queue, reset_embedded_broker
    from lti_tool.settings import settings

    migrations.upgrade()
    commands = [web_command(host, port, processes)]
    if not settings().broker_url:
        reset_embedded_broker()
        # A worker for each queue, so that a slow job never delays a publish or a refit.
        commands += [*(courselens("worker", "--queue", queue) for queue in Queue), courselens("beat")]
    with started(commands, os.environ) as children:
        yield children


@contextmanager
def started(commands: Sequence[Sequence[str]], env: Mapping[str, str]) -> Iterator[list[subprocess.Popen[bytes]]]:
    children: list[subprocess.Popen[bytes]] = []
    try:
        # In a thread, which Ctrl-C can't interrupt between starting a process and noting it.
        with ThreadPoolExecutor(1) as starter:
            starter.submit(children.extend, (subprocess.Popen(command, env=env) for command in commands)).result()
        yield children
    finally:
        for child in children:
            child.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for child in children:
            try:
                child.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                # Its job is queued again at the next start.
                child.kill()
                child.wait()


def watch(children: Sequence[subprocess.Popen[bytes]]) -> None:
    """Wait to be stopped. If a process dies first, stop, so that a service manager starts them all again."""
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while all(child.poll() is None for child in children):
            time.sleep(0.5)
        raise UserError("One of CourseLens's processes stopped. Its own message is above.")
