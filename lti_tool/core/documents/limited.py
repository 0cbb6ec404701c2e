"""Running a parser in a process of its own, because a small input can make it take all memory or never end.

Starting a process costs far more than most parsing does, so one that has done a quick job is kept for the next.
"""

import atexit
import os
import pickle
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from lti_tool.core.documents.errors import Cause, Unreadable

MAX_MEMORY = 1500 * 2**20
_QUICK_SECONDS = 0.25
"""Of CPU time, so that a busy machine does not start a process for every call."""
_Result = TypeVar("_Result")

_idle: list[subprocess.Popen[bytes]] = []
_is_limited = False


def within_limits(
    parse: Callable[[Any], _Result], source: object, seconds: float, charge: Callable[[float], None] = lambda used: None
) -> _Result:
    """`parse(source)`, for a module-level function. Raises `Unreadable` past these CPU seconds or the memory limit.

    `charge` is told how many of the seconds it took. A failure takes them all.
    """
    if _is_limited:
        return parse(source)
    process = _take_process()
    assert process.stdin and process.stdout
    try:
        pickle.dump((parse, source, seconds), process.stdin)
        process.stdin.flush()
        result: _Result
        result, failure, used = pickle.load(process.stdout)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        _stop(process)
        # The timer ends it with a signal, and so does a C library that reaches the memory limit.
        if process.returncode < 0:
            charge(seconds)
            raise Unreadable(Cause.TOO_LARGE) from None
        raise RuntimeError(f"The parser's process ended with status {process.returncode}") from None
    charge(seconds if failure else used)
    # After a long or failed job it may hold much memory.
    if failure or used > _QUICK_SECONDS:
        _stop(process)
    else:
        _idle.append(process)
    if failure:
        raise Unreadable(failure) if isinstance(failure, Cause) else RuntimeError(f"The parser failed with {failure}")
    return result


def _take_process() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        while (process := _idle.pop()).poll() is not None:
            _stop(process)
        return process
    # Without -P, Python would import from the working folder, which may be a course's. Its errors can quote the input.
    command = [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """It ends when its input does, so it doesn't outlive a parent that is killed either."""
    with suppress(BrokenPipeError), process:
        pass


@atexit.register
def _stop_idle() -> None:
    while _idle:
        process = _idle.pop()
        # A fork of ours may still hold its input open.
        process.kill()
        _stop(process)


def _serve() -> None:
    global _is_limited
    _is_limited = True
    with suppress(ValueError):  # macOS refuses this limit.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Whatever a library prints must not get among the replies.
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while requests.peek(1):
        parse, source, seconds = pickle.load(requests)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        started = time.process_time()
        reply = *_outcome(parse, source), time.process_time() - started
        signal.setitimer(signal.ITIMER_PROF, 0)
        pickle.dump(reply, replies)
        replies.flush()


def _outcome(parse: Callable[[Any], object], source: object) -> tuple[object, str | None]:
    try:
        return parse(source), None
    except Unreadable as refusal:
        return None, refusal.cause
    except (MemoryError, RecursionError):
        return None, Cause.TOO_LARGE
    except Exception as error:
        return None, type(error).__name__
