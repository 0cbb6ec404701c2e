"""The mark for an ordering, under each of Moodle's grading types."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import combinations, pairwise

from engines.questions.records import Grading


def mark_order(places: Sequence[int], grading: Grading) -> float:
    """`places` gives each item's right place, from 0, in the order of the response."""
    count = len(places)
    in_place = sum(at == place for at, place in enumerate(places))
    followed = sum(second == first + 1 for first, second in pairwise(places))
    starts, ends = places[0] == 0, places[-1] == count - 1
    match grading:
        case Grading.ALL_OR_NOTHING:
            return float(in_place == count)
        case Grading.NEXT:
            return followed / (count - 1)
        case Grading.NEXT_WITH_LAST:
            return (followed + ends) / count
        case Grading.NEIGHBOURS:
            return (2 * followed + starts + ends) / (2 * count)
        case Grading.PAIRS:
            return sum(first < second for first, second in combinations(places, 2)) / (count * (count - 1) / 2)
        case Grading.LONGEST_ORDERED | Grading.LONGEST_CONTIGUOUS:
            longest = _longest_rising(places) if grading is Grading.LONGEST_ORDERED else _longest_run(places)
            return longest / count if longest > 1 else 0.0
        case Grading.DISTANCE:
            return 1 - sum(abs(at - place) for at, place in enumerate(places)) / (count * (count - 1))
    return in_place / count


def _longest_rising(places: Sequence[int]) -> int:
    lowest_ends: list[int] = []
    for place in places:
        at = bisect_left(lowest_ends, place)
        lowest_ends[at : at + 1] = [place]
    return len(lowest_ends)


def _longest_run(places: Sequence[int]) -> int:
    """Consecutive items in order. Others may stand between them."""
    ending_at: dict[int, int] = {}
    for place in places:
        ending_at[place] = ending_at.get(place - 1, 0) + 1
    return max(ending_at.values())
