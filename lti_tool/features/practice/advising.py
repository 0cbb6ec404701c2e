"""Turns the engine's results for a student into their widget, with nothing in it that the LMS would not show them."""

import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from engines.practice.records import Standing, Suggestion, Topic, TopicKind, Why
from lti_tool.features.practice import wording
from lti_tool.features.practice.models import Attempt
from lti_tool.features.practice.records import Advice, Link, Offer, Revision, Strength
from lti_tool.features.practice.stock import Stock

_ELSEWHERE = Topic(TopicKind.ACTIVITY, "Other questions")
_MOST_PAGES = 3
_EXCERPT = 160


def excerpt(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _EXCERPT else f"{textwrap.wrap(line, _EXCERPT)[0]} …"


class Adviser:
    def __init__(self, stock: Stock, pages: Mapping[str, Link]) -> None:
        self._stock, self._pages = stock, pages
        self._quiz_titles = {source.id: source.details.title for source in stock.sources if not source.upload}
        self._allowed: dict[frozenset[int], frozenset[str]] = {}
        self._released = defaultdict[int, list[Attempt]](list)
        for attempt in stock.released:
            self._released[attempt.student_id].append(attempt)

    def allowed(self, student: int) -> frozenset[str]:
        sources = frozenset(self._stock.reach[student].open)
        if sources not in self._allowed:
            places = (place for places in self._stock.places.values() for place in places)
            self._allowed[sources] = frozenset(
                each.problem.id for each in places if each.current and each.source.id in sources
            )
        return self._allowed[sources]

    def standing(self, student: int, standing: Standing) -> Standing:
        """With only the names that the student may know."""
        mastery = tuple(
            each._replace(topic=self._known(student, each.topic) or _ELSEWHERE) for each in standing.mastery
        )
        stuck = standing.stuck and standing.stuck._replace(topic=self._known(student, standing.stuck.topic))
        return replace(standing, mastery=mastery, stuck=stuck)

    def advice(self, student: int, suggestions: Sequence[Suggestion], standing: Standing) -> Advice:
        attempts = self._released[student]
        seen = {key for attempt in attempts for key, *_ in attempt.questions}
        revisions: dict[Link, Revision] = {}
        for reading in standing.readings:
            if page := self._pages.get(reading.concept):
                revisions.setdefault(page, Revision(page, wording.reading(reading)))
        return Advice(
            tuple(self._offer(student, each, each.problem in seen) for each in suggestions),
            tuple(Strength(each.topic.name, *each[1:]) for each in standing.mastery),
            tuple(revisions.values())[:_MOST_PAGES],
            tuple(sorted({attempt.source_id for attempt in attempts})),
        )

    def _offer(self, student: int, suggestion: Suggestion, seen: bool) -> Offer:
        sources = self._stock.reach[student].open
        place = next(
            each for each in self._stock.places[suggestion.problem] if each.current and each.source.id in sources
        )
        topic = self._known(student, suggestion.topic)
        concept = topic.name if topic and topic.kind == TopicKind.CONCEPT else ""
        struggling = suggestion.why in (Why.PREREQUISITE, Why.WEAK_TOPIC, Why.REVIEW)
        return Offer(
            problem=suggestion.problem,
            source=place.source.id,
            label=place.label,
            excerpt=excerpt(place.problem.text) if seen else "",
            url=place.link,
            topic=topic.name if topic and topic.name != place.source.details.title else "",
            why=suggestion.why,
            reason=wording.reason(suggestion._replace(topic=topic)),
            page=self._pages.get(concept) if struggling else None,
        )

    def _known(self, student: int, topic: Topic | None) -> Topic | None:
        """A question that is in several quizzes counts under one of them, which this student may not see."""
        if topic is None or topic.kind != TopicKind.ACTIVITY:
            return topic
        reach = self._stock.reach[student]
        named = {source for source, title in self._quiz_titles.items() if title == topic.name}
        return topic if not named or named & (reach.open | reach.released) else None
