"""How likely a student is to turn to each problem next: a discrete choice model over the signals x.

    P(problem) ∝ Σₖ exp(wₖ · x)

This is a conditional logit with three components k: the student's own path, their classmates' choices, and the furthest
point that the class has reached. The weights w have a normal prior. They are fitted to the course's own log, by cutting
it at earlier times and predicting the problems that each student began next.
"""

from dataclasses import dataclass

import numpy as np

from engines.common.arrays import Flags, Floats, Ints
from engines.practice.arrays import batches, positions_in_run, starts_run
from engines.practice.catalogue import ProblemCatalogue
from engines.practice.history import History
from engines.practice.signals import Signals

# The weights of a course that has no log yet: it is taken in order.
_PREFERENCES = {"own_difficulty": 0.5, "class_difficulty": 0.5, "own_region": 0.5}
_COMPONENTS = (
    {"base": 0, "ahead": 3, "same_activity": 0.5, "close": 0.3} | _PREFERENCES,
    {"base": -1, "out_of_order": 1, "popular": 0.5, "similar_students": 0.3, "follows": 0.3} | _PREFERENCES,
    {"base": -1, "out_of_order": 1, "busy_region": 0.5, "within_pace": 0.5, "within_pace_ahead": 0.5} | _PREFERENCES,
)
# The signals that a component can also learn to use.
_LEARNED_BY_ALL = ("own_position_in_activity", "own_skills", "difficulty")
_LEARNED_BY_COMPONENT = (
    (),
    ("class_region", "trending", "tried", "busy_activity"),
    ("class_region", "trending", "busy_activity", "near_frontier", "near_frontier_ahead", "past_frontier"),
)
_SIGNALS = [
    (*component, *own, *_LEARNED_BY_ALL) for component, own in zip(_COMPONENTS, _LEARNED_BY_COMPONENT, strict=True)
]
_NAMES = list(dict.fromkeys(name for signals in _SIGNALS for name in signals))
_USED = np.array([[name in signals for name in _NAMES] for signals in _SIGNALS])
_PRIOR = np.array([[component.get(name, 0) for name in _NAMES] for component in _COMPONENTS], np.float32)
_PRIOR_PRECISION = np.where(np.array(_NAMES) == "base", 0.3, 3).astype(np.float32)

_LOWER_BOUNDS = np.where(_PRIOR > 0, 0, -np.inf).astype(np.float32)
"""A weight whose prior mean is positive may fall to 0, but not below."""

_CUTOFFS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.88, 0.95)
_HORIZON = 10
_DISCOUNT = 0.95
_STUDENTS_PER_CUTOFF = 100
_STUDENTS_TO_LEARN_FROM = 1000
_SAMPLED = 150


@dataclass(frozen=True)
class _Choices:
    """For each student at each cutoff, some problems: those that they began next, and a sample of the rest."""

    signals: Floats
    chosen: Floats
    """1 for the very next problem, less for each later one, and 0 for the rest."""
    sampling_weight: Floats
    """How many problems each sampled one represents."""


class Relevance:
    def __init__(self, history: History, catalogue: ProblemCatalogue) -> None:
        self.signals = Signals(history, catalogue)
        choices = _past_choices(history, catalogue)
        self._weights = _fit_weights(choices) if choices else _PRIOR

    def log_relevance(self, students: Ints) -> Floats:
        """For every problem, up to a constant for each student."""
        signals = self.signals.of(students)
        # When a class moves in step, its log cannot show where a straggler would go. One who works in order carries on.
        in_order = (1 - self.signals.out_of_order[students, None]) ** 4
        onward = 3 * signals["ahead"] + 2 * signals["close"]
        odds: Floats = in_order * onward + (1 - in_order) * np.log(_intensity(signals, self._weights))
        return odds


def _intensity(signals: dict[str, Floats], weights: Floats) -> Floats:
    total = np.full_like(signals["ahead"], 1e-30)
    for component in weights:
        terms = [(weight, signals[name]) for name, weight in zip(_NAMES[1:], component[1:], strict=True) if weight]
        score = np.zeros_like(total) + sum(
            (weight * values for weight, values in terms if values.ndim == 1), component[0]
        )
        for weight, values in terms:
            if values.ndim == 2:
                score += weight * values
        total += np.exp(np.minimum(score, 60, out=score), out=score)
    return total


