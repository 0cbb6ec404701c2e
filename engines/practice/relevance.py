"""How likely a student is to turn to each problem next.

A student reaches a problem by one of three routes, each a log-linear score of the signals. The weights are learned from
the course's own log, by going back to earlier moments and predicting what was begun next.
"""

from dataclasses import dataclass

import numpy as np

from engines.practice.arrays import Flags, Floats, Ints, batches, places_in_run, starts_run
from engines.practice.catalogue import Catalogue
from engines.practice.history import History
from engines.practice.signals import Signals

# The weights of a course that has no log yet: it is taken in order.
_TASTES = {"own_difficulty": 0.5, "class_difficulty": 0.5, "own_region": 0.5}
_ROUTES = (
    {"base": 0, "ahead": 3, "same_activity": 0.5, "close": 0.3} | _TASTES,
    {"base": -1, "wanders": 1, "popular": 0.5, "similar_students": 0.3, "follows": 0.3} | _TASTES,
    {"base": -1, "wanders": 1, "busy_region": 0.5, "within_pace": 0.5, "within_pace_ahead": 0.5} | _TASTES,
)
# The signals that a route can also learn to use.
_OPEN_TO_ALL = ("own_slot", "own_skills", "difficulty")
_OPEN_TO_ROUTE = (
    (),
    ("class_region", "trending", "tried", "busy_activity"),
    ("class_region", "trending", "busy_activity", "near_frontier", "near_frontier_ahead", "past_frontier"),
)
_SIGNALS = [(*route, *own, *_OPEN_TO_ALL) for route, own in zip(_ROUTES, _OPEN_TO_ROUTE, strict=True)]
_NAMES = list(dict.fromkeys(name for signals in _SIGNALS for name in signals))
_USED = np.array([[name in signals for name in _NAMES] for signals in _SIGNALS])
_PRIOR = np.array([[route.get(name, 0) for name in _NAMES] for route in _ROUTES], np.float32)
_PRIOR_STRENGTH = np.where(np.array(_NAMES) == "base", 0.3, 3).astype(np.float32)

_FLOOR = np.where(_PRIOR > 0, 0, -np.inf).astype(np.float32)
"""What counts for a problem at the start may come to count for nothing, but never against it."""

_MOMENTS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.88, 0.95)
_HORIZON = 10
_EACH_LATER_CHOICE = 0.95
_STUDENTS_PER_MOMENT = 100
_STUDENTS_TO_LEARN_FROM = 1000
_SAMPLED = 150


@dataclass(frozen=True)
class _Choices:
    """For each student at each moment, some problems: those that they began next, and a sample of the rest."""

    signals: Floats
    chosen: Floats
    """1 for the very next problem, less for each later one, and 0 for the rest."""
    stands_for: Floats
    """How many problems each sampled one represents."""


class Relevance:
    def __init__(self, history: History, catalogue: Catalogue) -> None:
        self.signals = Signals(history, catalogue)
        choices = _past_choices(history, catalogue)
        self._weights = _learn(choices) if choices else _PRIOR

    def log_odds(self, students: Ints) -> Floats:
        """For every problem, up to a constant for each student."""
        signals = self.signals.of(students)
        # When a class moves in step, its log cannot show where a straggler would go. One who works in order carries on.
        in_order = (1 - self.signals.out_of_order[students, None]) ** 4
        onward = 3 * signals["ahead"] + 2 * signals["close"]
        odds: Floats = in_order * onward + (1 - in_order) * np.log(_intensity(signals, self._weights))
        return odds


def _intensity(signals: dict[str, Floats], weights: Floats) -> Floats:
    total = np.full_like(signals["ahead"], 1e-30)
    for route in weights:
        terms = [(weight, signals[name]) for name, weight in zip(_NAMES[1:], route[1:], strict=True) if weight]
        score = np.zeros_like(total) + sum((weight * values for weight, values in terms if values.ndim == 1), route[0])
        for weight, values in terms:
            if values.ndim == 2:
                score += weight * values
        total += np.exp(np.minimum(score, 60, out=score), out=score)
    return total


