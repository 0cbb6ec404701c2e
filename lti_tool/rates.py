"""Limits on how often the tool is called, and on how often it calls an LMS."""

import random
import time
from functools import cache

from limits import RateLimitItemPerMinute, RateLimitItemPerSecond
from limits.errors import StorageError
from limits.storage import MemoryStorage, storage_from_string
from limits.strategies import FixedWindowRateLimiter

from lti_tool.settings import settings

_in_process = FixedWindowRateLimiter(MemoryStorage())


@cache
def _shared(broker_url: str | None) -> FixedWindowRateLimiter:
    """Every process counts together in Redis, where there is one."""
    if not broker_url or not broker_url.startswith(("redis://", "rediss://")):
        return _in_process
    storage = storage_from_string(broker_url, wrap_exceptions=True, socket_timeout=1, socket_connect_timeout=1)
    return FixedWindowRateLimiter(storage)


def wait_for_turn(lms_origin: str) -> None:
    limit, limiter = RateLimitItemPerSecond(settings().lms_calls_per_second), _shared(settings().broker_url)
    while True:
        try:
            if limiter.hit(limit, "lms", lms_origin):
                return
        except StorageError:
            limiter = _in_process
        else:
            time.sleep(random.uniform(0.02, 0.1))


def within_limit(caller: str, per_minute: int) -> bool:
    """Counted in this process, so that a page costs no trip to Redis."""
    return _in_process.hit(RateLimitItemPerMinute(per_minute), "web", caller)
