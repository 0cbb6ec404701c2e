"""The reading order: what is urgent, then one comment from each large theme before a second from any.

Each kind of comment has its own band of priorities. A complaint or suggestion gets 20 + 59 · weight, by our own rule:

    weight = confidence · (0.25 + breadth + 0.1 · P(negative) + 0.15 · typicality) · (0.4 + 0.6 / (1 + 0.6 k))

Breadth grows with the logarithms of its theme's size and of its repeats, and k counts the unhandled comments of its
theme that rank above it.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from engines.comments.corpus import Corpus, Rows
from engines.comments.decisions import (
    ABUSIVE,
    COMPLAINT,
    DISTRESS,
    JUNK,
    KINDS,
    NEGATIVE,
    SUGGESTION,
    URGENT,
    Decisions,
)
from engines.comments.records import LABELS, Assessment, Kind, Label, Reason
from engines.comments.themes import ThemeAssignment

_READ_FIRST_COUNT = 20
_OUTPUT_OF = {
    Kind.DISTRESS: DISTRESS,
    Kind.URGENT: URGENT,
    Kind.COMPLAINT: COMPLAINT,
    Kind.SUGGESTION: SUGGESTION,
    Kind.ABUSIVE: ABUSIVE,
    Kind.JUNK: JUNK,
    Kind.EMPTY: JUNK,
}


def rank(corpus: Corpus, decisions: Decisions, assignment: ThemeAssignment) -> tuple[list[Assessment], list[int]]:
    """Each comment's assessment, and the comments to read first."""
    # Repeats that the teacher has told apart are not grouped together.
    _, leads, group_of, sizes = np.unique(
        corpus.lead[: corpus.size] * len(Kind) + decisions.kinds,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    lead, copies = leads[group_of], sizes[group_of]
    handled = np.array([comment.handled for comment in corpus.survey.comments], bool)
    urgent = decisions.of_kind(Kind.DISTRESS, Kind.URGENT)
    # Two people who write the same cry for help each need an answer.
    done = np.where(urgent, handled, np.bincount(group_of, handled)[group_of] > 0)
    theme_size = np.array([*(theme.count for theme in assignment.themes), 0])[assignment.theme_of]

    priority = _priorities(corpus, decisions, assignment, np.maximum(theme_size, copies), lead, copies, done)
    waiting = np.flatnonzero(~done & (urgent | decisions.of_kind(Kind.COMPLAINT, Kind.SUGGESTION)))
    waiting = waiting[np.unique(group_of[waiting], return_index=True)[1]]
    waiting = waiting[np.lexsort((corpus.text_of[waiting], -priority[waiting]))]
    first = waiting[: max(_READ_FIRST_COUNT, int(urgent[waiting].sum()))].tolist()

    label_sets: dict[frozenset[Label], frozenset[Label]] = {}
    assessments = []
    columns = (
        decisions.chances,
        decisions.by_teacher,
        decisions.kinds,
        assignment.theme_of,
        theme_size,
        priority,
        lead,
        copies,
    )
    for row, (chances, by_teacher, kind, theme, size, score, leader, count) in enumerate(
        zip(*(each.tolist() for each in columns), strict=True)
    ):
        by_label = dict(zip(LABELS, chances, strict=False))
        labels = frozenset(label for label, chance in by_label.items() if chance >= 0.5)
        output = _OUTPUT_OF.get(KINDS[kind])
        chance = 1 - max(chances) if output is None else chances[output]
        reason = Reason(KINDS[kind], chance, by_teacher[COMPLAINT if output is None else output], count, size)
        labels = label_sets.setdefault(labels, labels)
        excerpt = assignment.excerpts.get(row, "")
        assessments.append(Assessment(labels, by_label, None if theme < 0 else theme, score, leader, reason, excerpt))
    return assessments, first


def _priorities(
    corpus: Corpus,
    decisions: Decisions,
    assignment: ThemeAssignment,
    support: Rows,
    lead: Rows,
    copies: Rows,
    done: NDArray[np.bool_],
) -> NDArray[np.float64]:
    chances = decisions.chances
    actionable = decisions.of_kind(Kind.COMPLAINT, Kind.SUGGESTION)
    confidence = np.maximum(chances[:, COMPLAINT], 0.85 * chances[:, SUGGESTION])
    max_log_support = np.log1p(support[actionable].max(initial=1))
    breadth = (0.35 * np.log(support) + 0.15 * np.log(copies)) / max_log_support
    weight = confidence * (0.25 + breadth + 0.1 * chances[:, NEGATIVE] + 0.15 * assignment.typicality.clip(0, 1))

    ranked_in_theme: Counter[int] = Counter()
    themed = np.flatnonzero(actionable & (assignment.theme_of >= 0) & (lead == np.arange(corpus.size)))
    for row in themed[np.lexsort((corpus.text_of[themed], -weight[themed]))]:
        theme = assignment.theme_of[row]
        weight[row] *= 0.4 + 0.6 / (1 + 0.6 * ranked_in_theme[theme])
        ranked_in_theme[theme] += not done[row]

    bands = [
        (Kind.DISTRESS, 90 + 10 * chances[:, DISTRESS]),
        (Kind.URGENT, 80 + 10 * chances[:, URGENT]),
        (Kind.COMPLAINT, 20 + 59 * weight[lead]),
        (Kind.SUGGESTION, 20 + 59 * weight[lead]),
        (Kind.ABUSIVE, 15 + 4 * chances[:, ABUSIVE]),
        (Kind.OTHER, 5 + 18 * chances[:, [COMPLAINT, SUGGESTION, URGENT]].max(axis=1)),
        (Kind.JUNK, 1 + 6 * (1 - chances[:, JUNK])),
    ]
    chosen = np.select([decisions.of_kind(kind) for kind, _ in bands], [score for _, score in bands])
    return np.asarray(chosen.round(2), np.float64)
