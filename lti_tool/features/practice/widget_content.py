"""Turns the engine's results for a student into their widget, with nothing in it that the LMS would not show them."""

import textwrap
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from engines.practice.records import MasteryLevel, StudentReport, Suggestion, SuggestionReason, Topic, TopicKind
from lti_tool.core.question_banks.maths import FORMULA
from lti_tool.features.practice import wording
from lti_tool.features.practice.course_data import DRAWN, SHUFFLED, WHOLE, CourseData
from lti_tool.features.practice.models import Attempt
from lti_tool.features.practice.records import PageLink, PageToRead, TopicProgress, WidgetContent, WidgetSuggestion

_OTHER_TOPIC = Topic(TopicKind.ACTIVITY, wording.OTHER_TOPIC)
_MAX_PAGES = 3
_EXCERPT_CHARACTERS = 160


def excerpt(text: str) -> str:
    line = " ".join(text.split())
    if len(line) <= _EXCERPT_CHARACTERS:
        return line
    end = len(textwrap.wrap(line, _EXCERPT_CHARACTERS)[0])
    # Half a formula could not be drawn.
    end = next((each.start() or each.end() for each in FORMULA.finditer(line) if each.start() < end < each.end()), end)
    return f"{line[:end].rstrip()} …" if line[end:] else line


class WidgetBuilder:
    def __init__(self, data: CourseData, pages: Mapping[str, PageLink]) -> None:
        self._data, self._pages = data, pages
        self._quiz_titles = {source.id: source.details.title for source in data.sources if not source.upload}
        self._allowed: dict[frozenset[int], frozenset[str]] = {}
        self._released = defaultdict[int, list[Attempt]](list)
        for attempt in data.released:
            self._released[attempt.student_id].append(attempt)

    def allowed(self, student: int) -> frozenset[str]:
        """The problems to send the student to. Those that we host are asked in place instead."""
        sources = frozenset(self._data.access[student].open)
        if sources not in self._allowed:
            locations = (location for locations in self._data.locations.values() for location in locations)
            self._allowed[sources] = frozenset(
                each.problem.id for each in locations if each.current and each.source.id in sources
            ).difference(self._data.bank.offered)
        return self._allowed[sources]

    def visible_report(self, student: int, report: StudentReport) -> StudentReport:
        """With only the names that the student may know."""
        mastery = tuple(
            each._replace(topic=self._visible_topic(student, each.topic) or _OTHER_TOPIC) for each in report.mastery
        )
        stuck = report.stuck and report.stuck._replace(topic=self._visible_topic(student, report.stuck.topic))
        return replace(report, mastery=mastery, stuck=stuck)

    def content(
        self, student: int, suggestions: Sequence[Suggestion], report: StudentReport, put_aside: Collection[str]
    ) -> WidgetContent:
        attempts = self._released[student]
        seen = {self._data.problem_of(key) for attempt in attempts for key, *_ in attempt.questions}
        to_read: dict[PageLink, PageToRead] = {}
        for each in report.readings:
            if page := self._pages.get(each.concept):
                to_read.setdefault(page, PageToRead(page, wording.to_read(each), each.needed_for or each.concept))
        levels = {each.topic: each.level for each in report.mastery}
        offers = [self._suggestion(student, each, each.problem in seen, levels) for each in suggestions]
        return WidgetContent(
            tuple(self._findable(offers, put_aside)),
            tuple(
                TopicProgress(each.topic.name, *each[1:], each.topic.kind == TopicKind.CONCEPT)
                for each in report.mastery
            ),
            tuple(to_read.values())[:_MAX_PAGES],
            tuple(sorted({attempt.source_id for attempt in attempts})),
        )

    def _findable(self, offers: Sequence[WidgetSuggestion], put_aside: Collection[str]) -> list[WidgetSuggestion]:
        """A question without a number or known words can't be found. Its quiz stands for it, once."""
        named = [each for each in offers if each.label is not DRAWN and (each.label is not SHUFFLED or each.excerpt)]
        covered = {each.source for each in named} | {
            location.source.id
            for problem in put_aside
            for location in self._data.locations.get(problem, ())
            if location.label is DRAWN or location.label is SHUFFLED
        }
        found = []
        for each in offers:
            if each in named:
                found.append(each)
            elif each.source not in covered:
                covered.add(each.source)
                why = SuggestionReason.RELATED
                found.append(
                    WidgetSuggestion(each.problem, each.source, WHOLE, "", "", "", why, wording.WHOLE_QUIZ, None)
                )
        return found

    def _suggestion(
        self, student: int, suggestion: Suggestion, seen: bool, levels: Mapping[Topic, MasteryLevel]
    ) -> WidgetSuggestion:
        sources = self._data.access[student].open
        location = next(
            each for each in self._data.locations[suggestion.problem] if each.current and each.source.id in sources
        )
        topic = self._visible_topic(student, suggestion.topic)
        concept = topic.name if topic and topic.kind == TopicKind.CONCEPT else ""
        struggling = suggestion.why in (
            SuggestionReason.PREREQUISITE,
            SuggestionReason.WEAK_TOPIC,
            SuggestionReason.REVIEW,
        )
        missed_in = topic if suggestion.why == SuggestionReason.WEAK_TOPIC else suggestion.needed_for
        return WidgetSuggestion(
            problem=suggestion.problem,
            source=location.source.id,
            label=location.label,
            excerpt=excerpt(location.problem.text) if seen else "",
            url=location.link,
            topic=topic.name if topic and topic.name != location.source.details.title else "",
            why=suggestion.why,
            reason=wording.reason(suggestion._replace(topic=topic), level=levels.get(topic) if topic else None),
            page=self._pages.get(concept) if struggling else None,
            missed_in=missed_in.name if missed_in else "",
        )

    def _visible_topic(self, student: int, topic: Topic | None) -> Topic | None:
        """A question that is in several quizzes counts under one of them, which this student may not see."""
        if topic is None or topic.kind != TopicKind.ACTIVITY:
            return topic
        access = self._data.access[student]
        named = {source for source, title in self._quiz_titles.items() if title == topic.name}
        return topic if not named or named & (access.open | access.released) else None
