"""Words that only the practice pages use."""

from engines.practice.records import NOT_NOW_DAYS, Level, Opinion, Why
from lti_tool.core.wording import counted

MATCH_BY = {"account": "user name, e-mail address or student number", "name": "full name", "id": "user id in the LMS"}
OPINIONS = {Opinion.TOO_EASY: "Too easy", Opinion.TOO_HARD: "Too hard", Opinion.NOT_NOW: "Not now"}
THANKS = {
    Opinion.TOO_EASY: "Noted. You will get harder problems.",
    Opinion.TOO_HARD: "Noted. You will get easier problems.",
    Opinion.NOT_NOW: f"Put aside for {NOT_NOW_DAYS} days.",
}
BADGES = {Why.PREREQUISITE: "Groundwork", Why.REVIEW: "Try again", Why.REFRESH: "Keep it fresh"}
TONES = {Level.WEAK: "bad", Level.GROWING: "warn", Level.STRONG: "good", Level.TOO_EARLY: "plain"}


def unserved(count: int) -> str:
    return f"{counted(count, 'student has', 'students have')} no problem to try."
