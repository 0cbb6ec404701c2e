"""The queue of questions, which must keep up with the teacher between two drawings."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from engines.concepts.cycles import cycle_closed_by
from engines.concepts.records import Edge
from lti_tool.features.concepts.models import Ruling


def still_open(questions: Iterable[Edge], rulings: Sequence[Ruling], names: Collection[str]) -> Iterator[Edge]:
    """Those that no ruling has settled, directly or through a chain of links."""
    ruled, links = {each.pair for each in rulings}, [each.pair for each in rulings if each.needed]
    for question in questions:
        before, after = question.prerequisite, question.concept
        is_asked = before in names and after in names and (before, after) not in ruled
        if is_asked and not cycle_closed_by(before, after, links) and not cycle_closed_by(after, before, links):
            yield question


def continued(shown: Edge | None, questions: Sequence[Edge]) -> tuple[Edge, ...]:
    """The question on the screen stays first: one that changed under the pointer would get a wrong answer."""
    by_pair = {(each.prerequisite, each.concept): each for each in (shown, *questions) if each}
    return tuple(by_pair.values())
