"""The words of the practice pages and command. A student's reasons never mention a classmate."""

from collections.abc import Mapping
from typing import NamedTuple

from engines.practice.records import (
    NOT_NOW_DAYS,
    ConceptToRead,
    MasteryLevel,
    Oddity,
    Opinion,
    ProblemReport,
    RelativeDifficulty,
    StuckAlert,
    Suggestion,
    SuggestionReason,
    Topic,
    TopicKind,
    Verdict,
)
from lti_tool.core.wording import counted

METHOD_NAMES = {"auto": "Automatic", "lgcnr": "LGCNR (graph network)"}
LEVEL_NAMES = {
    MasteryLevel.WEAK: "Needs work",
    MasteryLevel.GROWING: "Getting there",
    MasteryLevel.STRONG: "Strong",
    MasteryLevel.TOO_EARLY: "Too early to say",
}
MATCH_BY = {"account": "user name, e-mail address or student number", "name": "full name", "id": "user id in the LMS"}
OPINIONS = {Opinion.TOO_EASY: "Too easy", Opinion.TOO_HARD: "Too hard", Opinion.NOT_NOW: "Not now"}
THANKS = {
    Opinion.TOO_EASY: "Noted. You will get harder problems.",
    Opinion.TOO_HARD: "Noted. You will get easier problems.",
    Opinion.NOT_NOW: f"Put aside for {NOT_NOW_DAYS} days.",
}
BADGES = {
    SuggestionReason.PREREQUISITE: "Groundwork",
    SuggestionReason.REVIEW: "Try again",
    SuggestionReason.REFRESH: "Keep it fresh",
}
TONES = {
    MasteryLevel.WEAK: "bad",
    MasteryLevel.GROWING: "warn",
    MasteryLevel.STRONG: "good",
    MasteryLevel.TOO_EARLY: "plain",
}


class Look(NamedTuple):
    """The mark says the same as the colour."""

    label: str
    tone: str
    mark: str


STANDINGS = {
    "strong": Look(LEVEL_NAMES[MasteryLevel.STRONG], "good", "✓"),
    "growing": Look(LEVEL_NAMES[MasteryLevel.GROWING], "warn", "↑"),
    "weak": Look(LEVEL_NAMES[MasteryLevel.WEAK], "bad", "!"),
    "ready": Look("Ready for you", "lit", "→"),
    "later": Look(LEVEL_NAMES[MasteryLevel.TOO_EARLY], "plain", ""),
}
_REASONS = {
    SuggestionReason.PREREQUISITE: "You have missed questions on {needed_for}, which builds on {topic}.",
    SuggestionReason.REVIEW: "You missed this last time, so it is worth another try.",
    SuggestionReason.WEAK_TOPIC: "More practice on {topic}, which you have found hard.",
    SuggestionReason.START: "A good place to start.",
    SuggestionReason.NEXT: "This comes soon after your latest work.",
    SuggestionReason.RELATED: "This goes well with what you have been working on.",
    SuggestionReason.REFRESH: "You have solved this before; doing it again keeps it fresh.",
}
_DIFFICULTY = {
    RelativeDifficulty.EASIER: "You will probably find it on the easy side.",
    RelativeDifficulty.RIGHT: "It looks about the right level for you.",
    RelativeDifficulty.HARDER: "It may be a stretch.",
    RelativeDifficulty.UNKNOWN: "There is too little to go on to say how hard you will find it.",
}
_AT_ODDS = {(MasteryLevel.WEAK, RelativeDifficulty.EASIER), (MasteryLevel.STRONG, RelativeDifficulty.HARDER)}
WHOLE_QUIZ = "Some of its questions suit you now. They have no fixed place in it, so try the whole quiz."


def topic_name(topic: Topic, activity_names: Mapping[str, str] | None = None) -> str:
    return (
        activity_names.get(topic.name, topic.name)
        if activity_names and topic.kind == TopicKind.ACTIVITY
        else topic.name
    )


def reason(
    suggestion: Suggestion, activity_names: Mapping[str, str] | None = None, level: MasteryLevel | None = None
) -> str:
    """`level` is the student's in its topic. A problem's difficulty is left unsaid where it would seem to deny that."""
    topic, needed_for = suggestion.topic, suggestion.needed_for
    why = _REASONS[suggestion.why].format(
        topic=f"“{topic_name(topic, activity_names)}”" if topic else "an earlier idea",
        needed_for=f"“{needed_for.name}”" if needed_for else "a later idea",
    )
    if (level, suggestion.difficulty) in _AT_ODDS:
        return why
    return f"{why} {_DIFFICULTY[suggestion.difficulty]}"


def to_read(page: ConceptToRead) -> str:
    if page.needed_for:
        return f"You have missed questions on “{page.needed_for}”, which builds on “{page.concept}”."
    return f"You have missed questions on “{page.concept}”."


def stuck(signs: StuckAlert, activity_names: Mapping[str, str] | None = None) -> str:
    problems = "one problem that is" if len(signs.problems) == 1 else f"{len(signs.problems)} problems that are"
    topic = f", most often in “{topic_name(signs.topic, activity_names)}”" if signs.topic else ""
    return f"{signs.wrong} of the last {signs.tries} tries went on {problems} still unsolved{topic}."


def oddity(report: ProblemReport) -> str:
    """Empty for a problem that behaves as expected."""
    if report.oddity == Oddity.STRONG_MISS:
        return (
            f"Stronger students do no better than weaker ones: {report.strong_right:.0%} against "
            f"{report.weak_right:.0%} right first time, of {report.students} students. Check its answer and wording."
        )
    if report.oddity == Oddity.NEARLY_ALL_MISS:
        return (
            f"Only {report.right:.0%} of {report.students} students were right first time. "
            "Check its answer, and that the course has taught it."
        )
    return ""


def without_problems(count: int) -> str:
    return f"{counted(count, 'student has', 'students have')} no problem to try."


def comparison(result: Verdict) -> str:
    figures = (
        f"On {result.answers:,} hidden answers, the log-loss (lower is better) was {result.auto_loss:.3f} for the "
        f"standard model, {result.lgcnr_loss:.3f} for LGCNR and {result.blend_loss:.3f} for their best blend."
    )
    if result.lgcnr_share:
        return f"{figures} Auto gives LGCNR {result.lgcnr_share:.0%} of the weight."
    return f"{figures} LGCNR did not clearly help, so auto leaves it out."
