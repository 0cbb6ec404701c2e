import numpy as np

from engines.comments.comparison import _folds


def test_folds_are_stratified_and_keep_the_copies_of_a_text_together():
    texts = np.repeat(np.arange(12), 2)
    truth = texts % 4 == 0
    folds = _folds(texts, truth)
    assert (folds[::2] == folds[1::2]).all()
    assert np.bincount(folds, truth).tolist() == [2, 2, 2]
