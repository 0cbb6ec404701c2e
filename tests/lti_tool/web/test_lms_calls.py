from contextlib import ExitStack

import pytest

from lti_tool.core.lms_errors import LmsUnavailable
from lti_tool.core.platforms import Platform
from lti_tool.web import lms_calls


def test_an_lms_that_hangs_keeps_few_threads_and_then_one_until_it_answers(monkeypatch):
    monkeypatch.setattr(lms_calls, "WAIT_SECONDS", 0)
    hanging, other = Platform(site_url="https://hanging.example"), Platform(site_url="https://other.example")

    def admitted(stack, platform):
        for count in range(9):
            try:
                stack.enter_context(lms_calls.calling(platform))
            except LmsUnavailable:
                return count

    def time_out(expected):
        with ExitStack() as stack:
            assert admitted(stack, hanging) == expected
            with lms_calls.calling(other):
                pass
            raise LmsUnavailable("It timed out.")

    for expected in (4, 1):
        with pytest.raises(LmsUnavailable, match="timed out"):
            time_out(expected)
    with lms_calls.calling(hanging):
        pass
    with ExitStack() as stack:
        assert admitted(stack, hanging) == 4
