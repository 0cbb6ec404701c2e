"""What a sample LMS has been asked, and hooks that let a test step in first."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from flask import abort, make_response
from flask.typing import ResponseReturnValue


@dataclass(frozen=True)
class ReceivedCall:
    name: str
    """An API function, or else the name of the view."""
    arguments: dict[str, Any]
    batched: bool = False


Hook = Callable[[ReceivedCall], ResponseReturnValue | None]
"""Runs before a call. It can wait, change the school, or return a response to give in place of the real one."""


@dataclass
class Traffic:
    calls: list[ReceivedCall] = field(default_factory=list)
    hooks: list[Hook] = field(default_factory=list)
    lost_replies: dict[str, ResponseReturnValue] = field(default_factory=dict)
    """By the view's name. Its next request is carried out, and then answered with this."""

    @property
    def requests(self) -> list[ReceivedCall]:
        """The calls that each took an HTTP request."""
        return [call for call in self.calls if not call.batched]

    def count(self, name: str) -> int:
        return sum(call.name == name for call in self.calls)

    def before(self, name: str | None, hook: Hook, after: int = 0, times: int | None = None) -> None:
        """Run `hook` before calls of this name (None: any), from now on, skipping the first `after`."""
        seen = 0

        def counted(call: ReceivedCall) -> ResponseReturnValue | None:
            nonlocal seen
            if name not in (None, call.name):
                return None
            seen += 1
            return hook(call) if seen > after and (times is None or seen <= after + times) else None

        self.hooks.append(counted)

    def announce(self, call: ReceivedCall) -> None:
        self.calls.append(call)
        for hook in list(self.hooks):
            if (response := hook(call)) is not None:
                abort(make_response(response))
