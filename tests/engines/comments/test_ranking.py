import numpy as np

from engines.comments.corpus import corpus_of
from engines.comments.decisions import COMPLAINT, decide
from engines.comments.ranking import rank
from engines.comments.records import OUTPUTS, Comment, Survey, Tally, Theme
from engines.comments.themes import ThemeAssignment


def test_the_larger_theme_comes_first_and_each_theme_is_heard_before_any_is_repeated():
    corpus = corpus_of(Survey([Comment(text) for text in "abcdefg"]))
    probabilities = np.zeros((7, len(OUTPUTS)))
    probabilities[:, COMPLAINT] = 0.9
    theme_of = np.array([1, 1, 1, 0, 0, 0, 0])
    themes = [Theme("pace.fast.criticism", Tally(4, 4)), Theme("facilities.sound.criticism", Tally(3, 3))]
    _, read_first = rank(
        corpus, decide(corpus, probabilities), ThemeAssignment([], themes, {}, {}, theme_of, np.ones(7), {}), [()] * 7
    )
    assert theme_of[read_first[:4]].tolist() == [0, 1, 0, 1]
