"""The words of the practice pages and command. A student's reasons never mention a classmate."""

from functools import lru_cache
from typing import NamedTuple

from engines.messages import _, ngettext, pgettext, sentences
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
    Verdict,
)

METHOD_NAMES = {"auto": _("Automatic"), "lgcnr": _("LGCNR (graph network)")}
LEVEL_NAMES = {
    MasteryLevel.WEAK: _("Needs work"),
    MasteryLevel.GROWING: _("Getting there"),
    MasteryLevel.STRONG: pgettext("mastery", "Strong"),
    MasteryLevel.TOO_EARLY: _("Too early to say"),
}
MATCH_BY = {
    "account": _("user name, e-mail address or student number"),
    "name": _("full name"),
    "id": _("user id in the LMS"),
}
OPINIONS = {Opinion.TOO_EASY: _("Too easy"), Opinion.TOO_HARD: _("Too hard"), Opinion.NOT_NOW: _("Not now")}
THANKS = {
    Opinion.TOO_EASY: _("Noted. You will get harder problems."),
    Opinion.TOO_HARD: _("Noted. You will get easier problems."),
    Opinion.NOT_NOW: _("Put aside for {days} days.", days=NOT_NOW_DAYS),
}
BADGES = {
    SuggestionReason.PREREQUISITE: _("Groundwork"),
    SuggestionReason.REVIEW: _("Try again"),
    SuggestionReason.REFRESH: _("Keep it fresh"),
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
    "ready": Look(_("Ready for you"), "lit", "→"),
    "later": Look(LEVEL_NAMES[MasteryLevel.TOO_EARLY], "plain", ""),
}
_REASONS = {
    SuggestionReason.PREREQUISITE: _("You have missed questions that build on this."),
    SuggestionReason.REVIEW: _("You missed this last time, so it is worth another try."),
    SuggestionReason.WEAK_TOPIC: _("More practice on something that you have found hard."),
    SuggestionReason.START: _("A good place to start."),
    SuggestionReason.NEXT: _("This comes soon after your latest work."),
    SuggestionReason.RELATED: _("This goes well with what you have been working on."),
    SuggestionReason.REFRESH: _("You have solved this before; doing it again keeps it fresh."),
}
_DIFFICULTY = {
    RelativeDifficulty.EASIER: _("You will probably find it on the easy side."),
    RelativeDifficulty.RIGHT: _("It looks about the right level for you."),
    RelativeDifficulty.HARDER: _("It may be a stretch."),
    RelativeDifficulty.UNKNOWN: _("There is too little to go on to say how hard you will find it."),
}
_AT_ODDS = {(MasteryLevel.WEAK, RelativeDifficulty.EASIER), (MasteryLevel.STRONG, RelativeDifficulty.HARDER)}
WHOLE_QUIZ = _("Some of its questions suit you now. They have no fixed place in it, so try the whole quiz.")
OTHER_TOPIC = "Other questions"
"""Stored in place of the title of a quiz that the student may not see."""


def topic_label(name: str) -> str:
    return _("Other questions") if name == OTHER_TOPIC else name


def reason(suggestion: Suggestion, level: MasteryLevel | None = None) -> str:
    """`level` is the student's in its topic. A problem's difficulty is left unsaid where it would seem to deny that."""
    topic = suggestion.topic.name if suggestion.topic else ""
    difficulty = None if (level, suggestion.difficulty) in _AT_ODDS else suggestion.difficulty
    return _reason(suggestion.why, topic, suggestion.needed_for.name if suggestion.needed_for else "", difficulty)


@lru_cache(4096)
def _reason(why: SuggestionReason, topic: str, needed_for: str, difficulty: RelativeDifficulty | None) -> str:
    """A class's reasons are mostly alike, and a message is worded afresh for each reader."""
    text: str = _REASONS[why]
    if topic and needed_for and why == SuggestionReason.PREREQUISITE:
        text = _builds_on(needed_for, topic)
    elif topic and why == SuggestionReason.WEAK_TOPIC:
        text = _("More practice on “{topic}”, which you have found hard.", topic=topic)
    return sentences(text, None if difficulty is None else _DIFFICULTY[difficulty])


def _builds_on(later: str, earlier: str) -> str:
    return _("You have missed questions on “{later}”, which builds on “{earlier}”.", later=later, earlier=earlier)


def to_read(page: ConceptToRead) -> str:
    if page.needed_for:
        return _builds_on(page.needed_for, page.concept)
    return _("You have missed questions on “{concept}”.", concept=page.concept)


def stuck(signs: StuckAlert) -> str:
    count = len(signs.problems)
    if not signs.topic:
        return ngettext(
            "{wrong} of the last {tries} tries went on one problem that is still unsolved.",
            "{wrong} of the last {tries} tries went on {count} problems that are still unsolved.",
            count,
            wrong=signs.wrong,
            tries=signs.tries,
        )
    return ngettext(
        "{wrong} of the last {tries} tries went on one problem that is still unsolved, most often in “{topic}”.",
        "{wrong} of the last {tries} tries went on {count} problems that are still unsolved, most often in “{topic}”.",
        count,
        topic=signs.topic.name,
        wrong=signs.wrong,
        tries=signs.tries,
    )


def oddity(report: ProblemReport) -> str:
    """Empty for a problem that behaves as expected."""
    if report.oddity == Oddity.STRONG_MISS:
        return _(
            "Stronger students do no better than weaker ones: {strong:.0%} against "
            "{weak:.0%} right first time, of {students} students. Check its answer and wording.",
            strong=report.strong_right,
            weak=report.weak_right,
            students=report.students,
        )
    if report.oddity == Oddity.NEARLY_ALL_MISS:
        return _(
            "Only {right:.0%} of {students} students were right first time. "
            "Check its answer, and that the course has taught it.",
            right=report.right,
            students=report.students,
        )
    return ""


def without_problems(count: int) -> str:
    return ngettext("{count} student has no problem to try.", "{count} students have no problem to try.", count)


def comparison(result: Verdict) -> str:
    figures = _(
        "On {answers} hidden answers, the log-loss (lower is better) was {auto:.3f} for the "
        "standard model, {lgcnr:.3f} for LGCNR and {blend:.3f} for their best blend.",
        answers=result.answers,
        auto=result.auto_loss,
        lgcnr=result.lgcnr_loss,
        blend=result.blend_loss,
    )
    if result.lgcnr_share:
        return sentences(figures, _("Auto gives LGCNR {share:.0%} of the weight.", share=result.lgcnr_share))
    return sentences(figures, _("LGCNR did not clearly help, so auto leaves it out."))