def _past_choices(history: History, catalogue: Catalogue) -> _Choices | None:
    rng, answers = np.random.default_rng(0), history.answers
    active = np.flatnonzero(history.answer_counts)
    _, rows = history.answers_of(active[:: 1 + len(active) // _STUDENTS_TO_LEARN_FROM])
    student, problem = answers.student[rows], answers.problem[rows]
    begun = history.tries.where(np.flatnonzero(history.earlier_tries == 0)[rows])
    rank = np.empty(len(rows))
    rank[np.lexsort((places_in_run(starts_run(student)), begun.time))] = np.linspace(0, 1, len(rows))
    parts = []
    for moment in _MOMENTS:
        before = rank <= moment
        then = History(begun.where(before), *history.shape)
        signals, students = Signals(then, catalogue), np.unique(student[~before])
        students = np.sort(rng.permutation(students)[:_STUDENTS_PER_MOMENT])
        turn = np.full(len(rows), _HORIZON)
        turn[~before] = places_in_run(starts_run(student[~before]))
        upcoming = np.flatnonzero(turn < _HORIZON)
        for batch in batches(len(students), len(catalogue)):
            who = students[batch]
            chosen = np.zeros((len(who), len(catalogue)), np.float32)
            tried = np.zeros_like(chosen, bool)
            own = upcoming[np.isin(student[upcoming], who)]
            chosen[np.searchsorted(who, student[own]), problem[own]] = _EACH_LATER_CHOICE ** turn[own]
            owner, earlier = then.answers_of(who)
            tried[owner, then.answers.problem[earlier]] = True
            parts.append(_sample(signals.of(who), chosen, tried, rng))
    return _Choices(*map(np.concatenate, zip(*parts, strict=True))) if parts else None


def _sample(
    signals: dict[str, Floats], chosen: Floats, tried: Flags, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """Priority sampling: likely problems are kept more often, and each is weighted so that sums stay unbiased."""
    likely = _intensity(signals, _PRIOR) ** 0.75 * ~tried
    priority = np.where(chosen, np.inf, likely / (1 - rng.random(likely.shape, np.float32)))
    count = min(_SAMPLED, likely.shape[1])
    order = np.argpartition(-np.pad(priority, ((0, 0), (0, 1))), count, axis=1)
    rows, kept = np.arange(len(order))[:, None], order[:, :count]
    threshold = np.pad(priority, ((0, 0), (0, 1)))[rows, order[:, count : count + 1]]
    kept, padding = kept % likely.shape[1], kept == likely.shape[1]
    picked = chosen[rows, kept] * ~padding
    stands_for = np.where(picked, 1, np.maximum(1, threshold / (likely[rows, kept] + 1e-30)))
    stands_for *= ~tried[rows, kept] & ~padding
    columns = [np.broadcast_to(signals.get(name, np.float32(1)), likely.shape)[rows, kept] for name in _NAMES]
    return np.stack(columns, axis=-1), picked, stands_for.astype(np.float32)


def _learn(choices: _Choices) -> Floats:
    """Maximise the likelihood of the choices by Fisher scoring."""
    counts, picked = choices.chosen.sum(axis=1), np.flatnonzero(choices.chosen)
    worth = choices.chosen.ravel()[picked]
    flat = choices.signals.reshape(-1, len(_NAMES))
    route_of, signal_of = np.nonzero(_USED)
    by_weight, strength = np.ascontiguousarray(flat.T[signal_of]), _PRIOR_STRENGTH[signal_of]

    def evaluate(weights: Floats) -> tuple[float, Floats, Floats]:
        routes = np.exp(np.clip(weights @ flat.T, -40, 40))
        total = routes.sum(axis=0)
        mass = total.reshape(choices.chosen.shape) * choices.stands_for
        sums = mass.sum(axis=1)
        penalty = (_PRIOR_STRENGTH * (weights - _PRIOR) ** 2).sum() / 2
        return counts @ np.log(sums) - worth @ np.log(total[picked]) + penalty, routes / total, mass / sums[:, None]

    weights = _PRIOR
    loss, shares, chance = evaluate(weights)
    for _ in range(12):
        slopes = by_weight * shares[route_of]
        means = np.einsum("wcp,cp->wc", slopes.reshape(len(slopes), *chance.shape), chance)
        gradient = slopes[:, picked] @ worth - means @ counts - strength * (weights - _PRIOR)[_USED]
        slopes *= np.sqrt(chance * counts[:, None]).ravel()
        information = slopes @ slopes.T - (means * counts) @ means.T + np.diag(strength)
        free = (weights > _FLOOR)[_USED] | (gradient > 0)
        step = np.zeros_like(weights)
        step[route_of[free], signal_of[free]] = np.linalg.solve(information[np.ix_(free, free)], gradient[free])
        for size in (1, 0.5, 0.2, 0.05):
            moved = np.maximum(weights + size * step, _FLOOR)
            trial = evaluate(moved)
            if trial[0] < loss:
                break
        gain = loss - trial[0]
        if gain > 0:
            weights, (loss, shares, chance) = moved, trial
        if not gain > 1e-3 * counts.sum():
            break
    return weights
