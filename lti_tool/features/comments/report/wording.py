"""The report's sentences. Each is made from counts, and says nothing that they do not."""

from collections.abc import Sequence

from lti_tool.core.wording import counted
from lti_tool.features.comments.ratings.tallies import MIN_RESPONSES, Rating
from lti_tool.features.comments.report.changes import Change, Sample
from lti_tool.features.comments.report.records import Results, TopicCount

TOO_FEW = f"A report needs at least {MIN_RESPONSES} responses, so that nobody's answers can be picked out."
TOO_FEW_WRITERS = f"Fewer than {MIN_RESPONSES} people wrote an answer, so written answers are not reported."
TOO_FEW_ANSWERS = f"Fewer than {MIN_RESPONSES} people answered, so the answers are not shown."
NO_PRAISE = "No topic was praised in more than one answer."
NO_CRITICISM = "No topic drew more than one complaint or suggestion."
CHANCE = (
    "“Too small to tell” means that chance alone could well give such a difference between groups of these sizes. "
    "A clear change can also come from who answered or from what else was asked."
)
AUTOMATIC = (
    "Topics were assigned automatically, so their counts are approximate. An answer that raises several topics counts "
    "under each."
)
APPROVED_QUOTES = "Quotes are students' own words, and were each approved by the teaching staff."
UNCHECKED_QUOTES = "Quotes are students' own words. They were chosen automatically, and nobody has checked them."


def percent(share: float) -> str:
    """Never 0% of some, nor 100% of fewer than all."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{int(100 * share + 0.5)}%"


def responses(results: Results, invited: int | None, is_class: bool) -> list[str]:
    count, sentences = results.responses, []
    if not results.is_exact:
        sentences.append(f"There were at least {count:,} responses.")
    elif invited is None or invited < count:
        sentences.append(f"There were {count:,} responses.")
    else:
        who = f"the {invited:,} students in the course" if is_class else f"the {invited:,} students invited"
        sentences.append(f"{count:,} of {who} responded, a response rate of {percent(count / invited)}.")
        if count < invited / 2:
            sentences.append("That is under half, so they may not speak for the rest.")
    if results.answers:
        sentences.append(f"They wrote {counted(results.answers + results.unsorted, 'answer')} in their own words.")
    return sentences + ["The survey is still open."] * results.is_open


def rating(of: Rating) -> str:
    total, headline = of.answered, [each for each in of.choices if each.headline]
    if not total:
        return TOO_FEW_ANSWERS
    sentences = []
    if of.mean is not None and of.limits and not of.in_ranges:
        low, high = of.limits
        sentences.append(f"Average {of.mean:.1f} on a scale of {low:g} to {high:g}, from {total:,} answers.")
    elif of.mean is not None:
        sentences.append(f"Average {of.mean:.1f}, from {total:,} answers.")
    elif of.median is not None:
        sentences.append(f"Median {of.median:g}, from {total:,} answers.")
    elif headline:
        count, labels = sum(each.count for each in headline), _either([each.label for each in headline])
        sentences.append(f"{percent(count / total)} chose {labels} ({count:,} of {total:,}).")
    else:
        sentences.append(f"{total:,} answered, and could tick several." if of.several else f"{total:,} answered.")
    if of.rare:
        sentences.append(f"{of.rare:,} gave an answer that is not listed.")
    if of.aside:
        sentences.append(f"{of.aside:,} more gave no rating.")
    return " ".join(sentences)


def topics(counts: Sequence[TopicCount]) -> str:
    return "; ".join(f"{each.name} ({each.answers:,})" for each in counts)


def most_praised(counts: Sequence[TopicCount]) -> str:
    return f"Most often praised, by number of answers: {topics(counts)}."


def most_criticised(counts: Sequence[TopicCount]) -> str:
    return f"Most often raised for change: {topics(counts)}."


def points(of: Sequence[tuple[str, int]]) -> str:
    return " · ".join(f"{title} ({count:,})" for title, count in of)


def general(count: int, is_praise: bool) -> str:
    if is_praise:
        return f"Praise in general terms, with no topic: {counted(count, 'answer')}."
    return f"Criticism that fits none of the topics: {counted(count, 'answer')}."


def measure(change: Change) -> str:
    if change.measure == "choices":
        return f"{change.subject} (chose {_either(change.choices)})"
    return {
        "average": f"{change.subject} (average)",
        "praise": f"{change.subject}: praise",
        "criticism": f"{change.subject}: complaints and suggestions",
    }[change.measure]


def level(change: Change, sample: Sample) -> str:
    if change.measure == "average":
        return f"{sample.mean:.1f} (from {sample.size:,})"
    return f"{percent(sample.mean)} ({round(sample.mean * sample.size):,} of {sample.size:,})"


def verdict(change: Change) -> str:
    if not change.is_clear:
        return "No change" if change.before.mean == change.after.mean else "Too small to tell"
    return "▲ Higher" if change.after.mean > change.before.mean else "▼ Lower"


def changed(found: Sequence[Change], earlier: str) -> str:
    if clear := sum(change.is_clear for change in found):
        return f"Since “{earlier}”, {clear:,} of the {counted(len(found), 'measure')} compared changed clearly."
    if found:
        return f"Since “{earlier}”, no difference is large enough to mean anything."
    return f"Nothing can be compared with “{earlier}”: it shares no rating question or topic with this survey."


def _either(labels: Sequence[str]) -> str:
    *others, last = (f"“{label}”" for label in labels)
    return f"{', '.join(others)} or {last}" if others else last
