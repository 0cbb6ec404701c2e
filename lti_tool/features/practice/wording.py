"""The practice engine's reasons, in words. A student's reasons never mention a classmate."""

from collections.abc import Mapping

from engines.practice.records import (
    Fit,
    Level,
    Oddity,
    ProblemReport,
    Reading,
    Stuck,
    Suggestion,
    Topic,
    TopicKind,
    Verdict,
    Why,
)

METHOD_NAMES = {"auto": "Automatic", "lgcnr": "LGCNR (graph network)"}
LEVEL_NAMES = {
    Level.WEAK: "Needs work",
    Level.GROWING: "Getting there",
    Level.STRONG: "Strong",
    Level.TOO_EARLY: "Too early to say",
}
_WHY = {
    Why.PREREQUISITE: "{needed_for} has been giving you trouble, and it builds on {topic}, which this practises.",
    Why.REVIEW: "You missed this last time, so it is worth another try.",
    Why.WEAK_TOPIC: "More practice on {topic}, which you have found hard.",
    Why.START: "A good place to start.",
    Why.NEXT: "This comes soon after your latest work.",
    Why.RELATED: "This goes well with what you have been working on.",
    Why.REFRESH: "You have solved this before; doing it again keeps it fresh.",
}
_FIT = {
    Fit.EASIER: "You will probably find it on the easy side.",
    Fit.RIGHT: "It looks about the right level for you.",
    Fit.HARDER: "It may be a stretch.",
    Fit.UNKNOWN: "There is too little to go on to say how hard you will find it.",
}


def topic_name(topic: Topic, activity_names: Mapping[str, str] | None = None) -> str:
    return (
        activity_names.get(topic.name, topic.name)
        if activity_names and topic.kind == TopicKind.ACTIVITY
        else topic.name
    )


def reason(suggestion: Suggestion, activity_names: Mapping[str, str] | None = None) -> str:
    topic, needed_for = suggestion.topic, suggestion.needed_for
    why = _WHY[suggestion.why].format(
        topic=f"“{topic_name(topic, activity_names)}”" if topic else "an earlier idea",
        needed_for=f"“{needed_for.name}”" if needed_for else "A later idea",
    )
    return f"{why} {_FIT[suggestion.fit]}"


def reading(page: Reading) -> str:
    if page.needed_for:
        return f"“{page.needed_for}” has been giving you trouble, and it builds on “{page.concept}”."
    return f"You have missed questions on “{page.concept}”."


def stuck(signs: Stuck, activity_names: Mapping[str, str] | None = None) -> str:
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


def verdict(result: Verdict) -> str:
    figures = (
        f"On {result.answers:,} hidden answers, the log-loss (lower is better) was {result.auto_loss:.3f} for the "
        f"standard model, {result.lgcnr_loss:.3f} for LGCNR and {result.blend_loss:.3f} for their best blend."
    )
    if result.lgcnr_share:
        return f"{figures} Auto gives LGCNR {result.lgcnr_share:.0%} of the weight."
    return f"{figures} LGCNR did not clearly help, so auto leaves it out."
