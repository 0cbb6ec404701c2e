import numpy as np
import torch

from engines.comments import bert_gcn
from engines.comments.corpus import corpus_of
from engines.comments.records import LABELS, Comment, Survey
from engines.comments.token_vectors import TokenVectors
from engines.progress import silent
from engines.text.encoder import shared_encoder


def test_junk_is_told_by_the_respondents_other_comment():
    """Everyone writes "okay", and the other answers are distinct and equally long. Only their meaning differs."""
    comments = []
    for person in range(40):
        is_junk = person % 2 == 0
        other = "buy cheap watches" if is_junk else "the labs are slow"
        comments.append(Comment("okay", str(person), "first", {"junk": is_junk}))
        comments.append(Comment(f"{other} {person + 10}", str(person), "second"))
    tokens = TokenVectors(corpus_of(Survey(comments)), shared_encoder(), torch.device("cpu"))
    train_rows, test_rows = np.split(np.arange(0, 80, 2), [32])
    found = bert_gcn.predict(tokens, LABELS.index("junk"), train_rows, test_rows, silent)
    assert (found > 0.5).tolist() == [True, False] * 4
