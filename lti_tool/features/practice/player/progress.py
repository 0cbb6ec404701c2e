"""A student's progress between fits: the stored figures, moved by the answers that they have given since."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Text, case, cast, func, select

from engines.practice.levels import UNFITTED_CHANCE, Gain, level_of, with_gain
from engines.practice.records import MasteryLevel
from lti_tool.core.database import constant
from lti_tool.features.practice.bank.models import HostedQuestion
from lti_tool.features.practice.player.cards import OWN_CARD
from lti_tool.features.practice.player.models import Card
from lti_tool.features.practice.player.records import PoolTopic
from lti_tool.features.practice.records import TopicProgress, WidgetContent

NO_CONTENT = WidgetContent((), (), (), ())
_CARD_AS_JSON = (
    constant("[")
    + cast(Card.question_id, Text)
    + case((Card.missed, constant(",false,")), else_=constant(",true,"))
    + cast(Card.credit, Text)
    + constant(",")
    + cast(Card.topics, Text)
    + constant("]")
)
RESULTS = select(func.aggregate_strings(_CARD_AS_JSON, ",")).select_from(Card).join(HostedQuestion, OWN_CARD)
"""The student's latest result in each question, as one value, so that it can travel in another query's row."""


def up_to_date(content: WidgetContent, results: str | None, topics: Mapping[str, PoolTopic]) -> WidgetContent:
    """`results` comes from `RESULTS`. A reason that rests on a topic's misses goes once they have lifted that topic."""
    if not results:
        return content
    before = content.results
    gains = [
        (topic, Gain.of(before.get(question), right, credit))
        for question, right, credit, own in json.loads(f"[{results}]")
        for topic in own
    ]
    progress = moved(content.strengths, gains, topics)
    lifted = {topic for topic, _ in gains if topic in progress and progress[topic].level != MasteryLevel.WEAK}
    return replace(
        content,
        strengths=tuple(progress.values()),
        offers=tuple(each for each in content.offers if each.missed_in not in lifted),
        revisions=tuple(
            each for each in content.revisions if each.missed_in not in lifted or _has_misses(progress[each.missed_in])
        ),
    )


def moved(
    progress: Sequence[TopicProgress], gains: Iterable[tuple[str, Gain]], topics: Mapping[str, PoolTopic]
) -> dict[str, TopicProgress]:
    """By name. Gains in a topic that is not among `topics` are left out."""
    found = {each.topic: each for each in progress}
    for name, gain in gains:
        if name in topics:
            old = found.get(name) or TopicProgress(name, UNFITTED_CHANCE, MasteryLevel.TOO_EARLY, 0, 0)
            share, tried, solved = with_gain(old.share, old.tried, old.solved, gain)
            found[name] = TopicProgress(name, share, level_of(share, tried), tried, solved, topics[name].is_concept)
    return found


def _has_misses(progress: TopicProgress) -> bool:
    return progress.solved < progress.tried and progress.level != MasteryLevel.STRONG
