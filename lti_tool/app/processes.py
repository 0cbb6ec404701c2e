"""Starting the tool: the web server and, with the embedded broker, its workers and clock."""

import fcntl
import gc
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from subprocess import DEVNULL

import requests

from engines.errors import UserError
from lti_tool.core import migrations
from lti_tool.core.settings import settings
from lti_tool.jobs.broker import Queue, reset_embedded_broker

START_SECONDS = 180
STOP_SECONDS = 10
Children = Sequence[subprocess.Popen[bytes]]


def tune_garbage_collector() -> None:
    """For a process that has loaded. A large class's rows otherwise set off one full collection after another."""
    gc.freeze()
    gc.set_threshold(50_000)


def web_command(host: str, port: int, processes: int) -> list[str]:
    # No access log: the addresses of launches and searches hold one-time values and names.
    options = [f"--bind={host}:{port}", f"--workers={processes}", "--threads=8", "--preload", "--log-level=warning"]
    return [sys.executable, "-m", "gunicorn", *options, "--graceful-timeout=5", "lti_tool.app.web:create_server_app()"]


def courselens(*words: str) -> list[str]:
    return [sys.executable, "-m", "lti_tool", *words]


@contextmanager
def running_tool(host: str, port: int, processes: int = 1) -> Iterator[Children]:
    """Migrate, start every process that this set-up needs, and stop them on the way out."""
    with ExitStack() as stack:
        if embedded := not settings().broker_url:
            stack.enter_context(lock_data_folder())
        with explaining_port_errors(port), socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            trial.bind((host.strip("[]"), port))
        migrations.upgrade()
        commands = [web_command(host, port, processes)]
        if embedded:
            reset_embedded_broker()
            # A worker for each queue, so that a slow job never delays a publish or a refit.
            commands += [*(courselens("worker", "--queue", queue) for queue in Queue), courselens("beat")]
        yield stack.enter_context(started(commands, os.environ))


@contextmanager
def lock_data_folder() -> Iterator[None]:
    """Emptying the embedded broker, or changing the secret, would break a tool that is running."""
    with settings().data_file("serve.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"CourseLens is already running on {settings().data_dir}. Stop it first.") from None
        yield


@contextmanager
def explaining_port_errors(port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0].lower()
        raise UserError(f"Port {port} can't be used ({cause}). Choose another with --port.") from None


@contextmanager
def started(commands: Sequence[Sequence[str]], env: Mapping[str, str]) -> Iterator[list[subprocess.Popen[bytes]]]:
    """The processes get a group of their own, which Ctrl-C doesn't reach, so each is stopped once, from here."""
    children: list[subprocess.Popen[bytes]] = []
    # The group's leader waits for its input to close, as it does even if we are killed, and then kills the group.
    with subprocess.Popen(["/bin/sh", "-c", "read _; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0) as guard:
        try:
            for command in commands:
                # Logs go to standard error. Standard output has only Celery's farewells.
                children.append(
                    subprocess.Popen(command, env=env, stdin=DEVNULL, stdout=DEVNULL, process_group=guard.pid)
                )
            yield children
        finally:
            _stop(children)


def _stop(children: Children) -> None:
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


@contextmanager
def until_stopped() -> Iterator[None]:
    """Being stopped by a service manager, or by closing the terminal, cleans up as Ctrl-C does."""
    for stop in (signal.SIGTERM, signal.SIGHUP):
        # nohup has asked for a hang-up to be ignored.
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


def wait_until_up(url: str, children: Children) -> None:
    deadline = time.monotonic() + START_SECONDS
    with requests.Session() as session:
        # A proxy could not reach it.
        session.trust_env = False
        while time.monotonic() < deadline and all(child.poll() is None for child in children):
            with suppress(requests.RequestException):
                if session.get(url, timeout=10).ok:
                    return
            time.sleep(0.2)
    if all(child.poll() is None for child in children):
        raise UserError(f"CourseLens did not answer within {START_SECONDS} seconds. The machine may be too busy.")
    raise UserError("CourseLens did not start. Its own message is above.")


def watch(children: Children) -> None:
    """If a process dies, stop, so that a service manager starts them all again."""
    while all(child.poll() is None for child in children):
        time.sleep(0.5)
    raise UserError("One of CourseLens's processes stopped. Its own message is above.")
