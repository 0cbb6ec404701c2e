"""What a judge's verdict says of a try."""

import re
from enum import IntEnum


class Outcome(IntEnum):
    UNKNOWN = 0
    ACCEPTED = 1
    COMPILE_ERROR = 2
    FAILED = 3
    NOT_JUDGED = 4


# As judges write them, without case, spaces or punctuation.
_SPELLINGS = {
    Outcome.ACCEPTED: "ac|ok|accepted|correct|right|pass|passed|solved|true|答案正确|正确|通过",
    Outcome.COMPILE_ERROR: "ce|compileerror|compilererror|compilationerror|编译错误",
    Outcome.FAILED: (
        "wa|pe|re|rte|tle?|mle?|ole?|ile|ir|nzec|wrong|incorrect|fail|failed|rejected|unaccepted|false|hint|wronganswer.*|nooutput"
        "|(presentation|runtime|run)error.*|(time|memory|output|idleness|query)limit.*|segmentationfault|pac?|partial.*"
        "|答案错误|错误|部分正确|格式错误|运行错误|运行超时|时间超限|内存超限|输出超限|段错误|多种错误"
    ),
    Outcome.NOT_JUDGED: (
        "pending|queued?|inqueue|waiting.*|(re)?judging|running|compiling|testing|skipped|na|study|se|ie"
        "|(system|internal|judge|judgesystem)error|judgenotavailable"
    ),
}
NUMBERED = dict(enumerate(("pending",) * 4 + ("AC", "PE", "WA", "TLE", "MLE", "OLE", "RE", "CE", "pending", "testing")))
"""HUSTOJ's result codes. Other judges number theirs differently, so these need its column names too."""


def outcome(verdict: str) -> Outcome:
    """What follows a colon, as in "WA: line 3", is a detail."""
    for text in (verdict, verdict.partition(":")[0]):
        plain = re.sub(r"[\W_]", "", text.casefold())
        if found := next((each for each, pattern in _SPELLINGS.items() if re.fullmatch(pattern, plain)), None):
            return found
    return Outcome.UNKNOWN
