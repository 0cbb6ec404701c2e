"""Mastery across a class or a group. Light enough for the web process."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from engines.practice.records import MasteryLevel, StudentReport, Topic, TopicSummary


def summarise(reports: Iterable[StudentReport]) -> list[TopicSummary]:
    """Every topic that any of these students has tried, weakest first."""
    totals: defaultdict[Topic, float] = defaultdict(float)
    levels: defaultdict[Topic, Counter[MasteryLevel]] = defaultdict(Counter)
    for report in reports:
        for mastery in report.mastery:
            totals[mastery.topic] += mastery.share
            levels[mastery.topic][mastery.level] += 1
    summaries = (
        TopicSummary(topic, round(totals[topic] / counts.total(), 3), {level: counts[level] for level in MasteryLevel})
        for topic, counts in levels.items()
    )
    return sorted(summaries, key=lambda summary: (summary.share, summary.topic))


def weak_topics(report: StudentReport) -> list[str]:
    return [each.topic.name for each in report.mastery if each.level == MasteryLevel.WEAK]
