"""What changed between two surveys, and whether that is more than chance.

Each difference of two means (a share is a mean of 0s and 1s) is tested against the spread that it would have if the
responses were dealt out between the surveys at random. For shares this is the "N - 1" chi-squared test. Among many
differences some are large by chance, so the Benjamini-Hochberg procedure holds such false changes to 5% of those
reported.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lti_tool.core.spelling import folded
from lti_tool.features.comments.ratings.tallies import MIN_RESPONSES, Rating
from lti_tool.features.comments.report.records import Results, TopicCount

_FALSE_DISCOVERIES = 0.05
_FEWEST_ANSWERS = 3
"""A topic is compared if either survey has this many answers on it."""
_NUMBERING = re.compile(r"^(?:\([^()]{1,20}\)|q?\d+[、.:)])\s*")


@dataclass(frozen=True)
class Sample:
    size: int
    mean: float
    variance: float

    @classmethod
    def of_share(cls, count: int, size: int) -> "Sample":
        share = min(1, count / size)
        return cls(size, share, share * (1 - share))


@dataclass(frozen=True)
class Change:
    measure: Literal["average", "choices", "praise", "criticism"]
    subject: str
    before: Sample
    after: Sample
    choices: Sequence[str] = ()
    is_clear: bool = False

    @property
    def p_value(self) -> float:
        one, other, total = self.before, self.after, self.before.size + self.after.size
        between = (other.mean - one.mean) ** 2 * one.size * other.size / total
        spread = between + one.size * one.variance + other.size * other.variance
        return math.erfc(math.sqrt((total - 1) * between / spread / 2)) if spread > 1e-12 else 1.0


def changes(earlier: Results, present: Results) -> list[Change]:
    found = list(_of_ratings(earlier, present))
    if min(earlier.writers, present.writers) >= MIN_RESPONSES and not (earlier.unsorted or present.unsorted):
        sizes = earlier.answers, present.answers
        found += _of_topics("criticism", earlier.criticism, present.criticism, sizes)
        found += _of_topics("praise", earlier.praise, present.praise, sizes)
    ranked = enumerate(sorted(change.p_value for change in found), 1)
    limit = max((p for rank, p in ranked if p <= _FALSE_DISCOVERIES * rank / len(found)), default=-1)
    return [replace(change, is_clear=change.p_value <= limit) for change in found]


def wording_key(question: str) -> str:
    """The same for a question that has only been renumbered."""
    return _NUMBERING.sub("", folded(question)).rstrip(" .:?")


def _by_wording(results: Results) -> dict[str, Rating]:
    """Of two questions with the same words, nothing says which is which."""
    times = Counter(wording_key(each.question) for each in results.ratings)
    return {key: each for each in results.ratings if times[key := wording_key(each.question)] == 1 and each.answered}


def _of_ratings(earlier: Results, present: Results) -> Iterator[Change]:
    before = _by_wording(earlier)
    for key, new in _by_wording(present).items():
        if (old := before.get(key)) is None or not _share_a_scale(old, new):
            continue
        if old.mean is not None and new.mean is not None:
            means = Sample(old.answered, old.mean, old.variance), Sample(new.answered, new.mean, new.variance)
            yield Change("average", new.question, *means)
        elif labels := {folded(each.label): each.label for each in (*old.choices, *new.choices) if each.headline}:
            yield Change("choices", new.question, _share(old, labels), _share(new, labels), list(labels.values()))


def _share(rating: Rating, labels: Collection[str]) -> Sample:
    return Sample.of_share(sum(each.count for each in rating.choices if folded(each.label) in labels), rating.answered)


def _share_a_scale(old: Rating, new: Rating) -> bool:
    """A file does not list the choices that nobody made, so most of them must agree, and not all."""
    if old.limits and new.limits and old.limits != new.limits:
        return False
    if old.in_ranges or new.in_ranges:
        return old.in_ranges and new.in_ranges
    one, other = ({folded(choice.label) for choice in each.choices} for each in (old, new))
    if all(label.isdecimal() for label in one | other):
        tops = sorted(max(map(int, each)) for each in (one, other))
        return bool(old.limits and new.limits) or not tops[0] <= 5 < tops[1]
    return len(one & other) > 0.6 * min(len(one), len(other))


def _of_topics(
    measure: Literal["praise", "criticism"],
    old: Sequence[TopicCount],
    new: Sequence[TopicCount],
    sizes: tuple[int, int],
) -> Iterator[Change]:
    before, after = (Counter({each.key: each.answers for each in side}) for side in (old, new))
    names = {each.key: each.name for each in (*new, *old) if each.is_fixed and not each.is_general}
    for key, name in names.items():
        if max(before[key], after[key]) >= _FEWEST_ANSWERS:
            yield Change(measure, name, Sample.of_share(before[key], sizes[0]), Sample.of_share(after[key], sizes[1]))
