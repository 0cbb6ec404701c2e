import numpy as np
import pytest

from engines.comments.classifier import WEIGHTS
from engines.comments.cleaning import clause_spans, clauses, normalise, repeat_key
from engines.comments.ngrams import ngram_features


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lee is kind, but the exam was long.", ["Dr. Lee is kind", "the exam was long."]),
        ("Good notes.Slow marking!", ["Good notes.", "Slow marking!"]),
        ("老师很好，但是作业太多。考试也难", ["老师很好", "作业太多。", "考试也难"]),
        (" Version 3.5 crashes ", ["Version 3.5 crashes"]),
    ],
)
def test_clauses(text, expected):
    assert clauses(text) == [text[start:end] for start, end in clause_spans(text)] == expected


def test_the_repeat_key_ignores_punctuation_but_not_meaning():
    keys = [repeat_key(normalise(text)) for text in ["Too fast!!", "ＴＯＯ  fast.", "too fast?", ":)", ":(", "..."]]
    assert keys[0] == keys[1]
    assert len(set(keys)) == 5


def test_a_texts_ngrams_do_not_depend_on_its_neighbours():
    idf = np.ones(2**17, np.float32)
    together, alone = ngram_features(["abc", "", "太快"], idf), ngram_features(["太快"], idf)
    assert (together[[2]] != alone).nnz == 0
    assert (together**2).sum(axis=1) == pytest.approx(1)


def test_the_shipped_weights_stay_small():
    assert sum(path.stat().st_size for path in WEIGHTS.parents[1].rglob("*.safetensors")) < 30_000_000
