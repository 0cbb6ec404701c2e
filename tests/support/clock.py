"""Moving the tool's clock, and no other."""

from datetime import datetime, timedelta

import pytest


class Clock:
    offset = timedelta()

    def move(self, **by):
        self.offset += timedelta(**by)

    def now(self, zone):
        return datetime.now(zone) + self.offset


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr("lti_tool.core.database.datetime", clock := Clock())
    return clock
