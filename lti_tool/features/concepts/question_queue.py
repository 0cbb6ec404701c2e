"""The queue of questions. It follows the teacher's answers at once, before the map is redrawn."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from engines.concepts.cycles import cycle_closed_by
from engines.concepts.records import Edge
from lti_tool.features.concepts.models import StoredAnswer


def unanswered(questions: Iterable[Edge], answers: Sequence[StoredAnswer], names: Collection[str]) -> Iterator[Edge]:
    """Those that no answer has settled, directly or through a chain of links."""
    answered, links = {each.pair for each in answers}, [each.pair for each in answers if each.needed]
    for question in questions:
        before, after = question.prerequisite, question.concept
        is_asked = before in names and after in names and (before, after) not in answered
        if is_asked and not cycle_closed_by(before, after, links) and not cycle_closed_by(after, before, links):
            yield question


def with_current_first(current: Edge | None, questions: Sequence[Edge]) -> tuple[Edge, ...]:
    """The question on the screen stays first: one that changed under the pointer would get a wrong answer."""
    by_pair = {(each.prerequisite, each.concept): each for each in (current, *questions) if each}
    return tuple(by_pair.values())


def core_first(questions: Iterable[Edge], core: Collection[str]) -> list[Edge]:
    """Those on two core concepts, then those on one. The engine does not know the teacher's choice of them."""
    return sorted(questions, key=lambda each: (each.prerequisite not in core) + (each.concept not in core))