def _past_choices(history: History, catalogue: ProblemCatalogue) -> _Choices | None:
    rng, answers = np.random.default_rng(0), history.answers
    active = np.flatnonzero(history.answer_counts)
    _, rows = history.answers_of(active[:: 1 + len(active) // _STUDENTS_TO_LEARN_FROM])
    student, problem = answers.student[rows], answers.problem[rows]
    begun = history.tries.where(np.flatnonzero(history.earlier_tries == 0)[rows])
    rank = np.empty(len(rows))
    rank[np.lexsort((positions_in_run(starts_run(student)), begun.time))] = np.linspace(0, 1, len(rows))
    parts = []
    for cutoff in _CUTOFFS:
        before = rank <= cutoff
        past = History(begun.where(before), *history.shape)
        signals, students = Signals(past, catalogue), np.unique(student[~before])
        students = np.sort(rng.permutation(students)[:_STUDENTS_PER_CUTOFF])
        order_begun = np.full(len(rows), _HORIZON)
        order_begun[~before] = positions_in_run(starts_run(student[~before]))
        upcoming = np.flatnonzero(order_begun < _HORIZON)
        for batch in batches(len(students), len(catalogue)):
            batch_students = students[batch]
            chosen = np.zeros((len(batch_students), len(catalogue)), np.float32)
            tried = np.zeros_like(chosen, bool)
            own = upcoming[np.isin(student[upcoming], batch_students)]
            chosen[np.searchsorted(batch_students, student[own]), problem[own]] = _DISCOUNT ** order_begun[own]
            owner, earlier = past.answers_of(batch_students)
            tried[owner, past.answers.problem[earlier]] = True
            parts.append(_sample(signals.of(batch_students), chosen, tried, rng))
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
    sampling_weight = np.where(picked, 1, np.maximum(1, threshold / (likely[rows, kept] + 1e-30)))
    sampling_weight *= ~tried[rows, kept] & ~padding
    columns = [np.broadcast_to(signals.get(name, np.float32(1)), likely.shape)[rows, kept] for name in _NAMES]
    return np.stack(columns, axis=-1), picked, sampling_weight.astype(np.float32)


def _fit_weights(choices: _Choices) -> Floats:
    """The most probable weights within their bounds, by Fisher scoring with a backtracking line search."""
    counts, picked = choices.chosen.sum(axis=1), np.flatnonzero(choices.chosen)
    choice_weight = choices.chosen.ravel()[picked]
    flat = choices.signals.reshape(-1, len(_NAMES))
    component_of, signal_of = np.nonzero(_USED)
    by_weight, precision = np.ascontiguousarray(flat.T[signal_of]), _PRIOR_PRECISION[signal_of]

    def evaluate(weights: Floats) -> tuple[float, Floats, Floats]:
        components = np.exp(np.clip(weights @ flat.T, -40, 40))
        total = components.sum(axis=0)
        mass = total.reshape(choices.chosen.shape) * choices.sampling_weight
        sums = mass.sum(axis=1)
        penalty = (_PRIOR_PRECISION * (weights - _PRIOR) ** 2).sum() / 2
        return (
            counts @ np.log(sums) - choice_weight @ np.log(total[picked]) + penalty,
            components / total,
            mass / sums[:, None],
        )

    weights = _PRIOR
    loss, shares, chance = evaluate(weights)
    for _ in range(12):
        slopes = by_weight * shares[component_of]
        means = np.einsum("wcp,cp->wc", slopes.reshape(len(slopes), *chance.shape), chance)
        gradient = slopes[:, picked] @ choice_weight - means @ counts - precision * (weights - _PRIOR)[_USED]
        slopes *= np.sqrt(chance * counts[:, None]).ravel()
        information = slopes @ slopes.T - (means * counts) @ means.T + np.diag(precision)
        free = (weights > _LOWER_BOUNDS)[_USED] | (gradient > 0)
        step = np.zeros_like(weights)
        step[component_of[free], signal_of[free]] = np.linalg.solve(information[np.ix_(free, free)], gradient[free])
        for size in (1, 0.5, 0.2, 0.05):
            moved = np.maximum(weights + size * step, _LOWER_BOUNDS)
            trial = evaluate(moved)
            if trial[0] < loss:
                break
        gain = loss - trial[0]
        if gain > 0:
            weights, (loss, shares, chance) = moved, trial
        if not gain > 1e-3 * counts.sum():
            break
    return weights
