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
    NAME,
    NEGATIVE,
    NOTHING,
    SUGGESTION,
    URGENT,
    Decisions,
)
from engines.comments.records import LABELS, Kind, Label, Reason, TriagedComment
from engines.comments.themes import ThemeAssignment

_READ_FIRST_COUNT = 20
_OUTPUT_OF = {
    Kind.DISTRESS: DISTRESS,
    Kind.URGENT: URGENT,
    Kind.COMPLAINT: COMPLAINT,
    Kind.SUGGESTION: SUGGESTION,
    Kind.ABUSIVE: ABUSIVE,
    Kind.JUNK: JUNK,
    Kind.NOTHING: NOTHING,
    Kind.EMPTY: JUNK,
}


def rank(
    corpus: Corpus, decisions: Decisions, assignment: ThemeAssignment, topics: list[tuple[str, ...]]
) -> tuple[list[TriagedComment], list[int]]:
    """Each comment's result, and the comments to read first."""
    # Repeats that the teacher has told apart are not grouped together.
    _, representatives, group_of, sizes = np.unique(
        corpus.representative[: corpus.size] * len(Kind) + decisions.kinds,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    representative, copies = representatives[group_of], sizes[group_of]
    handled = np.array([comment.handled for comment in corpus.survey.comments], bool)
    urgent = decisions.of_kind(Kind.DISTRESS, Kind.URGENT)
    # Two people who write the same cry for help each need an answer.
    done = np.where(urgent, handled, np.bincount(group_of, handled)[group_of] > 0)
    theme_size = np.array([*(theme.tally.answers for theme in assignment.themes), 0])[assignment.theme_of]

    priority = _priorities(corpus, decisions, assignment, np.maximum(theme_size, copies), representative, copies, done)
    waiting = np.flatnonzero(~done & (urgent | decisions.of_kind(Kind.COMPLAINT, Kind.SUGGESTION)))
    waiting = waiting[np.unique(group_of[waiting], return_index=True)[1]]
    waiting = waiting[np.lexsort((corpus.text_of[waiting], -priority[waiting]))]
    read_first = waiting[: max(_READ_FIRST_COUNT, int(urgent[waiting].sum()))].tolist()

    label_sets: dict[frozenset[Label], frozenset[Label]] = {}
    results = []
    columns = (
        decisions.probabilities,
        decisions.by_teacher,
        decisions.kinds,
        assignment.theme_of,
        theme_size,
        priority,
        representative,
        copies,
    )
    for row, (probabilities, by_teacher, kind, theme, size, score, representative_row, count) in enumerate(
        zip(*(each.tolist() for each in columns), strict=True)
    ):
        by_label = dict(zip(LABELS, probabilities, strict=False))
        labels = frozenset(label for label, chance in by_label.items() if chance >= 0.5)
        output = _OUTPUT_OF.get(KINDS[kind])
        chance = 1 - max(by_label.values()) if output is None else probabilities[output]
        reason = Reason(KINDS[kind], chance, by_teacher[COMPLAINT if output is None else output], count, size)
        labels = label_sets.setdefault(labels, labels)
        excerpt = assignment.excerpts.get(row, "")
        results.append(
            TriagedComment(
                labels,
                by_label,
                None if theme < 0 else theme,
                score,
                representative_row,
                reason,
                excerpt,
                topics[row],
                probabilities[NAME] >= 0.5,
                assignment.remarks.get(row, ()),
            )
        )
    return results, read_first


def _priorities(
    corpus: Corpus,
    decisions: Decisions,
    assignment: ThemeAssignment,
    support: Rows,
    representative: Rows,
    copies: Rows,
    done: NDArray[np.bool_],
) -> NDArray[np.float64]:
    probabilities = decisions.probabilities
    actionable = decisions.of_kind(Kind.COMPLAINT, Kind.SUGGESTION)
    confidence = np.maximum(probabilities[:, COMPLAINT], 0.85 * probabilities[:, SUGGESTION])
    max_log_support = np.log1p(support[actionable].max(initial=1))
    breadth = (0.35 * np.log(support) + 0.15 * np.log(copies)) / max_log_support
    weight = confidence * (0.25 + breadth + 0.1 * probabilities[:, NEGATIVE] + 0.15 * assignment.typicality.clip(0, 1))

    ranked_in_theme: Counter[int] = Counter()
    themed = np.flatnonzero(actionable & (assignment.theme_of >= 0) & (representative == np.arange(corpus.size)))
    for row in themed[np.lexsort((corpus.text_of[themed], -weight[themed]))]:
        theme = assignment.theme_of[row]
        weight[row] *= 0.4 + 0.6 / (1 + 0.6 * ranked_in_theme[theme])
        ranked_in_theme[theme] += not done[row]

    bands = [
        (Kind.DISTRESS, 90 + 10 * probabilities[:, DISTRESS]),
        (Kind.URGENT, 80 + 10 * probabilities[:, URGENT]),
        (Kind.COMPLAINT, 20 + 59 * weight[representative]),
        (Kind.SUGGESTION, 20 + 59 * weight[representative]),
        (Kind.ABUSIVE, 15 + 4 * probabilities[:, ABUSIVE]),
        (Kind.OTHER, 5 + 18 * probabilities[:, [COMPLAINT, SUGGESTION, URGENT]].max(axis=1)),
        (Kind.JUNK, 1 + 6 * (1 - probabilities[:, JUNK])),
        (Kind.NOTHING, 1 - probabilities[:, NOTHING]),
    ]
    chosen = np.select([decisions.of_kind(kind) for kind, _ in bands], [score for _, score in bands])
    return np.asarray(chosen.round(2), np.float64)
