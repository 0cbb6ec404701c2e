"""The reading order: what is urgent, then one voice from each large theme before a second from any."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from engines.comments.corpus import Corpus, Rows
from engines.comments.grouping import Grouping
from engines.comments.judgement import (
    ABUSIVE,
    COMPLAINT,
    DISTRESS,
    JUNK,
    KINDS,
    NEGATIVE,
    SUGGESTION,
    URGENT,
    Judgement,
)
from engines.comments.records import LABELS, Assessment, Kind, Label, Reason

_FIRST = 20
_OUTPUT_OF = {
    Kind.DISTRESS: DISTRESS,
    Kind.URGENT: URGENT,
    Kind.COMPLAINT: COMPLAINT,
    Kind.SUGGESTION: SUGGESTION,
    Kind.ABUSIVE: ABUSIVE,
    Kind.JUNK: JUNK,
    Kind.EMPTY: JUNK,
}


def rank(corpus: Corpus, judgement: Judgement, grouping: Grouping) -> tuple[list[Assessment], list[int]]:
    """Each comment's assessment, and the comments to read first."""
    # Repeats that the teacher has told apart are not folded together.
    _, leads, fold_of, sizes = np.unique(
        corpus.lead[: corpus.size] * len(Kind) + judgement.kinds,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    lead, copies = leads[fold_of], sizes[fold_of]
    handled = np.array([comment.handled for comment in corpus.survey.comments], bool)
    urgent = judgement.of_kind(Kind.DISTRESS, Kind.URGENT)
    # Two people who write the same cry for help each need an answer.
    done = np.where(urgent, handled, np.bincount(fold_of, handled)[fold_of] > 0)
    theme_size = np.array([*(theme.count for theme in grouping.themes), 0])[grouping.theme_of]

    priority = _priorities(corpus, judgement, grouping, np.maximum(theme_size, copies), lead, copies, done)
    waiting = np.flatnonzero(~done & (urgent | judgement.of_kind(Kind.COMPLAINT, Kind.SUGGESTION)))
    waiting = waiting[np.unique(fold_of[waiting], return_index=True)[1]]
    waiting = waiting[np.lexsort((corpus.text_of[waiting], -priority[waiting]))]
    first = waiting[: max(_FIRST, int(urgent[waiting].sum()))].tolist()

    label_sets: dict[frozenset[Label], frozenset[Label]] = {}
    assessments = []
    columns = (
        judgement.chances,
        judgement.by_teacher,
        judgement.kinds,
        grouping.theme_of,
        theme_size,
        priority,
        lead,
        copies,
    )
    for row, (chances, said, kind, theme, size, score, under, count) in enumerate(
        zip(*(each.tolist() for each in columns), strict=True)
    ):
        by_label = dict(zip(LABELS, chances, strict=False))
        labels = frozenset(label for label, chance in by_label.items() if chance >= 0.5)
        output = _OUTPUT_OF.get(KINDS[kind])
        chance = 1 - max(chances) if output is None else chances[output]
        reason = Reason(KINDS[kind], chance, said[COMPLAINT if output is None else output], count, size)
        labels = label_sets.setdefault(labels, labels)
        excerpt = grouping.excerpts.get(row, "")
        assessments.append(Assessment(labels, by_label, None if theme < 0 else theme, score, under, reason, excerpt))
    return assessments, first


def _priorities(
    corpus: Corpus,
    judgement: Judgement,
    grouping: Grouping,
    voices: Rows,
    lead: Rows,
    copies: Rows,
    done: NDArray[np.bool_],
) -> NDArray[np.float64]:
    chances = judgement.chances
    pointed = judgement.of_kind(Kind.COMPLAINT, Kind.SUGGESTION)
    sure = np.maximum(chances[:, COMPLAINT], 0.85 * chances[:, SUGGESTION])
    most = np.log1p(voices[pointed].max(initial=1))
    breadth = (0.35 * np.log(voices) + 0.15 * np.log(copies)) / most
    weight = sure * (0.25 + breadth + 0.1 * chances[:, NEGATIVE] + 0.15 * grouping.typical.clip(0, 1))

    heard: Counter[int] = Counter()
    themed = np.flatnonzero(pointed & (grouping.theme_of >= 0) & (lead == np.arange(corpus.size)))
    for row in themed[np.lexsort((corpus.text_of[themed], -weight[themed]))]:
        theme = grouping.theme_of[row]
        weight[row] *= 0.4 + 0.6 / (1 + 0.6 * heard[theme])
        heard[theme] += not done[row]

    bands = [
        (Kind.DISTRESS, 90 + 10 * chances[:, DISTRESS]),
        (Kind.URGENT, 80 + 10 * chances[:, URGENT]),
        (Kind.COMPLAINT, 20 + 59 * weight[lead]),
        (Kind.SUGGESTION, 20 + 59 * weight[lead]),
        (Kind.ABUSIVE, 15 + 4 * chances[:, ABUSIVE]),
        (Kind.OTHER, 5 + 18 * chances[:, [COMPLAINT, SUGGESTION, URGENT]].max(axis=1)),
        (Kind.JUNK, 1 + 6 * (1 - chances[:, JUNK])),
    ]
    chosen = np.select([judgement.of_kind(kind) for kind, _ in bands], [score for _, score in bands])
    return np.asarray(chosen.round(2), np.float64)
