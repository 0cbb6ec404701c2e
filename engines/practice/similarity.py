"""LGCNR's inputs: how alike problems are, and how willing each student was to persist.

Source: sections 3.1 and 3.2.1 of the paper that `lgcnr.py` cites.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from engines.common.arrays import Floats, Ints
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
        informative = counts.getnnz(axis=0) <= max(1, len(texts) / 2)
        if informative.any():
            model = LatentDirichletAllocation(_TOPICS, max_iter=8, max_doc_update_iter=25, random_state=0)
            topics[:] = model.fit_transform(counts[:, informative])
    return topics


def similarity_vectors(history: History, topics: Floats) -> Floats:
    """Vectors whose dot product is the similarity: 0.6 × the cosine of topics + 0.4 × the cosine of verdict counts."""
    tries = history.tries
    verdict = np.select([history.right, tries.compile_error, tries.score > 0], [0, 1, 2], 3)
    counts = np.bincount(4 * tries.problem + verdict, minlength=4 * len(topics)).reshape(-1, 4)
    # One average try each, so that a problem that nobody has tried still has neighbours.
    smoothed = counts + counts.sum(axis=0) / max(1, len(tries))
    parts = _TEXT_SHARE**0.5 * normalize(topics), (1 - _TEXT_SHARE) ** 0.5 * normalize(smoothed)
    return np.hstack(parts, dtype=np.float32)


def willingness(history: History) -> Ints:
    """For each answer: 0 if it was never solved, or 1, 2 or 3 if that took few, the usual number or many tries.

    Usual is within μ ± σ of the problem's tries. A count beyond 3σ is taken to be μ.
    """
    answers = history.answers
    tries = np.where(answers.tries_to_solve > 0, answers.tries_to_solve, answers.tries)
    students = np.bincount(answers.problem)[answers.problem]
    deviation = tries - np.bincount(answers.problem, tries)[answers.problem] / students
    sd = np.sqrt(np.bincount(answers.problem, deviation**2)[answers.problem] / students) + 1e-9
    deviation[np.abs(deviation) > 3 * sd] = 0
    return np.select([answers.tries_to_solve == 0, deviation < -sd, deviation > sd], [0, 1, 3], 2)
