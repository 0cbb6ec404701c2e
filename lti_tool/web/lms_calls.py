"""Keeps a slow or dead LMS from taking up all of a web process's threads."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from engines.messages import _
from lti_tool.core.lms_errors import LmsUnavailable
from lti_tool.core.platforms import Platform

AT_ONCE = 4
"""Half of a web process's threads."""
WAIT_SECONDS = 3
_JUST_NOW_SECONDS = 60

_changed = threading.Condition()
_under_way: Counter[str] = Counter()
_failed_at: dict[str, float] = {}


def just_failed(platform: Platform) -> bool:
    failed_at = _failed_at.get(platform.site_url)
    return failed_at is not None and time.monotonic() - failed_at < _JUST_NOW_SECONDS


@contextmanager
def calling(platform: Platform) -> Iterator[None]:
    """After a failure, one request at a time tries the LMS, and the others are refused at once."""
    site = platform.site_url
    with _changed:
        limit, patience = (1, 0) if site in _failed_at else (AT_ONCE, WAIT_SECONDS)
        if not _changed.wait_for(lambda: _under_way[site] < limit, patience):
            _failed_at.setdefault(site, time.monotonic())
            raise LmsUnavailable(_("{site} is not answering.", site=site))
        _under_way[site] += 1
    try:
        yield
        _failed_at.pop(site, None)
    except LmsUnavailable:
        _failed_at[site] = time.monotonic()
        raise
    finally:
        with _changed:
            _under_way[site] -= 1
            _changed.notify_all()
