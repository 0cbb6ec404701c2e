from types import SimpleNamespace

import numpy as np

from engines.comments import clustering
from engines.comments.ngrams import HASH_BITS


def test_a_theme_is_named_by_its_best_sentence_that_is_short():
    excerpts = ["it is bad", "the lectures go by " + "very " * 10 + "fast", "the pace is fast."]
    assert clustering.theme_name(excerpts, np.array([0.5, 0.9, 0.8])) == "The pace is fast"


def test_quotes_are_the_best_three_that_differ():
    topics = np.eye(4, dtype=np.float32)[[0, 1, 1, 2, 3]]
    assert clustering.choose_quotes(topics, np.array([0.1, 0.9, 0.8, 0.7, 0.6])) == [1, 3, 4]


def test_a_sentence_in_the_themes_own_language_gets_the_bonus():
    classifier = SimpleNamespace(idf=np.ones(2**HASH_BITS, np.float32))
    *english, chinese = clustering.shared_wording_bonus(classifier, ["too fast", "far too fast", "讲得太快"])
    assert min(english) > chinese + 0.1
