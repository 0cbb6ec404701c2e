"""The inputs of the relevance model: what a student's own path and their classmates' say of each problem."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from engines.common.arrays import Floats, Ints
from engines.practice.arrays import one_hot, scale_rows
from engines.practice.catalogue import ProblemCatalogue
from engines.practice.history import History

_PANEL_SIZE = 300
_TRANSITION_ROWS = 300_000
_LOOK_AHEAD = 12


class Signals:
    def __init__(self, history: History, catalogue: ProblemCatalogue) -> None:
        answers, problems = history.answers, len(catalogue)
        self._catalogue = catalogue
        age = history.answers_since()
        # Each student's problems, with weights that decay over about 2, 5 and 15 answers.
        self._last_2, self._last_5, self._last_15 = (
            _recency_weights(history, np.exp(-age / span)) for span in (2, 5, 15)
        )
        self.position: Ints = np.full(history.shape[0], -1)
        """The problem that each student began last."""
        self.position[answers.student[age == 0]] = answers.problem[age == 0]

        in_time = np.argsort(answers.time, kind="stable")
        freshness = np.empty(len(answers))
        freshness[in_time] = np.exp(np.linspace(-1, 0, len(answers)) / 0.15)
        popularity = np.bincount(answers.problem, minlength=problems)
        trend = np.bincount(answers.problem, freshness, problems).astype(float)
        self._inverse_popularity = ((popularity + 2) ** -0.5).astype(np.float32)
        self._transitions = scale_rows(_transitions(history), self._inverse_popularity)

        # Comparing everyone with everyone would be quadratic, so a large class is represented by a panel.
        active = np.flatnonzero(history.answer_counts)
        self._panel = active[:: 1 + len(active) // _PANEL_SIZE]
        self._panel_tried = history.table(np.ones(len(answers)))[self._panel]
        self._panel_scale = ((history.answer_counts[self._panel] + 10) ** -0.5).astype(np.float32)

        levels = np.where(catalogue.rated, (catalogue.difficulty * 20).astype(np.int64), 24)
        self._preferences = {
            "own_difficulty": _Preference(levels, 1.2, popularity),
            "own_region": _Preference(np.arange(problems) * 40 // problems, 1, popularity),
            "own_position_in_activity": _Preference(catalogue.position_in_activity.clip(max=11), 0.5, popularity),
        }
        self._class_skills = (popularity @ catalogue.skills / max(1, len(answers))).astype(np.float32)
        steps = np.arange(-problems, problems + 1)
        shapes = {
            "ahead": (steps > 0) * np.exp(-np.abs(steps) / _LOOK_AHEAD),
            "close": 1.5 - np.log1p(np.abs(steps) / 10) / 2,
        }
        self._by_distance = {
            name: sliding_window_view(shape.astype(np.float32), problems) for name, shape in shapes.items()
        }
        nearby = _smoothed(trend, problems / 60 + 1) + 1e-9
        in_activity = catalogue.activities @ (trend @ catalogue.activities / catalogue.activities.sum(axis=0))
        of_class = {
            "tried": 1.0 * (popularity > 0),
            "busy_activity": np.log1p(in_activity / (in_activity.mean() + 1e-9)),
            "popular": np.log(popularity + 0.1) - np.log(popularity.mean() + 0.1),
            "trending": np.log(trend + 0.02) - np.log(trend.mean() + 0.02),
            "busy_region": np.log(0.1 + nearby / nearby.mean()),
            "class_difficulty": self._preferences["own_difficulty"].of_class,
            "class_region": self._preferences["own_region"].of_class,
            "difficulty": catalogue.difficulty - 0.5,
            **_frontier(answers.problem[in_time], problems),
        }
        self.out_of_order = _out_of_order(history).astype(np.float32)
        self._of_class = {name: values.astype(np.float32) for name, values in of_class.items()}

    def of(self, students: Ints) -> dict[str, Floats]:
        """Each signal as a table of these students by every problem, or as a row or column that broadcasts to it."""
        recent, catalogue = self._last_15[students], self._catalogue
        similarity = (self._panel_tried @ (recent.toarray() * self._inverse_popularity).T).T * self._panel_scale
        similarity = (similarity * (students[:, None] != self._panel)) ** 2
        similarity /= similarity.sum(axis=1, keepdims=True) + 1e-5
        shifts = len(catalogue) - self.position[students]
        skills = (recent @ catalogue.skills).toarray() - self._class_skills
        return {
            **self._of_class,
            **{name: preference.of(recent) for name, preference in self._preferences.items()},
            "out_of_order": np.log(self.out_of_order[students, None]),
            "own_skills": _transposed(catalogue.skills @ (3 * skills.T)),
            "similar_students": np.log1p(100 * _transposed(self._panel_tried.T @ similarity.T)),
            "follows": np.log1p(100 * (self._last_5[students] @ self._transitions).toarray()),
            **{name: shapes[shifts] for name, shapes in self._by_distance.items()},
            "same_activity": (
                (self._last_2[students] @ catalogue.activities).sqrt() @ catalogue.activities.T
            ).toarray(),
        }


class _Preference:
    """How much more often than the class a student picks from each bin of some ordered property."""

    def __init__(self, bins: Ints, bandwidth: float, popularity: Ints) -> None:
        self._bins, steps = bins, np.arange(bins.max() + 1)
        self._members = one_hot(bins, len(steps))
        kernel = np.exp(-0.5 * ((steps[:, None] - steps) / bandwidth) ** 2)
        self._kernel = kernel / kernel.sum(axis=1, keepdims=True)
        self._class_share = popularity @ self._members @ self._kernel / max(1, popularity.sum()) + 1e-3
        self.of_class = np.log(self._class_share / (self._members.mean(axis=0) @ self._kernel + 1e-3))[bins]

    def of(self, recent: csr_array) -> Floats:
        own = (recent @ self._members).toarray() @ self._kernel
        lift: Floats = np.log(0.2 + 0.8 * own / self._class_share, dtype=np.float32).take(self._bins, axis=1)
        return lift


def _out_of_order(history: History) -> Floats:
    """The share of each student's steps that were not to one of the next few problems. It starts from the class's."""
    answers, students = history.answers, history.shape[0]
    follows = answers.student[1:] == answers.student[:-1]
    step, student = np.diff(answers.problem)[follows], answers.student[1:][follows]
    jumps = (step < 1) | (step > 3)
    usual = (jumps.sum() + 0.1) / (len(jumps) + 1)
    share: Floats = (np.bincount(student, jumps, students) + 5 * usual) / (np.bincount(student, minlength=students) + 5)
    return share.clip(0.01)


def _transposed(columns: Floats) -> Floats:
    return np.ascontiguousarray(columns.T)


def _recency_weights(history: History, weights: Floats) -> csr_array:
    """A table of students by problems, without the negligible weights, whose rows sum to at most 1."""
    table = history.table(weights * (weights > 0.02))
    table.eliminate_zeros()
    return scale_rows(table, 1 / np.maximum(table.sum(axis=1), 1))


def _transitions(history: History) -> csr_array:
    """How often one problem was begun soon after another, or to a lesser degree before it."""
    student, problem = history.answers.student[-_TRANSITION_ROWS:], history.answers.problem[-_TRANSITION_ROWS:]
    earlier = [np.flatnonzero(student[lag:] == student[:-lag]) for lag in range(1, 11)]
    lags = np.repeat(np.arange(1, 11), [len(each) for each in earlier])
    rows = np.concatenate(earlier)
    size = history.shape[1]
    counts = csr_array(((0.8**lags).astype(np.float32), (problem[rows], problem[rows + lags])), (size, size))
    return (counts + 0.3 * counts.T).tocsr()


def _smoothed(values: Floats, span: float) -> Floats:
    radius = int(6 * span)
    return np.convolve(values, np.exp(-np.abs(np.arange(-radius, radius + 1)) / span))[radius : radius + len(values)]


def _frontier(in_time: Ints, problems: int) -> dict[str, Floats]:
    """How near each problem is to the furthest that the class has reached, also in steps of its recent pace."""
    furthest = np.maximum.accumulate(np.r_[-1, in_time])
    pace = max(3, furthest[-1] - furthest[int(0.7 * len(furthest))])
    steps = np.arange(problems) - furthest[-1]
    near, close, past = np.exp(-np.abs(steps) / pace), 3 - np.log1p(np.abs(steps) / 5), steps > 0
    return {
        "within_pace": near,
        "within_pace_ahead": near * past,
        "near_frontier": close,
        "near_frontier_ahead": close * past,
        "past_frontier": 1.0 * past,
    }
