import numpy as np
import pytest

from engines.practice.history import History
from engines.practice.records import Problem
from engines.practice.similarity import similarity_vectors, text_topics, willingness
from support.practice_logs import course_of, plain_problems


def history_of(tries, problems):
    course = course_of(tries, plain_problems(problems))
    return History(course.tries, len(course.students), problems)


def levels(counts, unsolved=()):
    tries = [
        (str(who), "p0", step, step == count - 1 and who not in unsolved)
        for who, count in enumerate(counts)
        for step in range(count)
    ]
    return willingness(history_of(tries, 1)).tolist()


def test_willingness_compares_tries_with_the_problems_mean():
    assert levels([1, 5, 5, 5, 9], unsolved=[3]) == [1, 2, 2, 0, 3]


def test_a_count_beyond_three_deviations_becomes_the_mean():
    assert levels([1] * 20 + [30]) == [2] * 21


def test_similarity_weighs_topics_and_verdicts():
    tries = [(str(who), f"p{what}", 0, what < 2) for who in range(500) for what in range(3)]
    vectors = similarity_vectors(history_of(tries, 3), np.array([[1.0, 0], [0, 1], [1, 0]]))
    assert vectors @ vectors[0] == pytest.approx([1, 0.4, 0.6], abs=0.01)


def test_problems_that_share_words_share_topics():
    texts = ["sort list order swap " * 5, "graph edge path node " * 5, "stack push pop top " * 5] * 2
    topics = text_topics([Problem(str(row), text=text) for row, text in enumerate(texts)]).argmax(axis=1)
    assert topics[:3].tolist() == topics[3:].tolist()
    assert len(set(topics)) == 3
