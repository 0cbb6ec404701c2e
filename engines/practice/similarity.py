"""LGCNR's inputs: how alike problems are, and how willing each student was to persist."""

from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from engines.practice.arrays import Floats, Ints
from engines.practice.history import History
from engines.practice.records import Problem
from engines.text.words import words

LEVELS = 4
_TOPICS = 22
_TEXT_SHARE = 0.6


def text_topics(problems: Sequence[Problem]) -> Floats:
    """Each problem's LDA topic shares. A problem without text has equal shares."""
    topics = np.full((len(problems), _TOPICS), 1 / _TOPICS, np.float32)
    texts = [" ".join((each.title, *each.tags, each.text)) for each in problems]
    if any(map(words, texts)):
        counts = CountVectorizer(analyzer=words, max_features=5000).fit_transform(texts)
        # Words in over half of the problems stand in for a stop list, in any language.
        telling = counts.getnnz(axis=0) <= max(1, len(texts) / 2)
        if telling.any():
            model = LatentDirichletAllocation(_TOPICS, max_iter=8, max_doc_update_iter=25, random_state=0)
            topics[:] = model.fit_transform(counts[:, telling])
    return topics


def profiles(history: History, topics: Floats) -> Floats:
    """Vectors whose dot product is the similarity: 0.6 × the cosine of topics + 0.4 × the cosine of verdict counts."""
    tries = history.tries
    verdict = np.select([history.right, tries.compile_error, tries.score > 0], [0, 1, 2], 3)
    counts = np.bincount(4 * tries.problem + verdict, minlength=4 * len(topics)).reshape(-1, 4)
    # One average try each, so that a problem that nobody has tried still has neighbours.
    smoothed = counts + counts.sum(axis=0) / max(1, len(tries))
    parts = _TEXT_SHARE**0.5 * normalize(topics), (1 - _TEXT_SHARE) ** 0.5 * normalize(smoothed)
    return np.hstack(parts, dtype=np.float32)


def willingness(history: History) -> Ints:
    """For each answer: 0 if it was never solved, or 1, 2 or 3 if that took few, the usual number or many tries."""
    answers = history.answers
    tries = np.where(answers.tries_to_solve > 0, answers.tries_to_solve, answers.tries)
    students = np.bincount(answers.problem)[answers.problem]
    gap = tries - np.bincount(answers.problem, tries)[answers.problem] / students
    spread = np.sqrt(np.bincount(answers.problem, gap**2)[answers.problem] / students) + 1e-9
    gap[np.abs(gap) > 3 * spread] = 0
    return np.select([answers.tries_to_solve == 0, gap < -spread, gap > spread], [0, 1, 3], 2)
