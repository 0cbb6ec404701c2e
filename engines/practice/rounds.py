"""A round of practice: a short list of questions at its start, and the choice among them after each answer.

    chance = σ(easiness + ability + the mean strength in the question's topics)

Each answer moves the ability and those strengths by K · (score − chance), as in the Elo rating system. The next
question is the one with the highest

    priority − ((chance − target) / 0.2)² + a bonus for following up a miss − a penalty for repeating a topic.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from random import Random
from typing import NamedTuple

LENGTH = 10
NEW_PRIORITY = 1.0
Prerequisites = Mapping[str, Sequence[str]]

_ABILITY_K, _STRENGTH_K = 0.3, 0.5
_TOLERANCE, _MAX_LEVEL_COST = 0.2, 1.5
_FOLLOW_UP, _GROUNDWORK, _MOVE_ON, _REPEAT = 1.5, 2.5, 0.4, 0.25
_LEADERS, _PER_TOPIC, _MAX_SHORTLIST = 20, 3, 80
_JITTER = 0.4


class Why(StrEnum):
    """Why a question is asked. None names a topic, since that can be the answer."""

    NEW = "new"
    MISSED = "missed"
    FADING = "fading"
    """It was solved, and is due for review."""
    KNOWN = "known"
    """It was solved, and is not due. Such questions are asked only when no other is left."""
    FOLLOW_UP = "follow_up"
    GROUNDWORK = "groundwork"


class Candidate(NamedTuple):
    question: int
    why: Why
    priority: float
    easiness: float
    """The log-odds that a student of whom nothing is known gets it right."""
    topics: tuple[str, ...] = ()

    @property
    def solved_before(self) -> bool | None:
        return {Why.MISSED: False, Why.FADING: True, Why.KNOWN: True}.get(self.why)


class Result(NamedTuple):
    asked: Candidate
    right: bool


@dataclass(frozen=True)
class Estimate:
    """In logits."""

    ability: float = 0.0
    strengths: Mapping[str, float] = field(default_factory=dict)

    def chance(self, candidate: Candidate) -> float:
        strength = sum(self.strengths.get(each, 0.0) for each in candidate.topics) / max(1, len(candidate.topics))
        return 1 / (1 + math.exp(-(candidate.easiness + self.ability + strength)))

    def after(self, candidate: Candidate, score: float) -> "Estimate":
        surprise = score - self.chance(candidate)
        moved = {each: self.strengths.get(each, 0.0) + _STRENGTH_K * surprise for each in candidate.topics}
        return Estimate(self.ability + _ABILITY_K * surprise, {**self.strengths, **moved})


def logit(chance: float) -> float:
    chance = min(max(chance, 0.01), 0.99)
    return math.log(chance / (1 - chance))


def first_estimate(ability: float, mastery: Mapping[str, float], candidates: Iterable[Candidate]) -> Estimate:
    """A topic's strength is half of what its mastery shows beyond the student's ability, since the two overlap."""
    easiness: dict[str, list[float]] = {}
    for candidate in candidates:
        for topic in mastery.keys() & candidate.topics:
            easiness.setdefault(topic, []).append(candidate.easiness)
    return Estimate(
        ability, {topic: (logit(mastery[topic]) - sum(own) / len(own) - ability) / 2 for topic, own in easiness.items()}
    )


def shortlist(candidates: Sequence[Candidate], needs: Prerequisites, random: Random) -> list[Candidate]:
    """The most pressing ones, and for each of their topics and its prerequisites a few with which to follow up."""
    wanted = [each for each in candidates if each.why != Why.KNOWN] or candidates
    ranked = sorted(wanted, key=lambda each: each.priority + _JITTER * random.random(), reverse=True)
    chosen = ranked[:_LEADERS]
    topics = {topic for each in chosen for topic in each.topics}
    room = dict.fromkeys(topics.union(*(needs.get(each, ()) for each in topics)), _PER_TOPIC)
    for candidate in ranked[_LEADERS:]:
        if len(chosen) == _MAX_SHORTLIST:
            break
        for topic in candidate.topics:
            if room.get(topic):
                room[topic] -= 1
                chosen.append(candidate)
                break
    return chosen


def choose(
    candidates: Sequence[Candidate], results: Sequence[Result], estimate: Estimate, needs: Prerequisites, target: float
) -> Candidate:
    """A miss is followed by a new question on its topic, and a second miss there by one on a prerequisite."""
    asked = Counter(topic for each in results for topic in each.asked.topics)
    reviews = sum(each.asked.solved_before is not None for each in results)
    latest = set(results[-1].asked.topics if results else ())
    missed = latest if results and not results[-1].right else set()
    twice = missed.intersection(results[-2].asked.topics) if len(results) > 1 and not results[-2].right else ()
    groundwork = {before for topic in twice for before in needs.get(topic, ())}

    def appraise(each: Candidate) -> tuple[float, Candidate]:
        score = each.priority - _REPEAT * max((asked[topic] for topic in each.topics), default=0)
        if each.why != Why.NEW:
            return score - _REPEAT * reviews, each
        score -= min(((estimate.chance(each) - target) / _TOLERANCE) ** 2, _MAX_LEVEL_COST)
        if groundwork.intersection(each.topics):
            return score + _GROUNDWORK, each._replace(why=Why.GROUNDWORK)
        if missed.intersection(each.topics):
            return score + _FOLLOW_UP, each._replace(why=Why.FOLLOW_UP)
        return score - _MOVE_ON * bool(latest.intersection(each.topics)), each

    return max(map(appraise, candidates), key=lambda appraised: appraised[0])[1]
