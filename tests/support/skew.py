"""Our clock, out of step with the LMS's."""

from datetime import datetime, timedelta


def shift_our_clock(monkeypatch, seconds):
    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(seconds=seconds)

    monkeypatch.setattr("lti_tool.core.database.datetime", Shifted)
