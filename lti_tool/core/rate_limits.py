"""Limits on how often the tool is called, and on how often it calls an LMS."""

import random
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import cache

from redis import Redis, RedisError

from lti_tool.core.settings import settings


class FixedWindow:
    """Counts hits in this process, and starts again every `seconds`."""

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._ends = 0.0
        self._hits: Counter[str] = Counter()
        self._lock = threading.Lock()

    def hit(self, key: str) -> int:
        with self._lock:
            if time.monotonic() >= self._ends:
                self._ends, self._hits = time.monotonic() + self._seconds, Counter()
            self._hits[key] += 1
            return self._hits[key]


_requests, _calls = FixedWindow(60), FixedWindow(1)


def within_limit(caller: str, per_minute: int) -> bool:
    """Counted in this process, so that a page costs no trip to Redis."""
    return _requests.hit(caller) <= per_minute


def wait_for_turn(lms_origin: str) -> None:
    while _calls_this_second(lms_origin) > settings().lms_calls_per_second:
        time.sleep(random.uniform(0.02, 0.1))


def _calls_this_second(lms_origin: str) -> int:
    """Every process counts together in Redis, while there is one."""
    url, key = settings().broker_url or "", f"courselens:calls:{lms_origin}"
    if url.startswith(("redis://", "rediss://")):
        with suppress(RedisError):
            both = _redis(url).pipeline()
            both.set(key, 0, ex=1, nx=True)
            both.incr(key)
            return int(both.execute()[1])
    return _calls.hit(lms_origin)


@cache
def _redis(url: str) -> Redis:
    return Redis.from_url(url, socket_timeout=1, socket_connect_timeout=1)
